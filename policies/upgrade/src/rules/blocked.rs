//! Something blocks an update of the cluster.

use openshift::{
    release::Release,
    timeout::has_lasted,
    undecided,
    words::{because, oc, short_list},
};
use plimsoll_sdk::{Context, Finding, Object, Resource, Result, Rule, Severity, meta::Condition};
use serde_json::{Value, json};

use super::operator_stuck::STUCK_AFTER;
use crate::{
    kinds::{ClusterOperator, ClusterVersion},
    update::Update,
};

pub const RULE: Rule = Rule::new("upgrade/blocked", Severity::Warning, "Something blocks an update of the cluster")
    .documented(include_str!("blocked.md"));

/// From this release on, unmanaged objects no longer block patch updates.
const OVERRIDES_ALLOW_PATCHES: Release = Release::new(4, 22);

pub fn check_operator(operator: &Object<ClusterOperator>, cx: &mut Context) -> Result {
    let update = Update::requested(cx)?;
    let name = operator.name();
    let conditions = &operator.status.conditions;
    let shows_health = conditions.get("Available").is_some() && conditions.get("Degraded").is_some();
    if conditions.0.is_empty() {
        undecided::missing(&RULE, operator, "`status.conditions`", cx);
    } else if operator.is_excerpt() && !shows_health {
        undecided::missing(&RULE, operator, "the Available or the Degraded condition", cx);
    }
    let help = format!("resolve what the operator reports: {}", oc("describe", operator.reference()));

    if let Some((index, refusal)) = conditions.find("Upgradeable").filter(|(_, condition)| condition.is_false())
        && is_relevant(&refusal.message, &update)
    {
        let message = format!("cluster operator `{name}` blocks {}", update.describe_minor());
        let finding = blocker(because(message, &refusal.message), false, details(Some(name), refusal));
        cx.report(at_condition(finding, index, refusal).help(&help));
    }

    let unavailable = conditions.find("Available").filter(|(_, condition)| condition.is_false());
    let degraded = conditions.find("Degraded").filter(|(_, condition)| condition.is_true());
    let Some((index, fault)) = unavailable.or(degraded) else { return Ok(()) };
    // Operators are briefly unhealthy while they or their nodes update. With no clock to time that by, and no update
    // to explain it, the fault counts at once.
    let may_be_transient = cx.time().is_some() || update.is_under_way;
    if !may_be_transient || has_lasted(fault.last_transition_time, &STUCK_AFTER, cx)? {
        let state = if unavailable.is_some() { "unavailable" } else { "degraded" };
        let message = format!("cluster operator `{name}` is {state}, and any update would wait for it");
        let finding = blocker(because(message, &fault.message), true, details(Some(name), fault));
        cx.report(at_condition(finding, index, fault).key("health").help(help));
    }
    Ok(())
}

pub fn check_cluster(cluster: &Object<ClusterVersion>, cx: &mut Context) -> Result {
    let update = Update::requested(cx)?;
    // The API server prints `conditions` before `desired`, so a whole object that has the latter was not cut off there.
    let may_be_cut = cluster.is_excerpt() || cluster.status.desired.version.is_empty();
    if cluster.status.conditions.0.is_empty() && may_be_cut {
        undecided::missing(&RULE, cluster, "`status.conditions`", cx);
    }
    let has_overrides = check_overrides(cluster, &update, cx);
    let Some((index, refusal)) =
        cluster.status.conditions.find("Upgradeable").filter(|(_, condition)| condition.is_false())
    else {
        return Ok(());
    };
    for (number, reason) in reasons(&refusal.message).into_iter().enumerate() {
        let is_reported = has_overrides && reason.contains("cluster version overrides");
        if is_reported || !is_relevant(reason, &update) {
            continue;
        }
        let target = update.describe_minor();
        let finding = match quoted_operator(reason) {
            Some((name, _)) if has_own_finding(name, cx) => continue,
            Some((name, why)) => {
                let describe = oc("describe", &ClusterOperator::API.reference(None, name));
                let message = because(format!("cluster operator `{name}` blocks {target}"), why);
                blocker(message, false, details(Some(name), refusal))
                    .key(name)
                    .help(format!("resolve what the operator reports: {describe}"))
            }
            None => blocker(because(format!("the cluster refuses {target}"), reason), false, details(None, refusal))
                .key(number.to_string())
                .help("read the whole message with `oc adm upgrade`, and make the checks that it asks for before you acknowledge anything"),
        };
        cx.report(at_condition(finding, index, refusal));
    }
    Ok(())
}

