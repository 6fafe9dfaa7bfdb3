//! `cpms/regenerated`, and `cpms/recreate-loop` as a snapshot predicts it.

use std::time::Duration;

use openshift::words;
use plimsoll_sdk::{Context, Finding, Result, Severity, Table};
use serde_json::{Value, json};

use super::wording::{machine_names, more_fields};
use crate::{
    cluster::Cluster,
    config::Mismatch,
    json::{Json, is_within, locate},
    kinds::{
        Cpms,
        paths::{CONFIG, DOMAINS, TEMPLATE},
    },
    operator::{generator::Generated, prediction::predict, validation::refusals},
    recreations::Recreations,
    release::RECREATE_LOOP_FIXED,
    rules::{LOOP_WINDOW, RECREATE_LOOP, REGENERATED},
};

/// A set that is this much older than the input's time has lasted, however long an archive took to gather.
const MAX_GATHER_TIME: Duration = Duration::from_secs(60 * 60);

pub(crate) fn report(cluster: &Cluster, generated: &Generated, recreations: &Recreations, cx: &mut Context) -> Result {
    let Some(first_difference) = generated.differences.first() else { return Ok(()) };
    let mut table = Table::new("what the generator changes", &["field", "in this set", "generated"]);
    let mut differences = Vec::new();
    for Mismatch { path, left, right, .. } in &generated.differences {
        let field = short_field_name(path);
        differences.push(json!({"field": field, "path": path, "stored": left, "generated": right}));
        table.push([field, words::flow(left), words::flow(right)], true);
    }
    let mut data = json!({"differences": Value::Array(differences), "release": cluster.release().to_string()});
    let finding = if generated.loops() {
        data.put("/field", "authoritativeAPI".into());
        data.put("/fixedIn", RECREATE_LOOP_FIXED.to_string().into());
        let window = cx.duration(&LOOP_WINDOW)?;
        if is_loop_held(cluster, recreations, window, cx) {
            data.put("/held", true.into());
            held_loop(cluster)
        } else {
            recreations.recheck_when_lasted(window, cx);
            // The `cpms` policy reports a loop that it sees. A watch would raise this finding again for each new set.
            if recreations.is_looping() && cx.time().is_some() && cx.is_covered(&RECREATE_LOOP) {
                return Ok(());
            }
            recreate_loop(cluster)
        }
    } else {
        regenerated(cluster, generated, first_difference)
    };
    cx.report(finding.data(data).table(table));
    Ok(())
}

/// Whether the stored set has existed for longer than a running loop would let it.
fn is_loop_held(cluster: &Cluster, recreations: &Recreations, window: Duration, cx: &Context) -> bool {
    let created = cluster.set.time("/metadata/creationTimestamp");
    let is_old = cx.time().zip(created).is_some_and(|(now, created)| now.since(created) > window.max(MAX_GATHER_TIME));
    !cluster.set.is_proposal && (is_old || recreations.has_lasted())
}

fn held_loop(cluster: &Cluster) -> Finding {
    RECREATE_LOOP
        .finding(format!(
            "on {} the generator would recreate this set in a loop, because the API server adds `authoritativeAPI`, \
             but something is holding it back",
            cluster.release()
        ))
        .severity(Severity::Warning)
        .at(Cpms::AUTHORITATIVE_API, "the generator expects none")
        .note("the set has lasted, so the operator's delete is being denied, or the operator is not running")
        .help("if `plimsoll serve` is denying the delete, keep it running while the set is Inactive")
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
        "`plimsoll serve` ends the loop by denying the operator's delete; {RECREATE_LOOP_FIXED} ignores the field, but \
         do not force a TechPreviewNoUpgrade cluster to update"
    )
}

/// The answer to the generator's own delete.
pub(crate) fn delete_denial() -> Finding {
    RECREATE_LOOP
        .finding(
            "the set differs from the generated one only in `authoritativeAPI`, so its successor would be deleted too",
        )
        .at(Cpms::AUTHORITATIVE_API, "added again to every new set")
        .help(
            "nothing need be done; activation cannot be undone, so run `plimsoll check --live` before you consider it",
        )
        .deny()
}

fn regenerated(cluster: &Cluster, generated: &Generated, first: &Mismatch) -> Finding {
    let field = short_field_name(&first.path);
    let old = words::quoted(&first.left);
    let new = words::quoted(&first.right);
    let more = more_fields(generated.differences.len() - 1);
    let mut finding = REGENERATED
        .finding(format!(
            "the generator will delete and recreate this Inactive set, changing `{field}` from {old} to {new}{more}"
        ))
        .at(locate(&cluster.set, &first.path).existing, format!("`{field}` becomes {new}"))
        .note(format!("it builds the template from the newest Machine, {}", generated.newest.short_name()))
        .help(regenerated_help(cluster));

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

/// Only activation keeps an edit, so the advice says what else activation would do.
fn regenerated_help(cluster: &Cluster) -> String {
    let consequence = match predict(cluster) {
        Ok(prediction) if prediction.undecided.is_none() => match prediction.outdated().as_slice() {
            [] => String::new(),
            outdated if cluster.set.is_on_delete() => format!(" and marks {} for replacement", machine_names(outdated)),
            outdated => format!(" and replaces {}", machine_names(outdated)),
        },
        _ => " and may replace Machines".into(),
    };
    format!(
        "if you made no edit, nothing is lost; an edit lasts only if the same write sets `state: Active`, which cannot \
         be undone{consequence}"
    )
}

/// A field of the set, without the long path to the template.
fn short_field_name(path: &str) -> String {
    let short = [CONFIG, TEMPLATE, "/spec"].iter().find_map(|prefix| path.strip_prefix(prefix));
    words::field(short.unwrap_or(path))
}
