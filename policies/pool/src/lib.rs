//! What holds a MachineConfigPool back.
