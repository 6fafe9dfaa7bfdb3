//! `cpms/status-disagrees`: the operator's own count is a check on ours.

use std::time::Duration;

use plimsoll_sdk::Context;
use serde_json::json;

use super::nearest;
use crate::{
    Set,
    cluster::Cluster,
    kinds::{Count, NAMESPACE},
    operator::plan::{Plan, plan},
    rules::{ROLLOUT, STATUS_DISAGREES},
    words,
};

/// How long the operator may take to count again after a Machine or Infrastructure has changed.
const RECOUNT: Duration = Duration::from_secs(60);

/// Compares the count with the prediction for the set that was counted, which under a proposal is the stored one.
///
/// A count that the last prediction `accounted` for is out of date rather than a contradiction, for one evaluation.
/// That is also what lets a fix be verified, since each leaves the count behind.
pub(crate) fn check(cluster: &Cluster, found: &Plan, accounted: &mut Option<Count>, cx: &mut Context) {
    let (before, was_accounted) = (cluster.before_proposal(), accounted.take());
    let Some(count) = before.as_ref().unwrap_or(cluster).count() else { return };
    let outdated = match before.as_ref().map(plan) {
        Some(Ok(stored)) => stored.outdated().len(),
        Some(Err(_)) => return,
        None => found.outdated().len(),
    };
    if before.is_none() && !count.outdated().contains(&outdated) {
        disagreement(cluster, count, outdated, cx);
    }
    let (at_least, is_known) = (*count.outdated().start(), was_accounted == Some(count));
    if outdated >= at_least {
        *accounted = Some(count).filter(|_| !found.outdated().is_empty());
        if accounted.is_some() && !is_known {
            // Fixes are verified with the memory that an evaluation began with.
            cx.recheck_after(Duration::ZERO);
        }
    } else if is_known {
        cx.recheck_after(RECOUNT);
    } else {
        let (counted, fetch) = (words::count(at_least, "Machine"), Set::FETCH);
        let reason = format!(
            "the operator counts {counted} as outdated and Plimsoll finds a reason for {outdated}: fetch the objects \
             again, with `{fetch}`; if that stays so, trust the operator and see \
             `oc logs -n {NAMESPACE} deployment/control-plane-machine-set-operator`"
        );
        cx.undecided(&ROLLOUT, reason);
    }
}

fn disagreement(cluster: &Cluster, Count { total, updated, .. }: Count, outdated: usize, cx: &mut Context) {
    let (counted, predicted) = (words::count(updated, "Machine"), total.saturating_sub(outdated));
    let finding = STATUS_DISAGREES
        .finding(format!("the operator counts {counted} as up to date, and Plimsoll predicts {predicted} of {total}"))
        .at(nearest(&cluster.set, "/status/updatedReplicas"), "the operator's count")
        .note(format!(
            "the prediction is for {}, and holds only if all the objects are from one moment",
            cluster.site.release
        ))
        .help("unless you edited them, fetch the objects again; if the counts still differ, trust the operator's");
    cx.report(finding.data(json!({"updatedReplicas": updated, "predicted": predicted})));
}
