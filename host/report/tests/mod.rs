//! Every writer, on reports made by hand. The tests that need a browser or a schema are in `tests/reports`.

mod formats;
mod text;

use serde_json::json;

use super::{Format, Page};
use crate::{
    model::{
        Finding, Fix, KindCoverage, NormalForm, Patch, Presence, Problem, Reference, Related, Report, Severity,
        Snippet, Source, Table, TimelineStep, Undecided, Waived,
    },
    policy::manifest::{Manifest, Rule},
};

/// With its styles.
fn raw(format: Format, report: &Report) -> String {
    let rules = report.findings.iter().take(1).map(|finding| Rule {
        name: finding.rule.clone(),
        severity: finding.severity,
        summary: finding.message.clone(),
        documentation: format!("# {0}\n{0}\n```\n{0}\n```", finding.message),
        off_by_default: false,
        may_deny: false,
    });
    let manifest = Manifest { name: "apps".into(), rules: rules.collect(), ..Manifest::default() };
    let forms = report.findings.iter().take(1).map(|finding| NormalForm {
        policy: finding.policy.clone(),
        object: finding.object.clone(),
        normalized: json!({}),
        tables: finding.tables.clone(),
    });
    let page = Page {
        report,
        manifests: &[&manifest],
        normal_forms: &Vec::from_iter(forms),
        fail_on: Some(Severity::Error),
        allow_undecided: false,
    };
    let mut out = Vec::new();
    super::write(format, &page, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn written(format: Format, report: &Report) -> String {
    anstream::adapter::strip_str(&raw(format, report)).to_string()
}

fn object(name: &str) -> Reference {
    Reference {
        api_version: "apps/v1".into(),
        kind: "Deployment".into(),
        namespace: Some("shop".into()),
        name: name.into(),
    }
}

fn source(file: &str, first_line: usize, text: &str, underlined: &str) -> Source {
    let start = text.find(underlined).unwrap();
    let mut lines_before = text[..start].split('\n');
    Source {
        file: file.into(),
        line: Some(first_line + lines_before.clone().count() - 1),
        column: Some(lines_before.next_back().unwrap().chars().count() + 1),
        snippet: Some(Snippet { text: text.into(), first_line, span: start..start + underlined.len() }),
    }
}

fn table(title: &str, rows: &[[&str; 3]], marked: &[u32]) -> Table {
    Table {
        title: title.into(),
        columns: ["field", "wanted", "running"].map(Into::into).into(),
        rows: rows.iter().map(|row| row.map(Into::into).into()).collect(),
        marked: marked.into(),
    }
}

fn finding(name: &str) -> Finding {
    Finding::new("apps", "apps/lonely", Severity::Error, format!("`{name}` has one replica"), object(name))
}

/// One Deployment was checked, and found clean.
fn clean() -> Report {
    let coverage = |kind: &str, checked, presence| KindCoverage {
        kind: kind.into(),
        policies: vec!["apps".into()],
        checked,
        presence,
    };
    let mut report = Report::default();
    (report.summary.read, report.summary.checked) = (4, 1);
    report.summary.kinds =
        vec![coverage("Deployment", 1, Presence::Listed), coverage("StatefulSet", 0, Presence::NotCollected)];
    report
}

fn with_findings(findings: Vec<Finding>) -> Report {
    let mut report = clean();
    report.findings = findings;
    report
}

/// A report with the same text in every place that can hold any.
fn filled_with(text: &str) -> Report {
    let own = || text.to_owned();
    let object = Reference { api_version: own(), kind: own(), namespace: Some(own()), name: own() };
    let source = source(text, 1, &format!("a: {text}\nb: {text}\n"), text);
    let patch = Patch {
        object: object.clone(),
        patch: json!([{"value": text}]),
        on_proposal: false,
        before: "{}".into(),
        origin: None,
    };
    let finding = Finding {
        key: own(),
        path: Some(own()),
        label: own(),
        source: Some(source.clone()),
        data: json!({text: text}),
        fix: Some(Fix { description: own(), patches: vec![patch] }),
        notes: vec![own()],
        help: vec![own()],
        related: [Some(source.clone()), None]
            .map(|source| Related { object: object.clone(), path: own(), label: own(), source })
            .into(),
        tables: vec![Table { columns: vec![own()], ..table(text, &[[text; 3]], &[0, 7]) }],
        timeline: vec![TimelineStep { when: own(), what: own(), at_fault: true }],
        ..Finding::new(text, text, Severity::Error, own(), object.clone())
    };
    let problem = Problem::input(source, text).with_help(text);
    let mut report = with_findings(vec![finding.clone(); 12]);
    report.undecided = vec![Undecided { policy: own(), rule: Some(own()), object: Some(object), reason: own() }];
    (report.errors, report.notices) = (vec![problem.clone()], vec![problem]);
    report.waived = vec![Waived { finding, reason: own(), expires: Some(own()) }];
    report.summary.kinds.push(KindCoverage {
        kind: own(),
        policies: vec![own()],
        checked: 1,
        presence: Presence::Listed,
    });
    report
}
