//! SARIF 2.1.0. What is undecided is an `open` result, and a problem makes the invocation unsuccessful.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    Page,
    escape::{escape_control, escape_lines},
    verdict::{NOTHING_CHECKED, Verdict, details, undecided_name},
};
use crate::model::{Finding, Problem, Reference, Source, Undecided};

const UNDECIDED: &str = "plimsoll/undecided";

pub(super) fn log(page: &Page) -> Value {
    let report = page.report;
    let mut open = report.undecided.clone();
    if Verdict(report).checked_nothing() {
        open.push(Undecided { policy: "plimsoll".into(), rule: None, object: None, reason: NOTHING_CHECKED.into() });
    }

    let found = report.findings.iter().chain(report.waived.iter().map(|waived| &waived.finding));
    let declared = page.manifests.iter().flat_map(|manifest| &manifest.rules).map(|rule| rule.name.as_str());
    let rules: BTreeSet<_> = declared.chain(found.map(|finding| finding.rule.as_str())).chain([UNDECIDED]).collect();

    let waived = report.waived.iter().map(|waived| {
        with(result(&waived.finding), "suppressions", json!([{"kind": "external", "justification": waived.reason}]))
    });
    let results = report.findings.iter().map(result).chain(waived).chain(open.iter().map(open_result));

    // Viewers hide results that have no level, so each doubt is a notification too.
    let notifications = (report.errors.iter().map(|error| notification("error", error)))
        .chain(open.iter().map(|undecided| json!({"level": "warning", "message": doubt(undecided)})))
        .chain(report.notices.iter().map(|notice| notification("note", notice)));

    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "plimsoll",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules.into_iter().map(|name| rule(page, name))),
            }},
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": Value::from_iter(notifications),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(results),
            "properties": {"summary": report.summary},
        }],
    })
}

fn rule(page: &Page, name: &str) -> Value {
    match page.rule(name) {
        Some(rule) => {
            let help = if rule.documentation.is_empty() { &rule.summary } else { &rule.documentation };
            json!({
                "id": name,
                "shortDescription": message(&rule.summary),
                "help": message(help),
                "defaultConfiguration": {"level": rule.severity, "enabled": !rule.off_by_default},
            })
        }
        None if name == UNDECIDED => json!({"id": name, "shortDescription": message("A verdict could not be reached")}),
        None => json!({"id": name}),
    }
}

fn result(finding: &Finding) -> Value {
    let related = finding.related.iter().enumerate().map(|(index, related)| {
        let place = location(related.source.as_ref(), Some(&related.object));
        with(with(place, "id", json!(index)), "message", message(&related.label))
    });
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&format!("{}: {}\n{}", finding.object, finding.message, details(finding))),
        "locations": [location(finding.source.as_ref(), Some(&finding.object))],
        "relatedLocations": Value::from_iter(related),
        "partialFingerprints": {"plimsollFinding/v1": fingerprint(finding)},
        "properties": {"policy": finding.policy, "path": finding.path, "data": finding.data, "fix": finding.fix},
    })
}

fn open_result(undecided: &Undecided) -> Value {
    json!({
        "ruleId": UNDECIDED,
        "kind": "open",
        "level": "none",
        "message": doubt(undecided),
        "locations": [location(None, undecided.object.as_ref())],
        "properties": {"policy": undecided.policy, "rule": undecided.rule},
    })
}

fn doubt(undecided: &Undecided) -> Value {
    let object = undecided.object.as_ref().map(|object| format!(" for {object}")).unwrap_or_default();
    message(&format!("{} is undecided{object}: {}", undecided_name(undecided), undecided.reason))
}

fn notification(level: &str, problem: &Problem) -> Value {
    let locations = Value::from_iter(problem.source.iter().map(|source| location(Some(source), None)));
    json!({"level": level, "message": message(&problem.to_string()), "locations": locations})
}

/// GitHub refuses a result that has no file, so an object from a cluster gets a path made of its name.
fn location(source: Option<&Source>, object: Option<&Reference>) -> Value {
    let name = object.map(|it| {
        let steps = [Some(&it.kind), it.namespace.as_ref(), Some(&it.name)];
        steps.into_iter().flatten().map(|step| escape_control(step)).collect::<Vec<_>>().join("/")
    });
    let file = source.map_or_else(|| format!("cluster/{}", name.as_deref().unwrap_or("")), |it| it.file.clone());
    let mut physical = json!({"artifactLocation": {"uri": uri(&file)}});
    if let Some(Source { line: Some(line), column, .. }) = source {
        physical =
            with(physical, "region", json!({"startLine": line.max(&1), "startColumn": column.unwrap_or(1).max(1)}));
    }
    let logical = name.map(|name| json!({"fullyQualifiedName": name, "kind": "resource"}));
    json!({"physicalLocation": physical, "logicalLocations": Value::from_iter(logical)})
}

fn uri(file: &str) -> String {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let encoded = file.trim_start_matches("./").bytes().map(|byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    [scheme.to_owned()].into_iter().chain(encoded).collect()
}

/// In a SARIF message, braces mark a placeholder and `[text](target)` is a link.
fn message(text: &str) -> Value {
    let mut text = escape_lines(text.trim_end()).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({"text": text})
}

/// It stays the same when lines move or the message changes, so that a code scanning alert does too.
fn fingerprint(finding: &Finding) -> String {
    let digest = Sha256::digest(
        json!((&finding.rule, &finding.object.kind, &finding.object.namespace, &finding.object.name, &finding.key))
            .to_string(),
    );
    digest.iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

fn with(mut object: Value, key: &str, value: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.insert(key.into(), value);
    }
    object
}
