//! The report for a terminal, in the manner of rustc.

mod diagnostic;
mod grid;
mod summary;

use std::{
    collections::HashMap,
    io::{self, Write},
};

use anstyle::{AnsiColor, Style};
pub(crate) use diagnostic::{finding, notice, problem, undecided};
pub(crate) use grid::table;

pub(crate) use super::escape::escape_control;
use super::{
    Page,
    escape::escape_lines,
    markdown::{self, Line},
};
use crate::model::Undecided;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::BrightRed.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const GREEN: Style = AnsiColor::BrightGreen.on_default().bold();
const CODE: Style = AnsiColor::Cyan.on_default();

/// Further findings of a rule take one line each: by then the reader knows the rest.
const IN_FULL: usize = 10;

pub(super) fn write(page: &Page, out: &mut dyn Write) -> io::Result<()> {
    let report = page.report;
    let mut seen = HashMap::new();
    let mut after_brief = false;
    for finding in &report.findings {
        let brief = *seen.entry(&finding.rule).and_modify(|times| *times += 1).or_insert(1) > IN_FULL;
        if brief {
            diagnostic::brief(finding, out)?;
        } else {
            out.write_all(if after_brief { b"\n" } else { b"" })?;
            diagnostic::full(finding, None, out)?;
        }
        after_brief = brief;
    }
    out.write_all(if after_brief { b"\n" } else { b"" })?;

    let cause = |it: &'_ Undecided| (it.policy.clone(), it.rule.clone(), it.reason.clone());
    let mut undecided: Vec<_> = report.undecided.iter().collect();
    undecided.sort_by_cached_key(|it| cause(it));
    for alike in undecided.chunk_by(|a, b| cause(a) == cause(b)) {
        diagnostic::undecided_alike(alike, out)?;
    }
    for remark in &report.notices {
        notice(remark, out)?;
    }
    for error in &report.errors {
        problem(error, out)?;
    }
    summary::write(page, out)
}

/// A rule's documentation.
pub(crate) fn markdown(text: &str, out: &mut dyn Write) -> io::Result<()> {
    for line in markdown::lines(&escape_lines(text)) {
        match line {
            Line::Heading(heading) => write!(out, "{BOLD}{heading}{BOLD:#}")?,
            Line::Code(code) => write!(out, "    {CODE}{code}{CODE:#}")?,
            Line::Prose(prose) => markdown::spans(prose).try_for_each(|(span, is_code)| {
                if is_code { write!(out, "{CODE}`{span}`{CODE:#}") } else { write!(out, "{span}") }
            })?,
        }
        writeln!(out)?;
    }
    Ok(())
}
