//! The ClusterVersion refuses an update.

use openshift::{
    cluster_operator::ClusterOperator,
    cluster_version::ClusterVersion,
    release::Release,
    timeout::has_failed_for_long,
    trouble, undecided,
    update::{ADMIN_ACKS, check},
    words::{at_condition, because, explanation, oc, short_list},
};
use plimsoll_sdk::{Api, Context, Finding, Object, Resource, Result, meta::Condition};
use serde_json::json;

use super::{RULE, blocker, details, is_relevant, is_transient};
use crate::{blame::named_operators, update::Update};

/// From this release on, unmanaged objects no longer block patch updates.
const OVERRIDES_ALLOW_PATCHES: Release = Release::new(4, 22);

pub fn check(cluster: &Object<ClusterVersion>, cx: &mut Context) -> Result {
    let update = Update::requested(cx)?;
    // The API server prints `conditions` before `desired`, so a whole object that has the latter was not cut off there.
    let may_be_cut = cluster.is_excerpt() || cluster.status.desired.version.is_empty();
    if cluster.status.conditions.0.is_empty() && may_be_cut {
        undecided::missing(&RULE, cluster, "`status.conditions`", cx);
    }
    let has_overrides = check_overrides(cluster, &update, cx);
    check_own_health(cluster, &update, cx)?;

    let Some((index, refusal)) = cluster.status.conditions.find("Upgradeable").filter(|(_, it)| it.is_false()) else {
        return Ok(());
    };
    let refusing = cx.select_by_condition::<ClusterOperator>(None, &[("Upgradeable", "False")]).unwrap_or_default();
    for (number, reason) in reasons(&refusal.message).into_iter().enumerate() {
        let is_reported = has_overrides && reason.contains("cluster version overrides")
            || refusing.iter().any(|operator| is_quoted(operator, reason));
        if is_reported || !is_relevant(reason, &update) {
            continue;
        }
        let finding = match quoted_operator(reason) {
            Some((name, why)) => by_operator(name, why, refusal, &update),
            None => by_cluster(cluster, reason, refusal, &update).key(number.to_string()),
        };
        cx.report(at_condition(finding.symptom_of(cluster.reference(), trouble::UPGRADEABLE), index, refusal));
    }
    Ok(())
}

/// For an operator that is not in the input.
fn by_operator(name: &str, why: &str, refusal: &Condition, update: &Update) -> Finding {
    let operator = ClusterOperator::API.reference(None, name);
    let message = because(format!("cluster operator `{name}` blocks {}", update.describe_minor()), why);
    blocker(message, false, details(Some(name), refusal), update)
        .key(name)
        .fails(check::UPGRADEABLE)
        .symptom_of(&operator, trouble::UPGRADEABLE)
        .help(format!("resolve what the operator reports: {}", oc("describe", &operator)))
}

fn by_cluster(cluster: &Object<ClusterVersion>, reason: &str, refusal: &Condition, update: &Update) -> Finding {
    let message = because(format!("the cluster refuses {}", update.describe_minor()), reason);
    let finding = blocker(message, false, details(None, refusal), update);
    let gates = cluster.status.conditions.get("UpgradeableAdminAckRequired").map(|it| it.message.as_str());
    if refusal.reason.contains("AdminAck")
        || gates.is_some_and(|it| it.contains(reason))
        || reason.contains("acknowledg")
    {
        let (namespace, name) = ADMIN_ACKS;
        let acknowledgements = Api::namespaced("", "ConfigMap", "configmaps").reference(Some(namespace), name);
        finding.fails(check::ACKNOWLEDGEMENTS).symptom_of(&acknowledgements, trouble::UPGRADEABLE).help(
            "make the checks that it asks for before you acknowledge anything; `check --target` prints the command, \
             given the gates: oc get configmap admin-gates -n openshift-config-managed -o yaml",
        )
    } else if is_transient(reason) {
        finding.fails(check::IDLE).symptom_of(cluster.reference(), trouble::UNDER_WAY).help("wait for it to end")
    } else {
        finding.fails(check::UPGRADEABLE).help("resolve what the message says, and do not force the update")
    }
}

/// With an update under way or asked for, `upgrade/stuck` reports these.
fn check_own_health(cluster: &Object<ClusterVersion>, update: &Update, cx: &mut Context) -> Result {
    if cluster.is_under_way() || cluster.unstarted_update().is_some() {
        return Ok(());
    }
    for (name, state) in
        [("Invalid", "the ClusterVersion is invalid"), ("Failing", "the cluster fails to reconcile its release")]
    {
        let Some((index, fault)) = cluster.status.conditions.find(name).filter(|(_, it)| it.is_true()) else {
            continue;
        };
        if !update.is_imminent && !has_failed_for_long(fault.last_transition_time, cx)? {
            continue;
        }
        let message = because(format!("{state}, which holds up any update"), explanation(fault));
        let finding = blocker(message, true, details(None, fault), update).key(name).fails(check::CLUSTER_VERSION);
        let operators =
            named_operators(&fault.message).into_iter().map(|name| ClusterOperator::API.reference(None, name));
        let finding = operators.fold(finding, |finding, operator| finding.symptom_of(&operator, trouble::HEALTH));
        cx.report(
            at_condition(finding, index, fault).help("resolve what the message says before you ask for an update"),
        );
    }
    Ok(())
}

/// Returns whether the cluster has unmanaged objects.
fn check_overrides(cluster: &Object<ClusterVersion>, update: &Update, cx: &mut Context) -> bool {
    let Some(first) = cluster.spec.overrides.iter().position(|entry| entry.unmanaged) else { return false };
    let blocks_patches = update.from.is_some_and(|release| release < OVERRIDES_ALLOW_PATCHES);
    if blocks_patches || !update.is_patch() {
        let unmanaged = cluster.spec.overrides.iter().filter(|entry| entry.unmanaged);
        let names: Vec<_> = unmanaged.map(|entry| format!("{}/{}", entry.kind, entry.name)).collect();
        let blocked = if blocks_patches { "every update".into() } else { update.describe_minor() };
        let message = format!("leaving {} unmanaged blocks {blocked}", short_list(&names));
        cx.report(
            blocker(
                message,
                blocks_patches,
                json!({"reason": "ClusterVersionOverridesSet", "unmanaged": names}),
                update,
            )
            .key("overrides")
            .fails(check::CLUSTER_VERSION)
            .symptom_of(cluster.reference(), trouble::UPGRADEABLE)
            .at(format!("/spec/overrides/{first}/unmanaged"), "the cluster version operator may not update it")
            .help(
                "once the manual changes to these objects may be lost, remove the entries from `spec.overrides`, \
                     and the cluster version operator overwrites them: oc edit clusterversion version",
            ),
        );
    }
    true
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

/// Whether a reason is this operator's refusal. From 5.0 it repeats the operator's message without its name.
fn is_quoted(operator: &Object<ClusterOperator>, reason: &str) -> bool {
    match quoted_operator(reason) {
        Some((name, _)) => name == operator.name(),
        None => operator.status.conditions.get("Upgradeable").is_some_and(|own| {
            let own = own.message.trim();
            !own.is_empty() && reason.contains(own)
        }),
    }
}
