//! `cpms/stuck`.

use std::time::Duration;

use openshift::words;
use plimsoll_sdk::{Context, Finding, Result, meta::quote, spoken};
use serde_json::json;

use super::wording::{ETCD_CAUTION, index_names, machine_names};
use crate::{
    cluster::Cluster,
    json::{Json, locate},
    kinds::{Cpms, Machine, Node, find_condition, paths::NAMESPACE},
    operator::{
        prediction::{MachineInfo, Prediction},
        progress::{Blocker, Progress},
    },
    rules::{STUCK, STUCK_AFTER},
};

const NODE_ROLE_LABELS: [&str; 2] = ["node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"];

/// The reasons of a `Degraded` or `Error` condition under which the operator acts on no Machine.
const BLOCKING_REASONS: [&str; 5] =
    ["NoReadyMachines", "UnmanagedNodes", "ExcessIndexes", "FailedReplacement", "ContinuousErrors"];

/// Reports the blocker that the Machines and Nodes show, and returns whether there was one.
pub(crate) fn report_from_machines(cluster: &Cluster, prediction: &Prediction, cx: &mut Context) -> Result<bool> {
    if !cluster.set.is_active() {
        return Ok(false);
    }
    if let Some(reason) = missing_status(cluster, cx) {
        cx.undecided(&STUCK, reason);
        return Ok(false);
    }
    // An installer's manifests describe Machines that do not exist yet.
    if !cluster.machines.iter().any(|machine| machine.has_status()) {
        return Ok(false);
    }
    let nodes: Vec<_> =
        NODE_ROLE_LABELS.iter().flat_map(|label| cx.select::<Node>(None, label).unwrap_or_default()).collect();
    let timeout = cx.duration(&STUCK_AFTER)?;
    let progress = Progress { cluster, prediction, nodes: &nodes, now: cx.time_reached(), timeout };
    if let Some(blocker) = progress.blocker() {
        let mut finding = finding(cluster, &blocker);
        let outdated = prediction.outdated();
        if blocker.stops_the_operator() && !outdated.is_empty() && !cluster.set.is_on_delete() {
            let names = machine_names(&outdated);
            let safeguard = format!(
                "once this is cleared the operator replaces {names}: unless you mean that, first set \
                 `strategy.type: OnDelete`"
            );
            finding.help.insert(0, safeguard);
        }
        cx.report(finding);
        return Ok(true);
    }
    if cx.time().is_some()
        && let Some(delay) = progress.next_timeout()
    {
        cx.recheck_after(delay);
    }
    Ok(false)
}

/// The reason to be undecided if stored Machines have lost their status, which alone shows whether they are ready.
fn missing_status(cluster: &Cluster, cx: &Context) -> Option<String> {
    let without_status = cluster.machines.iter().filter(|machine| !machine.is_proposal && !machine.has_status());
    let names: Vec<_> = without_status.map(|machine| machine.short_name()).collect();
    // A cluster or an archive, which has a time, gives whole objects: a Machine with no status beside others is new.
    let may_be_new = cx.time().is_some() && names.len() < cluster.machines.len();
    if names.is_empty() || may_be_new {
        return None;
    }
    Some(format!(
        "the input has no status for {}: add the whole output of `{}`",
        words::list(&names),
        Machine::GET_COMMAND
    ))
}

/// Reports a blocker that the set's own conditions name, for when the Machines are missing or do not show it.
pub fn report_from_conditions(set: &Cpms, cx: &mut Context) {
    let has_current_status = set.replica_counts().is_some();
    if !set.is_active() || !has_current_status {
        return;
    }
    for condition_type in ["Degraded", "Error"] {
        let Some((path, condition)) = find_condition(set, condition_type) else { continue };
        let reason = condition.text("/reason");
        if condition.text("/status") == "True" && BLOCKING_REASONS.contains(&reason) {
            let message = condition.text("/message");
            let finding = STUCK
                .finding(format!("the operator says that it has stopped, for the reason {reason}: {message}"))
                .at(path, "the operator's own report")
                .help(format!("`{}` gives the details", Cpms::LOGS_COMMAND));
            cx.report(finding.data(json!({"reason": reason})));
            return;
        }
    }
}

