//! Patches that leave nothing to replace. Each is tried on a copy of the cluster before it is proposed.

mod patch;
mod search;
mod steps;

use plimsoll_sdk::Fix;

use crate::{cluster::Cluster, operator::prediction::Prediction};
use search::{Target, count_differences, rewrite_machines, search};

/// The least intrusive comes first. A real change is undone only if the user wants to `keep_machines`.
pub(crate) fn candidates(cluster: &Cluster, prediction: &Prediction, keep_machines: bool) -> Vec<Fix> {
    if !keep_machines && !prediction.is_all_cosmetic() {
        return Vec::new();
    }
    let set_edited = search(cluster, Target::Set);
    let infrastructure_edited = search(cluster, Target::Infrastructure);
    let both_edited = search(&set_edited, Target::Infrastructure);
    let all_edited = rewrite_machines(&both_edited);
    let machines_edited = rewrite_machines(cluster);

    let mut fixes = Vec::new();
    for edited in [set_edited, infrastructure_edited, both_edited, all_edited, machines_edited] {
        if count_differences(&edited) != Some(0) {
            continue;
        }
        if let Some(fix) = steps::safe_fix(cluster, &edited)
            && !fixes.contains(&fix)
        {
            fixes.push(fix);
        }
    }
    fixes
}
