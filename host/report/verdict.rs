//! The words in which every format sums a report up.

use std::fmt;

use crate::model::{Finding, KindCoverage, Presence, Report, Severity, Undecided};

pub(super) const NOTHING_CHECKED: &str = "nothing was checked: the input holds no object that a loaded policy judges";

/// The worst that can be said of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// A finding is an error, or part of the job could not be done.
    Bad,
    /// There are warnings, or no verdict on something.
    Doubtful,
    /// There are notes at most.
    Good,
}

/// A report's outcome, which displays as one line.
pub(super) struct Verdict<'a>(pub &'a Report);

impl Verdict<'_> {
    pub fn standing(&self) -> Standing {
        if self.found(Severity::Error) > 0 || !self.0.errors.is_empty() {
            Standing::Bad
        } else if self.found(Severity::Warning) > 0 || !self.0.undecided.is_empty() || self.checked_nothing() {
            Standing::Doubtful
        } else {
            Standing::Good
        }
    }

    /// A log can give findings though it holds no object.
    pub fn checked_nothing(&self) -> bool {
        self.0.summary.checked == 0 && self.0.findings.is_empty() && self.0.waived.is_empty()
    }

    /// How much was read, checked and skipped.
    pub fn extent(&self) -> String {
        let summary = &self.0.summary;
        let extent = format!("checked {} of {} read", count(summary.checked, "object"), summary.read);
        match summary.skipped {
            0 => extent,
            skipped => format!("{extent}; skipped {} that did not parse", count(skipped, "unrelated file")),
        }
    }

    fn found(&self, severity: Severity) -> usize {
        self.0.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

impl fmt::Display for Verdict<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = self.0;
        let mut parts = Vec::new();
        let mut add = |number: usize, words: String| parts.extend((number > 0).then_some(words));
        for severity in [Severity::Error, Severity::Warning, Severity::Note] {
            let found = self.found(severity);
            add(found, count(found, &severity.to_string()));
        }
        add(report.undecided.len(), format!("{} undecided", report.undecided.len()));
        add(report.errors.len(), format!("incomplete after {}", count(report.errors.len(), "problem")));
        if self.checked_nothing() {
            parts.push(if parts.is_empty() { NOTHING_CHECKED } else { "nothing was checked" }.into());
        } else if parts.is_empty() {
            parts.push("clean".into());
        }
        parts.extend((!report.waived.is_empty()).then(|| format!("{} waived", report.waived.len())));
        f.write_str(&parts.join(", "))
    }
}

/// Why no object of a kind was judged, and whether that leaves a doubt.
pub(super) fn why_unchecked(coverage: &KindCoverage) -> Option<(&'static str, Standing)> {
    match coverage.presence {
        Presence::Unreadable => Some(("could not be read", Standing::Doubtful)),
        _ if coverage.checked > 0 => None,
        Presence::NotCollected => Some(("not in the input", Standing::Doubtful)),
        Presence::Listed => Some(("nothing to judge", Standing::Good)),
        Presence::NotServed => Some(("not on this cluster", Standing::Good)),
    }
}

/// The rule that is undecided or, if all of them are, the policy.
pub(super) fn undecided_name(undecided: &Undecided) -> &str {
    undecided.rule.as_deref().unwrap_or(&undecided.policy)
}

/// Such as `1 error` or `2 errors`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What a finding says besides its message, a line to each part, for formats that have no place for the parts.
pub(super) fn details(finding: &Finding) -> String {
    let field = finding.path.iter().map(|path| format!("field: {path} {}", finding.label));
    let related = finding.related.iter().map(|it| format!("see: {} {} {}", it.object, it.path, it.label));
    let notes = finding.notes.iter().map(|note| format!("note: {note}"));
    let steps = finding.timeline.iter().map(|step| {
        format!("timeline: {} {}{}", step.when, step.what, if step.at_fault { " <- at fault" } else { "" })
    });
    let help = finding.help.iter().map(|help| format!("help: {help}"));
    let fix = finding.fix.iter().map(|fix| format!("fix: {} (see `plimsoll fix`)", fix.description));
    let lines = field.chain(related).chain(notes).chain(steps).chain(help).chain(fix);
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}
