//! The first lines of a plan, which say whether the change can be made.

use super::result::{Action, ObjectChange, Plan};
use crate::{
    model::{Severity, Threshold, Verdict},
    report::count,
};

/// With the answer and the count of changes, these fill five lines.
const MAX_REASONS: usize = 3;

pub(super) struct Headline {
    pub verdict: Verdict,
    /// Such as `Do not apply: 1 error, 2 warnings`.
    pub answer: String,
    /// What matters most, each as a label and a sentence.
    pub reasons: Vec<(String, String)>,
    /// Such as `Objects: 1 to create, 2 to update; no rule judged 1 of them`.
    pub changes: String,
}

impl Headline {
    /// A threshold that lets errors or undecided entries pass changes the exit code, and not the answer.
    pub fn of(plan: &Plan, threshold: Threshold) -> Self {
        let report = &plan.report;
        let fail_on = threshold.fail_on.or(Some(Severity::Error));
        let verdict = report.verdict(Threshold { fail_on, allow_undecided: false });
        let of_severity = |severity| report.findings.iter().filter(move |finding| finding.severity == severity);
        let answer = match verdict {
            Verdict::Failed => "No verdict",
            Verdict::Found => "Do not apply",
            Verdict::Undecided => "Cannot tell whether it is safe",
            Verdict::Clean if of_severity(Severity::Warning).count() > 0 => "Read the warnings before you apply",
            Verdict::Clean if plan.real_changes().count() == 0 => "Nothing changes",
            Verdict::Clean => "No errors or warnings",
        };

        let mut counts = vec![(report.errors.len(), count(report.errors.len(), "problem"))];
        for severity in [Severity::Error, Severity::Warning, Severity::Note] {
            let found = of_severity(severity).count();
            counts.push((found, count(found, &severity.to_string())));
        }
        for (number, word) in
            [(report.undecided.len(), "undecided"), (report.waived.len(), "waived"), (plan.cleared.len(), "cleared")]
        {
            counts.push((number, format!("{number} {word}")));
        }
        let counts: Vec<_> = counts.into_iter().filter(|(number, _)| *number > 0).map(|(_, words)| words).collect();

        let findings = |severity| {
            of_severity(severity)
                .map(|finding| (format!("{}[{}]", finding.severity, finding.rule), finding.message.clone()))
        };
        let problems = report.errors.iter().map(|problem| ("problem".into(), problem.to_string()));
        let undecided = report.undecided.iter().map(|entry| ("undecided".into(), entry.reason.clone()));
        let reasons = problems.chain(findings(Severity::Error)).chain(findings(Severity::Warning)).chain(undecided);
        Self {
            verdict,
            answer: if counts.is_empty() { answer.into() } else { format!("{answer}: {}", counts.join(", ")) },
            reasons: reasons.chain(findings(Severity::Note)).take(MAX_REASONS).collect(),
            changes: count_changes(plan),
        }
    }
}

fn count_changes(plan: &Plan) -> String {
    let mut parts = Vec::new();
    for action in [Action::Create, Action::Update, Action::Delete, Action::None] {
        if let number @ 1.. = plan.changes.iter().filter(|change| change.action == action).count() {
            parts.push(format!("{number} to {}", action.verb()));
        }
    }
    let objects = if parts.is_empty() { "none".into() } else { parts.join(", ") };
    let mut line = format!("Objects: {objects}");
    if let unjudged @ 1.. = plan.real_changes().filter(|change| !change.judged).count() {
        line += &format!("; no rule judged {unjudged} of them");
    }
    let is_partly_judged = |change: &&ObjectChange| change.judged && !change.unjudged_fields.is_empty();
    if let partly_judged @ 1.. = plan.real_changes().filter(is_partly_judged).count() {
        line += &format!("; {partly_judged} judged only in part");
    }
    line
}

/// What the plan leaves out. `None` if it is nothing.
pub(super) fn unchanged_line(plan: &Plan) -> Option<String> {
    let findings = count(plan.unchanged.len(), "finding");
    (!plan.unchanged.is_empty()).then(|| format!("Not shown: {findings} from before this change; see `plimsoll check`"))
}
