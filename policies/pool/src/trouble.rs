//! What keeps one node from finishing its update.

use openshift::{mco, patience::has_lasted, words::one_line};
use plimsoll_sdk::{Context, Parameter, Reference, Result, Time, meta::Condition};
use serde::Serialize;

use crate::fleet::Member;

pub const STUCK_AFTER: Parameter =
    Parameter::new("pool-stuck-after", "How long one node's update, or a pool's wait for a node, may take").or("1h");

pub const REBOOT_TIMEOUT: Parameter =
    Parameter::new("pool-reboot-timeout", "How long an updating node may stay not ready").or("30m");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Drain,
    Validation,
    Drift,
    ImagePull,
    PinnedImages,
    /// Any other error of the daemon.
    Failure,
    Reboot,
    /// No error, and no end either.
    Stalled,
    /// Out of service for reasons of its own, while the pool waits for it.
    Unavailable,
}

pub struct Trouble<'a> {
    pub member: &'a Member<'a>,
    pub cause: Cause,
    /// The error, with `<node>` for the node's name so that those of several nodes compare equal.
    pub error: String,
    pub since: Option<Time>,
    /// The field that shows it, unless only the pool does.
    pub place: Option<(&'a Reference, String)>,
}

impl<'a> Trouble<'a> {
    fn new(member: &'a Member<'a>, cause: Cause, error: &str) -> Self {
        let error = error.split_once(" upgrade failure. ").map_or(error, |(_, error)| error);
        Self { member, cause, error: one_line(&anonymous(error, member.name)), since: None, place: None }
    }

    fn on_mcn(self, (index, condition): (usize, &Condition)) -> Self {
        let place = self.member.mcn.map(|mcn| (mcn.reference(), format!("/status/conditions/{index}/status")));
        Self { place, since: condition.last_transition_time, ..self }
    }

    fn on_node(self, path: impl Into<String>, since: Option<Time>) -> Self {
        Self { place: self.member.node.map(|node| (node.reference(), path.into())), since, ..self }
    }

    /// The step of the update that the node is in.
    pub fn phase(&self) -> &'static str {
        let is_under_way = |name| self.member.condition(name).is_some_and(|(_, step)| step.status == "Unknown");
        let daemon = self.member.node.map(|node| node.daemon());
        match self.cause {
            Cause::Drain => "Draining",
            Cause::Validation | Cause::Drift => "Validating",
            Cause::ImagePull => "Pulling",
            Cause::PinnedImages => "Prefetching",
            Cause::Reboot => "Rebooting",
            Cause::Unavailable => "Waiting",
            _ if daemon.map_or(is_under_way("Drained"), |daemon| daemon.is_draining()) => "Draining",
            _ if daemon.is_some_and(|daemon| daemon.state == "Done") => "Starting",
            _ => "Applying",
        }
    }

    /// The pods, as `namespace/name`, that the drain controller last failed to remove.
    pub fn blocking_pods(&self) -> Vec<String> {
        let drained = self.member.condition("Drained").filter(|(_, drained)| drained.status == "Unknown");
        let text = drained.map_or(self.error.as_str(), |(_, drained)| &drained.message);
        let words: Vec<_> = text.split('"').collect();
        let pod = |window: &[&str]| match window {
            [before, name, " -n " | " in namespace ", namespace] if before.contains("pod") => {
                Some(format!("{namespace}/{name}"))
            }
            _ => None,
        };
        words.windows(4).filter_map(pod).collect()
    }
}

/// An error that the node's daemon has reported. It needs no patience.
pub fn failure<'a>(member: &'a Member<'a>) -> Option<Trouble<'a>> {
    let degraded = member.condition("NodeDegraded").filter(|(_, condition)| condition.is_true());
    if let Some(daemon) = member.node.map(|node| node.daemon()).filter(|daemon| daemon.has_failed()) {
        let (error, path) = match degraded {
            _ if !daemon.reason.is_empty() => (daemon.reason.as_str(), mco::REASON),
            other => (other.map_or("", |(_, condition)| &condition.message), mco::STATE),
        };
        let cause = if daemon.state == "Unreconcilable" { Cause::Validation } else { classify(error) };
        let since = degraded.and_then(|(_, condition)| condition.last_transition_time);
        return Some(Trouble::new(member, cause, error).on_node(path, since));
    }
    // v1alpha1 has no NodeDegraded. A finished update resets these steps, and puts words before their messages.
    let failed_step = |name, opening| {
        member.condition(name).filter(|(_, step)| member.is_updating() && step.message.starts_with(opening))
    };
    let reported = degraded
        .or(failed_step("UpdatePrepared", "Update Failed"))
        .or(failed_step("ImagePulledFromRegistry", "Failed to pull"));
    if let Some(found @ (_, condition)) = reported {
        return Some(Trouble::new(member, classify(&condition.message), &condition.message).on_mcn(found));
    }
    if let Some(found @ (_, condition)) = member.condition("PinnedImageSetsDegraded").filter(|(_, c)| c.is_true()) {
        let error = member.mcn.and_then(|mcn| mcn.pinned_image_error()).map(|(set, error)| format!("`{set}`: {error}"));
        return Some(
            Trouble::new(member, Cause::PinnedImages, error.as_ref().unwrap_or(&condition.message)).on_mcn(found),
        );
    }
    // A pool's summary trails its Nodes, so it speaks only for those that are not at hand.
    member.quoted.as_ref().filter(|_| member.node.is_none()).map(|error| Trouble::new(member, classify(error), error))
}

