//! ControlPlaneMachineSet rules that hold on every platform.
