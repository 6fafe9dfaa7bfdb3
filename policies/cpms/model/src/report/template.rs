//! Faults in what the set says: `cpms/operator-error`, `cpms/unknown-key`, `cpms/overridden` and `cpms/refused`.

use plimsoll_sdk::{Context, Finding};
use serde_json::json;

use super::nearest;
use crate::{
    Fault, Json, Origin,
    cluster::Cluster,
    config::UnknownKey,
    json::leaves,
    kinds::CONFIG,
    operator::{
        plan::{Plan, Verdict},
        refusal::{Gate, refusals},
    },
    rules::{OPERATOR_ERROR, OVERRIDDEN, REFUSED, UNKNOWN_KEY},
    words,
};

pub(crate) fn operator_error(cluster: &Cluster, fault: &Fault) -> Finding {
    let finding = OPERATOR_ERROR
        .finding(format!("the operator gives up on this set, because {}", fault.cause))
        .note("until that is corrected it replaces no Machine, not even one that is deleted")
        .help(fault.help)
        .data(json!({"cause": fault.cause, "machine": fault.object.as_ref().map(|machine| &machine.name)}));
    match cluster.machines.iter().find(|machine| Some(&machine.reference) == fault.object.as_deref()) {
        Some(machine) => finding.at("/spec/selector", format!("selects {}", machine.short_name())).related(
            &machine.reference,
            nearest(machine, &fault.path),
            "the operator stops here",
        ),
        None => finding.at(nearest(&cluster.set, &fault.path), "the operator stops here"),
    }
}

pub(crate) fn unknown_keys(cluster: &Cluster, cx: &mut Context) {
    let release = &cluster.site.release;
    // A newer operator may know the key, and a null says nothing that could be lost.
    let keys = cluster.template().map(|template| template.unknown).unwrap_or_default();
    for UnknownKey { path, siblings, .. } in keys.into_iter().filter(|key| !release.is_newer() && !key.value.is_null())
    {
        let key = words::last_segment(&path);
        let known: Vec<_> = siblings.iter().filter(|field| release.has(field.since)).map(|field| field.name).collect();
        let help =
            match (siblings.iter().find(|field| field.name.eq_ignore_ascii_case(key)), words::nearest(key, &known)) {
                (Some(later), _) => format!("OpenShift {release} does not know it; {} does", later.since),
                (None, Some(meant)) => format!("if you mean `{meant}`, note that correcting it may replace Machines"),
                (None, None) => "remove it".into(),
            };
        let field = words::field(&path);
        let finding = UNKNOWN_KEY
            .finding(format!(
                "the operator drops the unknown key `{field}`: it rolls nothing, and new Machines will lack it"
            ))
            .at(format!("{CONFIG}{path}"), "dropped")
            .help(help);
        cx.report(finding.data(json!({"field": field})).key(path));
    }
}

/// Only what a proposal changes: installers leave values in such fields too, and no harm comes of it.
pub(crate) fn overridden(cluster: &Cluster, plan: &Plan, cx: &mut Context) {
    let stored = cluster.stored.as_ref().and_then(|stored| cluster.parse(stored.at(CONFIG)).ok());
    let (Some(stored), Ok(template)) = (stored, cluster.template()) else { return };
    leaves(&template.value, "", &mut |path, value| {
        let is_lost = |verdict: &Verdict| {
            matches!(verdict.desired.origin(path), Origin::Domain | Origin::Infrastructure(_))
                && verdict.desired.config().at(path) != value
        };
        let is_edit = !value.is_array() && !value.is_object() && stored.value.at(path) != value;
        let Some(first) = plan.verdicts.first().filter(|_| is_edit && plan.verdicts.iter().all(is_lost)) else {
            return;
        };
        let (field, kept) = (words::field(path), words::quoted(first.desired.config().at(path)));
        let finding = OVERRIDDEN
            .finding(format!("the edit to `{field}` does nothing, because the failure domains override it"))
            .at(nearest(&cluster.set, &format!("{CONFIG}{path}")), format!("is {kept} at index {}", first.index))
            .help(match first.desired.origin(path) {
                Origin::Domain => "edit the set's `failureDomains` instead",
                _ => "edit the failure domain in Infrastructure instead",
            });
        cx.report(finding.data(json!({"field": field})).key(path));
    });
}

pub(crate) fn refused(cluster: &Cluster, cx: &mut Context) {
    let set = &cluster.set;
    let is_owned = |machine: &serde_json::Value| {
        machine.items("/metadata/ownerReferences").iter().any(|owner| owner.text("/kind") == set.reference.kind)
    };
    let is_creation = set.is_proposal
        && cluster.stored.is_none()
        && !set.has("/metadata/uid")
        && !cluster.machines.iter().any(|machine| is_owned(machine))
        && cluster.missing_machines().is_none();
    for (gate, fault) in refusals(cluster, is_creation) {
        let what = if set.is_proposal { "this set" } else { "any edit of this set" };
        let (by, subject) = match gate {
            Gate::Crd => ("crd", format!("the API server would refuse {what}")),
            Gate::Webhook => ("webhook", format!("the operator's webhook would refuse {what}")),
            Gate::Creation => ("webhook-on-create", "the operator's webhook would refuse to create this set".into()),
        };
        let path = if fault.object.is_some() { "/spec/selector".into() } else { nearest(set, &fault.path) };
        let finding =
            REFUSED.finding(format!("{subject}, because {}", fault.cause)).at(path, "refused").help(fault.help);
        cx.report(finding.data(json!({"by": by, "cause": fault.cause})).key(format!("{} {}", fault.path, fault.cause)));
    }
}
