//! Phrases that several rules use.

use openshift::words;
use plimsoll_sdk::Finding;

use crate::{kinds::Cpms, operator::prediction::MachineInfo};

/// Follows any advice to delete a control-plane Machine.
pub(super) const ETCD_CAUTION: &str =
    "each holds an etcd member: go one at a time, and only while `oc get clusteroperator etcd` is healthy";

/// Adds advice that, once followed, lets the operator act. If it would then replace Machines by itself, the step that
/// prevents this comes first.
pub(super) fn help_with_safeguard(mut finding: Finding, set: &Cpms, help: &str) -> Finding {
    if set.is_active() && !set.is_on_delete() {
        finding = finding.help(
            "a correction can start a rollout at once: try it first with `plimsoll check --live edited.yaml`, or set \
             `strategy.type: OnDelete` in the same edit",
        );
    }
    finding.help(help)
}

/// `master-0 and master-1`.
pub(super) fn machine_names(machines: &[&MachineInfo]) -> String {
    words::list(&machines.iter().map(|info| info.machine.short_name()).collect::<Vec<_>>())
}

/// ` (and 2 more fields)`, or nothing for zero.
pub(super) fn more_fields(number: usize) -> String {
    if number == 0 { String::new() } else { format!(" (and {})", words::count(number, "more field")) }
}

/// `index 1`, `indexes 0 and 1`.
pub(super) fn index_names(indexes: &[i32]) -> String {
    let noun = if indexes.len() == 1 { "index" } else { "indexes" };
    format!("{noun} {}", words::list(&indexes.iter().map(i32::to_string).collect::<Vec<_>>()))
}
