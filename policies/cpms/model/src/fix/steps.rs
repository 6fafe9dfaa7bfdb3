//! Turns an edited cluster into a fix: one patch for each object, in an order that is safe to apply.

use openshift::words;
use plimsoll_sdk::{Fix, Reference};
use serde_json::Value;

use super::patch;
use crate::{
    cluster::Cluster,
    json::Json,
    kinds::{
        Cpms, Editable, Infrastructure, Machine,
        paths::{CONFIG, MACHINE_CONFIG},
    },
    operator::prediction::predict,
};

/// The edit of one object.
struct Step<'a> {
    edited: EditedObject<'a>,
    reference: &'a Reference,
    is_proposal: bool,
    operations: Vec<Value>,
}

impl<'a> Step<'a> {
    fn new<T>(edited: EditedObject<'a>, object: &'a Editable<T>, operations: Vec<Value>) -> Self {
        Self { edited, reference: &object.reference, is_proposal: object.is_proposal, operations }
    }
}

#[derive(Clone, Copy)]
enum EditedObject<'a> {
    Set(&'a Editable<Cpms>),
    Infrastructure(&'a Editable<Infrastructure>),
    Machine(&'a Editable<Machine>),
}

/// The fix that turns `cluster` into `edited`, unless applying it could start a replacement.
pub(super) fn safe_fix(cluster: &Cluster, edited: &Cluster) -> Option<Fix> {
    let steps = steps(cluster, edited);
    if !is_safe(cluster.clone(), steps.iter()) {
        return None;
    }
    // Under a proposal the stored set stays in force while the other objects are patched.
    let other_steps = steps.iter().filter(|step| !matches!(step.edited, EditedObject::Set(_)));
    if cluster.before_proposal().is_some_and(|stored| !is_safe(stored, other_steps)) {
        return None;
    }
    let mut fix = Fix::new(describe(&steps, &cluster.set));
    for step in steps {
        fix = fix.patch(step.reference, step.operations.into());
    }
    Some(fix)
}

/// Stored objects come first. A proposed set comes last, because applying it is what starts the rollout.
fn steps<'a>(old: &Cluster, new: &'a Cluster) -> Vec<Step<'a>> {
    let mut steps = Vec::new();
    if let (Ok(old), Ok(new)) = (&old.context.infrastructure, &new.context.infrastructure) {
        steps.push(Step::new(EditedObject::Infrastructure(new), new, patch::diff(old, new)));
    }
    for (old, new) in old.machines.iter().zip(&new.machines) {
        steps.push(Step::new(EditedObject::Machine(new), new, patch::diff(old, new)));
    }
    let set_position = if new.set.is_proposal { steps.len() } else { 0 };
    steps.insert(set_position, Step::new(EditedObject::Set(&new.set), &new.set, patch::diff(&old.set, &new.set)));
    steps.retain(|step| !step.operations.is_empty());
    let (proposed, mut stored): (Vec<_>, Vec<_>) = steps.into_iter().partition(|step| step.is_proposal);
    stored.extend(proposed);
    stored
}

/// An Active operator acts between the steps of a fix, so no step may add a Machine to those that it replaces.
fn is_safe<'a>(mut cluster: Cluster, steps: impl Iterator<Item = &'a Step<'a>>) -> bool {
    if !cluster.set.is_active() {
        return true;
    }
    let Some(mut before) = outdated_names(&cluster) else { return true };
    for step in steps {
        apply(step, &mut cluster);
        match outdated_names(&cluster) {
            Some(after) if after.iter().all(|name| before.contains(name)) => before = after,
            _ => return false,
        }
    }
    true
}

fn apply(step: &Step, cluster: &mut Cluster) {
    match step.edited {
        EditedObject::Set(set) => cluster.set = set.clone(),
        EditedObject::Infrastructure(infrastructure) => cluster.context.infrastructure = Ok(infrastructure.clone()),
        EditedObject::Machine(edited) => {
            if let Some(machine) = cluster.machines.iter_mut().find(|machine| machine.name() == edited.name()) {
                *machine = edited.clone();
            }
        }
    }
}

fn outdated_names(cluster: &Cluster) -> Option<Vec<String>> {
    Some(predict(cluster).ok()?.outdated().iter().map(|info| info.machine.name().into()).collect())
}

/// One clause for each run of steps on the same kind.
fn describe(steps: &[Step], set: &Editable<Cpms>) -> String {
    let clauses: Vec<_> = steps.chunk_by(|one, next| one.reference.kind == next.reference.kind).map(clause).collect();
    let patches_other_object = steps.iter().any(|step| !matches!(step.edited, EditedObject::Set(_)));
    let when = if patches_other_object && set.is_proposal { "before the set is applied, " } else { "" };
    format!("{when}{}", clauses.join("; then "))
}

fn clause(steps: &[Step]) -> String {
    let mut fields = Vec::new();
    let mut machines = Vec::new();
    let mut object = "the set";
    for step in steps {
        for operation in step.operations.iter().filter(|operation| operation.text("/op") != "test") {
            let field = format!("`{}`", short_field_name(operation.text("/path")));
            if !fields.contains(&field) {
                fields.push(field);
            }
        }
        match step.edited {
            EditedObject::Set(_) => {}
            EditedObject::Infrastructure(_) => object = "Infrastructure",
            EditedObject::Machine(machine) => machines.push(machine.short_name()),
        }
    }
    let fields = words::list(&fields);
    if machines.is_empty() {
        format!("make {fields} in {object} match the Machines")
    } else {
        format!("make {fields} of {} match the set, which changes no VM", words::list(&machines))
    }
}

/// A patched field as its users call it: `instanceType`, `topology.template`.
fn short_field_name(path: &str) -> String {
    if let Some(in_config) = path.strip_prefix(CONFIG).or(path.strip_prefix(MACHINE_CONFIG)) {
        return words::field(in_config);
    }
    match path.split_once("/failureDomains/") {
        Some((_, in_list)) if path.starts_with("/spec/platformSpec") => {
            words::field(in_list.trim_start_matches(|c: char| c.is_ascii_digit()))
        }
        _ => "failureDomains".into(),
    }
}
