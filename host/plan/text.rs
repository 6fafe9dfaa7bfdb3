//! A plan for a terminal.

use std::io::{self, Write};

use anstyle::Style;

use super::{
    headline::{Headline, unchanged_line},
    result::{ObjectChange, Plan},
};
use crate::{
    common::text::escape_control,
    model::{Severity, Threshold, Verdict},
    report::{
        only_identity,
        text::{self, BOLD, DIM, GREEN, RED, YELLOW},
    },
};

pub(crate) fn write(plan: &Plan, threshold: Threshold, width: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    let headline = Headline::of(plan, threshold);
    let has_warnings = plan.report.findings.iter().any(|finding| finding.severity == Severity::Warning);
    let style = match headline.verdict {
        Verdict::Failed | Verdict::Found => RED,
        Verdict::Clean if !has_warnings => GREEN,
        Verdict::Clean | Verdict::Undecided => YELLOW,
    };
    writeln!(out, "{style}{}{style:#}", headline.answer)?;
    for (label, sentence) in &headline.reasons {
        writeln!(out, "  {BOLD}{}{BOLD:#}: {}", escape_control(label), escape_control(sentence))?;
    }
    writeln!(out, "{}", headline.changes)?;
    if let Some(identity) = only_identity(&plan.report) {
        writeln!(out, "Cluster: {}", escape_control(&identity))?;
    }
    writeln!(out)?;

    for change in plan.real_changes() {
        write_change(change, out)?;
    }
    text::diagnostics(&plan.report, width, out)?;
    for finding in &plan.cleared {
        let sentence = format!("{}: {}", finding.object, finding.message);
        writeln!(out, "{GREEN}cleared[{}]{GREEN:#}: {}", escape_control(&finding.rule), escape_control(&sentence))?;
    }
    for waived in &plan.report.waived {
        let sentence = format!("{}: {}", waived.finding.message, waived.reason);
        writeln!(out, "{BOLD}waived[{}]{BOLD:#}: {}", escape_control(&waived.finding.rule), escape_control(&sentence))?;
    }
    unchanged_line(plan).map_or(Ok(()), |line| writeln!(out, "{line}"))
}

fn write_change(change: &ObjectChange, out: &mut dyn Write) -> io::Result<()> {
    let mark = change.caveat().map_or_else(String::new, |it| format!(" {YELLOW}{}{YELLOW:#}", escape_control(&it)));
    writeln!(out, "{BOLD}{} {}{BOLD:#}{mark}", change.action.verb(), escape_control(&change.object.to_string()))?;
    if let Some(reason) = &change.unknown {
        writeln!(out, "  no diff: {}", escape_control(reason))?;
    }
    for line in &change.diff {
        let style = match line.chars().next() {
            Some('+') => GREEN,
            Some('-') => RED,
            Some('@') => DIM,
            _ => Style::new(),
        };
        writeln!(out, "  {style}{}{style:#}", escape_control(line))?;
    }
    writeln!(out)
}
