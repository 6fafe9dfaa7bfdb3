//! An operator that replaces none does not come up, or has stopped running.

use openshift::{
    csv::{self, Csv},
    subscription,
    timeout::{OPERATOR_STUCK_AFTER, age, has_failed_for_long, is_overdue},
    trouble,
    words::{because, oc},
};
use plimsoll_sdk::{Context, Finding, Object, Result, Rule, Severity, Time};
use serde_json::json;

pub const RULE: Rule =
    Rule::new("operator/failed", Severity::Warning, "An operator does not come up, or has stopped running")
        .documented(include_str!("failed.md"));

/// One that is in the middle of replacing another is for `upgrade/operator-stuck`.
pub fn check(operator: &Object<Csv>, cx: &mut Context) -> Result {
    if csv::is_copy(operator) {
        return Ok(());
    }
    let (status, predecessor) = (&operator.status, csv::predecessor(operator));
    if status.is_failing() {
        let is_replacing =
            predecessor.is_some_and(|name| matches!(cx.get::<Csv>(operator.namespace(), name), Ok(Some(_))));
        let since = status.failing_since();
        if !is_replacing && has_failed_for_long(since, cx)? {
            cx.report(
                finding(operator, "failed", &because("has failed", &status.message), since).help(advice(operator)),
            );
        }
    } else if status.phase == "Pending" && predecessor.is_none() {
        let since = status.last_transition_time;
        let state = format!("operator `{}` is Pending", operator.name());
        if is_overdue(age(since, &OPERATOR_STUCK_AFTER, cx)?, &RULE, &state, cx) {
            let finding = finding(operator, "requirements", &csv::unmet_requirements_predicate(status), since);
            cx.report(csv::with_unmet_requirements(finding, status).help(csv::REQUIREMENTS_ADVICE));
        }
    }
    Ok(())
}

/// `predicate` completes "operator A".
fn finding(operator: &Object<Csv>, cause: &str, predicate: &str, since: Option<Time>) -> Finding {
    let status = &operator.status;
    RULE.finding(format!("operator `{}` {predicate}", operator.name()))
        .at("/status/phase", since.map_or(status.phase.clone(), |since| format!("has not run since {since}")))
        .data(json!({"cause": cause, "reason": status.reason, "since": since}))
        .symptom_of(operator.reference(), trouble::HEALTH)
        .symptom_of(&subscription::namespace(operator.namespace()), trouble::OPERATOR_GROUPS)
        .explains(operator.reference(), trouble::HEALTH)
}

fn advice(operator: &Object<Csv>) -> String {
    match operator.status.reason.as_str() {
        "NoOperatorGroup" | "TooManyOperatorGroups" => "give the namespace exactly one OperatorGroup".into(),
        "UnsupportedOperatorGroup" | "NoTargetNamespaces" => {
            "make the OperatorGroup's `targetNamespaces` fit one of the operator's `installModes`".into()
        }
        "InterOperatorGroupOwnerConflict" | "OwnerConflict" => {
            "another installation provides the same APIs to these namespaces: keep one of the two".into()
        }
        _ => format!("see what keeps it from running: {}", oc("describe", operator.reference())),
    }
}