fn finding(cluster: &Cluster, blocker: &Blocker) -> Finding {
    let stopped = |cause: &str| STUCK.finding(format!("the operator replaces no Machine, because {cause}"));
    match blocker {
        Blocker::NoReadyMachines => stopped("none is ready")
            .at("/spec/selector", "selects no Running Machine with a Ready Node")
            .help("restore a control-plane Node, or check that each Machine's `status.nodeRef` names its Node")
            .data(json!({"reason": "NoReadyMachines"})),
        Blocker::UnmanagedNodes(nodes) => {
            let names = words::list(nodes);
            stopped(&format!("the control plane includes {names}, which no Machine of the set refers to"))
                .at("/spec/selector", "misses part of the control plane")
                .help("give each such Node a Machine that the selector matches; delete a Node only if its VM is gone")
                .data(json!({"reason": "UnmanagedNodes", "nodes": nodes}))
        }
        Blocker::ExcessIndexes(indexes) => {
            let replicas = cluster.set.replicas();
            stopped(&format!("there are Machines at {} and only {replicas} replicas", index_names(indexes)))
                .at(locate(&cluster.set, "/spec/replicas").existing, "fewer than the indexes")
                .help(format!("delete the Machines of an index that you do not need; {ETCD_CAUTION}"))
                .data(json!({"reason": "ExcessIndexes", "indexes": indexes}))
        }
        Blocker::ExcessUpdatedReplicas(index, machines) => {
            stopped(&format!("{} share index {index}, and all are up to date", machine_names(machines)))
                .at("/spec/strategy/type", "never deletes a Machine")
                .help(format!("delete all but one of them; {ETCD_CAUTION}"))
                .data(json!({"reason": "ExcessUpdatedReplicas", "index": index}))
        }
        Blocker::FailedReplacement(info) => {
            let cause = format!("failed: {}", info.machine.error_message());
            waiting_on(info, "FailedReplacement", &cause, "/status/errorMessage")
                .help(format!("correct the cause, then `{}` makes the operator try again", oc_command("delete", info)))
        }
        Blocker::NotReady(info, age) => not_ready(info, *age),
        Blocker::NotGone(info, age) => not_gone(info, *age),
    }
}

fn not_ready(info: &MachineInfo, age: Duration) -> Finding {
    let state = match (info.machine.phase(), info.machine.error_message()) {
        ("", "") => String::new(),
        (only, "") | ("", only) => format!(" ({only})"),
        (phase, error) => format!(" ({phase}: {error})"),
    };
    let help = match info.machine.phase() {
        "Provisioned" => "its VM exists: look at the VM's console, and for a pending request in `oc get csr`".into(),
        _ => format!("`{}` shows why its VM has not come up", oc_command("describe", info)),
    };
    waiting_on(info, "MachineNotReady", &format!("has no Node after {}{state}", spoken(age)), "/status/phase")
        .help(help)
}

/// Names the first step of the deletion that has not finished.
fn not_gone(info: &MachineInfo, age: Duration) -> Finding {
    let deleting = format!("has been deleting for {}", spoken(age));
    if let Some(finding) = held_by_hook(info, "preDrain", &deleting) {
        return finding;
    }
    if let Some((path, drained)) = find_condition(info.machine, "Drained")
        && drained.text("/status") == "False"
    {
        let cause = format!("{deleting} and does not drain: {}", drained.text("/message"));
        return waiting_on(info, "DrainFailed", &cause, &path).help(
            "a `guard` pod protects the control plane, so leave it and its disruption budget alone and see its \
             ClusterOperator; move any other pod that the message names, or relax its budget",
        );
    }
    if let Some(finding) = held_by_hook(info, "preTerminate", &deleting) {
        return finding;
    }
    waiting_on(info, "MachineNotGone", &deleting, "/metadata/deletionTimestamp")
        .help(format!("`{}` shows why its VM is still there", oc_command("describe", info)))
}

fn held_by_hook(info: &MachineInfo, stage: &str, deleting: &str) -> Option<Finding> {
    let path = format!("/spec/lifecycleHooks/{stage}/0");
    let hook = info.machine.at(&path);
    let name = hook.at("/name").as_str()?;
    let cause = format!("{deleting}, held by the {stage} hook `{name}` of `{}`", hook.text("/owner"));
    let help = match name {
        "EtcdQuorumOperator" => {
            "etcd lets go once the replacement is a healthy member: see `oc describe clusteroperator etcd`. \
             Removing the hook yourself risks the quorum"
        }
        _ => "the hook's owner must remove it",
    };
    Some(waiting_on(info, "LifecycleHook", &cause, &path).help(help))
}

fn waiting_on(info: &MachineInfo, reason: &str, cause: &str, path: &str) -> Finding {
    let MachineInfo { machine, index, .. } = info;
    STUCK
        .finding(format!("the rollout waits on index {index}, where {} {cause}", machine.short_name()))
        .at("/spec/state", "cannot finish")
        .related(&machine.reference, locate(machine, path).existing, "what it waits on")
        .data(json!({"reason": reason, "index": index, "machine": machine.name()}))
}

fn oc_command(verb: &str, info: &MachineInfo) -> String {
    format!("oc {verb} machines.machine.openshift.io -n {NAMESPACE} {}", quote(info.machine.name()))
}
