//! Nodes hold a MachineConfigPool back.

use std::collections::BTreeMap;

use openshift::{timeout::has_lasted, undecided, words::because};
use plimsoll_sdk::{Context, Object, Result, Rule, Severity, Time};
use serde_json::json;

use crate::{
    blocker::{Blocker, condition_path},
    diagnose::{self, STUCK_AFTER},
    kinds::Pool,
    nodes::PoolNode,
    stuck_finding,
};

pub const RULE: Rule = Rule::new("pool/stuck", Severity::Error, "A MachineConfigPool cannot finish its update")
    .documented(include_str!("stuck.md"));

/// How many updating nodes are timed, which keeps the memory under its limit whatever their names.
const MAX_TIMED_NODES: usize = 200;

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

pub fn check(pools: &[Object<Pool>], nodes: &[PoolNode], cx: &mut Context) -> Result {
    let mut blockers = failed_or_slow_nodes(nodes, cx)?;
    for pool in pools {
        let members: Vec<_> = nodes.iter().filter(|node| node.pool == Some(pool.name())).collect();
        let has_blocker = blockers.iter().any(|blocker| blocker.node.pool == Some(pool.name()));
        let nodes_are_known = has_blocker || members.iter().any(|node| node.error_in_pool.is_some());
        report_pool_failures(pool, nodes_are_known, cx);
        if !has_blocker {
            blockers.extend(blocking_outages(pool, &members, cx)?);
        }
    }

    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for blocker in blockers {
        groups.entry((blocker.node.pool, blocker.cause, blocker.group_key())).or_default().push(blocker);
    }
    for ((pool_name, _, _), group) in groups {
        let pool = pools.iter().find(|pool| Some(pool.name()) == pool_name);
        if let Some(finding) = stuck_finding::build(&RULE, pool, &group, cx) {
            cx.report(finding);
        }
    }
    Ok(())
}

/// Whether one of the pool's conditions names a kind of failure.
pub fn reports_failure(pool: &Pool) -> bool {
    POOL_FAILURES.iter().any(|failure| pool.status.conditions.is_true(failure.condition))
}

fn failed_or_slow_nodes<'a>(nodes: &'a [PoolNode<'a>], cx: &mut Context) -> Result<Vec<Blocker<'a>>> {
    // A Node does not say when its update began, so the policy remembers when it first saw it. A gap may hide the end
    // of one update and the start of the next.
    let mut remembered: BTreeMap<String, Time> = cx.recall().unwrap_or_default();
    if cx.follows_gap() {
        remembered.clear();
    }
    let mut updating_since = BTreeMap::new();
    let mut blockers = Vec::new();
    for node in nodes {
        if let Some(failure) = diagnose::failure(node) {
            blockers.push(failure);
        } else if node.is_updating() {
            let first_seen = remembered.get(node.name).copied().or(cx.time());
            if let Some(time) = first_seen
                && updating_since.len() < MAX_TIMED_NODES
            {
                updating_since.insert(node.name, time);
            }
            match diagnose::delay(node, first_seen, cx)? {
                Some(delay) => blockers.push(delay),
                None if node.is_draining() && node.condition_with("Updated", "False").is_none() => {
                    report_untimed_cordon(node, cx);
                }
                None => {}
            }
        }
    }
    cx.remember(&updating_since)?;
    Ok(blockers)
}

/// The controller updates no node that is unavailable, and none at all while `maxUnavailable` nodes are.
fn blocking_outages<'a>(pool: &Pool, members: &[&'a PoolNode<'a>], cx: &mut Context) -> Result<Vec<Blocker<'a>>> {
    if pool.spec.paused || !pool.has_update_waiting() || members.iter().any(|node| node.is_updating()) {
        return Ok(Vec::new());
    }
    for node in members.iter().filter_map(|member| member.node) {
        if node.conditions().0.is_empty() {
            undecided::missing(&RULE, node, "the conditions that say whether the pool waits for this Node", cx);
        }
    }
    let mut outages: Vec<_> = members.iter().filter_map(|node| diagnose::outage(node)).collect();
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
fn report_untimed_cordon(pool_node: &PoolNode, cx: &mut Context) -> bool {
    let Some(node) = pool_node.node else { return false };
    let is_untimed = node.is_excerpt() && node.is_cordoned() && node.cordoned_since().is_none();
    if is_untimed {
        undecided::missing(&RULE, node, &format!("when `{}` was cordoned", node.name()), cx);
    }
    is_untimed
}

/// Reports the failures in a pool's conditions, but for those that its nodes account for.
fn report_pool_failures(pool: &Object<Pool>, nodes_are_known: bool, cx: &mut Context) {
    for failure in &POOL_FAILURES {
        let Some((index, condition)) = pool.status.conditions.find(failure.condition) else { continue };
        if !condition.is_true() || (failure.is_about_nodes && nodes_are_known) {
            continue;
        }
        let message = format!("pool `{}` is stuck because {}", pool.name(), failure.summary);
        let since = condition.last_transition_time;
        cx.report(
            RULE.finding(because(message, &condition.message))
                .about(pool.reference())
                .key(failure.condition)
                .at(condition_path(index), failure.condition)
                .data(json!({"cause": failure.cause, "nodes": [], "pool": pool.name(), "since": since}))
                .help(format!("for the details, run: {}", failure.command)),
        );
    }
}
