//! Faults in what the set says: `cpms/unknown-key`, `cpms/overridden` and `cpms/refused`.

use openshift::words;
use plimsoll_sdk::Context;
use serde_json::json;

use super::wording::help_with_safeguard;
use crate::{
    cluster::Cluster,
    config::{Origin, UnknownKey},
    json::{Json, is_within, locate, visit_leaves},
    kinds::paths::{CONFIG, DOMAINS},
    operator::{
        prediction::{MachineInfo, Prediction},
        validation::{Refusal, Validator, refusals},
    },
    release::OperatorRelease,
    rules::{OVERRIDDEN, REFUSED, UNKNOWN_KEY},
};

pub(crate) fn report_unknown_keys(cluster: &Cluster, cx: &mut Context) {
    // An operator that is newer than the field tables may know the key.
    if cluster.release().is_newer() {
        return;
    }
    let Ok(template) = cluster.template_config() else { return };
    // Dropping a null loses nothing.
    for key in template.unknown_keys.iter().filter(|key| !key.value.is_null()) {
        let field = words::field(&key.path);
        let finding = UNKNOWN_KEY
            .finding(format!(
                "the operator drops the unknown key `{field}`: it rolls nothing, and new Machines will lack it"
            ))
            .at(format!("{CONFIG}{}", key.path), "dropped")
            .help(unknown_key_help(key, cluster.release()));
        cx.report(finding.data(json!({"field": field})).key(&key.path));
    }
}

fn unknown_key_help(key: &UnknownKey, release: &OperatorRelease) -> String {
    let name = words::last_segment(&key.path);
    if let Some(newer_field) = key.siblings.iter().find(|field| field.name.eq_ignore_ascii_case(name)) {
        return format!(
            "OpenShift {release} does not know it; {} does, so that update may replace Machines",
            newer_field.since
        );
    }
    let known: Vec<_> = key.siblings.iter().filter(|field| release.has(field.since)).map(|field| field.name).collect();
    match words::nearest(name, &known) {
        Some(suggestion) => format!("if you mean `{suggestion}`, note that correcting it may replace Machines"),
        None => "remove it".into(),
    }
}

/// Looks only at what a proposal changes: installers leave values in overridden fields too, which does no harm.
pub(crate) fn report_overridden(cluster: &Cluster, prediction: &Prediction, cx: &mut Context) {
    let Some(stored_set) = &cluster.stored_set else { return };
    let Ok(stored) = cluster.parse(stored_set.at(CONFIG)) else { return };
    let Ok(proposed) = cluster.template_config() else { return };
    let Some(first) = prediction.machines.first() else { return };
    visit_leaves(&proposed.value, "", &mut |path, value| {
        let is_edit = !value.is_array() && !value.is_object() && stored.value.at(path) != value;
        let is_overridden = |info: &MachineInfo| {
            matches!(info.desired.origin(path), Origin::Domain | Origin::Infrastructure(_))
                && info.desired.config().at(path) != value
        };
        if !is_edit || !prediction.machines.iter().all(is_overridden) {
            return;
        }
        let field = words::field(path);
        let label = format!("is {} at index {}", words::quoted(first.desired.config().at(path)), first.index);
        let source = match first.desired.origin(path) {
            Origin::Domain => "the set's `failureDomains`",
            _ => "the failure domain in Infrastructure",
        };
        let finding = OVERRIDDEN
            .finding(format!("the edit to `{field}` does nothing, because the failure domains override it"))
            .at(locate(&cluster.set, &format!("{CONFIG}{path}")).existing, label)
            .help(format!(
                "the value comes from {source}; an edit there replaces Machines once the set is Active, so try it \
                 first with `plimsoll check --live edited.yaml`"
            ));
        cx.report(finding.data(json!({"field": field})).key(path));
    });
}

pub(crate) fn report_refusals(cluster: &Cluster, cx: &mut Context) {
    let set = &cluster.set;
    let write = if set.is_proposal { "this set" } else { "any edit of this set" };
    for Refusal { validator, error } in refusals(cluster, is_creation(cluster)) {
        let (by, claim) = match validator {
            Validator::Crd => ("crd", format!("the API server would refuse {write}")),
            Validator::Webhook => ("webhook", format!("the operator's webhook would refuse {write}")),
            Validator::WebhookOnCreate => {
                ("webhook-on-create", "the operator's webhook would refuse to create this set".into())
            }
        };
        let path = if error.machine.is_some() { "/spec/selector".into() } else { locate(set, &error.path).existing };
        let finding = REFUSED
            .finding(format!("{claim}, because {}", error.cause))
            .key(format!("{} {}", error.path, error.cause))
            .at(path, "refused");
        // Apart from failure domains, what the CRD refuses has no part in a desired config.
        let finding = match validator {
            Validator::Crd if !is_within(&error.path, DOMAINS) => finding.help(error.help),
            _ => help_with_safeguard(finding, set, error.help),
        };
        cx.report(finding.data(json!({"by": by, "cause": error.cause})));
    }
}

/// Whether the set is a proposal for a cluster that shows no sign of having one.
fn is_creation(cluster: &Cluster) -> bool {
    let set = &cluster.set;
    let mut owners = cluster.machines.iter().flat_map(|machine| machine.items("/metadata/ownerReferences"));
    set.is_proposal
        && cluster.stored_set.is_none()
        && !set.has("/metadata/uid")
        && !owners.any(|owner| owner.text("/kind") == set.reference.kind)
        && cluster.missing_machines().is_none()
}
