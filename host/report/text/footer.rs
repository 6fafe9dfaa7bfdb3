//! The closing lines: what was checked, what was not, and the result.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
};

use super::style::{BOLD, GREEN, RED, YELLOW};
use crate::{
    common::text::escape_control,
    model::{Finding, Reference, Summary, Waived},
    report::{
        context::ReportContext,
        summary::{Health, count, result_line, skipped_line, unjudged_line, why_unchecked},
    },
};

const LABEL_WIDTH: usize = "Not checked".len();

pub(super) fn write(context: &ReportContext, out: &mut dyn Write) -> io::Result<()> {
    let report = context.report;
    write_waivers(&report.waived, out)?;
    write_coverage(&report.summary, out)?;
    if let Some(skipped) = skipped_line(context) {
        write_row("Skipped", &skipped, out)?;
    }
    for file in context.listed_skipped_files() {
        write_row("", file, out)?;
    }
    write_next_steps(&report.findings, out)?;

    let style = match Health::of(report) {
        Health::Failing => RED,
        Health::Degraded => YELLOW,
        Health::Passing => GREEN,
    };
    writeln!(out, "{style}{:>LABEL_WIDTH$}  {}{style:#}", "Result", result_line(context))
}

fn write_row(label: &str, text: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{BOLD}{label:>LABEL_WIDTH$}{BOLD:#}  {}", escape_control(text))
}

fn write_waivers(waived: &[Waived], out: &mut dyn Write) -> io::Result<()> {
    let mut objects_by_waiver: BTreeMap<_, Vec<&Reference>> = BTreeMap::new();
    for Waived { finding, reason, expires } in waived {
        objects_by_waiver.entry((&finding.rule, reason, expires)).or_default().push(&finding.object);
    }
    for ((rule, reason, expires), objects) in objects_by_waiver {
        let objects = match objects.as_slice() {
            [only] => only.to_string(),
            several => count(several.len(), "object"),
        };
        let until = expires.as_ref().map(|day| format!(" until {day}")).unwrap_or_default();
        write_row("Waived", &format!("{rule} on {objects}{until}: {reason}"), out)?;
    }
    Ok(())
}

fn write_coverage(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let mut checked = Vec::new();
    let mut unchecked_by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for coverage in &summary.kinds {
        if coverage.checked > 0 {
            checked.push(format!("{} {}", coverage.checked, coverage.kind));
        }
        if let Some((why, _)) = why_unchecked(coverage) {
            unchecked_by_reason.entry(why).or_default().push(&coverage.kind);
        }
    }
    if checked.is_empty() {
        checked.push(count(summary.checked, "object"));
    }
    let looked_up = if summary.looked_up > 0 { format!(", {} looked up", summary.looked_up) } else { String::new() };
    write_row("Checked", &format!("{} ({} read{looked_up})", checked.join(", "), summary.read), out)?;
    if let Some(unjudged) = unjudged_line(summary) {
        write_row("Not judged", &format!("{unjudged} (read, but used by no rule)"), out)?;
    }
    for (why, kinds) in unchecked_by_reason {
        write_row("Not checked", &format!("{} ({why})", kinds.join(", ")), out)?;
    }
    Ok(())
}

fn write_next_steps(findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
    let rules: BTreeSet<&str> = findings.iter().map(|finding| finding.rule.as_str()).collect();
    match Vec::from_iter(rules).as_slice() {
        [] => {}
        [rule] => write_row("Explain", &format!("`plimsoll explain {rule}`"), out)?,
        rules => write_row("Explain", &format!("`plimsoll explain RULE`, for {}", rules.join(", ")), out)?,
    }
    let fixable = findings.iter().filter(|finding| finding.fix.is_some()).count();
    if fixable > 0 {
        let advice = format!("`plimsoll fix` on the same input shows how to clear {}", count(fixable, "finding"));
        write_row("Fix", &advice, out)?;
    }
    Ok(())
}
