//! `cpms/regenerated`, and `cpms/recreate-loop` as a snapshot predicts it.

use plimsoll_sdk::{Finding, Table};
use serde_json::{Value, json};

use super::nearest;
use crate::{
    Json, Set,
    cluster::Cluster,
    config::Mismatch,
    json::is_within,
    kinds::{CONFIG, DOMAINS, TEMPLATE},
    operator::{generator::Generated, refusal::refusals},
    release::RECREATE_LOOP_FIXED,
    rules::{RECREATE_LOOP, REGENERATED},
    words::{self, flow, quoted},
};

/// `None` if the set is what the generator builds.
pub(crate) fn finding(cluster: &Cluster, generated: &Generated) -> Option<Finding> {
    let mut table = Table::new("what the generator changes", &["field", "in this set", "generated"]);
    let mut differences = Vec::new();
    for Mismatch { path, left, right, .. } in &generated.differences {
        table.push([field(path), flow(left), flow(right)], true);
        differences.push(json!({"field": field(path), "path": path, "stored": left, "generated": right}));
    }
    let mut data = json!({"differences": Value::Array(differences), "release": cluster.site.release.to_string()});
    let finding = if generated.loops() {
        data.put("/field", "authoritativeAPI".into());
        data.put("/fixedIn", RECREATE_LOOP_FIXED.to_string().into());
        endless(cluster)
    } else {
        once(cluster, generated)?
    };
    Some(finding.data(data).table(table))
}

fn endless(cluster: &Cluster) -> Finding {
    let release = &cluster.site.release;
    RECREATE_LOOP
        .finding(format!(
            "on {release} the generator deletes and recreates this set without end, because the API server adds \
             `authoritativeAPI` and the generator expects none"
        ))
        .at(Set::AUTHORITATIVE_API, "added again to every new set")
        .note("no edit or activation of the set lasts, and the ClusterOperator stays healthy throughout")
        .help(Set::loop_remedy())
}

impl Set {
    /// What to do about the loop on `authoritativeAPI`.
    pub fn loop_remedy() -> String {
        format!(
            "update to {RECREATE_LOOP_FIXED}, which ignores the field; until then `plimsoll serve` ends the loop by \
             denying the operator's delete"
        )
    }
}

/// The answer to the operator's own delete.
pub(crate) fn denial() -> Finding {
    RECREATE_LOOP
        .finding(
            "the set differs from the generated one only in `authoritativeAPI`, so its successor would be deleted too",
        )
        .at(Set::AUTHORITATIVE_API, "added again to every new set")
        .help(format!("activate the set, or update to {RECREATE_LOOP_FIXED}, which ignores the field"))
        .deny()
}

fn once(cluster: &Cluster, generated: &Generated) -> Option<Finding> {
    let (first, others) = generated.differences.split_first()?;
    let more =
        if others.is_empty() { String::new() } else { format!(" (and {})", words::count(others.len(), "more field")) };
    let (name, stored, new) = (field(&first.path), quoted(&first.left), quoted(&first.right));
    let mut finding = REGENERATED
        .finding(format!(
            "the generator will delete and recreate this Inactive set, changing `{name}` from {stored} to {new}{more}"
        ))
        .at(nearest(&cluster.set, &first.path), format!("`{name}` becomes {new}"))
        .note(format!("it builds the template from the newest Machine, {}", generated.newest.short_name()))
        .help("to keep an edit, set `state: Active` in the same write");

    let on_domains = generated.differences.iter().any(|difference| is_within(&difference.path, DOMAINS));
    if on_domains && cluster.generator_reads_machine_sets() && cluster.machine_sets.is_none() {
        finding = finding.note(
            "this release also lists the failure domains of MachineSets, and the input has none: add the output of \
             `oc get machinesets.machine.openshift.io -n openshift-machine-api -o yaml`",
        );
    }
    let mut successor = cluster.clone();
    successor.set.put("/spec", generated.set.at("/spec").clone());
    Some(match refusals(&successor, true).first() {
        Some((_, fault)) => finding.note(format!("the new set will be refused, leaving none: {}", fault.cause)),
        None => finding,
    })
}

/// A field of the set, without the long way to the template.
fn field(path: &str) -> String {
    let short = [CONFIG, TEMPLATE, "/spec"].iter().find_map(|prefix| path.strip_prefix(prefix));
    words::field(short.unwrap_or(path))
}
