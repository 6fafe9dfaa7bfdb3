//! What a ControlPlaneMachineSet will do on GCP.
