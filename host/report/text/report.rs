//! The order of a text report.

use std::{
    collections::{BTreeMap, HashMap},
    io::{self, Write},
};

use super::{clusters as cluster_lines, diagnostic::Diagnostics, footer};
use crate::{
    model::{Report, Undecided},
    report::{
        clusters::{self, Group},
        context::ReportContext,
    },
};

/// Further findings of a rule take one line each, since their notes and help repeat.
const MAX_FULL_FINDINGS_PER_RULE: usize = 10;
/// A GitOps repository can leave hundreds of files undecided, which would bury the findings above them.
const MAX_REASONS_PER_POLICY: usize = 20;

pub(in crate::report) fn write(context: &ReportContext, out: &mut dyn Write) -> io::Result<()> {
    diagnostics(context.report, context.width, out)?;
    cluster_lines::write(context.report, context.width, out)?;
    footer::write(context, out)
}

/// All of a report but its clusters and its footer.
pub(crate) fn diagnostics(report: &Report, width: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    let diagnostics = Diagnostics { width, is_fleet: clusters::is_fleet(report) };
    write_findings(diagnostics, &clusters::groups(report), out)?;
    write_undecided(diagnostics, report.undecided.iter().filter(|entry| !is_on_checklist(entry, report)), out)?;
    for notice in &report.notices {
        diagnostics.notice(notice, out)?;
    }
    for error in &report.errors {
        diagnostics.problem(error, out)?;
    }
    Ok(())
}

/// Whether the checklist that follows says all that the entry does.
fn is_on_checklist(entry: &Undecided, report: &Report) -> bool {
    let [cluster] = report.clusters.as_slice() else { return false };
    let mut unknown = cluster.checklist.iter().flat_map(|checklist| checklist.unknown());
    entry.object.is_none() && entry.help.is_empty() && unknown.any(|check| check.detail == entry.reason)
}

fn write_findings(diagnostics: Diagnostics, groups: &[Group], out: &mut dyn Write) -> io::Result<()> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    // A full finding ends with an empty line, and a run of brief ones needs one after it.
    let mut needs_empty_line = false;
    for Group { finding, clusters } in groups {
        let count = counts.entry(&finding.rule).or_default();
        *count += 1;
        let is_brief = *count > MAX_FULL_FINDINGS_PER_RULE;
        if is_brief {
            diagnostics.brief_finding(finding, clusters, out)?;
        } else {
            if needs_empty_line {
                writeln!(out)?;
            }
            diagnostics.full_finding(finding, clusters, None, out)?;
        }
        needs_empty_line = is_brief;
    }
    if needs_empty_line {
        writeln!(out)?;
    }
    Ok(())
}

fn write_undecided<'a>(
    diagnostics: Diagnostics,
    entries: impl Iterator<Item = &'a Undecided>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut groups: BTreeMap<_, Vec<&Undecided>> = BTreeMap::new();
    for entry in entries {
        groups.entry((&entry.policy, &entry.rule, &entry.reason)).or_default().push(entry);
    }
    for of_policy in Vec::from_iter(groups).chunk_by(|((one, ..), _), ((other, ..), _)| one == other) {
        let (shown, rest) = of_policy.split_at(of_policy.len().min(MAX_REASONS_PER_POLICY));
        for (_, group) in shown {
            diagnostics.undecided_group(group, out)?;
        }
        if let Some(((policy, ..), _)) = rest.first() {
            let count: usize = rest.iter().map(|(_, group)| group.len()).sum();
            writeln!(out, "and {count} more of `{policy}` are undecided; `-o json` lists them all\n")?;
        }
    }
    Ok(())
}
