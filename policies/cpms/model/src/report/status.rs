//! `cpms/status-disagrees`: the operator's own count is a check on ours.

use plimsoll_sdk::Context;
use serde_json::json;

use super::nearest;
use crate::{cluster::Cluster, operator::plan::Plan, rules::STATUS_DISAGREES, words};

pub(crate) fn disagreement(cluster: &Cluster, plan: &Plan, cx: &mut Context) {
    let set = &cluster.set;
    let is_what_if = set.is_proposal
        || cluster.machines.iter().any(|machine| machine.is_proposal)
        || cluster.site.infrastructure.as_ref().is_ok_and(|infrastructure| infrastructure.is_proposal);
    let counts = (set.counted("/replicas"), set.counted("/readyReplicas"), set.counted("/updatedReplicas"));
    let (Some(total), Some(ready), Some(updated)) = counts else { return };
    if is_what_if || total != plan.verdicts.len() {
        return;
    }
    // The operator counts only Machines that are ready, and any of ours may be among those that are not.
    let predicted = total - plan.outdated().len();
    if (predicted.saturating_sub(total.saturating_sub(ready))..=predicted).contains(&updated) {
        return;
    }
    let counted = words::count(updated, "Machine");
    let finding = STATUS_DISAGREES
        .finding(format!("the operator counts {counted} as up to date, and Plimsoll predicts {predicted} of {total}"))
        .at(nearest(set, "/status/updatedReplicas"), "the operator's count")
        .note(format!(
            "the prediction is for {}, and holds only if all the objects are from one moment",
            cluster.site.release
        ))
        .help("fetch the objects again; if the counts still differ, trust the operator's, whose log names the fields");
    cx.report(finding.data(json!({"updatedReplicas": updated, "predicted": predicted})));
}
