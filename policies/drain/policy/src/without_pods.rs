//! What a budget shows when its Pods cannot be read, or do not run yet.

use eviction::{Budget, Obstacle, Reader, Tally, declared_replicas};
use openshift::update;
use plimsoll_sdk::{Context, Object, Result, Severity};

use crate::finding;

/// Reports what the status, or else the spec, makes certain. What may be a drain in progress is left out, unless the
/// user asks about an update.
pub fn check(
    budget: &Object<Budget>,
    status: Option<&Tally>,
    neighbours: &[&Object<Budget>],
    reader: &mut Reader,
    cx: &mut Context,
) -> Result {
    let others: Vec<_> =
        neighbours.iter().filter(|other| share_pods(budget, other)).map(|other| other.name().into()).collect();
    if !others.is_empty() {
        finding::report(budget, finding::without_pods(budget, &Obstacle::Overlap(others), Severity::Warning), cx)?;
    }
    let obstacle = match status.filter(|tally| !tally.is_outdated()) {
        Some(tally) if holds_pods(budget, tally) => Obstacle::of(budget, tally, tally.expected),
        Some(_) => None,
        None if budget.selector().is_some() => Obstacle::of_spec(budget, replicas(budget, reader, cx)),
        None => None,
    };
    let Some(obstacle) = obstacle else { return Ok(()) };
    let severity = obstacle.severity(budget, cx)?;
    if severity == Severity::Warning || update::target(cx)?.is_some() {
        finding::report(budget, finding::without_pods(budget, &obstacle, severity), cx)?;
    }
    Ok(())
}

/// Reports a proposed budget that has no Pods yet, and would never spare one of those that its workloads ask for.
pub fn check_workloads(
    budget: &Object<Budget>,
    sees_all_workloads: bool,
    reader: &mut Reader,
    cx: &mut Context,
) -> Result {
    let replicas = replicas(budget, reader, cx);
    let is_unused = budget.selector().is_none() || (sees_all_workloads && replicas.is_none());
    if !is_unused && let Some(obstacle) = Obstacle::of_spec(budget, replicas) {
        finding::report(budget, finding::before_pods(budget, &obstacle), cx)?;
    }
    Ok(())
}

fn replicas(budget: &Object<Budget>, reader: &mut Reader, cx: &Context) -> Option<i64> {
    declared_replicas(budget.namespace(), budget.selector()?, reader, cx)
}

/// Whether the status shows Pods that a drain would ask for, and that a closed budget would keep.
fn holds_pods(budget: &Budget, tally: &Tally) -> bool {
    match &tally.failure {
        Some(failure) => !failure.starts_with("daemonsets."),
        None => tally.healthy > 0 || (tally.expected > 0 && !budget.always_allows_unhealthy()),
    }
}

/// One of the two selects all that the other does, and that other has Pods or is meant to.
fn share_pods(one: &Object<Budget>, other: &Object<Budget>) -> bool {
    let is_within = |narrow: &Object<Budget>, wide: &Budget| {
        let has_pods = narrow.is_proposal() || Tally::recorded(narrow).is_some_and(|tally| tally.healthy > 0);
        has_pods && narrow.selector().zip(wide.selector()).is_some_and(|(narrow, wide)| narrow.implies(wide))
    };
    is_within(one, other) || is_within(other, one)
}
