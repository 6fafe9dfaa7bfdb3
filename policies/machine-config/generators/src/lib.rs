//! The MachineConfigs that the machine config operator generates from other objects.
