//! What a ControlPlaneMachineSet will do on OpenStack.
