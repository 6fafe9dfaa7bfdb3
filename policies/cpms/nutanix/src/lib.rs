//! What a ControlPlaneMachineSet will do on Nutanix.
