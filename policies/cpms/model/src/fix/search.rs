//! Edits a copy of the cluster so that fewer fields differ.

use serde_json::Value;

use crate::{
    cluster::Cluster,
    config::Origin,
    json::{Json, locate},
    kinds::paths::{CONFIG, MACHINE_CONFIG},
    operator::{
        domain::FailureDomain,
        prediction::{Class, Difference, MachineInfo, Prediction, predict},
        validation::refusals,
    },
};

/// Bounds the search on a config that differs everywhere.
const MAX_TRIALS: usize = 48;

/// The object to edit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Set,
    Infrastructure,
}

#[derive(PartialEq)]
struct Edit {
    path: String,
    value: Value,
}

/// `None` if the operator would fail.
pub(super) fn count_differences(cluster: &Cluster) -> Option<usize> {
    predict(cluster).ok().map(|prediction| prediction.differences().count())
}

/// Greedily keeps each edit that removes differences and adds no refusal.
pub(super) fn search<'p>(cluster: &Cluster<'p>, target: Target) -> Cluster<'p> {
    let max_refusals = refusals(cluster, false).len();
    let mut best = cluster.clone();
    let mut tried = Vec::new();
    while tried.len() < MAX_TRIALS {
        let Ok(prediction) = predict(&best) else { break };
        let best_count = prediction.differences().count();
        let untried = prediction
            .differences()
            .filter_map(|(info, difference)| edit_for(&best, &prediction, info, difference, target))
            .find(|edit| !tried.contains(edit));
        let Some(edit) = untried else { break };
        let mut trial = best.clone();
        match (target, &mut trial.context.infrastructure) {
            (Target::Infrastructure, Ok(infrastructure)) => put_in_any_case(infrastructure, &edit.path, &edit.value),
            _ => put_in_any_case(&mut trial.set, &edit.path, &edit.value),
        }
        let is_better = count_differences(&trial).is_some_and(|count| count < best_count);
        if is_better && refusals(&trial, false).len() <= max_refusals {
            best = trial;
        }
        tried.push(edit);
    }
    best
}

/// The edit to `target` that would remove one difference.
fn edit_for(
    cluster: &Cluster,
    prediction: &Prediction,
    info: &MachineInfo,
    difference: &Difference,
    target: Target,
) -> Option<Edit> {
    let is_rebalance = difference.class == Class::Rebalance;
    match (target, &difference.origin) {
        (Target::Set, origin) if is_rebalance || *origin == Origin::Domain => {
            Some(list_occupied_domains(cluster, prediction))
        }
        (Target::Set, Origin::Template | Origin::Default) => {
            let path = parent_list(&difference.path).unwrap_or(&difference.path);
            Some(Edit { path: format!("{CONFIG}{path}"), value: info.actual.at(path).clone() })
        }
        (Target::Infrastructure, Origin::Infrastructure(path)) if !is_rebalance => {
            Some(Edit { path: path.clone(), value: cluster.provider?.infrastructure_value(path, &info.actual)? })
        }
        _ => None,
    }
}

/// Lists just the failure domains that hold Machines. Entries that the set already has stay as they are written.
fn list_occupied_domains(cluster: &Cluster, prediction: &Prediction) -> Edit {
    let path = cluster.domains_path();
    let occupied = prediction.machines.iter().filter_map(|info| info.current_domain.clone());
    let mut entries = Vec::new();
    for domain in FailureDomain::sorted_distinct(occupied.filter(|domain| !domain.is_empty()).collect()) {
        let assigned = prediction.machines.iter().find(|info| info.domain.as_ref() == Some(&domain));
        let written = assigned.and_then(|info| cluster.set.items(&path).get(info.domain_position?));
        entries.push(written.cloned().unwrap_or(domain.entry));
    }
    Edit { path, value: entries.into() }
}

/// Rewrites the Machines' configs, which changes no VM. Their placement stays, as the machine controller finds a VM
/// by it.
pub(super) fn rewrite_machines<'p>(cluster: &Cluster<'p>) -> Cluster<'p> {
    let mut rewritten = cluster.clone();
    let Ok(prediction) = predict(cluster) else { return rewritten };
    for machine in &mut rewritten.machines {
        let Some(info) = prediction.info_for(machine) else { continue };
        let may_rewrite = |difference: &&Difference| {
            difference.class == Class::Cosmetic || matches!(difference.origin, Origin::Template | Origin::Default)
        };
        let (removals, writes): (Vec<_>, Vec<_>) =
            info.differences.iter().filter(may_rewrite).partition(|difference| difference.desired.is_null());
        let mut edited = machine.clone();
        // Items leave a list from its end, so that the paths of the others stay valid.
        for Difference { path, .. } in removals.into_iter().rev().chain(writes) {
            put_in_any_case(&mut edited, &format!("{MACHINE_CONFIG}{path}"), info.desired.config().at(path));
        }
        let keeps_domain = || cluster.machine_domain(&edited).ok() == cluster.machine_domain(machine).ok();
        if info.differs_only_cosmetically() || keeps_domain() {
            *machine = edited;
        }
    }
    rewritten
}

/// The path of the list, if `path` names an item of one.
fn parent_list(path: &str) -> Option<&str> {
    let (parent, last) = path.rsplit_once('/')?;
    if last.parse::<usize>().is_ok() { Some(parent) } else { None }
}

/// Writes a value under the keys as the object spells them.
fn put_in_any_case(object: &mut Value, path: &str, value: &Value) {
    let location = locate(object, path);
    object.put(&(location.existing + &location.missing), value.clone());
}
