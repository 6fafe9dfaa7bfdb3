//! Reports to write, and ways to write them.

use serde_json::json;

use crate::{
    model::{
        Check, Checklist, ClusterSummary, Finding, Fix, KindCoverage, NormalForm, Patch, Presence, Problem, Reference,
        Related, Report, Severity, Snippet, Source, Table, TimelineStep, Undecided, Waived,
    },
    policy::manifest::{Manifest, Rule},
    report::{Format, ReportWriter},
};

pub(super) const FORMATS: [Format; 6] =
    [Format::Text, Format::Json, Format::Sarif, Format::Junit, Format::Github, Format::Html];

/// The output with its styles.
pub(super) fn styled(format: Format, report: &Report) -> String {
    write_with(ReportWriter::new(format).show_skipped(true), report)
}

pub(super) fn write_with(mut writer: ReportWriter, report: &Report) -> String {
    let rules = report.findings.iter().take(1).map(|finding| Rule {
        question: None,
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
    writer.manifests = vec![manifest];
    writer.normal_forms = forms.collect();
    let mut out = Vec::new();
    writer.write(report, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// The output without its styles.
pub(super) fn written(format: Format, report: &Report) -> String {
    anstream::adapter::strip_str(&styled(format, report)).to_string()
}

pub(super) fn object(name: &str) -> Reference {
    Reference {
        api_version: "apps/v1".into(),
        kind: "Deployment".into(),
        namespace: Some("shop".into()),
        name: name.into(),
    }
}

pub(super) fn source(file: &str, first_line: usize, text: &str, underlined: &str) -> Source {
    let start = text.find(underlined).unwrap();
    let mut lines_before = text[..start].split('\n');
    Source {
        file: file.into(),
        line: Some(first_line + lines_before.clone().count() - 1),
        column: Some(lines_before.next_back().unwrap().chars().count() + 1),
        snippet: Some(Snippet { text: text.into(), first_line, span: start..start + underlined.len() }),
    }
}

pub(super) fn table(title: &str, rows: &[[&str; 3]], marked: &[u32]) -> Table {
    Table {
        title: title.into(),
        columns: ["field", "wanted", "running"].map(Into::into).into(),
        rows: rows.iter().map(|row| row.map(Into::into).into()).collect(),
        marked: marked.into(),
    }
}

pub(super) fn finding(name: &str) -> Finding {
    Finding::new("apps", "apps/lonely", Severity::Error, format!("`{name}` has one replica"), object(name))
}

/// One Deployment was checked, and found clean.
pub(super) fn clean() -> Report {
    let coverage = |kind: &str, checked, presence| KindCoverage {
        kind: kind.into(),
        policies: vec!["apps".into()],
        checked,
        presence,
    };
    let mut report = Report::default();
    report.summary.read = 4;
    report.summary.checked = 1;
    report.summary.rules = ["apps/lonely".into(), "apps/unpinned".into()].into();
    report.summary.kinds =
        vec![coverage("Deployment", 1, Presence::Listed), coverage("StatefulSet", 0, Presence::NotCollected)];
    report
}

pub(super) fn with_findings(findings: Vec<Finding>) -> Report {
    let mut report = clean();
    report.findings = findings;
    report
}

/// A report with the same text in every place that can hold any.
pub(super) fn filled_with(text: &str) -> Report {
    let owned = || text.to_owned();
    let object = Reference { api_version: owned(), kind: owned(), namespace: Some(owned()), name: owned() };
    let source = source(text, 1, &format!("a: {text}\nb: {text}\n"), text);
    let patch = Patch {
        object: object.clone(),
        patch: json!([{"value": text}]),
        on_proposal: false,
        before: "{}".into(),
        origin: None,
    };
    let finding = Finding {
        key: owned(),
        path: Some(owned()),
        label: owned(),
        source: Some(source.clone()),
        data: json!({text: text}),
        fix: Some(Fix { description: owned(), patches: vec![patch] }),
        notes: vec![owned()],
        help: vec![owned()],
        related: [Some(source.clone()), None]
            .map(|source| Related { object: object.clone(), path: owned(), label: owned(), source })
            .into(),
        tables: vec![Table { columns: vec![owned()], ..table(text, &[[text; 3]], &[0, 7]) }],
        timeline: vec![TimelineStep { when: owned(), what: owned(), at_fault: true }],
        ..Finding::new(text, text, Severity::Error, owned(), object.clone())
    };
    let finding = Finding { chain: vec![owned()], symptoms: vec![finding.clone()], cluster: Some(owned()), ..finding };
    let problem = Problem::input(source, text).with_help(text);
    let mut report = with_findings(vec![finding.clone(); 12]);
    report.undecided = vec![Undecided {
        policy: owned(),
        rule: Some(owned()),
        object: Some(object),
        reason: owned(),
        help: vec![owned()],
        cluster: Some(owned()),
    }];
    let mut checklist = Checklist::new(owned());
    checklist.checks.push(Check::new(owned(), owned(), vec![owned()], Severity::Error, Err(owned())));
    let [source, name, id, version, platform, time] = [(); 6].map(|()| Some(owned()));
    report.clusters = vec![ClusterSummary {
        source,
        name,
        id,
        version,
        platform,
        time,
        checklist: Some(checklist),
        ..<_>::default()
    }];
    report.errors = vec![problem.clone()];
    report.notices = vec![problem];
    report.summary.add_unjudged(text, 1);
    report.summary.skipped = 1;
    report.summary.skipped_files = vec![owned()];
    report.waived = vec![Waived { finding, reason: owned(), expires: Some(owned()) }];
    report.summary.kinds.push(KindCoverage {
        kind: owned(),
        policies: vec![owned()],
        checked: 1,
        presence: Presence::Listed,
    });
    report
}
