//! One of the platform's operators refuses an update, or is in no state for one.

use std::time::Duration;

use openshift::{
    cluster_operator::{ClusterOperator, Fault, MACHINE_CONFIG},
    release::Release,
    timeout::{OPERATOR_STUCK_AFTER, is_overdue},
    trouble, undecided,
    update::check,
    words::{at_condition, because, explanation, oc},
};
use plimsoll_sdk::{Context, Object, Result};

use super::{RULE, blocker, details, is_relevant};
use crate::{
    blame::{Operators, Suspects},
    update::Update,
};

/// The last release whose updates wait for a backup of etcd.
const LAST_WITH_BACKUP: Release = Release::new(4, 14);
/// In mid-update `oc adm upgrade status` warns after this long.
const UNHEALTHY_IN_UPDATE: Duration = Duration::from_mins(5);

pub fn check(operator: &Object<ClusterOperator>, cx: &mut Context) -> Result {
    let update = Update::requested(cx)?;
    let conditions = &operator.status.conditions;
    let shows_health = conditions.get("Available").is_some() && conditions.get("Degraded").is_some();
    if conditions.0.is_empty() {
        undecided::missing(&RULE, operator, "`status.conditions`", cx);
    } else if operator.is_excerpt() && !shows_health {
        undecided::missing(&RULE, operator, "the Available or the Degraded condition", cx);
    }
    check_refusal(operator, "Upgradeable", "", &update, cx);
    if operator.name() == "etcd" && update.from.is_some_and(|release| release <= LAST_WITH_BACKUP) {
        check_refusal(operator, "RecentBackup", "backup", &update, cx);
    }
    match operator.fault() {
        Some(fault) => check_health(operator, fault, &update, cx),
        None => Ok(()),
    }
}

fn check_refusal(operator: &Object<ClusterOperator>, condition: &str, key: &str, update: &Update, cx: &mut Context) {
    let name = operator.name();
    let Some((index, refusal)) = operator.status.conditions.find(condition) else { return };
    if !refusal.is_false() || !is_relevant(&refusal.message, update) {
        return;
    }
    let message = because(format!("cluster operator `{name}` blocks {}", update.describe_minor()), &refusal.message);
    let mut finding = blocker(message, false, details(Some(name), refusal), update).key(key).fails(check::UPGRADEABLE);
    if name == MACHINE_CONFIG && refusal.reason == "DegradedPool" {
        finding = Suspects::of(name, Some(operator), Some(refusal), cx).blame(finding);
    }
    let finding = finding.symptom_of(operator.reference(), trouble::UPGRADEABLE).help(advice(operator));
    cx.report(at_condition(finding, index, refusal));
}

fn check_health(operator: &Object<ClusterOperator>, fault: Fault, update: &Update, cx: &mut Context) -> Result {
    let name = operator.name();
    let state = format!("cluster operator `{name}` is {}", fault.state());
    // Operators are briefly unhealthy while they or their nodes update. With no clock to time that by and no update to
    // explain it, or with an update about to start, the fault counts at once.
    if update.is_under_way || cx.time().is_some() && !update.is_imminent {
        let limit = cx.duration(&OPERATOR_STUCK_AFTER)?;
        let limit = if update.is_under_way { limit.min(UNHEALTHY_IN_UPDATE) } else { limit };
        let age = Operators::look_up(cx).age(fault.condition.last_transition_time, limit, cx);
        if !is_overdue(age, &RULE, &state, cx) {
            return Ok(());
        }
    }
    let effect = if update.is_under_way { "the update must wait for it" } else { "any update would wait for it" };
    let message = because(format!("{state}, and {effect}"), explanation(fault.condition));
    let finding = blocker(message, true, details(Some(name), fault.condition), update).key("health");
    let finding = Suspects::of(name, Some(operator), Some(fault.condition), cx)
        .blame(finding)
        .symptom_of(operator.reference(), trouble::UNDER_WAY)
        .explains(operator.reference(), trouble::HEALTH)
        .fails(check::OPERATOR_HEALTH)
        .help(advice(operator));
    cx.report(at_condition(finding, fault.index, fault.condition));
    Ok(())
}

/// The finding quotes the operator, so its description would add nothing. Its Pods and their Events may.
pub fn advice(operator: &Object<ClusterOperator>) -> String {
    let get = oc("get", operator.reference());
    format!(
        "resolve what the operator reports; this names the namespaces to look in: {get} -o jsonpath='{{.status.relatedObjects}}'"
    )
}
