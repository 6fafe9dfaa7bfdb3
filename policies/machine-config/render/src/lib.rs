//! How the machine config operator reads, merges and refuses MachineConfigs.
