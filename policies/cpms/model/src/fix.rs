//! Patches that leave nothing to replace. Each is tried on a copy of the cluster before it is proposed.

use plimsoll_sdk::{Fix, Reference};
use serde_json::Value;

use crate::{
    Json, Origin, Set,
    cluster::Cluster,
    json::{self, locate},
    kinds::{CONFIG, MACHINE_CONFIG, Stored},
    operator::{
        configs::Domain,
        plan::{Class, Difference, Plan, Verdict, plan},
        refusal::refusals,
    },
    words,
};

/// Bounds the search on a config that differs everywhere.
const MOST_TRIALS: usize = 48;

/// A value for a path in the set or in Infrastructure.
type Edit = (String, Value);

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Set,
    Infrastructure,
}

/// The least intrusive first. A real change is undone only if the user wants to `keep_machines`.
pub(crate) fn candidates(cluster: &Cluster, found: &Plan, keep_machines: bool) -> Vec<Fix> {
    if !keep_machines && found.differences().any(|(_, difference)| difference.class != Class::Cosmetic) {
        return Vec::new();
    }
    let on_set = improve(cluster, Target::Set);
    let on_both = improve(&on_set, Target::Infrastructure);
    let on_infrastructure = improve(cluster, Target::Infrastructure);
    let (on_all, on_machines) = (relabel_machines(&on_both), relabel_machines(cluster));
    let mut fixes = Vec::new();
    for fixed in [on_set, on_infrastructure, on_both, on_all, on_machines] {
        let fix = describe(cluster, &fixed);
        if score(&fixed) == Some(0) && is_harmless(cluster, &fixed) && !fixes.contains(&fix) {
            fixes.push(fix);
        }
    }
    fixes
}

/// An Active operator acts between the steps of a fix, so none may add a Machine to those that it replaces. Under a
/// proposal, that goes for the stored set too, which stays in force meanwhile.
fn is_harmless(cluster: &Cluster, fixed: &Cluster) -> bool {
    let spares = |mut now: Cluster, set: Stored<Set>| {
        let Some(mut before) = replaced(&now).filter(|_| now.set.is_active()) else { return true };
        let mut adds_none = |now: &Cluster| {
            replaced(now).is_some_and(|after| {
                let adds_none = after.iter().all(|name| before.contains(name));
                before = after;
                adds_none
            })
        };
        // In the order of `describe`.
        now.set = set;
        let mut holds = adds_none(&now);
        now.site = fixed.site.clone();
        holds &= adds_none(&now);
        for (index, machine) in fixed.machines.iter().enumerate() {
            if let Some(old) = now.machines.get_mut(index).filter(|old| ****old != ***machine) {
                *old = machine.clone();
                holds &= adds_none(&now);
            }
        }
        holds
    };
    spares(cluster.clone(), fixed.set.clone())
        && cluster.before_proposal().is_none_or(|stored| spares(stored.clone(), stored.set))
}

fn replaced(cluster: &Cluster) -> Option<Vec<String>> {
    Some(plan(cluster).ok()?.outdated().iter().map(|verdict| verdict.machine.name().into()).collect())
}

/// How many differences are left; `None` if the operator would fail.
fn score(cluster: &Cluster) -> Option<usize> {
    plan(cluster).ok().map(|plan| plan.differences().count())
}

/// Keeps each edit that removes differences and gets the set no further refusal.
fn improve<'p>(cluster: &Cluster<'p>, target: Target) -> Cluster<'p> {
    let (mut best, mut tried) = (cluster.clone(), Vec::new());
    let refused = refusals(cluster, false).len();
    while tried.len() < MOST_TRIALS {
        let Ok(found) = plan(&best) else { break };
        let (left, edits) = (found.differences().count(), edits(&best, &found, target));
        let Some(edit) = edits.into_iter().find(|edit| !tried.contains(edit)) else { break };
        let mut trial = best.clone();
        match (target, &mut trial.site.infrastructure) {
            (Target::Infrastructure, Ok(infrastructure)) => write(infrastructure, &edit.0, &edit.1),
            _ => write(&mut trial.set, &edit.0, &edit.1),
        }
        if score(&trial).is_some_and(|now| now < left) && refusals(&trial, false).len() <= refused {
            best = trial;
        }
        tried.push(edit);
    }
    best
}

fn edits(cluster: &Cluster, found: &Plan, target: Target) -> Vec<Edit> {
    let edit = |(verdict, difference): (&Verdict, &Difference)| match (&difference.origin, target) {
        (_, Target::Set) if difference.class == Class::Rebalance => Some(occupied_domains(cluster, found)),
        (Origin::Domain, Target::Set) => Some(occupied_domains(cluster, found)),
        (Origin::Template | Origin::Default, Target::Set) => {
            let path = list_of(&difference.path).unwrap_or(&difference.path);
            Some((format!("{CONFIG}{path}"), verdict.actual.at(path).clone()))
        }
        (Origin::Infrastructure(path), Target::Infrastructure) if difference.class != Class::Rebalance => {
            Some((path.clone(), cluster.provider?.adopt(path, &verdict.actual)?))
        }
        _ => None,
    };
    found.differences().filter_map(edit).collect()
}

