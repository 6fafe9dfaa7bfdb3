//! What is wrong with a pool as a whole.

use std::time::Duration;

use openshift::{
    node::Node,
    pool::Pool,
    timeout::{Age, has_lasted, is_overdue},
    trouble, undecided,
    words::{at_condition, because, condition_path},
};
use plimsoll_sdk::{Context, Object, Result};
use serde_json::json;

use super::{
    RULE,
    blocker::Blocker,
    diagnose::{self, STUCK_AFTER},
};
use crate::nodes::PoolNode;

/// A new controller refuses to render until it has generated its own configs again, which takes it seconds.
const HAND_OVER: Duration = Duration::from_mins(10);

/// A condition by which a pool reports a failure itself.
struct PoolFailure {
    condition: &'static str,
    cause: &'static str,
    summary: &'static str,
    /// Prints the details.
    command: &'static str,
    /// The failure is that of some nodes, whose own findings say more.
    is_about_nodes: bool,
}

const POOL_FAILURES: [PoolFailure; 4] = [
    PoolFailure {
        condition: "RenderDegraded",
        cause: "render",
        summary: "its MachineConfigs cannot be merged",
        command: "oc logs -n openshift-machine-config-operator -l k8s-app=machine-config-controller --tail=200",
        is_about_nodes: false,
    },
    PoolFailure {
        condition: "ImageBuildDegraded",
        cause: "image-build",
        summary: "its OS image cannot be built",
        command: "oc get machineosbuilds",
        is_about_nodes: false,
    },
    PoolFailure {
        condition: "PinnedImageSetsDegraded",
        cause: "pinned-images",
        summary: "a pinned image set failed",
        command: "oc get machineconfignodes",
        is_about_nodes: true,
    },
    PoolFailure {
        condition: "NodeDegraded",
        cause: "failure",
        summary: "some of its nodes have failed",
        command: "oc get nodes -o yaml",
        is_about_nodes: true,
    },
];

/// Reports the pool's own faults, and returns the nodes that block it only by being out of service.
pub fn check<'a>(
    pool: &Object<Pool>,
    members: &[&'a PoolNode<'a>],
    has_blocker: bool,
    cx: &mut Context,
) -> Result<Vec<Blocker<'a>>> {
    let tells_more = |node: &&PoolNode| {
        node.error_in_pool.is_some() || node.condition_with("PinnedImageSetsDegraded", "True").is_some()
    };
    report_failures(pool, has_blocker || members.iter().any(tells_more), cx);
    if has_blocker || pool.spec.paused || !pool.has_update_waiting() || members.iter().any(|node| node.is_updating()) {
        return Ok(Vec::new());
    }
    if members.iter().all(|node| diagnose::outage(node).is_none()) && !reports_failure(pool) {
        check_idle(pool, members, cx)?;
    }
    blocking_outages(pool, members, cx)
}

/// Whether one of the pool's conditions names a kind of failure.
pub fn reports_failure(pool: &Pool) -> bool {
    POOL_FAILURES.iter().any(|failure| pool.status.conditions.is_true(failure.condition))
}

/// For a pool that has an update waiting, and in which no node that the input shows is updating or out of service.
fn check_idle(pool: &Object<Pool>, members: &[&PoolNode], cx: &mut Context) -> Result {
    let nodes: Vec<_> = members.iter().filter_map(|member| member.node).collect();
    let is_updated = |node: &&&Object<Node>| Some(&*node.annotations().desired_config) == pool.desired_config();
    let updated = nodes.iter().filter(is_updated).count();
    let has_all_nodes = nodes.len() as u64 >= pool.status.machine_count.unwrap_or(1);
    let is_building = ["Building", "BuildPending"].iter().any(|name| pool.status.conditions.is_true(name));
    // A node's reboot is the only sign of progress that has a time.
    let rebooted = nodes.iter().filter_map(|node| node.conditions().get("Ready")?.last_transition_time).max();
    let Some(since) = pool.updating_since().max(rebooted) else { return Ok(()) };
    if is_building || has_all_nodes && updated == nodes.len() || !has_lasted(Some(since), &STUCK_AFTER, cx)? {
        return Ok(());
    }

    let name = pool.name();
    if !has_all_nodes {
        let reason = "only its Nodes show whether it is stuck; add them with `oc get nodes -o yaml`";
        cx.undecided(&RULE, format!("pool `{name}` has been updating since {since}, and {reason}"));
    } else if updated > 0 {
        let reason = "which is normal only for seconds; look again with `oc get machineconfigpools`";
        cx.undecided(&RULE, format!("pool `{name}` has nodes left to update and is updating none, {reason}"));
    } else {
        let finding = RULE
            .finding(format!("pool `{name}` is stuck because none of its nodes has been told to update"))
            .about(pool.reference())
            .key("not-started")
            .explains(pool.reference(), trouble::HEALTH)
            .link(format!("pool `{name}` waits on the machine config controller"))
            .data(json!({"cause": "not-started", "nodes": [], "pool": name, "since": since}))
            .help("see whether the controller runs: oc get pods -n openshift-machine-config-operator -l k8s-app=machine-config-controller");
        cx.report(match pool.status.conditions.find("Updated") {
            Some((index, condition)) => at_condition(finding, index, condition),
            None => finding,
        });
    }
    Ok(())
}

