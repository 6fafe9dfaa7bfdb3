//! Cuts an input down to a case: the objects that some verdicts were about, and those that they read.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::{Map, Value, json};

use super::{
    format::VERSION,
    reads::{ReadLog, Selection},
    run::{TestEnv, run_case},
    transcript::{self, without_empty},
};
use crate::{
    checker::Checker,
    common::text::is_hidden,
    input,
    model::{EventKind, Finding, Limits, Problem, Report},
    policy::ConfiguredPolicy,
    report::json::escape_hidden,
    yaml::emit,
};

/// The text of a file of cases that expects what the policies say today. The case has been run, and gives the selected
/// findings again.
pub(crate) fn cut(
    mut checker: Checker,
    paths: &[PathBuf],
    selection: &Selection,
    name: Option<&str>,
    limits: &Limits,
) -> Result<String, Problem> {
    let events = read_events(&checker, paths, limits)?;
    let (reads, report) = ReadLog::record(&mut checker, &events, selection);
    let findings: Vec<_> = report.findings.iter().filter(|finding| selection.matches_finding(finding)).collect();
    let (verdicts, default_name) = match (findings.first(), selection) {
        (Some(first), _) => (reads.with_selected_finding(), format!("{} on {}", first.rule, first.object)),
        (None, Selection { rule: None, object: Some(object) }) => (reads.about_selected_object(), object.clone()),
        (None, _) => return Err(nothing_selected()),
    };
    if verdicts.is_empty() {
        return Err(nothing_selected());
    }

    let policy_names = reads.policies_for(&verdicts);
    let mut policies = checker.policies().enabled.to_vec();
    policies.retain(|policy| policy_names.contains(&policy.name));
    let kept = reads.closure(&verdicts, &policy_names);
    let mut case = transcript::to_case(name.unwrap_or(&default_name), &policies, &kept, events)
        .map_err(|cause| Problem::input(None, cause))?;
    let report = rerun(&case, &policies, &findings, limits)?;
    case.insert("expect".into(), expectation(&report));
    Ok(to_text(&json!({"version": VERSION, "policies": policy_names, "cases": [case]})))
}

fn nothing_selected() -> Problem {
    Problem::input(None, "no verdict on the input is selected")
        .with_help("`plimsoll check` lists the findings; name a clean object with `--object 'KIND NAMESPACE/NAME'`")
}

fn read_events(checker: &Checker, paths: &[PathBuf], limits: &Limits) -> Result<Vec<EventKind>, Problem> {
    let requirements = &checker.policies().requirements;
    let options =
        input::Options { requirements, limits, over_cluster: false, is_laid_over: false, progress: false, tap: None };
    let mut events = Vec::new();
    let summary = input::read(paths, &options, &mut |event| events.push(event));
    match summary.errors.into_iter().next() {
        Some(error) => Err(error),
        None => Ok(events),
    }
}

/// Runs the new case, and fails unless it gives each of the findings again.
fn rerun(
    case: &Map<String, Value>,
    policies: &[Arc<ConfiguredPolicy>],
    findings: &[&Finding],
    limits: &Limits,
) -> Result<Report, Problem> {
    let case = serde_json::from_value(case.clone().into()).map_err(|error| Problem::input(None, error.to_string()))?;
    let policies: Vec<_> = policies.iter().map(|configured| configured.policy.clone()).collect();
    let result = run_case(&case, &TestEnv { policies: &policies, folder: Path::new("."), limits });
    for finding in findings {
        if !result.report.findings.iter().any(|again| again.is_same_as(finding)) {
            let cause = result.failures.first().map(|failure| format!(" ({})", failure.message)).unwrap_or_default();
            let message = format!("`{}` on {} does not survive the cut{cause}", finding.rule, finding.object);
            return Err(Problem::input(None, message).with_help("name the whole input under a case's `files` instead"));
        }
    }
    Ok(result.report)
}

/// The `expect` that a report meets.
fn expectation(report: &Report) -> Value {
    let mut findings = Vec::new();
    for finding in &report.findings {
        let has_fix = finding.fix.is_some();
        let fix = if has_fix || finding.proposes_fix { Some(has_fix) } else { None };
        findings.push(without_empty(json!({
            "rule": finding.rule, "object": finding.object.to_string(), "path": finding.path,
            "severity": finding.severity, "fix": fix,
        })));
    }
    let mut undecided = Vec::new();
    for entry in &report.undecided {
        let object = entry.object.as_ref().map(ToString::to_string);
        undecided.push(without_empty(json!({"rule": entry.rule, "object": object})));
    }
    let expect = without_empty(json!({"findings": findings, "undecided": undecided}));
    if expect.is_empty() { "clean".into() } else { expect.into() }
}

/// The YAML library leaves bidirectional and invisible characters as they are. A file that has one is written as JSON,
/// which is YAML too, so that it is safe to print.
fn to_text(file: &Value) -> String {
    let yaml = emit::block(file);
    if yaml.contains(|c| c != '\n' && is_hidden(c)) {
        format!("{}\n", escape_hidden(&format!("{file:#}")))
    } else {
        yaml + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_are_escaped() {
        assert_eq!(to_text(&json!({"name": "a\u{1b}\nb"})), "name: \"a\\e\\nb\"\n");
        assert_eq!(to_text(&json!({"name": "a\u{202e}"})), "{\n  \"name\": \"a\\u202e\"\n}\n");
    }
}
