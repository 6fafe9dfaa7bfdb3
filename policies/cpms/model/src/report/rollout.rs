//! `cpms/rollout`.

use openshift::words;
use plimsoll_sdk::{Context, Finding, Result, Severity, Table};
use serde_json::{Value, json};

use super::wording::{machine_names, more_fields};
use crate::{
    cluster::Cluster,
    config::Origin,
    fix,
    json::{Json, locate, sorted_entries},
    kinds::paths::{ALLOW_ROLLOUT, CONFIG, MACHINE_CONFIG},
    operator::{
        domain::FailureDomain,
        prediction::{Class, Difference, MachineInfo, Prediction},
    },
    rules::{KEEP_MACHINES, ROLLOUT},
};

/// `None` if no Machine is outdated.
pub(crate) fn finding(cluster: &Cluster, prediction: &Prediction, cx: &Context) -> Result<Option<Finding>> {
    let Some((info, difference)) = prediction.differences().min_by_key(|(_, difference)| difference.class) else {
        return Ok(None);
    };
    let outdated = prediction.outdated();
    let keep_machines = cx.parameter(&KEEP_MACHINES)?.unwrap_or(false);
    let message = format!("{}, because {}", consequence(cluster, &outdated), cause(prediction, info, difference));
    let mut finding = add_locations(ROLLOUT.finding(message), cluster, info, difference)
        .extent(outdated.len())
        .data(data(cluster, prediction));
    finding.tables = outdated.iter().map(|info| table(info)).collect();
    finding.fixes = fix::candidates(cluster, prediction, keep_machines);
    finding.notes = notes(cluster, prediction);
    finding.help = help(cluster, prediction, keep_machines);
    if is_routine(cluster, prediction) {
        finding = match sign_of_unapplied_edit(cluster, prediction, cx) {
            Some(sign) => finding.note(format!("{sign}, so this is taken for an edit that is not applied yet")),
            None => finding.severity(Severity::Warning),
        };
    }
    if finding.severity == Severity::Error && is_permitted(cluster) {
        finding =
            finding.severity(Severity::Warning).note("the set's `plimsoll/allow-rollout` annotation permits this");
    }
    Ok(Some(finding))
}

fn consequence(cluster: &Cluster, outdated: &[&MachineInfo]) -> String {
    let subject = if cluster.set.is_active() { "this set" } else { "activating this set" };
    let names = machine_names(outdated);
    if cluster.set.is_on_delete() {
        format!("{subject} marks {names} for replacement")
    } else {
        format!("{subject} replaces {names}")
    }
}

/// Describes one difference, and counts the other fields that differ.
fn cause(prediction: &Prediction, info: &MachineInfo, difference: &Difference) -> String {
    let name = info.machine.short_name();
    let is_rebalance = difference.class == Class::Rebalance;
    let cause = if is_rebalance {
        let label = |domain: &Option<FailureDomain>| domain.as_ref().map(FailureDomain::label).unwrap_or_default();
        format!("{name} moves from the failure domain `{}` to `{}`", label(&info.current_domain), label(&info.domain))
    } else {
        let actual = words::quoted(&difference.actual);
        let desired = if difference.desired.is_null() { "none".into() } else { words::quoted(&difference.desired) };
        format!("`{}` is {actual} on {name} and the operator wants {desired}", words::field(&difference.path))
    };
    let mut other_paths = Vec::new();
    for (_, other) in prediction.differences() {
        let is_described = other.path == difference.path || is_rebalance && other.class == Class::Rebalance;
        if !is_described && !other_paths.contains(&&other.path) {
            other_paths.push(&other.path);
        }
    }
    cause + &more_fields(other_paths.len())
}

/// Points at the field that supplies the desired value, and at the Machine's.
fn add_locations(finding: Finding, cluster: &Cluster, info: &MachineInfo, difference: &Difference) -> Finding {
    let name = info.machine.short_name();
    let field = words::field(&difference.path);
    let desired = words::quoted(&difference.desired);
    let in_template = locate(&cluster.set, &format!("{CONFIG}{}", difference.path));
    let in_domains = format!("{}/{}", cluster.domains_path(), info.domain_position.unwrap_or_default());
    let mut finding = match &difference.origin {
        _ if difference.class == Class::Rebalance => {
            finding.at(in_domains, format!("index {} belongs here", info.index))
        }
        Origin::Infrastructure(_) if in_template.missing.is_empty() => {
            finding.at(in_template.existing, format!("stands for {desired}"))
        }
        Origin::Domain | Origin::Infrastructure(_) => finding.at(in_domains, format!("makes `{field}` {desired}")),
        Origin::Default => finding.at(in_template.existing, format!("`{field}` defaults to {desired}")),
        Origin::Template => {
            finding.at(in_template.existing, format!("{name} has `{field}` {}", words::quoted(&difference.actual)))
        }
    };
    if let (Origin::Infrastructure(path), Ok(infrastructure)) = (&difference.origin, &cluster.context.infrastructure) {
        let location = locate(infrastructure, path);
        let label = if location.missing.is_empty() {
            "the desired value comes from here".into()
        } else {
            format!("has no `{}`, so the operator derives one", words::field(&location.missing))
        };
        finding = finding.related(&infrastructure.reference, location.existing, label);
    }
    let in_machine = locate(info.machine, &format!("{MACHINE_CONFIG}{}", difference.path));
    let label = if difference.actual.is_null() { format!("has no `{field}`") } else { format!("what {name} has") };
    finding.related(&info.machine.reference, in_machine.existing, label)
}

