//! SARIF 2.1.0. What is undecided is an `open` result, and a problem makes the invocation unsuccessful.
//!
//! GitHub ignores `suppressions`, and would open an alert for a waived finding. So those are no results, and are listed
//! in the run's properties. A fleet is one run, since GitHub takes no more than twenty.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    clusters,
    context::ReportContext,
    details::{finding_lines, join_lines, undecided_name},
    escape::escape_multiline,
    summary::{NOTHING_CHECKED, result_line},
};
use crate::{
    common::text::escape_control,
    model::{Digest, Finding, Fingerprints, Problem, Reference, Report, Source, Undecided},
};

const UNDECIDED_RULE: &str = "plimsoll/undecided";

pub(super) fn log(context: &ReportContext) -> Value {
    let report = context.report;
    let mut undecided = report.undecided.clone();
    if context.must_say_nothing_checked() {
        undecided.push(Undecided::by_host(NOTHING_CHECKED));
    }
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "plimsoll",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules(context),
            }},
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": notifications(report, &undecided),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results(report, &undecided),
            "properties": {
                "summary": report.summary,
                "result": result_line(context),
                "clusters": report.clusters,
                "waived": report.waived,
            },
        }],
    })
}

fn all_findings(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings.iter().chain(report.waived.iter().map(|waived| &waived.finding))
}

fn rules(context: &ReportContext) -> Vec<Value> {
    let mut names = BTreeSet::from([UNDECIDED_RULE]);
    names.extend(context.manifests.iter().flat_map(|manifest| &manifest.rules).map(|rule| rule.name.as_str()));
    names.extend(all_findings(context.report).map(|finding| finding.rule.as_str()));
    names.into_iter().map(|name| rule(context, name)).collect()
}

fn rule(context: &ReportContext, name: &str) -> Value {
    match context.rule(name) {
        Some(rule) => {
            let help = if rule.documentation.is_empty() { &rule.summary } else { &rule.documentation };
            json!({
                "id": name,
                "shortDescription": message(&rule.summary),
                "help": multiline_message(&escape_multiline(help.trim_end())),
                "defaultConfiguration": {"level": rule.severity, "enabled": !rule.off_by_default},
            })
        }
        None if name == UNDECIDED_RULE => {
            json!({"id": name, "shortDescription": message("A verdict could not be reached")})
        }
        None => json!({"id": name}),
    }
}

fn results(report: &Report, undecided: &[Undecided]) -> Vec<Value> {
    let fingerprints = Fingerprints::new(all_findings(report));
    let findings = report.findings.iter().map(|finding| finding_result(report, finding, &fingerprints));
    findings.chain(undecided.iter().map(|entry| undecided_result(report, entry))).collect()
}

fn finding_result(report: &Report, finding: &Finding, fingerprints: &Fingerprints) -> Value {
    let cluster = finding.cluster.as_deref();
    let mut related_locations = Vec::new();
    for (index, related) in finding.related.iter().enumerate() {
        let mut location = location(related.source.as_ref(), cluster, Some(&related.object));
        insert(&mut location, "id", json!(index));
        insert(&mut location, "message", message(&related.label));
        related_locations.push(location);
    }
    let prefix = escape_control(&clusters::prefix(report, &finding.cluster)).into_owned();
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": multiline_message(&(prefix + &join_lines(&finding_lines(finding)))),
        "locations": [location(finding.source.as_ref(), cluster, Some(&finding.object))],
        "relatedLocations": related_locations,
        "partialFingerprints": partial_fingerprints(report, cluster, &fingerprints.of(finding)),
        "properties": {
            "policy": finding.policy, "path": finding.path, "data": finding.data, "fix": finding.fix, "cluster": cluster,
        },
    })
}

/// Most clusters have a pool called `worker`, so the same finding in two of them must differ here. A cluster that is
/// checked alone keeps the fingerprint that stored alerts have, and adds one of its own.
fn partial_fingerprints(report: &Report, cluster: Option<&str>, finding: &str) -> Value {
    let short = |text: &str| format!("{:.32}", format!("{:x}", Digest::of(text.as_bytes())));
    match report.clusters.as_slice() {
        [_, _, ..] => json!({"plimsollFinding/v1": short(&format!("{finding} {}", cluster.unwrap_or_default()))}),
        [only] if let Some(id) = &only.id => {
            json!({"plimsollFinding/v1": format!("{finding:.32}"), "plimsollCluster/v1": short(id)})
        }
        _ => json!({"plimsollFinding/v1": format!("{finding:.32}")}),
    }
}

