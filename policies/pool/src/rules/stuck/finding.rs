//! Builds the finding of `pool/stuck` for a group of nodes that are blocked in the same way.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use openshift::{
    node::Node,
    pool::Pool,
    trouble,
    words::{because, condition_path, count, short_list},
};
use plimsoll_sdk::{Finding, Object, Reference, Resource, Table, Time};
use serde_json::json;

use super::{
    RULE,
    advice::advice,
    blocker::{Blocker, Cause},
    holds::{Hold, Holds},
};

/// The table shows this many nodes. `data.nodes` has them all.
const MAX_ROWS: usize = 50;
/// The most budgets that a finding explains one by one.
const MAX_NOTES: usize = 5;

/// `None` for an empty group.
pub fn build(pool: Option<&Object<Pool>>, group: &[Blocker], holds: &Holds) -> Option<Finding> {
    let first = group.first()?;
    let names: Vec<_> = group.iter().map(|blocker| &blocker.node.name).filter(|name| !name.is_empty()).collect();
    let degrades_pool = group.iter().any(|blocker| blocker.node.is_degraded());
    let degraded = pool
        .and_then(|pool| pool.status.conditions.find("NodeDegraded"))
        .filter(|(_, condition)| degrades_pool && condition.is_true());
    let since = group.iter().filter_map(|blocker| blocker.since).min();
    let since = since.or(degraded.and_then(|(_, condition)| condition.last_transition_time));
    let held: BTreeMap<_, _> = group.iter().flat_map(|blocker| holds.of(blocker)).collect();
    let pods: Vec<_> = held.keys().collect();
    let budgets: BTreeSet<_> = held.values().flat_map(|hold| &hold.budgets).map(qualified).collect();

    let nodes = match (group.len(), pool.and_then(|pool| pool.status.machine_count)) {
        (1, _) => first.node.describe(),
        (count, Some(all)) => format!("{count} of its {all} nodes"),
        (count, None) => format!("{count} nodes"),
    };
    let mut finding = RULE
        .finding(message(&nodes, first, group.len(), &pods))
        .severity(group.iter().map(|blocker| blocker.severity).max()?)
        .key(key(first))
        .extent(group.len())
        .data(json!({
            "budgets": budgets,
            "cause": first.cause,
            "error": first.error,
            "nodes": names,
            "phase": first.phase(),
            "pods": pods,
            "pool": first.node.pool,
            "since": since,
        }));
    finding = locate(finding, pool, degraded.map(|(index, _)| index), first, since);
    finding = relate(finding, &nodes, group);
    if group.len() > 1 {
        finding = finding.table(table(group, holds));
    }
    if first.cause == Cause::Drain {
        finding = with_holds(finding, &held, holds);
    }
    if let Some(config) = pool.and_then(|pool| pool.desired_config()).filter(|_| first.cause == Cause::MissingConfig) {
        finding = finding.note(format!("the pool's own config is `{config}`"));
    }
    Some(finding.help(advice(first, &held)))
}

fn message(nodes: &str, first: &Blocker, node_count: usize, pods: &[&String]) -> String {
    let statement = match first.node.pool {
        Some(pool) => format!("pool `{pool}` is stuck because {nodes} {}", predicate(first.cause)),
        None => format!("{nodes} {}", predicate(first.cause)),
    };
    match first.cause {
        // The daemon's error about a drain only repeats that it failed.
        Cause::Drain if pods.is_empty() => statement,
        Cause::Drain => format!("{statement}: it cannot remove {}", name_pods(pods)),
        Cause::Unavailable if node_count > 1 => statement,
        _ => because(statement, &first.error),
    }
}

fn predicate(cause: Cause) -> &'static str {
    match cause {
        Cause::Drain => "failed to drain",
        Cause::Validation => "rejected the config",
        Cause::Drift => "found changes on disk",
        Cause::MissingConfig => "asked for a rendered config that does not exist",
        Cause::ImagePull => "failed to pull the OS image",
        Cause::PinnedImages => "failed to fetch pinned images",
        Cause::Failure => "failed to update",
        Cause::Reboot => "did not come back",
        Cause::Stalled => "stopped making progress",
        Cause::Unavailable => "went out of service",
    }
}

fn name_pods(pods: &[&String]) -> String {
    format!("{} {}", if pods.len() == 1 { "Pod" } else { "Pods" }, short_list(pods))
}

fn qualified(budget: &Reference) -> String {
    format!("{}/{}", budget.namespace.as_deref().unwrap_or_default(), budget.name)
}

/// Points at the pool, or else at whatever shows the first node's trouble.
fn locate(
    finding: Finding,
    pool: Option<&Object<Pool>>,
    degraded: Option<usize>,
    first: &Blocker,
    since: Option<Time>,
) -> Finding {
    let phase = first.phase();
    let finding = match (pool, &first.location) {
        (None, None) => {
            let node = Node::API.reference(None, if first.node.name.is_empty() { "unknown" } else { &first.node.name });
            let pool =
                first.node.pool.filter(|_| first.node.name.is_empty()).map(|name| Pool::API.reference(None, name));
            finding.about(&pool.unwrap_or(node))
        }
        (None, Some((object, path))) => finding.about(object).at(path, label(phase, since)),
        (Some(pool), location) => {
            let condition = degraded.or(pool.status.conditions.find("Updated").map(|(index, _)| index));
            let path = condition.map_or("/metadata/name".into(), condition_path);
            let finding = finding.about(pool.reference()).at(path, label(phase, since));
            location
                .iter()
                .fold(finding, |finding, (object, path)| finding.related(object, path, "holds the pool back"))
        }
    };
    first.line.iter().fold(finding, |finding, line| finding.quotes(line, "the last that is logged of it"))
}