/// The controller updates no node that is unavailable, and none at all while `maxUnavailable` nodes are.
fn blocking_outages<'a>(pool: &Pool, members: &[&'a PoolNode<'a>], cx: &mut Context) -> Result<Vec<Blocker<'a>>> {
    for node in members.iter().filter_map(|member| member.node) {
        if node.conditions().0.is_empty() {
            undecided::missing(&RULE, node, "the conditions that say whether the pool waits for this Node", cx);
        }
    }
    let mut outages: Vec<_> = members.iter().filter_map(|node| diagnose::outage(node)).collect();
    if outages.is_empty() {
        return Ok(outages);
    }
    if (outages.len() as u64) < pool.max_unavailable() {
        // There is room for other nodes to update, so the outages block the pool only if no other is left.
        outages.retain(|outage| {
            outage.node.node.is_some_and(|node| Some(&*node.annotations().current_config) != pool.desired_config())
        });
        if pool.outdated_count() != Some(outages.len() as u64) {
            return Ok(Vec::new());
        }
    }
    let since = outages.iter().filter_map(|outage| outage.since).chain(pool.outdated_since()).max();
    if !has_lasted(since, &STUCK_AFTER, cx)? {
        return Ok(Vec::new());
    }
    // A cordon of unknown age may be a minute old.
    let mut is_timed = true;
    for outage in outages.iter().filter(|outage| outage.error == diagnose::CORDONED) {
        is_timed &= !report_untimed_cordon(outage.node, cx);
    }
    Ok(if is_timed { outages } else { Vec::new() })
}

/// `oc describe` prints a Node's taints without their times. Returns whether that hides the age of its cordon.
pub fn report_untimed_cordon(pool_node: &PoolNode, cx: &mut Context) -> bool {
    let Some(node) = pool_node.node else { return false };
    let is_untimed = node.is_excerpt() && node.is_cordoned() && node.cordoned_since().is_none();
    if is_untimed {
        undecided::missing(&RULE, node, &format!("when `{}` was cordoned", node.name()), cx);
    }
    is_untimed
}

/// Reports the failures in a pool's conditions, but for those that its nodes account for.
fn report_failures(pool: &Object<Pool>, nodes_are_known: bool, cx: &mut Context) {
    for failure in &POOL_FAILURES {
        let Some((index, condition)) = pool.status.conditions.find(failure.condition) else { continue };
        if !condition.is_true() || (failure.is_about_nodes && nodes_are_known) {
            continue;
        }
        let (name, since) = (pool.name(), condition.last_transition_time);
        if condition.message.contains("generated by older version") {
            let state = format!("pool `{name}` waits for a new controller to take over its configs");
            if !is_overdue(Age::of(since, HAND_OVER, cx.time_reached(), cx), &RULE, &state, cx) {
                continue;
            }
        }
        let mut finding = RULE
            .finding(because(format!("pool `{name}` is stuck because {}", failure.summary), &condition.message))
            .about(pool.reference())
            .key(failure.condition)
            .at(condition_path(index), failure.condition)
            .explains(pool.reference(), trouble::HEALTH)
            .link(format!("pool `{name}` is stuck because {}", failure.summary))
            .data(json!({"cause": failure.cause, "nodes": [], "pool": name, "since": since}));
        finding = if failure.cause == "render" && !condition.message.is_empty() {
            finding
                .help("correct or remove the MachineConfig that the message is about, and the pool is rendered again")
        } else {
            finding.help(format!("for the details, run: {}", failure.command))
        };
        cx.report(finding);
    }
}
