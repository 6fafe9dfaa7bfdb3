//! `cpms/stuck`.

use std::time::Duration;

use plimsoll_sdk::{Context, Finding, Result, meta::quote, spoken};
use serde_json::{Value, json};

use super::nearest;
use crate::{
    Json, Set,
    cluster::Cluster,
    kinds::{NAMESPACE, Node, condition},
    operator::{
        plan::{Plan, Verdict},
        progress::{Obstacle, Progress},
    },
    rules::{STUCK, STUCK_AFTER},
    words,
};

/// Reports what the Machines and Nodes show to be in the way, and says whether there was anything.
pub(crate) fn predicted(cluster: &Cluster, plan: &Plan, cx: &mut Context) -> Result<bool> {
    // An installer's manifests describe Machines that do not exist yet.
    if !cluster.set.is_active() || !plan.verdicts.iter().any(|verdict| verdict.machine.has("/status/phase")) {
        return Ok(false);
    }
    let roles = ["node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"];
    let nodes: Vec<_> = roles.iter().flat_map(|role| cx.select::<Node>(None, role).unwrap_or_default()).collect();
    let progress =
        Progress { cluster, plan, nodes: &nodes, now: cx.time_reached(), patience: cx.duration(&STUCK_AFTER)? };
    let Some(obstacle) = progress.obstacle() else {
        if let Some(delay) = progress.next_deadline().filter(|_| cx.time().is_some()) {
            cx.recheck_after(delay);
        }
        return Ok(false);
    };
    cx.report(finding(cluster, &obstacle));
    Ok(true)
}

/// Reports what the set's own conditions say, for when the Machines are not at hand or do not show it.
pub fn reported(set: &Set, cx: &mut Context) {
    let halting = ["NoReadyMachines", "UnmanagedNodes", "ExcessIndexes", "FailedReplacement", "ContinuousErrors"];
    let holds = |name| condition(set, name).filter(|(_, found)| found.text("/status") == "True");
    let mut conditions = ["Degraded", "Error"].into_iter().filter_map(holds);
    let Some((path, found)) = conditions.find(|(_, found)| halting.contains(&found.text("/reason"))) else { return };
    if set.is_active() && set.counted("/replicas").is_some() {
        let (reason, message) = (found.text("/reason"), found.text("/message"));
        let finding = STUCK
            .finding(format!("the operator says that it has stopped, for the reason {reason}: {message}"))
            .at(path, "the operator's own report")
            .help(format!("`oc logs -n {NAMESPACE} deployment/control-plane-machine-set-operator` gives the details"));
        cx.report(finding.data(json!({"reason": reason})));
    }
}

fn finding(cluster: &Cluster, obstacle: &Obstacle) -> Finding {
    let halted = |cause: String| STUCK.finding(format!("the operator replaces no Machine, because {cause}"));
    match obstacle {
        Obstacle::NoReadyMachines => halted("none is ready".into())
            .at("/spec/selector", "selects no Running Machine with a Ready Node")
            .help("restore a control-plane Node, or check that each Machine's `status.nodeRef` names its Node")
            .data(json!({"reason": "NoReadyMachines"})),
        Obstacle::UnmanagedNodes(nodes) => {
            halted(format!("the control plane includes {}, which no Machine of the set refers to", words::list(nodes)))
                .at("/spec/selector", "misses part of the control plane")
                .help("give each such Node a Machine that the selector matches, or delete the Node if its VM is gone")
                .data(json!({"reason": "UnmanagedNodes", "nodes": nodes}))
        }
        Obstacle::ExcessIndexes(indexes) => {
            let named = words::list(&indexes.iter().map(i32::to_string).collect::<Vec<_>>());
            halted(format!("there are Machines at indexes {named} and only {} replicas", cluster.set.replicas()))
                .at(nearest(&cluster.set, "/spec/replicas"), "fewer than the indexes")
                .help("delete the Machines of an index that you do not need, once etcd is healthy without it")
                .data(json!({"reason": "ExcessIndexes", "indexes": indexes}))
        }
        Obstacle::ExcessUpdatedReplicas(peers) => {
            let names: Vec<_> = peers.iter().map(|peer| peer.machine.short_name()).collect();
            let index = peers.first().map(|peer| peer.index);
            halted(format!("{} share index {}, and all are up to date", words::list(&names), index.unwrap_or_default()))
                .at("/spec/strategy/type", "never deletes a Machine")
                .help("delete all but one of them")
                .data(json!({"reason": "ExcessUpdatedReplicas", "index": index}))
        }
        Obstacle::FailedReplacement(verdict) => {
            let cause = format!("failed: {}", verdict.machine.text("/status/errorMessage"));
            waiting(verdict, "FailedReplacement", &cause, "/status/errorMessage")
                .help(format!("correct the cause, then `{}` makes the operator try again", oc("delete", verdict)))
        }
        Obstacle::NotReady(verdict, age) => not_ready(verdict, *age),
        Obstacle::NotGone(verdict, age) => not_gone(verdict, *age),
    }
}