/// An update that has gone on for too long. `noticed` is when this policy first saw it under way.
pub fn delay<'a>(member: &'a Member<'a>, noticed: Option<Time>, cx: &mut Context) -> Result<Option<Trouble<'a>>> {
    let away = Trouble::new(member, Cause::Reboot, "");
    let away = match member.node {
        Some(node) => node.conditions().find("Ready").filter(|(_, ready)| !ready.is_true()).map(|(index, ready)| {
            away.on_node(format!("/status/conditions/{index}/status"), ready.last_transition_time)
        }),
        None => member.condition("RebootedNode").filter(|(_, c)| c.status == "Unknown").map(|found| away.on_mcn(found)),
    };
    if let Some(away) = away {
        return Ok(has_lasted(away.since.or(noticed), &REBOOT_TIMEOUT, cx)?.then_some(away));
    }

    let started = member.condition("Updated").filter(|(_, updated)| updated.is_false());
    // A cordon may be an administrator's, and far older than the update, so it counts only beside a drain.
    let cordoned = member.node.filter(|node| node.daemon().is_draining()).and_then(|node| node.cordoned_since());
    let mut slow = Trouble::new(member, Cause::Stalled, "");
    slow = match started {
        Some(found) => slow.on_mcn(found),
        None => slow.on_node(mco::DESIRED_CONFIG, cordoned.or(noticed)),
    };
    if slow.phase() == "Draining" {
        slow.cause = Cause::Drain;
    }
    Ok(has_lasted(slow.since, &STUCK_AFTER, cx)?.then_some(slow))
}

/// Why the controller counts a Node as out of service, if it does.
pub fn outage<'a>(member: &'a Member<'a>) -> Option<Trouble<'a>> {
    let node = member.node?;
    let healthy = [("Ready", "True"), ("DiskPressure", "False"), ("NetworkUnavailable", "False")];
    let unhealthy =
        healthy.iter().find_map(|(name, good)| node.conditions().find(name).filter(|(_, c)| c.status != *good));
    if let Some((index, condition)) = unhealthy {
        let outage = Trouble::new(member, Cause::Unavailable, &format!("{} is {}", condition.r#type, condition.status));
        return Some(outage.on_node(format!("/status/conditions/{index}/status"), condition.last_transition_time));
    }
    // A node that has just rebooted is about to be uncordoned.
    let since = node.cordoned_since().max(node.conditions().get("Ready").and_then(|ready| ready.last_transition_time));
    node.is_cordoned()
        .then(|| Trouble::new(member, Cause::Unavailable, "cordoned").on_node("/spec/unschedulable", since))
}

fn classify(error: &str) -> Cause {
    const SIGNS: [(&str, Cause); 8] = [
        ("failed to drain", Cause::Drain),
        ("can't reconcile", Cause::Validation),
        ("compatibility validation", Cause::Validation),
        ("unexpected on-disk state", Cause::Drift),
        ("content mismatch", Cause::Drift),
        ("failed to update os to", Cause::ImagePull),
        ("to pull", Cause::ImagePull),
        ("pulling", Cause::ImagePull),
    ];
    let error = error.to_ascii_lowercase();
    SIGNS.iter().find(|(sign, _)| error.contains(sign)).map_or(Cause::Failure, |(_, cause)| *cause)
}

/// Replaces the name where it stands as a word: `worker-1` is also how `rendered-worker-1d7f` goes on.
fn anonymous(text: &str, name: &str) -> String {
    let word = |word: &str| {
        if word.trim_matches(|c: char| !c.is_alphanumeric()) == name && !name.is_empty() {
            word.replace(name, "<node>")
        } else {
            word.to_owned()
        }
    };
    text.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}
