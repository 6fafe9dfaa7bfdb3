//! What a ControlPlaneMachineSet will do on Azure.
