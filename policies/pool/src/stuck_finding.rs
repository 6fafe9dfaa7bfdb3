//! Builds the finding of `pool/stuck` for a group of nodes that are blocked in the same way.

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use openshift::words::{because, short_list};
use plimsoll_sdk::{Context, Finding, Object, Rule, Table};
use serde_json::json;

use crate::{
    advice::advice,
    blocker::{Blocker, Cause, condition_path},
    kinds::{Pdb, Pool},
};

/// The table shows this many nodes. `data.nodes` has them all.
const MAX_ROWS: usize = 50;

/// `None` if the input holds no object that the finding could be about.
pub fn build(rule: &Rule, pool: Option<&Object<Pool>>, group: &[Blocker], cx: &Context) -> Option<Finding> {
    let first = group.first()?;
    let names: Vec<_> = group.iter().map(|blocker| blocker.node.name).collect();
    let degrades_pool = group.iter().any(|blocker| blocker.node.is_degraded());
    let degraded = pool
        .and_then(|pool| pool.status.conditions.find("NodeDegraded"))
        .filter(|(_, condition)| degrades_pool && condition.is_true());
    let since = group.iter().filter_map(|blocker| blocker.since).min();
    let since = since.or(degraded.and_then(|(_, condition)| condition.last_transition_time));
    let mut pods = BTreeSet::new();
    let mut budgets = Vec::new();
    if first.cause == Cause::Drain {
        pods.extend(group.iter().flat_map(Blocker::blocking_pods));
        budgets = exhausted_budgets(&pods, cx);
    }

    let mut finding = rule.finding(message(pool, first, group)).key(key(first)).extent(group.len()).data(json!({
        "budgets": budgets,
        "cause": first.cause,
        "error": first.error,
        "nodes": names,
        "phase": first.phase(),
        "pods": pods,
        "pool": first.node.pool,
        "since": since,
    }));
    let label = since.map_or(first.phase().into(), |since| format!("{}, stuck since {since}", first.phase()));
    if let Some(pool) = pool {
        let condition = degraded.or(pool.status.conditions.find("Updated"));
        let path = condition.map_or("/metadata/name".into(), |(index, _)| condition_path(index));
        finding = finding.about(pool.reference()).at(path, label);
        if let Some((object, path)) = &first.location {
            finding = finding.related(object, path, "holds the pool back");
        }
    } else {
        let (object, path) = first.location.as_ref()?;
        finding = finding.about(object).at(path, label);
    }
    if group.len() > 1 {
        finding = finding.table(table(group));
    }
    if !pods.is_empty() {
        finding = finding.note(format!("the drain cannot remove {}", short_list(&Vec::from_iter(&pods))));
    }
    if !budgets.is_empty() {
        finding = finding.note(format!("disruption budgets that allow no eviction: {}", short_list(&budgets)));
    }
    Some(finding.help(advice(first)))
}

fn message(pool: Option<&Object<Pool>>, first: &Blocker, group: &[Blocker]) -> String {
    let nodes = match (group.len(), pool.and_then(|pool| pool.status.machine_count)) {
        (1, _) => format!("node `{}`", first.node.name),
        (count, Some(all)) => format!("{count} of its {all} nodes"),
        (count, None) => format!("{count} nodes"),
    };
    let what = match first.cause {
        Cause::Drain => "failed to drain",
        Cause::Validation => "rejected the config",
        Cause::Drift => "found changes on disk",
        Cause::ImagePull => "failed to pull the OS image",
        Cause::PinnedImages => "failed to fetch pinned images",
        Cause::Failure => "failed to update",
        Cause::Reboot => "did not come back",
        Cause::Stalled => "stopped making progress",
        Cause::Unavailable => "went out of service",
    };
    let pool = first.node.pool.map_or("a pool".into(), |name| format!("pool `{name}`"));
    // The daemon's error about a drain only repeats that it failed.
    let quotes_error = first.cause != Cause::Drain && (first.cause != Cause::Unavailable || group.len() == 1);
    because(format!("{pool} is stuck because {nodes} {what}"), if quotes_error { &first.error } else { "" })
}

fn table(group: &[Blocker]) -> Table {
    let title = if group.len() > MAX_ROWS { format!("The first {MAX_ROWS} nodes") } else { "Nodes".into() };
    let detail = |blocker: &Blocker| match blocker.cause {
        Cause::Drain => blocker.blocking_pods().join(", "),
        Cause::Unavailable => blocker.error.clone(),
        _ => String::new(),
    };
    let row = |blocker: &Blocker| {
        let since = blocker.since.map(|since| since.to_string()).unwrap_or_default();
        [blocker.node.name.into(), blocker.phase().into(), since, detail(blocker)]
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

/// The budgets that may be what stops a drain: those in the pods' namespaces or, with no pod known, all.
fn exhausted_budgets(pods: &BTreeSet<String>, cx: &Context) -> Vec<String> {
    let is_in_pod_namespace =
        |budget: &Object<Pdb>| pods.is_empty() || pods.iter().any(|pod| pod.split('/').next() == budget.namespace());
    let budgets = cx.select::<Pdb>(None, "").unwrap_or_default();
    let blocking = budgets.iter().filter(|budget| budget.is_exhausted() && is_in_pod_namespace(budget));
    blocking.map(|budget| format!("{}/{}", budget.namespace().unwrap_or_default(), budget.name())).collect()
}

fn key(first: &Blocker) -> String {
    let mut hasher = DefaultHasher::new();
    first.group_key().hash(&mut hasher);
    format!("{}-{:08x}", json!(first.cause).as_str().unwrap_or_default(), hasher.finish() >> 32)
}
