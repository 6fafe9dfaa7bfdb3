//! Findings as plain lines, for the formats that have one text field for all their parts.

use crate::{
    common::text::escape_control,
    model::{Finding, Undecided},
};

/// A finding's object and message, and then its details.
pub(super) fn finding_lines(finding: &Finding) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", finding.object, finding.message)];
    lines.extend(detail_lines(finding));
    lines
}

/// What a finding says besides its message, with a line for each part.
pub(super) fn detail_lines(finding: &Finding) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(path) = &finding.path {
        lines.push(format!("field: {path} {}", finding.label));
    }
    for related in &finding.related {
        lines.push(format!("see: {} {} {}", related.object, related.path, related.label));
    }
    if finding.has_chain() {
        lines.extend(finding.chain.iter().map(|link| format!("chain: {link}")));
    }
    for symptom in &finding.symptoms {
        lines.push(format!("symptom: {}: {}", symptom.rule, symptom.headline()));
    }
    for note in &finding.notes {
        lines.push(format!("note: {note}"));
    }
    for step in &finding.timeline {
        let marker = if step.at_fault { " <- at fault" } else { "" };
        lines.push(format!("timeline: {} {}{marker}", step.when, step.what));
    }
    for help in &finding.help {
        lines.push(format!("help: {help}"));
    }
    if let Some(fix) = &finding.fix {
        lines.push(format!("fix: {} (see `plimsoll fix`)", fix.description));
    }
    lines
}

/// Joins lines, after spelling out any line break or other control character within them.
pub(super) fn join_lines(lines: &[String]) -> String {
    let escaped: Vec<_> = lines.iter().map(|line| escape_control(line.trim_end())).collect();
    escaped.join("\n")
}

/// An undecided entry's object and reason, and then its commands.
pub(super) fn undecided_lines(undecided: &Undecided) -> Vec<String> {
    let object = undecided.object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default();
    [object + &undecided.reason].into_iter().chain(undecided.help.iter().cloned()).collect()
}

/// The rule that is undecided or, if all of its rules are, the policy.
pub(super) fn undecided_name(undecided: &Undecided) -> &str {
    undecided.rule.as_deref().unwrap_or(&undecided.policy)
}
