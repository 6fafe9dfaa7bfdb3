//! A report as an `openreports.io` ClusterReport.

use serde_json::{Value, json};

use crate::model::{Finding, Fingerprints, Reference, Report, Severity, Undecided};

pub(super) const NAME: &str = "plimsoll";
/// With these caps the object stays well under etcd's limit of 1.5 MiB. The summary still counts everything.
const MAX_RESULTS: usize = 500;
const MAX_BYTES: usize = 900 << 10;
const MAX_TEXT_CHARS: usize = 1024;

pub(super) fn cluster_report(report: &Report) -> Value {
    let (errors, warnings): (Vec<_>, Vec<_>) =
        report.findings.iter().partition(|finding| finding.severity == Severity::Error);
    let fingerprints = Fingerprints::new(&report.findings);
    let to_result = |finding: &&Finding| finding_result(finding, &fingerprints);
    // What is undecided comes before warnings, so that the cap never makes the audit look cleaner than it is.
    let all = errors
        .iter()
        .map(to_result)
        .chain(report.undecided.iter().map(undecided_result))
        .chain(warnings.iter().map(to_result));
    let mut results = Vec::new();
    let mut bytes = 0;
    for result in all.take(MAX_RESULTS) {
        bytes += result.to_string().len();
        if bytes > MAX_BYTES {
            break;
        }
        results.push(result);
    }
    let left_out = report.findings.len() + report.undecided.len() - results.len();
    json!({
        "apiVersion": "openreports.io/v1alpha1",
        "kind": "ClusterReport",
        "metadata": {
            "name": NAME,
            "labels": {"app.kubernetes.io/managed-by": "plimsoll"},
            "annotations": {"plimsoll/results-left-out": left_out.to_string()},
        },
        "summary": {
            "pass": 0,
            "fail": errors.len(),
            "warn": warnings.len(),
            "error": report.undecided.len(),
            "skip": report.waived.len(),
        },
        "results": results,
    })
}

pub(super) fn has_same_results(stored: &Value, desired: &Value) -> bool {
    let results = |report: &Value| report.get("results").and_then(Value::as_array).cloned().unwrap_or_default();
    stored.get("summary") == desired.get("summary") && results(stored) == results(desired)
}

/// The part of a finding's fingerprint that the report holds.
pub(super) fn fingerprint(finding: &Finding, fingerprints: &Fingerprints) -> String {
    format!("{:.16}", fingerprints.of(finding))
}

fn finding_result(finding: &Finding, fingerprints: &Fingerprints) -> Value {
    let (result, severity) = match finding.severity {
        Severity::Error => ("fail", "high"),
        Severity::Warning => ("warn", "medium"),
        Severity::Note => ("warn", "info"),
    };
    json!({
        "source": "plimsoll", "policy": finding.policy, "rule": finding.rule, "result": result, "severity": severity,
        "message": truncate(&finding.message),
        "resources": [resource(&finding.object)],
        "properties": {"fingerprint": fingerprint(finding, fingerprints), "help": truncate(&finding.help.join("; "))},
    })
}

fn undecided_result(undecided: &Undecided) -> Value {
    json!({
        "source": "plimsoll", "policy": undecided.policy, "rule": undecided.rule.as_deref().unwrap_or("undecided"),
        "result": "error", "message": truncate(&undecided.reason),
        "resources": Vec::from_iter(undecided.object.iter().map(resource)),
    })
}

fn resource(object: &Reference) -> Value {
    let mut resource = json!(object);
    if let Some(fields) = resource.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    resource
}

fn truncate(text: &str) -> String {
    text.chars().take(MAX_TEXT_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_findings_is_capped_and_still_counted() {
        let mut report = Report::default();
        report.findings.extend((0..2000).map(|n| {
            let object =
                Reference { api_version: "v1".into(), kind: "Node".into(), namespace: None, name: n.to_string() };
            Finding::new("p", "a/b", Severity::Error, "€".repeat(5000), object)
        }));
        let written = cluster_report(&report);
        assert!(written.to_string().len() < 1 << 20);
        assert_eq!(written["summary"]["fail"], 2000);
        let left_out = 2000 - written["results"].as_array().unwrap().len();
        assert_eq!(written["metadata"]["annotations"]["plimsoll/results-left-out"], left_out.to_string());
    }
}
