//! What a ControlPlaneMachineSet will do on AWS.
