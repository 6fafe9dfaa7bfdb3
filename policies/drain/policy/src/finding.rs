//! The wording of findings about a budget.

use std::collections::BTreeSet;

use eviction::{Budget, Obstacle, RULE, Refusal, collect_command, name_pods, with_refusals};
use openshift::{trouble, update};
use plimsoll_sdk::{Context, Finding, Object, Resource, Result, Severity};
use serde_json::json;

/// Reports Pods that are refused for one sort of reason, if there are any.
pub fn report_refusals(budget: &Object<Budget>, refusals: &[Refusal], cx: &mut Context) -> Result {
    let Some(first) = refusals.first() else { return Ok(()) };
    let obstacle = match &first.obstacle {
        Obstacle::Overlap(_) => {
            let others: BTreeSet<_> = refusals.iter().flat_map(|refusal| refusal.budgets().skip(1)).collect();
            Obstacle::Overlap(others.into_iter().map(Into::into).collect())
        }
        other => other.clone(),
    };
    let severity = obstacle.severity(budget, cx)?;
    let effect = if severity == Severity::Warning { "would hang a drain on" } else { "would make a drain wait for" };
    let mut finding = start(budget, &obstacle, &format!("{effect} {}", name_pods(refusals))).severity(severity);
    if obstacle.can_heal() && severity == Severity::Warning {
        finding = finding.note("this can heal, but has lasted for longer than `drain-blocked-after`");
    }
    report(budget, with_refusals(finding, refusals), cx)
}

/// An update drains every Node, so for a user who asks about one each finding is a grade worse.
pub fn report(budget: &Object<Budget>, finding: Finding, cx: &mut Context) -> Result {
    let severity = match (update::target(cx)?, finding.severity) {
        (None, severity) => severity,
        (Some(_), Severity::Note) => Severity::Warning,
        (Some(_), _) => Severity::Error,
    };
    let budget = budget.reference();
    cx.report(finding.severity(severity).symptom_of(budget, trouble::DRAIN).explains(budget, trouble::HEALTH));
    Ok(())
}

/// A finding about a budget whose Pods cannot be named.
pub fn without_pods(budget: &Object<Budget>, obstacle: &Obstacle, severity: Severity) -> Finding {
    let command = collect_command(budget.namespace());
    start(
        budget,
        obstacle,
        if severity == Severity::Warning { "would hang a drain" } else { "would make a drain wait" },
    )
    .severity(severity)
    .note(format!("its Pods were not read; to name them, add the output of `{command}`"))
}

/// A finding about a budget whose Pods have yet to start.
pub fn before_pods(budget: &Object<Budget>, obstacle: &Obstacle) -> Finding {
    start(budget, obstacle, "would hang a drain once its Pods run")
}

fn start(budget: &Object<Budget>, obstacle: &Obstacle, effect: &str) -> Finding {
    let mut finding = RULE.finding(format!("budget `{}` {effect}: {obstacle}", budget.name())).help(obstacle.advice());
    let mut names = BTreeSet::from([budget.name()]);
    if let Obstacle::Overlap(others) = obstacle {
        finding = finding.key("overlap").at("/spec/selector", "selects Pods that have another budget");
        for other in others {
            let reference = Budget::API.reference(budget.namespace(), other);
            finding = finding.related(&reference, "/spec/selector", "selects them too");
            names.insert(other);
        }
    } else {
        finding = finding.at(budget.demand_path(), "allows no eviction");
    }
    let namespace = budget.namespace().unwrap_or_default();
    let budgets: Vec<_> = names.iter().map(|name| format!("{namespace}/{name}")).collect();
    let (cause, heals) = (obstacle.cause(), obstacle.can_heal());
    finding.data(json!({"cause": cause, "heals": heals, "budgets": budgets, "pods": [], "nodes": []}))
}
