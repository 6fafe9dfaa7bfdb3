//! How `pool/stuck` tells of a group of nodes that have the same trouble.

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use openshift::words::{because, listed};
use plimsoll_sdk::{Context, Finding, Object, Table, meta::quote};
use serde_json::json;

use super::stuck::RULE;
use crate::{
    kinds::{Budget, Pool},
    trouble::{Cause, Trouble},
};

/// `data.nodes` has them all.
const MOST_ROWS: usize = 50;

pub fn finding(pool: Option<&Object<Pool>>, gist: &str, group: &[Trouble], cx: &Context) -> Option<Finding> {
    let first = group.first()?;
    let names: Vec<_> = group.iter().map(|trouble| trouble.member.name).collect();
    let degraded = pool.and_then(|pool| pool.status.conditions.find("NodeDegraded")).filter(|(_, c)| c.is_true());
    let degraded = degraded.filter(|_| group.iter().any(|trouble| trouble.member.is_degraded()));
    let since = group.iter().filter_map(|trouble| trouble.since).min();
    let since = since.or(degraded.and_then(|(_, condition)| condition.last_transition_time));
    let pods: BTreeSet<_> = group.iter().filter(|t| t.cause == Cause::Drain).flat_map(Trouble::blocking_pods).collect();
    let budgets = if first.cause == Cause::Drain { exhausted_budgets(&pods, cx) } else { Vec::new() };

    let mut finding = RULE.finding(message(pool, first, group)).key(key(first, gist)).extent(group.len()).data(json!({
        "budgets": budgets,
        "cause": first.cause,
        "error": first.error,
        "nodes": names,
        "phase": first.phase(),
        "pods": pods,
        "pool": first.member.pool,
        "since": since,
    }));
    let label = since.map_or(first.phase().into(), |since| format!("{}, stuck since {since}", first.phase()));
    finding = match (pool, &first.place) {
        (Some(pool), place) => {
            let shown = degraded.or(pool.status.conditions.find("Updated"));
            let path = shown.map_or("/metadata/name".into(), |(index, _)| format!("/status/conditions/{index}/status"));
            let finding = finding.about(pool.reference()).at(path, label);
            place.iter().fold(finding, |finding, (object, path)| finding.related(object, path, "holds the pool back"))
        }
        (None, Some((object, path))) => finding.about(object).at(path, label),
        (None, None) => return None,
    };
    if group.len() > 1 {
        finding = finding.table(table(group));
    }
    if !pods.is_empty() {
        finding = finding.note(format!("the drain cannot remove {}", listed(&Vec::from_iter(&pods))));
    }
    if !budgets.is_empty() {
        finding = finding.note(format!("disruption budgets that allow no eviction: {}", listed(&budgets)));
    }
    Some(finding.help(advice(first)))
}

fn message(pool: Option<&Object<Pool>>, first: &Trouble, group: &[Trouble]) -> String {
    let nodes = match (group.len(), pool.and_then(|pool| pool.status.machine_count)) {
        (1, _) => format!("node `{}`", first.member.name),
        (some, Some(all)) => format!("{some} of its {all} nodes"),
        (some, None) => format!("{some} nodes"),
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
    let pool = first.member.pool.map_or("a pool".into(), |name| format!("pool `{name}`"));
    // The daemon's error about a drain only repeats that it failed.
    let is_telling = first.cause != Cause::Drain && (first.cause != Cause::Unavailable || group.len() == 1);
    because(format!("{pool} is stuck because {nodes} {what}"), if is_telling { &first.error } else { "" })
}

fn advice(trouble: &Trouble) -> String {
    let node = quote(trouble.member.name);
    let namespace = "-n openshift-machine-config-operator";
    let daemon =
        format!("oc get pods {namespace} -l k8s-app=machine-config-daemon --field-selector spec.nodeName={node}");
    match trouble.cause {
        Cause::Drain => format!(
            "scale up or move the workload that cannot be evicted, or relax its disruption budget; the drain is then \
             retried, and its log names the pod: oc logs {namespace} -l k8s-app=machine-config-controller --tail=200"
        ),
        Cause::Validation => "revert or delete the MachineConfig that made this change, and the pool rolls back".into(),
        Cause::Drift => format!("restore what was changed on the node: oc debug node/{node}"),
        Cause::ImagePull => "check the pull secret, and that the node can reach the registry or its mirror".into(),
        Cause::PinnedImages => "check the set's image digests, the pull secret and the node's free disk space".into(),
        Cause::Reboot => "look at the machine's console: the pool goes on once the Node is ready, or is deleted".into(),
        Cause::Unavailable => format!(
            "bring the node back (`oc adm uncordon {node}` if it was cordoned), or raise the pool's `maxUnavailable`"
        ),
        Cause::Failure | Cause::Stalled => format!("read the log of the node's daemon, whose pod this finds: {daemon}"),
    }
}

fn table(group: &[Trouble]) -> Table {
    let title = if group.len() > MOST_ROWS { format!("The first {MOST_ROWS} nodes") } else { "Nodes".into() };
    let detail = |trouble: &Trouble| match trouble.cause {
        Cause::Drain => trouble.blocking_pods().join(", "),
        Cause::Unavailable => trouble.error.clone(),
        _ => String::new(),
    };
    let row = |trouble: &Trouble| {
        let since = trouble.since.map(|since| since.to_string()).unwrap_or_default();
        [trouble.member.name.into(), trouble.phase().into(), since, detail(trouble)]
    };
    let rows: Vec<[String; 4]> = group.iter().take(MOST_ROWS).map(row).collect();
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

/// The budgets that may be what stops a drain: those beside the pods, if any are known.
fn exhausted_budgets(pods: &BTreeSet<String>, cx: &Context) -> Vec<String> {
    let is_near =
        |budget: &Object<Budget>| pods.is_empty() || pods.iter().any(|pod| pod.split('/').next() == budget.namespace());
    let budgets = cx.select::<Budget>(None, "").unwrap_or_default();
    let blocking = budgets.iter().filter(|budget| budget.is_exhausted() && is_near(budget));
    blocking.map(|budget| format!("{}/{}", budget.namespace().unwrap_or_default(), budget.name())).collect()
}

fn key(first: &Trouble, gist: &str) -> String {
    let mut hasher = DefaultHasher::new();
    gist.hash(&mut hasher);
    format!("{}-{:08x}", json!(first.cause).as_str().unwrap_or_default(), hasher.finish() >> 32)
}