fn undecided_result(report: &Report, undecided: &Undecided) -> Value {
    json!({
        "ruleId": UNDECIDED_RULE,
        "kind": "open",
        "level": "none",
        "message": undecided_message(report, undecided),
        "locations": [location(None, undecided.cluster.as_deref(), undecided.object.as_ref())],
        "properties": {"policy": undecided.policy, "rule": undecided.rule, "cluster": undecided.cluster},
    })
}

fn undecided_message(report: &Report, undecided: &Undecided) -> Value {
    let cluster = clusters::prefix(report, &undecided.cluster);
    let object = undecided.object.as_ref().map(|object| format!(" for {object}")).unwrap_or_default();
    let reason = format!("{cluster}{} is undecided{object}: {}", undecided_name(undecided), undecided.reason);
    multiline_message(&join_lines(&[&[reason], &undecided.help[..]].concat()))
}

fn notifications(report: &Report, undecided: &[Undecided]) -> Vec<Value> {
    let mut notifications: Vec<_> = report.errors.iter().map(|error| notification(report, "error", error)).collect();
    // Viewers hide results that have no level, so each undecided entry is a notification too.
    for entry in undecided {
        notifications.push(json!({"level": "warning", "message": undecided_message(report, entry)}));
    }
    notifications.extend(report.notices.iter().map(|notice| notification(report, "note", notice)));
    notifications
}

fn notification(report: &Report, level: &str, problem: &Problem) -> Value {
    let locations: Vec<_> = problem.source.iter().map(|source| location(Some(source), None, None)).collect();
    let text = format!("{}{problem}", clusters::prefix(report, &problem.cluster));
    json!({"level": level, "message": message(&text), "locations": locations})
}

fn location(source: Option<&Source>, cluster: Option<&str>, object: Option<&Reference>) -> Value {
    let name = object.map(qualified_name);
    let file = match source {
        Some(source) => source.file.clone(),
        // GitHub refuses a result that has no file, and tells alerts apart by theirs. So an object from a cluster gets
        // a path made of the cluster's name and its own.
        None => {
            let cluster = cluster.map(|cluster| cluster.replace(['/', '\\'], "_") + "/").unwrap_or_default();
            format!("cluster/{cluster}{}", name.as_deref().unwrap_or_default())
        }
    };
    let mut physical = json!({"artifactLocation": {"uri": uri(&file)}});
    if let Some(Source { line: Some(line), column, .. }) = source {
        insert(&mut physical, "region", json!({"startLine": line.max(&1), "startColumn": column.unwrap_or(1).max(1)}));
    }
    let logical: Vec<_> = name.iter().map(|name| json!({"fullyQualifiedName": name, "kind": "resource"})).collect();
    json!({"physicalLocation": physical, "logicalLocations": logical})
}

fn qualified_name(object: &Reference) -> String {
    let name = match &object.namespace {
        Some(namespace) => format!("{}/{namespace}/{}", object.kind, object.name),
        None => format!("{}/{}", object.kind, object.name),
    };
    escape_control(&name).into_owned()
}

fn uri(file: &str) -> String {
    let mut uri = String::from(if file.starts_with('/') { "file://" } else { "" });
    for byte in file.trim_start_matches("./").bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            uri.push(byte.into());
        } else {
            uri.push_str(&format!("%{byte:02X}"));
        }
    }
    uri
}

fn message(text: &str) -> Value {
    multiline_message(&escape_control(text.trim_end()))
}

/// A message from text whose control characters are already escaped. In SARIF, braces mark a placeholder and
/// `[text](target)` is a link.
fn multiline_message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({"text": text})
}

fn insert(object: &mut Value, key: &str, value: Value) {
    if let Some(members) = object.as_object_mut() {
        members.insert(key.into(), value);
    }
}