fn not_ready(verdict: &Verdict, age: Duration) -> Finding {
    let (phase, error) = (verdict.machine.text("/status/phase"), verdict.machine.text("/status/errorMessage"));
    let state = [phase, error].iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join(": ");
    let state = if state.is_empty() { state } else { format!(" ({state})") };
    waiting(verdict, "MachineNotReady", &format!("has no Node after {}{state}", spoken(age)), "/status/phase").help(
        match phase {
            "Provisioned" => {
                "its VM exists: look at the VM's console, and for a pending request in `oc get csr`".into()
            }
            _ => format!("`{}` shows why its VM has not come up", oc("describe", verdict)),
        },
    )
}

fn not_gone(verdict: &Verdict, age: Duration) -> Finding {
    let (machine, deleting) = (verdict.machine, format!("has been deleting for {}", spoken(age)));
    let hook = |stage: &str| {
        let path = format!("/spec/lifecycleHooks/{stage}/0");
        let (name, owner) = (machine.at(&path).get("name")?.as_str()?, machine.at(&path).text("/owner"));
        let cause = format!("{deleting}, held by the {stage} hook `{name}` of `{owner}`");
        Some(waiting(verdict, "LifecycleHook", &cause, &path).help(match name {
            "EtcdQuorumOperator" => {
                "etcd lets go once the replacement is a healthy member: see `oc describe clusteroperator etcd`. \
                 Removing the hook yourself risks the quorum"
            }
            _ => "the hook's owner must remove it",
        }))
    };
    let drain = || {
        let (path, drained) =
            condition(machine, "Drained").filter(|(_, drained)| drained.text("/status") == "False")?;
        let cause = format!("{deleting} and does not drain: {}", drained.text("/message"));
        Some(
            waiting(verdict, "DrainFailed", &cause, &path)
                .help("move the pod that the message names, or relax its disruption budget"),
        )
    };
    hook("preDrain").or_else(drain).or_else(|| hook("preTerminate")).unwrap_or_else(|| {
        waiting(verdict, "MachineNotGone", &deleting, "/metadata/deletionTimestamp")
            .help(format!("`{}` shows why its VM is still there", oc("describe", verdict)))
    })
}

fn waiting(verdict: &Verdict, reason: &str, cause: &str, path: &str) -> Finding {
    let Verdict { machine, index, .. } = verdict;
    let data: Value = json!({"reason": reason, "index": index, "machine": machine.name()});
    STUCK
        .finding(format!("the rollout waits on index {index}, where {} {cause}", machine.short_name()))
        .at("/spec/state", "cannot finish")
        .related(&machine.reference, nearest(machine, path), "what it waits on")
        .data(data)
}

fn oc(verb: &str, verdict: &Verdict) -> String {
    format!("oc {verb} machines.machine.openshift.io -n {NAMESPACE} {}", quote(verdict.machine.name()))
}
