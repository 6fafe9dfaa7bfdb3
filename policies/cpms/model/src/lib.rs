//! How the ControlPlaneMachineSet operator decides, for every provider to build on.