/// Lists just the failure domains that hold Machines, keeping the entries that do as they are written.
fn occupied_domains(cluster: &Cluster, found: &Plan) -> Edit {
    let path = cluster.domains_path();
    let written = |domain: Domain| {
        let entry =
            found.verdicts.iter().find(|verdict| verdict.domain.as_ref() == Some(&domain)).and_then(|v| v.entry);
        entry.and_then(|entry| cluster.set.items(&path).get(entry)).cloned().unwrap_or(domain.entry)
    };
    let occupied = found.verdicts.iter().filter_map(|verdict| verdict.current_domain.clone());
    let entries = Domain::distinct(occupied.filter(|domain| !domain.is_empty()).collect()).into_iter().map(written);
    (path.clone(), entries.collect())
}

/// Rewrites the Machines' configs, which changes no VM. Never their placement: that is how a VM is found again.
fn relabel_machines<'p>(cluster: &Cluster<'p>) -> Cluster<'p> {
    let mut fixed = cluster.clone();
    let Ok(found) = plan(cluster) else { return fixed };
    for machine in &mut fixed.machines {
        let Some(verdict) = found.verdict_on(machine) else { continue };
        let is_safe = |difference: &&Difference| {
            difference.class == Class::Cosmetic || matches!(difference.origin, Origin::Template | Origin::Default)
        };
        let (removed, written): (Vec<_>, Vec<_>) =
            verdict.differences.iter().filter(is_safe).partition(|difference| difference.desired.is_null());
        let mut edited = machine.clone();
        // Items leave a list from its end, so that the paths of the others hold.
        for Difference { path, .. } in removed.into_iter().rev().chain(written) {
            write(&mut edited, &format!("{MACHINE_CONFIG}{path}"), verdict.desired.config().at(path));
        }
        let is_cosmetic = verdict.is_needless();
        if is_cosmetic || cluster.domain_of(&edited).ok() == cluster.domain_of(machine).ok() {
            *machine = edited;
        }
    }
    fixed
}

/// The list that a path names an item of.
fn list_of(path: &str) -> Option<&str> {
    path.rsplit_once('/').filter(|(_, last)| last.parse::<usize>().is_ok()).map(|(list, _)| list)
}

fn write(object: &mut Value, path: &str, value: &Value) {
    let (found, lacking) = locate(object, path);
    object.put(&(found + &lacking), value.clone());
}

fn describe(old: &Cluster, new: &Cluster) -> Fix {
    let mut fix = Fix::new("");
    let mut patch = |reference: &Reference, old: &Value, new: &Value, fields: &mut Vec<String>| {
        let mut operations = Vec::new();
        json::patch(old, new, "", &mut operations);
        let writes = operations.iter().filter(|operation| operation.text("/op") != "test");
        for field in writes.map(|operation| format!("`{}`", short_field(operation.text("/path")))) {
            if !fields.contains(&field) {
                fields.push(field);
            }
        }
        let is_changed = !operations.is_empty();
        fix.patches.extend(is_changed.then(|| (reference.clone(), operations.into())));
        is_changed
    };
    let (mut in_set, mut in_infrastructure, mut in_machines, mut machines) = Default::default();
    patch(&old.set.reference, &old.set, &new.set, &mut in_set);
    if let (Ok(old), Ok(new)) = (&old.site.infrastructure, &new.site.infrastructure) {
        patch(&old.reference, old, new, &mut in_infrastructure);
    }
    for (old, new) in old.machines.iter().zip(&new.machines) {
        if patch(&old.reference, old, new, &mut in_machines) {
            Vec::push(&mut machines, old.short_name());
        }
    }
    let steps = [
        (in_set, "in the set match the Machines".to_owned()),
        (in_infrastructure, "in Infrastructure match the Machines".to_owned()),
        (in_machines, format!("of {} match the set, which changes no VM", words::list(&machines))),
    ];
    let steps = steps.iter().filter(|(fields, _)| !fields.is_empty());
    let steps: Vec<_> = steps.map(|(fields, rest)| format!("make {} {rest}", words::list(fields))).collect();
    Fix { description: steps.join("; "), ..fix }
}

/// A patched field as its users call it: `instanceType`, `topology.template`.
fn short_field(path: &str) -> String {
    let in_config = path.strip_prefix(CONFIG).or(path.strip_prefix(MACHINE_CONFIG));
    match (in_config, path.split_once("/failureDomains/")) {
        (Some(path), _) => words::field(path),
        (None, Some((_, rest))) if path.starts_with("/spec/platformSpec") => {
            words::field(rest.trim_start_matches(|c: char| c.is_ascii_digit()))
        }
        _ => "failureDomains".into(),
    }
}
