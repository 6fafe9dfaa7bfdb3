//! The cluster was asked for an update, and has not taken it up.

use std::time::Duration;

use openshift::{
    cluster_operator::{ClusterOperator, MACHINE_CONFIG},
    cluster_version::ClusterVersion,
    timeout::Age,
    trouble,
    words::{at_condition, because, explanation},
};
use plimsoll_sdk::{Context, Finding, Object, Result, meta::Condition};
use serde_json::json;

use super::RULE;
use crate::blame::Suspects;

/// A first pull of the release may fail, and before 4.15 the update waits for a backup of etcd.
const RETRIES: Duration = Duration::from_mins(5);

pub fn check(cluster: &Object<ClusterVersion>, cx: &mut Context) -> Result {
    let conditions = &cluster.status.conditions;
    let asked = cluster.unstarted_update();
    let refused = conditions.find("ReleaseAccepted").filter(|(_, condition)| condition.is_false());
    let invalid = conditions.find("Invalid").filter(|(_, condition)| condition.is_true() && asked.is_some());
    let Some((index, refusal)) = invalid.or(refused) else {
        if let Some(version) = asked {
            report_unanswered(cluster, version, cx);
        }
        return Ok(());
    };
    if Age::of(refusal.last_transition_time, RETRIES, None, cx) == Age::Recent {
        return Ok(());
    }

    let (cause, why, help) = cause_of(refusal);
    let update = asked.map_or("the update that was asked for".into(), |version| format!("the update to {version}"));
    let mut finding = RULE
        .finding(because(format!("{update} never began, because {why}"), explanation(refusal)))
        .key("never-began")
        .data(json!({"cause": cause, "operators": [], "since": refusal.last_transition_time, "version": asked}))
        .help(help)
        .help("to withdraw the request, run: oc adm upgrade --clear");
    if cause == "preconditions" {
        finding = with_refusals(finding.link(format!("{update} never began, because {why}")), cluster, cx);
    }
    cx.report(at_condition(finding, index, refusal));
    Ok(())
}

/// A finding's `data.cause`, a clause, and advice.
fn cause_of(refusal: &Condition) -> (&'static str, &'static str, &'static str) {
    match (refusal.r#type.as_str(), refusal.reason.as_str()) {
        ("Invalid", _) => ("invalid", "the ClusterVersion is invalid", "correct the spec as the message says"),
        (_, "PreconditionChecks") => (
            "preconditions",
            "its preconditions failed",
            "clear what refuses it, and it begins by itself; do not force it",
        ),
        _ if refusal.message.contains("cannot be verified") => (
            "signature",
            "the release's signature cannot be verified",
            "let the cluster reach the signature store or, if it is disconnected, apply the signature's ConfigMap that \
             came with the mirror; `--force` would run an image that nobody has vouched for",
        ),
        (_, "RetrievePayload") => {
            ("retrieve", "the release cannot be pulled", "check that the image is in the mirror, and the pull secret")
        }
        _ => ("payload", "the release cannot be loaded", "check that the image is a release, of the version asked for"),
    }
}

/// Lists what refuses the update under the finding or, if that is only a degraded pool, the finding under the pool's.
fn with_refusals(finding: Finding, cluster: &Object<ClusterVersion>, cx: &Context) -> Finding {
    let refusing = cx.select_by_condition::<ClusterOperator>(None, &[("Upgradeable", "False")]).unwrap_or_default();
    let finding = finding.explains(cluster.reference(), trouble::UPGRADEABLE);
    let finding = refusing.iter().fold(finding, |finding, it| finding.explains(it.reference(), trouble::UPGRADEABLE));
    match (refusing.as_slice(), cluster.status.conditions.get("Upgradeable")) {
        ([only], Some(refusal)) if only.name() == MACHINE_CONFIG && refusal.reason == "DegradedPool" => {
            let suspects = Suspects::of(MACHINE_CONFIG, Some(only), Some(refusal), cx);
            suspects.link(suspects.blame(finding), MACHINE_CONFIG)
        }
        _ => finding,
    }
}

/// Nothing says when the spec was written, so the request may be seconds old.
fn report_unanswered(cluster: &Object<ClusterVersion>, version: &str, cx: &mut Context) {
    let reason = if cluster.is_proposal() {
        format!(
            "this asks for the update to {version}; to learn whether it would go through, run `plimsoll check --target`"
        )
    } else {
        format!(
            "the update to {version} was asked for, and the cluster version operator has not answered; if that lasts, \
             see `oc get pods -n openshift-cluster-version`"
        )
    };
    cx.undecided(&RULE, reason);
}
