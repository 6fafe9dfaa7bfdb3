//! The order of MachineConfigNode writes.