/// Returns whether the cluster has unmanaged objects.
fn check_overrides(cluster: &ClusterVersion, update: &Update, cx: &mut Context) -> bool {
    let Some(first) = cluster.spec.overrides.iter().position(|entry| entry.unmanaged) else { return false };
    let blocks_patches = update.from.is_some_and(|release| release < OVERRIDES_ALLOW_PATCHES);
    if blocks_patches || !update.is_patch() {
        let unmanaged = cluster.spec.overrides.iter().filter(|entry| entry.unmanaged);
        let names: Vec<_> = unmanaged.map(|entry| format!("{}/{}", entry.kind, entry.name)).collect();
        let blocked = if blocks_patches { "every update".into() } else { update.describe_minor() };
        let message = format!("leaving {} unmanaged blocks {blocked}", short_list(&names));
        cx.report(
            blocker(message, blocks_patches, json!({"reason": "ClusterVersionOverridesSet", "unmanaged": names}))
                .key("overrides")
                .at(format!("/spec/overrides/{first}/unmanaged"), "the cluster version operator may not update it")
                .help("once the manual changes to these objects may be lost, remove the entries from `spec.overrides`, and the \
                     cluster version operator overwrites them: oc edit clusterversion version"),
        );
    }
    true
}

/// Starts a finding that says whether patch updates still go through.
pub fn blocker(message: String, blocks_patches: bool, mut data: Value) -> Finding {
    if let Some(data) = data.as_object_mut() {
        data.insert("blocksPatchUpdates".into(), blocks_patches.into());
    }
    let note = if blocks_patches { "this holds up patch updates too" } else { "this does not block patch updates" };
    RULE.finding(message).note(note).data(data)
}

/// Upgradeable=False never stops a patch. One that only says "wait for the update under way" ends by itself, so it
/// matters only to a user who asks about a target.
fn is_relevant(message: &str, update: &Update) -> bool {
    let is_transient =
        ["update is already in progress", "pools are updating"].iter().any(|phrase| message.contains(phrase));
    !update.is_patch() && (update.to.is_some() || !is_transient)
}

/// The ClusterVersion gathers several reasons as a list under a heading, and nests the operators' list in that.
fn reasons(message: &str) -> Vec<&str> {
    let is_heading = |part: &&str| part.ends_with(':') || part.contains("for multiple reasons:");
    let reasons: Vec<_> = message.split("\n* ").filter(|part| !is_heading(part)).collect();
    if reasons.is_empty() { vec![message] } else { reasons }
}

/// Parses `Cluster operator NAME should not be upgraded between minor versions: WHY`.
fn quoted_operator(reason: &str) -> Option<(&str, &str)> {
    let (name, rest) = reason.strip_prefix("Cluster operator ")?.split_once(' ')?;
    Some((name, rest.split_once(": ").map_or("", |(_, why)| why)))
}

/// Whether the ClusterOperator is in the input, and says Upgradeable=False itself.
fn has_own_finding(name: &str, cx: &Context) -> bool {
    matches!(cx.get::<ClusterOperator>(None, name), Ok(Some(operator)) if operator.status.conditions.is_false("Upgradeable"))
}

fn details(operator: Option<&str>, condition: &Condition) -> Value {
    let Condition { r#type, reason, last_transition_time, .. } = condition;
    json!({"condition": r#type, "operator": operator, "reason": reason, "since": last_transition_time})
}

fn at_condition(finding: Finding, index: usize, condition: &Condition) -> Finding {
    let since = condition.last_transition_time.map(|time| format!(" since {time}")).unwrap_or_default();
    finding
        .at(format!("/status/conditions/{index}/status"), format!("{}={}{since}", condition.r#type, condition.status))
}
