//! The order of a text report.

use std::{
    collections::{BTreeMap, HashMap},
    io::{self, Write},
};

use super::{diagnostic, footer};
use crate::{
    model::{Finding, Report, Undecided},
    report::context::ReportContext,
};

/// Further findings of a rule take one line each, since their notes and help repeat.
const MAX_FULL_FINDINGS_PER_RULE: usize = 10;
/// A GitOps repository can leave hundreds of files undecided, which would bury the findings above them.
const MAX_REASONS_PER_POLICY: usize = 20;

pub(in crate::report) fn write(context: &ReportContext, out: &mut dyn Write) -> io::Result<()> {
    diagnostics(context.report, out)?;
    footer::write(context, out)
}

/// All of a report but its footer.
pub(crate) fn diagnostics(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write_findings(&report.findings, out)?;
    write_undecided(&report.undecided, out)?;
    for notice in &report.notices {
        diagnostic::notice(notice, out)?;
    }
    for error in &report.errors {
        diagnostic::problem(error, out)?;
    }
    Ok(())
}

fn write_findings(findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    // A full finding ends with an empty line, and a run of brief ones needs one after it.
    let mut needs_empty_line = false;
    for finding in findings {
        let count = counts.entry(&finding.rule).or_default();
        *count += 1;
        let is_brief = *count > MAX_FULL_FINDINGS_PER_RULE;
        if is_brief {
            diagnostic::brief_finding(finding, out)?;
        } else {
            if needs_empty_line {
                writeln!(out)?;
            }
            diagnostic::full_finding(finding, None, out)?;
        }
        needs_empty_line = is_brief;
    }
    if needs_empty_line {
        writeln!(out)?;
    }
    Ok(())
}

fn write_undecided(entries: &[Undecided], out: &mut dyn Write) -> io::Result<()> {
    let mut groups: BTreeMap<_, Vec<&Undecided>> = BTreeMap::new();
    for entry in entries {
        groups.entry((&entry.policy, &entry.rule, &entry.reason)).or_default().push(entry);
    }
    for of_policy in Vec::from_iter(groups).chunk_by(|((one, ..), _), ((other, ..), _)| one == other) {
        let (shown, rest) = of_policy.split_at(of_policy.len().min(MAX_REASONS_PER_POLICY));
        for (_, group) in shown {
            diagnostic::undecided_group(group, out)?;
        }
        if let Some(((policy, ..), _)) = rest.first() {
            let count: usize = rest.iter().map(|(_, group)| group.len()).sum();
            writeln!(out, "and {count} more of `{policy}` are undecided; `-o json` lists them all\n")?;
        }
    }
    Ok(())
}
