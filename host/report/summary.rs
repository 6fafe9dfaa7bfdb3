//! The words in which every format sums a report up. Whether it is clean is for [`Report::verdict`] alone to say.

use std::cmp::Reverse;

use super::context::ReportContext;
use crate::model::{
    Answer, ClusterResult, KindCount, KindCoverage, Presence, Report, Severity, Summary, Tally, Threshold, Verdict,
};

pub(crate) const NOTHING_CHECKED: &str = "nothing was checked: the input holds no object that a loaded policy judges";

/// A must-gather has about a hundred kinds that no policy judges, so a summary line names only the most numerous.
const MAX_KINDS_NAMED: usize = 5;

/// The colour of a report, which does not depend on the user's threshold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Health {
    /// A finding is an error, or part of the job could not be done.
    Failing,
    /// There are warnings, or something is undecided.
    Degraded,
    /// There are notes at most.
    Passing,
}

impl From<ClusterResult> for Health {
    fn from(result: ClusterResult) -> Self {
        match result {
            ClusterResult::Failed | ClusterResult::Error => Self::Failing,
            ClusterResult::Undecided | ClusterResult::Warning => Self::Degraded,
            ClusterResult::Clean => Self::Passing,
        }
    }
}

impl From<Answer> for Health {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::No => Self::Failing,
            Answer::Unknown => Self::Degraded,
            Answer::Yes => Self::Passing,
        }
    }
}

impl Health {
    pub fn of(report: &Report) -> Self {
        let verdict_at = |severity| report.verdict(Threshold { fail_on: Some(severity), allow_undecided: false });
        if matches!(verdict_at(Severity::Error), Verdict::Failed | Verdict::Found) {
            Self::Failing
        } else if verdict_at(Severity::Warning) == Verdict::Clean {
            Self::Passing
        } else {
            Self::Degraded
        }
    }
}

/// The outcome and how many rules it speaks for, as in `2 errors, 1 undecided; 23 rules applied`.
pub(super) fn result_line(context: &ReportContext) -> String {
    let report = context.report;
    let mut parts = Vec::new();
    if report.is_clean() {
        parts.push("clean".into());
    }
    parts.extend(tally_words(Tally { waived: 0, ..report.tally() }));
    if context.must_say_nothing_checked() {
        let words = if parts.is_empty() { NOTHING_CHECKED } else { "nothing was checked" };
        parts.push(words.into());
    }
    if !report.waived.is_empty() {
        parts.push(format!("{} waived", report.waived.len()));
    }
    if parts.is_empty() {
        parts.push("nothing found, but not every check could be told".into());
    }
    let outcome = parts.join(", ");
    if report.summary.checked == 0 {
        return outcome;
    }
    format!("{outcome}; {} applied", count(report.summary.rules.len(), "rule"))
}

/// Such as `2 errors` and `1 undecided`, for each count that is not zero.
pub(super) fn tally_words(Tally { errors, warnings, notes, undecided, problems, waived }: Tally) -> Vec<String> {
    let words = [
        (errors, count(errors, "error")),
        (warnings, count(warnings, "warning")),
        (notes, count(notes, "note")),
        (undecided, format!("{undecided} undecided")),
        (problems, format!("incomplete after {}", count(problems, "problem"))),
        (waived, format!("{waived} waived")),
    ];
    words.into_iter().filter(|(number, _)| *number > 0).map(|(_, words)| words).collect()
}

/// What became of everything that was read, on one line.
pub(super) fn accounting_line(context: &ReportContext) -> String {
    let summary = &context.report.summary;
    let mut parts = vec![format!("checked {} of {} read", count(summary.checked, "object"), summary.read)];
    if summary.looked_up > 0 {
        parts.push(format!("looked up {}", summary.looked_up));
    }
    if let Some(unjudged) = unjudged_line(summary) {
        parts.push(format!("did not judge {unjudged}"));
    }
    if let Some(skipped) = skipped_line(context) {
        parts.push(format!("skipped {skipped}"));
    }
    parts.join("; ")
}

/// The kinds of the objects that no policy judged or looked up, the most numerous first.
pub(super) fn unjudged_kinds(summary: &Summary) -> Vec<&KindCount> {
    let mut kinds: Vec<_> = summary.unjudged.iter().collect();
    kinds.sort_by_key(|kind| Reverse(kind.count));
    kinds
}

/// Such as `3 ConfigMap, 1 Service`. `None` if every object was used.
pub(super) fn unjudged_line(summary: &Summary) -> Option<String> {
    let mut named = unjudged_kinds(summary);
    if named.is_empty() {
        return None;
    }
    let others = named.split_off(named.len().min(MAX_KINDS_NAMED));
    let mut parts: Vec<_> = named.iter().map(|kind| format!("{} {}", kind.count, kind.kind)).collect();
    if !others.is_empty() {
        let objects: usize = others.iter().map(|kind| kind.count).sum();
        parts.push(format!("and {objects} of {}", count(others.len(), "other kind")));
    }
    Some(parts.join(", "))
}

/// How many files were skipped and, unless their names follow, how to see them. `None` if none was.
pub(super) fn skipped_line(context: &ReportContext) -> Option<String> {
    let skipped = context.report.summary.skipped;
    if skipped == 0 {
        return None;
    }
    let hint = if context.show_skipped { "" } else { " (`--show-skipped` lists them)" };
    Some(format!("{}{hint}", count(skipped, "unrelated file")))
}

/// Why no object of a kind was judged, and whether the cluster may still have some. `None` if any was judged.
pub(super) fn why_unchecked(coverage: &KindCoverage) -> Option<(&'static str, Health)> {
    match coverage.presence {
        Presence::Unreadable => Some(("could not be read", Health::Degraded)),
        _ if coverage.checked > 0 => None,
        Presence::NotCollected => Some(("not in the input", Health::Degraded)),
        Presence::Listed => Some(("nothing to judge", Health::Passing)),
        Presence::NotServed => Some(("not on this cluster", Health::Passing)),
    }
}

/// Such as `1 error` or `2 errors`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}
