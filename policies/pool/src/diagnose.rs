//! Works out what, if anything, keeps one node from finishing its update.

use openshift::{mco, timeout::has_lasted};
use plimsoll_sdk::{Context, Parameter, Result, Time};

use crate::{
    blocker::{Blocker, Cause},
    nodes::PoolNode,
};

pub const STUCK_AFTER: Parameter =
    Parameter::new("pool-stuck-after", "How long one node's update, or a pool's wait for a node, may take").or("1h");

pub const REBOOT_TIMEOUT: Parameter =
    Parameter::new("pool-reboot-timeout", "How long an updating node may stay not ready").or("30m");

/// The error of an [`outage`] in which the Node is healthy, but cordoned.
pub const CORDONED: &str = "cordoned";

/// An error that the node's daemon has reported, which counts at once.
pub fn failure<'a>(pool_node: &'a PoolNode<'a>) -> Option<Blocker<'a>> {
    let degraded = pool_node.condition_with("NodeDegraded", "True");
    if let Some(annotations) = pool_node.node.map(|node| node.annotations())
        && annotations.has_failed()
    {
        let (error, path) = if annotations.reason.is_empty() {
            (degraded.map_or("", |(_, condition)| &condition.message), mco::STATE)
        } else {
            (annotations.reason.as_str(), mco::REASON)
        };
        let cause = if annotations.state == "Unreconcilable" { Cause::Validation } else { Cause::of_error(error) };
        let since = degraded.and_then(|(_, condition)| condition.last_transition_time);
        return Some(Blocker::new(pool_node, cause, error).at_node_field(path, since));
    }

    // v1alpha1 has no NodeDegraded, so a failure shows only in its step's message. A finished update resets the steps,
    // and puts a prefix before their messages.
    let failed_step = |name, prefix| {
        pool_node.condition(name).filter(|(_, step)| pool_node.is_updating() && step.message.starts_with(prefix))
    };
    let failed = degraded
        .or(failed_step("UpdatePrepared", "Update Failed"))
        .or(failed_step("ImagePulledFromRegistry", "Failed to pull"));
    if let Some(found @ (_, condition)) = failed {
        let error = &condition.message;
        return Some(Blocker::new(pool_node, Cause::of_error(error), error).at_mcn_condition(found));
    }

    if let Some(found @ (_, condition)) = pool_node.condition_with("PinnedImageSetsDegraded", "True") {
        let error = match pool_node.mcn.and_then(|mcn| mcn.pinned_image_error()) {
            Some((set, error)) => format!("`{set}`: {error}"),
            None => condition.message.clone(),
        };
        return Some(Blocker::new(pool_node, Cause::PinnedImages, &error).at_mcn_condition(found));
    }

    // A pool's summary lags its Nodes, so it counts only for a Node that the input lacks.
    match (&pool_node.error_in_pool, pool_node.node) {
        (Some(error), None) => Some(Blocker::new(pool_node, Cause::of_error(error), error)),
        _ => None,
    }
}

/// An update that has gone on for too long. `first_seen` is when this policy first saw it under way.
pub fn delay<'a>(
    pool_node: &'a PoolNode<'a>,
    first_seen: Option<Time>,
    cx: &mut Context,
) -> Result<Option<Blocker<'a>>> {
    if let Some(reboot) = reboot(pool_node) {
        let is_overdue = has_lasted(reboot.since.or(first_seen), &REBOOT_TIMEOUT, cx)?;
        return Ok(if is_overdue { Some(reboot) } else { None });
    }

    let cause = if pool_node.is_draining() { Cause::Drain } else { Cause::Stalled };
    let update = Blocker::new(pool_node, cause, "");
    let update = match pool_node.condition_with("Updated", "False") {
        Some(found) => update.at_mcn_condition(found),
        None => {
            // A cordon may be an administrator's, and far older than the update, so it counts only during a drain.
            let cordoned_since =
                if cause == Cause::Drain { pool_node.node.and_then(|node| node.cordoned_since()) } else { None };
            update.at_node_field(mco::DESIRED_CONFIG, cordoned_since.or(first_seen))
        }
    };
    Ok(if has_lasted(update.since, &STUCK_AFTER, cx)? { Some(update) } else { None })
}

/// The reboot that an updating node is in, if it is in one.
fn reboot<'a>(pool_node: &'a PoolNode<'a>) -> Option<Blocker<'a>> {
    let reboot = Blocker::new(pool_node, Cause::Reboot, "");
    match pool_node.node {
        Some(node) => {
            let not_ready = node.conditions().find("Ready").filter(|(_, ready)| !ready.is_true())?;
            Some(reboot.at_node_condition(not_ready))
        }
        None => Some(reboot.at_mcn_condition(pool_node.condition_with("RebootedNode", "Unknown")?)),
    }
}

/// Why the controller counts a Node as unavailable, if it does.
pub fn outage<'a>(pool_node: &'a PoolNode<'a>) -> Option<Blocker<'a>> {
    let node = pool_node.node?;
    for (name, healthy_status) in [("Ready", "True"), ("DiskPressure", "False"), ("NetworkUnavailable", "False")] {
        if let Some(found @ (_, condition)) = node.conditions().find(name)
            && condition.status != healthy_status
        {
            let error = format!("{name} is {}", condition.status);
            return Some(Blocker::new(pool_node, Cause::Unavailable, &error).at_node_condition(found));
        }
    }
    if !node.is_cordoned() {
        return None;
    }
    // A node that has just rebooted is about to be uncordoned.
    let ready_since = node.conditions().get("Ready").and_then(|ready| ready.last_transition_time);
    let since = node.cordoned_since().max(ready_since);
    Some(Blocker::new(pool_node, Cause::Unavailable, CORDONED).at_node_field("/spec/unschedulable", since))
}
