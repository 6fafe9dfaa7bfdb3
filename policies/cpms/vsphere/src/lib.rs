//! What a ControlPlaneMachineSet will do on vSphere.
