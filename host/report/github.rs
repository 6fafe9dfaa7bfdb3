//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use super::{
    clusters,
    context::ReportContext,
    details::{finding_lines, join_lines, undecided_lines, undecided_name},
    summary::{Health, accounting_line, result_line},
};
use crate::{
    common::text::escape_control,
    model::{Checklist, Problem, Severity, Source},
};

pub(super) fn write(context: &ReportContext, out: &mut dyn Write) -> io::Result<()> {
    let report = context.report;
    let title = |cluster, title: &str| clusters::prefix(report, cluster) + title;
    // GitHub shows only the first few annotations of each level, so the totals and the problems come first.
    write_summary(context, out)?;
    for error in &report.errors {
        write_problem("error", &title(&error.cluster, "could not check"), error, out)?;
    }
    for finding in &report.findings {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        annotate(
            level,
            &title(&finding.cluster, &finding.rule),
            finding.source.as_ref(),
            &finding_lines(finding),
            out,
        )?;
    }
    for undecided in &report.undecided {
        let title = title(&undecided.cluster, &format!("undecided: {}", undecided_name(undecided)));
        annotate("warning", &title, None, &undecided_lines(undecided), out)?;
    }
    for notice in &report.notices {
        write_problem("notice", &title(&notice.cluster, "plimsoll"), notice, out)?;
    }
    Ok(())
}

fn write_summary(context: &ReportContext, out: &mut dyn Write) -> io::Result<()> {
    let level = match Health::of(context.report) {
        Health::Failing => "error",
        Health::Degraded => "warning",
        Health::Passing => "notice",
    };
    let mut lines = vec![result_line(context)];
    match context.report.clusters.as_slice() {
        [only] => {
            lines.extend(clusters::only_identity(context.report).map(|identity| format!("cluster: {identity}")));
            lines.extend(only.checklist.iter().flat_map(checklist_lines));
        }
        several => lines.extend(several.iter().map(clusters::line)),
    }
    lines.push(accounting_line(context));
    lines.extend(context.listed_skipped_files().iter().map(|file| format!("skipped: {file}")));
    annotate(level, "plimsoll", None, &lines, out)
}

fn checklist_lines(checklist: &Checklist) -> Vec<String> {
    let checks =
        checklist.checks.iter().map(|it| format!("{}: {}: {}", clusters::state_word(it.state), it.title, it.detail));
    [format!("{} {}", checklist.question, clusters::answer(checklist))].into_iter().chain(checks).collect()
}

fn write_problem(level: &str, title: &str, problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    annotate(level, title, problem.source.as_ref(), &[problem.to_string()], out)
}

fn annotate(
    level: &str,
    title: &str,
    source: Option<&Source>,
    lines: &[String],
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, "::{level} ")?;
    if let Some(source) = source {
        write!(out, "file={},", escape_property(source.file.trim_start_matches("./")))?;
        if let Some(line) = &source.line {
            write!(out, "line={line},")?;
        }
        if let Some(column) = &source.column {
            write!(out, "col={column},")?;
        }
    }
    writeln!(out, "title={}::{}", escape_property(title), escape_data(&join_lines(lines)))
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(&escape_control(text)).replace(':', "%3A").replace(',', "%2C")
}
