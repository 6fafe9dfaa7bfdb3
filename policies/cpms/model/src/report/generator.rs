//! `cpms/regenerated`, and `cpms/recreate-loop` as a snapshot predicts it.

use plimsoll_sdk::{Context, Finding, Table};
use serde_json::{Value, json};

use crate::{
    cluster::Cluster,
    config::Mismatch,
    format::{field_name, flow_yaml, inline_value, more_fields},
    json::{Json, is_within, locate},
    kinds::{
        Cpms,
        paths::{CONFIG, DOMAINS, TEMPLATE},
    },
    operator::{generator::Generated, validation::refusals},
    release::RECREATE_LOOP_FIXED,
    rules::{RECREATE_LOOP, REGENERATED},
};

pub(crate) fn report(cluster: &Cluster, generated: &Generated, cx: &mut Context) {
    let Some(first_difference) = generated.differences.first() else { return };
    let mut table = Table::new("what the generator changes", &["field", "in this set", "generated"]);
    let mut differences = Vec::new();
    for Mismatch { path, left, right, .. } in &generated.differences {
        let field = short_field_name(path);
        differences.push(json!({"field": field, "path": path, "stored": left, "generated": right}));
        table.push([field, flow_yaml(left), flow_yaml(right)], true);
    }
    let mut data = json!({"differences": Value::Array(differences), "release": cluster.release().to_string()});
    let finding = if generated.loops() {
        data.put("/field", "authoritativeAPI".into());
        data.put("/fixedIn", RECREATE_LOOP_FIXED.to_string().into());
        recreate_loop(cluster)
    } else {
        regenerated(cluster, generated, first_difference)
    };
    cx.report(finding.data(data).table(table));
}

fn recreate_loop(cluster: &Cluster) -> Finding {
    RECREATE_LOOP
        .finding(format!(
            "on {} the generator deletes and recreates this set without end, because the API server adds \
             `authoritativeAPI` and the generator expects none",
            cluster.release()
        ))
        .at(Cpms::AUTHORITATIVE_API, "added again to every new set")
        .note("no edit or activation of the set lasts, and the ClusterOperator stays healthy throughout")
        .help(recreate_loop_help())
}

/// What to do about the loop on `authoritativeAPI`.
pub fn recreate_loop_help() -> String {
    format!(
        "update to {RECREATE_LOOP_FIXED}, which ignores the field; until then `plimsoll serve` ends the loop by \
         denying the operator's delete"
    )
}

/// The answer to the generator's own delete.
pub(crate) fn delete_denial() -> Finding {
    RECREATE_LOOP
        .finding(
            "the set differs from the generated one only in `authoritativeAPI`, so its successor would be deleted too",
        )
        .at(Cpms::AUTHORITATIVE_API, "added again to every new set")
        .help(format!("activate the set, or update to {RECREATE_LOOP_FIXED}, which ignores the field"))
        .deny()
}

fn regenerated(cluster: &Cluster, generated: &Generated, first: &Mismatch) -> Finding {
    let field = short_field_name(&first.path);
    let old = inline_value(&first.left);
    let new = inline_value(&first.right);
    let more = more_fields(generated.differences.len() - 1);
    let mut finding = REGENERATED
        .finding(format!(
            "the generator will delete and recreate this Inactive set, changing `{field}` from {old} to {new}{more}"
        ))
        .at(locate(&cluster.set, &first.path).existing, format!("`{field}` becomes {new}"))
        .note(format!("it builds the template from the newest Machine, {}", generated.newest.short_name()))
        .help("to keep an edit, set `state: Active` in the same write");

    let domains_differ = generated.differences.iter().any(|difference| is_within(&difference.path, DOMAINS));
    if domains_differ && cluster.generator_reads_machine_sets() && cluster.machine_set_configs.is_none() {
        finding = finding.note(
            "this release also lists the failure domains of MachineSets, and the input has none: add the output of \
             `oc get machinesets.machine.openshift.io -n openshift-machine-api -o yaml`",
        );
    }
    let mut successor = cluster.clone();
    successor.set.put("/spec", generated.set.at("/spec").clone());
    if let Some(refusal) = refusals(&successor, true).first() {
        finding = finding.note(format!("the new set will be refused, leaving none: {}", refusal.error.cause));
    }
    finding
}

/// A field of the set, without the long path to the template.
fn short_field_name(path: &str) -> String {
    let short = [CONFIG, TEMPLATE, "/spec"].iter().find_map(|prefix| path.strip_prefix(prefix));
    field_name(short.unwrap_or(path))
}