/// Whether an Active set is carrying out a real change that is already stored, which is its job.
fn is_routine(cluster: &Cluster, prediction: &Prediction) -> bool {
    let is_unexpected = prediction.differences().any(|(info, difference)| {
        let is_from_infrastructure = matches!(difference.origin, Origin::Infrastructure(_));
        info.differs_only_cosmetically()
            || info.machine.is_proposal
            || is_from_infrastructure && cluster.context.infrastructure_is_proposal()
    });
    cluster.set.is_active() && !cluster.set.is_proposal && !is_unexpected
}

/// Whether a proposed change starts the rollout, and the set says that one is meant.
fn is_permitted(cluster: &Cluster) -> bool {
    let is_proposed = cluster.set.is_proposal || cluster.context.infrastructure_is_proposal();
    is_proposed && cluster.set.is_active() && cluster.set.text(ALLOW_ROLLOUT) == "true"
}

/// A dump that is edited in place looks stored. Its status can show that the operator has not seen the edit.
fn sign_of_unapplied_edit(cluster: &Cluster, prediction: &Prediction, cx: &Context) -> Option<&'static str> {
    if cluster.set.replica_counts().is_some_and(|counts| prediction.outdated().len() > *counts.outdated().end()) {
        return Some("the set's status counts fewer Machines as outdated");
    }
    // On a cluster or in an archive, which have a time, a set without a status is merely new.
    if cx.time().is_none() && sorted_entries(cluster.set.at("/status")).is_empty() {
        return Some("the set has no status");
    }
    None
}

fn notes(cluster: &Cluster, prediction: &Prediction) -> Vec<String> {
    let mut notes = Vec::new();
    if prediction.is_all_cosmetic() {
        notes.push("every difference is cosmetic: each new VM would be the same as the one that it replaces".into());
    }
    if let Some(provider) = cluster.provider {
        for (_, difference) in prediction.differences() {
            if let Some(note) = provider.difference_note(&difference.path, &difference.origin, cluster.release())
                && !notes.contains(&note)
            {
                notes.push(note);
            }
        }
    } else {
        notes.push("on this platform the operator compares the configs byte by byte".into());
    }
    let order: Vec<_> = prediction.outdated().iter().map(|info| info.machine.short_name()).collect();
    if cluster.set.is_on_delete() {
        notes.push("under OnDelete nothing happens to a Machine until you delete it".into());
    } else if order.len() > 1 {
        let order = order.join(", ");
        notes
            .push(format!("they go one at a time, in the order {order}; under OnDelete each would wait to be deleted"));
    }
    notes
}

/// The step that protects the Machines comes first. The host adds the fix, if it can verify one.
fn help(cluster: &Cluster, prediction: &Prediction, keep_machines: bool) -> Vec<String> {
    let mut help = Vec::new();
    if !cluster.set.is_on_delete() {
        help.push(safeguard(cluster).into());
    }
    if prediction.is_all_cosmetic() || keep_machines {
        help.push("`plimsoll normalize` shows each desired config beside its Machine's".into());
    } else {
        help.push("if this is not meant, `plimsoll fix --set keep-machines=true` looks for a patch".into());
    }
    help
}

/// How to keep the operator from replacing Machines unasked. An Inactive set loses any edit that does not activate it.
fn safeguard(cluster: &Cluster) -> &'static str {
    if !cluster.set.is_active() {
        "activation cannot be undone; to choose when each Machine goes, set `strategy.type: OnDelete` in the same edit"
    } else if cluster.set.is_proposal {
        "applying this set starts the rollout, which cannot be undone; to choose when each Machine goes, set \
         `strategy.type: OnDelete` in it"
    } else {
        "to keep the operator from replacing Machines by itself, first set `strategy.type: OnDelete` in the stored set"
    }
}

fn table(info: &MachineInfo) -> Table {
    let mut table = Table::new(table_title(info), &["field", "desired", "on the Machine", "from", "class"]);
    for Difference { path, desired, actual, origin, class } in &info.differences {
        let cells =
            [words::field(path), words::flow(desired), words::flow(actual), origin.name().into(), class.name().into()];
        table.push(cells, true);
    }
    table
}

pub(crate) fn table_title(info: &MachineInfo) -> String {
    let name = info.machine.name();
    match &info.domain {
        Some(domain) => format!("{name} (index {}, failure domain {})", info.index, domain.label()),
        None => format!("{name} (index {})", info.index),
    }
}

fn data(cluster: &Cluster, prediction: &Prediction) -> Value {
    let differences = prediction.differences().map(|(info, difference)| difference_json(info, difference));
    json!({
        "machines": prediction.outdated().iter().map(|info| info.machine.name()).collect::<Value>(),
        "differences": differences.collect::<Value>(),
        "strategy": if cluster.set.is_on_delete() { "OnDelete" } else { "RollingUpdate" },
        "release": cluster.release().to_string(),
    })
}

pub(crate) fn difference_json(info: &MachineInfo, difference: &Difference) -> Value {
    json!({
        "machine": info.machine.name(),
        "index": info.index,
        "field": words::field(&difference.path),
        "desired": difference.desired,
        "actual": difference.actual,
        "origin": difference.origin.name(),
        "class": difference.class.name(),
    })
}
