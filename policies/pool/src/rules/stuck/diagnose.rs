//! Works out what, if anything, keeps one node from finishing its update.

use openshift::{
    mco,
    node::Node,
    timeout::{Age, age, has_lasted, is_overdue},
};
use plimsoll_sdk::{Context, Object, Parameter, Result, Severity, Time};

use super::{
    RULE,
    blocker::{Blocker, Cause},
};
use crate::nodes::PoolNode;

pub const STUCK_AFTER: Parameter =
    Parameter::new("pool-stuck-after", "How long one node's update, or a pool's wait for a node, may take")
        .or("1h")
        .duration();

pub const REBOOT_TIMEOUT: Parameter =
    Parameter::new("pool-reboot-timeout", "How long an updating node may stay not ready").or("30m").duration();

/// The fields of a Node whose last change the host is asked for.
pub const TIMED_FIELDS: [&str; 3] = [mco::DESIRED_CONFIG, mco::DESIRED_IMAGE, mco::STATE];

/// The error of an [`outage`] in which the Node is healthy, but cordoned.
pub const CORDONED: &str = "cordoned";

/// An error that the node's daemon has reported, which counts at once.
pub fn failure<'a>(pool_node: &'a PoolNode<'a>) -> Option<Blocker<'a>> {
    if pool_node.is_recovering() {
        return None;
    }
    let degraded = pool_node.condition_with("NodeDegraded", "True");
    if let Some(annotations) = pool_node.node.map(|node| node.annotations())
        && annotations.has_failed()
    {
        let (error, path) = if annotations.reason.is_empty() {
            (degraded.map_or("", |(_, condition)| &condition.message), mco::STATE)
        } else {
            (annotations.reason.as_str(), mco::REASON)
        };
        // The annotation is cut after 2,000 characters, and the cause is at the end.
        let logged = pool_node.log.failure.as_ref().filter(|logged| logged.error.starts_with(error.trim_end()));
        let error = logged.map_or(error, |logged| &logged.error);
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
        .or(failed_step("UpdateCompatible", "Error: "))
        .or(failed_step("UpdatePrepared", "Update Failed"))
        .or(failed_step("ImagePulledFromRegistry", "Failed to pull"));
    if let Some(found @ (_, condition)) = failed {
        let error = &condition.message;
        return Some(Blocker::new(pool_node, Cause::of_error(error), error).at_mcn_condition(found));
    }
    if let Some(blocker) = pinned_images(pool_node).filter(|blocker| !is_only_slow(blocker)) {
        return Some(blocker);
    }

    // A pool's summary lags its Nodes, so it counts only for a Node that the input lacks.
    let error = pool_node.error_in_pool.as_ref().filter(|_| pool_node.node.is_none())?;
    Some(Blocker {
        location: pool_node.error_in_operator.clone(),
        ..Blocker::new(pool_node, Cause::of_error(error), error)
    })
}

fn pinned_images<'a>(pool_node: &'a PoolNode<'a>) -> Option<Blocker<'a>> {
    let found @ (_, condition) = pool_node.condition_with("PinnedImageSetsDegraded", "True")?;
    let error = match pool_node.mcn.and_then(|mcn| mcn.pinned_image_error()) {
        Some((set, error)) => format!("`{set}`: {error}"),
        None => condition.message.clone(),
    };
    Some(Blocker::new(pool_node, Cause::PinnedImages, &error).at_mcn_condition(found))
}

/// The daemon prefetches for two minutes at a time, and calls the set degraded in between.
fn is_only_slow(pinned_images: &Blocker) -> bool {
    pinned_images.error.contains("prefetching images incomplete")
}

/// A prefetch that has not failed, and has gone on for too long.
pub fn slow_prefetch<'a>(pool_node: &'a PoolNode<'a>, cx: &mut Context) -> Result<Option<Blocker<'a>>> {
    let Some(prefetch) = pinned_images(pool_node) else { return Ok(None) };
    let began =
        pool_node.condition_with("PinnedImageSetsProgressing", "True").and_then(|(_, it)| it.last_transition_time);
    let state = format!("{} is slow to fetch its pinned images", pool_node.describe());
    let is_late = is_overdue(age(began.or(prefetch.since), &STUCK_AFTER, cx)?, &RULE, &state, cx);
    Ok(is_late.then_some(Blocker { severity: Severity::Warning, ..prefetch }))
}

/// What the logs end on, for a node whose own objects do not say how it is.
pub fn in_logs<'a>(pool_node: &'a PoolNode<'a>, cx: &mut Context) -> Result<Option<Blocker<'a>>> {
    if pool_node.node.is_some_and(|node| !node.annotations().state.is_empty()) {
        return Ok(None);
    }
    // A fault that lasts is logged again at every attempt.
    let limit = cx.duration(&STUCK_AFTER)?;
    let is_current = |last: Option<Time>| cx.time().zip(last).is_none_or(|(now, last)| now.since(last) < limit);
    if let Some(failure) = pool_node.log.failure.as_ref().filter(|failure| is_current(failure.line.last)) {
        let cause = if failure.is_unreconcilable { Cause::Validation } else { Cause::of_error(&failure.error) };
        let blocker = Blocker::new(pool_node, cause, &failure.error);
        return Ok(Some(Blocker { since: failure.since, line: blocker.line.or(Some(failure.line)), ..blocker }));
    }
    let Some(drain) = pool_node.logged_drain().filter(|drain| drain.line.is_some() && is_current(drain.last)) else {
        return Ok(None);
    };
    let severity = match Age::of(drain.since, limit, drain.last, cx) {
        _ if drain.has_timed_out => Severity::Error,
        Age::Overdue => Severity::Error,
        Age::Unknown if !drain.pods.is_empty() || drain.line.is_some_and(|line| line.text.contains("failed")) => {
            Severity::Warning
        }
        Age::Unknown | Age::Recent => return Ok(None),
    };
    Ok(Some(Blocker { since: drain.since, severity, ..Blocker::new(pool_node, Cause::Drain, "") }))
}

/// When the host first saw a Node's update under way, since the Node itself does not say.
fn first_seen(node: &Object<Node>, cx: &Context) -> Option<Time> {
    let since = |path| cx.unchanged_since(node, path);
    let told = since(mco::DESIRED_CONFIG).max(since(mco::DESIRED_IMAGE));
    let annotations = node.annotations();
    let has_target = annotations.current_config != annotations.desired_config
        || annotations.current_image != annotations.desired_image;
    // The daemon goes on working through a change of target, and may also work with no new one.
    let working = since(mco::STATE).filter(|_| matches!(&*annotations.state, "Working" | "Rebooting"));
    told.filter(|_| has_target || working.is_none()).into_iter().chain(working).min()
}

/// An update that has gone on for too long.
pub fn delay<'a>(pool_node: &'a PoolNode<'a>, cx: &mut Context) -> Result<Option<Blocker<'a>>> {
    let first_seen = pool_node.node.and_then(|node| first_seen(node, cx));
    if let Some(reboot) = reboot(pool_node) {
        let state = format!("{} is away in the middle of its update", pool_node.describe());
        let age = age(reboot.since.or(first_seen), &REBOOT_TIMEOUT, cx)?;
        return Ok(is_overdue(age, &RULE, &state, cx).then_some(reboot));
    }

    let cause = if pool_node.is_draining() { Cause::Drain } else { Cause::Stalled };
    let update = Blocker::new(pool_node, cause, "");
    let logged = pool_node.logged_drain().filter(|_| cause == Cause::Drain);
    let update = match pool_node.condition_with("Updated", "False") {
        Some(found) => update.at_mcn_condition(found),
        None => {
            // A cordon may be an administrator's, and far older than the update, so it counts only during a drain.
            let cordoned_since =
                if cause == Cause::Drain { pool_node.node.and_then(|node| node.cordoned_since()) } else { None };
            update.at_node_field(mco::DESIRED_CONFIG, cordoned_since.or(logged.and_then(|it| it.since)).or(first_seen))
        }
    };
    let is_late = if logged.is_some_and(|drain| drain.has_timed_out) {
        true
    } else if !update.pods.is_empty() || pool_node.is_recovering() {
        let trouble = if update.pods.is_empty() {
            "has yet to recover from a refused config"
        } else {
            "has failed to evict a Pod"
        };
        let state = format!("{} {trouble}", pool_node.describe());
        is_overdue(age(update.since, &STUCK_AFTER, cx)?, &RULE, &state, cx)
    } else {
        has_lasted(update.since, &STUCK_AFTER, cx)?
    };
    Ok(is_late.then_some(update))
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
    if let Some(found @ (_, condition)) = node.unhealthy_condition() {
        let error = format!("{} is {}", condition.r#type, condition.status);
        return Some(Blocker::new(pool_node, Cause::Unavailable, &error).at_node_condition(found));
    }
    if !node.is_cordoned() {
        return None;
    }
    // A node that has just rebooted is about to be uncordoned.
    let ready_since = node.conditions().get("Ready").and_then(|ready| ready.last_transition_time);
    let since = node.cordoned_since().max(ready_since);
    Some(Blocker::new(pool_node, Cause::Unavailable, CORDONED).at_node_field("/spec/unschedulable", since))
}
