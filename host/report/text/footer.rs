//! The closing lines: what was checked, what was not, and the result.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
};

use super::{
    style::{BOLD, of_health},
    wrap::wrap,
};
use crate::{
    common::text::escape_control,
    model::{Finding, Reference, Summary, Waived},
    report::{
        clusters::only_identity,
        context::ReportContext,
        summary::{Health, count, result_line, skipped_line, unjudged_line, why_unchecked},
    },
};

const LABEL_WIDTH: usize = "Not checked".len();

pub(super) fn write(context: &ReportContext, out: &mut dyn Write) -> io::Result<()> {
    let report = context.report;
    let mut rows = Rows { width: context.width, out };
    if let Some(identity) = only_identity(report) {
        rows.write("Cluster", &identity)?;
    }
    write_waivers(&report.waived, &mut rows)?;
    write_coverage(&report.summary, &mut rows)?;
    if let Some(skipped) = skipped_line(context) {
        rows.write("Skipped", &skipped)?;
    }
    for file in context.listed_skipped_files() {
        rows.write("", file)?;
    }
    write_next_steps(&report.findings, &mut rows)?;

    let style = of_health(Health::of(report));
    writeln!(out, "{style}{:>LABEL_WIDTH$}  {}{style:#}", "Result", result_line(context))
}

/// Lines that each start with a label.
struct Rows<'a> {
    width: Option<usize>,
    out: &'a mut dyn Write,
}

impl Rows<'_> {
    fn write(&mut self, label: &str, text: &str) -> io::Result<()> {
        let indent = LABEL_WIDTH + "  ".len();
        let text = wrap(&escape_control(text), self.width, indent).join(&format!("\n{:indent$}", ""));
        writeln!(self.out, "{BOLD}{label:>LABEL_WIDTH$}{BOLD:#}  {text}")
    }
}

fn write_waivers(waived: &[Waived], rows: &mut Rows) -> io::Result<()> {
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
        rows.write("Waived", &format!("{rule} on {objects}{until}: {reason}"))?;
    }
    Ok(())
}

fn write_coverage(summary: &Summary, rows: &mut Rows) -> io::Result<()> {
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
    rows.write("Checked", &format!("{} ({} read{looked_up})", checked.join(", "), summary.read))?;
    if let Some(unjudged) = unjudged_line(summary) {
        rows.write("Not judged", &format!("{unjudged} (read, but used by no rule)"))?;
    }
    for (why, kinds) in unchecked_by_reason {
        rows.write("Not checked", &format!("{} ({why})", kinds.join(", ")))?;
    }
    Ok(())
}

fn write_next_steps(findings: &[Finding], rows: &mut Rows) -> io::Result<()> {
    let rules: BTreeSet<&str> = findings.iter().map(|finding| finding.rule.as_str()).collect();
    match Vec::from_iter(rules).as_slice() {
        [] => {}
        [rule] => rows.write("Explain", &format!("`plimsoll explain {rule}`"))?,
        rules => rows.write("Explain", &format!("`plimsoll explain RULE`, for {}", rules.join(", ")))?,
    }
    let fixable = findings.iter().filter(|finding| finding.fix.is_some()).count();
    if fixable > 0 {
        let advice = format!("`plimsoll fix` on the same input shows how to clear {}", count(fixable, "finding"));
        rows.write("Fix", &advice)?;
    }
    Ok(())
}
