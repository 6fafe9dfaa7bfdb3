//! `cpms/status-disagrees`: the counts in the set's status are a check on the prediction.

use std::time::Duration;

use openshift::words;
use plimsoll_sdk::Context;
use serde_json::json;

use crate::{
    cluster::Cluster,
    json::locate,
    kinds::{Cpms, ReplicaCounts},
    operator::prediction::{Prediction, predict},
    rules::{ROLLOUT, STATUS_DISAGREES},
};

/// How long the operator may take to update the status after a Machine or Infrastructure has changed.
const STATUS_LAG: Duration = Duration::from_secs(60);

/// Compares the counts with the prediction for the set that was counted, which under a proposal is the stored one.
///
/// Counts that the last prediction `explained` are stale rather than a contradiction, for one evaluation. That also
/// lets the host verify a fix, since every fix leaves the status stale.
pub(crate) fn compare_counts(
    cluster: &Cluster,
    prediction: &Prediction,
    explained: &mut Option<ReplicaCounts>,
    cx: &mut Context,
) {
    let previously_explained = explained.take();
    let stored = cluster.before_proposal();
    let Some(counts) = stored.as_ref().unwrap_or(cluster).replica_counts() else { return };
    let predicted = match stored.as_ref().map(predict) {
        Some(Ok(stored_prediction)) => stored_prediction.outdated().len(),
        Some(Err(_)) => return,
        None => prediction.outdated().len(),
    };
    if stored.is_none() && !counts.outdated().contains(&predicted) {
        report_disagreement(cluster, counts, predicted, cx);
    }
    let min_outdated = *counts.outdated().start();
    let was_explained = previously_explained == Some(counts);
    if predicted >= min_outdated {
        if !prediction.outdated().is_empty() {
            *explained = Some(counts);
            if !was_explained {
                // The host verifies fixes with the memory that an evaluation began with, so ask for another.
                cx.recheck_after(Duration::ZERO);
            }
        }
    } else if was_explained {
        cx.recheck_after(STATUS_LAG);
    } else {
        let reason = format!(
            "the operator counts {} as outdated and Plimsoll finds a reason for {predicted}: fetch the objects again, \
             with `{}`; if that stays so, trust the operator and see `{}`",
            words::count(min_outdated, "Machine"),
            Cpms::GET_COMMAND,
            Cpms::LOGS_COMMAND,
        );
        cx.undecided(&ROLLOUT, reason);
    }
}

fn report_disagreement(cluster: &Cluster, counts: ReplicaCounts, predicted_outdated: usize, cx: &mut Context) {
    let predicted = counts.total.saturating_sub(predicted_outdated);
    let finding = STATUS_DISAGREES
        .finding(format!(
            "the operator counts {} as up to date, and Plimsoll predicts {predicted} of {}",
            words::count(counts.updated, "Machine"),
            counts.total
        ))
        .at(locate(&cluster.set, "/status/updatedReplicas").existing, "the operator's count")
        .note(format!(
            "the prediction is for {}, and holds only if all the objects are from one moment",
            cluster.release()
        ))
        .help("unless you edited them, fetch the objects again; if the counts still differ, trust the operator's");
    cx.report(finding.data(json!({"updatedReplicas": counts.updated, "predicted": predicted})));
}
