//! Phrases that several rules use.

use crate::{format, operator::prediction::MachineInfo};

/// `master-0 and master-1`.
pub(super) fn machine_names(machines: &[&MachineInfo]) -> String {
    format::list(&machines.iter().map(|info| info.machine.short_name()).collect::<Vec<_>>())
}

/// `index 1`, `indexes 0 and 1`.
pub(super) fn index_names(indexes: &[i32]) -> String {
    let noun = if indexes.len() == 1 { "index" } else { "indexes" };
    format!("{noun} {}", format::list(&indexes.iter().map(i32::to_string).collect::<Vec<_>>()))
}