fn label(phase: &str, since: Option<Time>) -> String {
    since.map_or(phase.into(), |since| format!("{phase}, stuck since {since}"))
}

/// Makes the finding the cause of whatever else is wrong with the pool and these nodes.
fn relate(mut finding: Finding, nodes: &str, group: &[Blocker]) -> Finding {
    for blocker in group.iter().take(MAX_ROWS) {
        let node = Node::API.reference(None, &blocker.node.name);
        finding = finding.explains(&node, trouble::HEALTH);
        if matches!(blocker.cause, Cause::Reboot | Cause::Unavailable) && group.len() == 1 {
            finding = finding.symptom_of(&node, trouble::CERTIFICATE);
        }
    }
    let Some((pool, cause)) = group.first().and_then(|first| Some((first.node.pool?, first.cause))) else {
        return finding;
    };
    finding
        .explains(&Pool::API.reference(None, pool), trouble::HEALTH)
        .link(format!("pool `{pool}` waits on {nodes}, which {}", predicate(cause)))
}

fn with_holds(mut finding: Finding, held: &BTreeMap<String, Hold>, holds: &Holds) -> Finding {
    if held.is_empty() {
        let unread = count(holds.unread_count(), "budget");
        let note = format!("{unread} in the input may be the cause, but their Pods are not known");
        return if holds.unread_count() > 0 { finding.note(note) } else { finding };
    }
    finding = finding.link(format!("the drain waits on {}", name_pods(&Vec::from_iter(held.keys()))));
    let mut explained = BTreeSet::new();
    for (pod, hold) in
        held.iter().filter(|(_, hold)| !hold.budgets.is_empty() && explained.insert(&hold.budgets)).take(MAX_NOTES)
    {
        let budgets = short_list(&Vec::from_iter(hold.budgets.iter().map(qualified)));
        finding = finding.note(match (hold.obstacle, hold.budgets.len()) {
            (Some(obstacle), _) => format!("budget {budgets} holds `{pod}`: {obstacle}"),
            (None, 1) => format!("budget {budgets}, alone in the namespace of `{pod}`, allows no eviction"),
            (None, _) => format!("budgets {budgets}, in the namespace of `{pod}`, allow no eviction"),
        });
    }
    let certain = held.values().filter(|hold| hold.obstacle.is_some() || hold.budgets.len() == 1);
    let budgets: BTreeSet<_> = certain.flat_map(|hold| &hold.budgets).collect();
    if !budgets.is_empty() {
        let names: Vec<_> = budgets.iter().copied().map(qualified).collect();
        finding = finding.link(format!("the eviction waits on budget {}", short_list(&names)));
    }
    budgets.into_iter().fold(finding, |finding, budget| finding.explains(budget, trouble::DRAIN))
}

fn table(group: &[Blocker], holds: &Holds) -> Table {
    let title = if group.len() > MAX_ROWS { format!("The first {MAX_ROWS} nodes") } else { "Nodes".into() };
    let errors_differ = group.iter().zip(group.iter().skip(1)).any(|(one, next)| one.group_key() != next.group_key());
    let detail = |blocker: &Blocker| match blocker.cause {
        Cause::Drain => Vec::from_iter(holds.of(blocker).into_keys()).join(", "),
        cause if cause == Cause::Unavailable || errors_differ => blocker.error.clone(),
        _ => String::new(),
    };
    let row = |blocker: &Blocker| {
        let since = blocker.since.map(|since| since.to_string()).unwrap_or_default();
        [blocker.node.name.clone(), blocker.phase().into(), since, detail(blocker)]
    };
    let rows: Vec<[String; 4]> = group.iter().take(MAX_ROWS).map(row).collect();
    // A column that the input cannot fill is left out.
    let is_filled = |column: &usize| rows.iter().any(|row| row.get(*column).is_some_and(|cell| !cell.is_empty()));
    let columns = ["Node", "Phase", "Since", "Held by"].into_iter().enumerate().filter(|(index, _)| is_filled(index));
    let (kept, headings): (Vec<_>, Vec<_>) = columns.unzip();
    let mut table = Table::new(title, &headings);
    for row in &rows {
        table.push(kept.iter().filter_map(|column| row.get(*column).cloned()).collect::<Vec<_>>(), false);
    }
    table
}

fn key(first: &Blocker) -> String {
    let mut hasher = DefaultHasher::new();
    first.group_key().hash(&mut hasher);
    format!("{}-{:08x}", json!(first.cause).as_str().unwrap_or_default(), hasher.finish() >> 32)
}
