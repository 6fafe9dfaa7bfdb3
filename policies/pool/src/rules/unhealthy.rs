//! A Node is out of service, and no update accounts for it.

use std::time::Duration;

use openshift::{
    node::Node,
    pool::is_control_plane,
    timeout::Age,
    trouble, update,
    words::{at_condition, oc, short_list},
};
use plimsoll_sdk::{Context, Finding, Object, Result, Rule, Severity, meta::Condition};
use serde_json::json;

pub const RULE: Rule = Rule::new("node/unhealthy", Severity::Warning, "A Node that is not updating is out of service")
    .documented(include_str!("unhealthy.md"));

/// After this long `oc adm upgrade status` warns of a Node that is not ready.
const TOLERATED: Duration = Duration::from_mins(5);
/// More Nodes than this are one outage, and one finding.
const MAX_FINDINGS: usize = 5;

pub fn check(nodes: &[Object<Node>], cx: &mut Context) -> Result {
    let is_imminent = update::target(cx)?.is_some();
    let mut unhealthy = Vec::new();
    let mut cordoned = Vec::new();
    for node in nodes.iter().filter(|node| !node.annotations().is_updating()) {
        match node.unhealthy_condition() {
            Some((_, condition))
                if !is_imminent && Age::of(condition.last_transition_time, TOLERATED, None, cx) == Age::Recent => {}
            Some(_) => unhealthy.push(node),
            None if is_imminent && node.is_cordoned() => cordoned.push(node),
            None => {}
        }
    }
    let severity = update::severity_of_blocker(cx)?;
    let group_size = if unhealthy.len() > MAX_FINDINGS { unhealthy.len() } else { 1 };
    for finding in unhealthy.chunks(group_size).filter_map(outage) {
        cx.report(finding.severity(severity));
    }
    if let Some(finding) = cordon(&cordoned) {
        cx.report(finding);
    }
    Ok(())
}

fn outage(group: &[&Object<Node>]) -> Option<Finding> {
    let first = group.first()?;
    let (index, condition) = first.unhealthy_condition()?;
    let names: Vec<_> = group.iter().map(|node| node.name()).collect();
    let finding = match group {
        [only] => RULE
            .finding(format!("node `{}` {}", only.name(), state(condition)))
            .symptom_of(only.reference(), trouble::CERTIFICATE)
            .symptom_of(only.reference(), trouble::HEALTH),
        _ => RULE.finding(format!("{} nodes are out of service: {}", group.len(), short_list(&names))),
    };
    let finding = group.iter().fold(finding, |finding, node| finding.explains(node.reference(), trouble::HEALTH));
    let finding = finding
        .about(first.reference())
        .extent(group.len())
        .data(json!({"condition": condition.r#type, "nodes": names, "since": condition.last_transition_time}))
        .note(
            "an update waits for the Pods that run on every Node, and a pool counts this one against `maxUnavailable`",
        )
        .help(format!("repair the machine, starting from its console and `{}`", oc("describe", first.reference())));
    Some(at_condition(finding, index, condition))
}

fn state(condition: &Condition) -> &'static str {
    match condition.r#type.as_str() {
        "DiskPressure" => "is short of disk space",
        "NetworkUnavailable" => "has no network",
        _ if condition.is_false() => "is not ready",
        _ => "is not ready, and its kubelet has stopped reporting",
    }
}

/// A cordon is no fault, but the controller neither updates such a Node nor takes another down in its place.
fn cordon(group: &[&Object<Node>]) -> Option<Finding> {
    let in_control_plane = group.iter().find(|node| node.pool().is_some_and(is_control_plane));
    let first = in_control_plane.or(group.first())?;
    let names: Vec<_> = group.iter().map(|node| node.name()).collect();
    let finding = RULE
        .finding(format!("the cordon on {} would hold up the update of a pool", short_list(&names)))
        .severity(if in_control_plane.is_some() { Severity::Error } else { Severity::Warning })
        .about(first.reference())
        .key("cordoned")
        .at("/spec/unschedulable", "counts against the pool's `maxUnavailable`")
        .extent(group.len())
        .data(json!({"condition": "Cordoned", "nodes": names, "since": first.cordoned_since()}))
        .help("find out why and, once that work is done, run `oc adm uncordon`");
    Some(finding)
}
