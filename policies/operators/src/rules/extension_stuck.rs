//! OLM v1 cannot install or update a ClusterExtension.

use openshift::{
    timeout::{first_seen, has_failed_for_long},
    trouble, undecided,
    words::{at_condition, because, explanation, word_after},
};
use plimsoll_sdk::{Context, Object, Resource, Result, Rule, Severity};
use serde_json::json;

use crate::kinds::{ClusterCatalog, ClusterExtension};

pub const RULE: Rule =
    Rule::new("operator/extension-stuck", Severity::Warning, "A ClusterExtension cannot be installed or updated")
        .documented(include_str!("extension_stuck.md"));

pub fn check(extension: &Object<ClusterExtension>, cx: &mut Context) -> Result {
    let conditions = &extension.status.conditions;
    if conditions.0.is_empty() {
        undecided::missing(&RULE, extension, "`status.conditions`", cx);
    }
    let progressing = conditions.find("Progressing");
    let given_up = progressing.filter(|(_, it)| it.is_false() && it.reason != "Succeeded");
    let retrying = progressing.filter(|(_, it)| it.reason == "Retrying");
    let absent = conditions.find("Installed").filter(|(_, installed)| installed.is_false());
    let complaint = given_up.or(retrying).or(absent);
    // Progressing stays True from a success to a retry, so its time says nothing.
    let first_seen = first_seen(complaint.is_some(), cx)?;
    let since = given_up.or(absent).and_then(|(_, condition)| condition.last_transition_time).or(first_seen);
    let Some((index, condition)) = complaint else { return Ok(()) };
    if given_up.is_none() && !has_failed_for_long(since, cx)? {
        return Ok(());
    }

    let step = if conditions.is_true("Installed") { "updated" } else { "installed" };
    let (cause, help) = cause_of(&condition.message);
    let mut finding = RULE
        .finding(because(format!("extension `{}` cannot be {step}", extension.name()), explanation(condition)))
        .data(json!({"cause": cause, "retries": given_up.is_none(), "since": since}))
        .help(help);
    if given_up.is_some() {
        finding = finding.note("OLM does not try again until the extension is edited");
    }
    if let Some(catalog) = word_after(&condition.message, "catalog ") {
        finding = finding.symptom_of(&ClusterCatalog::API.reference(None, catalog), trouble::HEALTH);
    }
    cx.report(at_condition(finding, index, condition));
    Ok(())
}

/// A finding's `data.cause`, and advice.
fn cause_of(message: &str) -> (&'static str, &'static str) {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    if says(&["no bundles found", "no package "]) {
        (
            "resolution",
            "check the package, channel and version against the catalog; an update must follow the catalog's edges",
        )
    } else if says(&["is forbidden", "pre-authorization failed", "service account"]) {
        ("permissions", "create the extension's service account, and give it the rights that the message names")
    } else if says(&["CRD upgrade safety", "CRDUpgradeSafety"]) {
        (
            "crd-upgrade",
            "the new version changes a CRD in a way that could lose data: ask its vendor for the way to update",
        )
    } else {
        ("other", "resolve what the message says")
    }
}
