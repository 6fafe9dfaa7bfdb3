//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use super::{
    Page,
    escape::{escape_control, escape_lines},
    verdict::{Standing, Verdict, details, undecided_name},
};
use crate::model::{Problem, Severity, Source};

pub(super) fn write(page: &Page, out: &mut dyn Write) -> io::Result<()> {
    let (report, verdict) = (page.report, Verdict(page.report));
    // GitHub shows only the first few annotations of each level, so the totals and the problems come first.
    let level = match verdict.standing() {
        Standing::Bad => "error",
        Standing::Doubtful => "warning",
        Standing::Good => "notice",
    };
    annotate(level, "plimsoll", None, &format!("{verdict}\n{}", verdict.extent()), out)?;
    for error in &report.errors {
        problem("error", "could not check", error, out)?;
    }
    for finding in &report.findings {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let message = format!("{}: {}\n{}", finding.object, finding.message, details(finding));
        annotate(level, &finding.rule, finding.source.as_ref(), &message, out)?;
    }
    for undecided in &report.undecided {
        let object = undecided.object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default();
        let title = format!("undecided: {}", undecided_name(undecided));
        annotate("warning", &title, None, &(object + &undecided.reason), out)?;
    }
    report.notices.iter().try_for_each(|notice| problem("notice", "plimsoll", notice, out))
}

fn problem(level: &str, title: &str, problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    annotate(level, title, problem.source.as_ref(), &problem.to_string(), out)
}

fn annotate(level: &str, title: &str, source: Option<&Source>, message: &str, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "::{level} ")?;
    if let Some(source) = source {
        write!(out, "file={},", property(source.file.trim_start_matches("./")))?;
        if let Some(line) = &source.line {
            write!(out, "line={line},")?;
        }
        if let Some(column) = &source.column {
            write!(out, "col={column},")?;
        }
    }
    writeln!(out, "title={}::{}", property(title), data(&escape_lines(message.trim_end())))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&escape_control(text)).replace(':', "%3A").replace(',', "%2C")
}
