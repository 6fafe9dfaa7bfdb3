//! Settles a policy's checks by what the rules of every policy found.

use crate::{
    model::{Answer, Check, CheckState, Checklist, Finding, Report, Severity, Undecided},
    policy::PolicySet,
};

/// Gives the report an undecided entry for each check that the asking `policy` could not tell, and that could make the
/// answer no.
pub(super) fn settle(policy: &str, mut checklist: Checklist, policies: &PolicySet, report: &mut Report) -> Checklist {
    let mut open = Vec::new();
    for check in &mut checklist.checks {
        match outcome_by_rules(check, policies, report) {
            Some((state, detail)) => (check.state, check.detail) = (state, detail),
            None if check.state == CheckState::Unknown && check.severity == Severity::Error => {
                let rule = check.rules.first().cloned();
                open.push(Undecided { rule, ..Undecided::by_policy(policy, &check.detail) });
            }
            None => {}
        }
    }
    // Several checks may lack the same thing.
    for entry in open {
        if report.undecided.iter().all(|known| known.reason != entry.reason) {
            report.undecided.push(entry);
        }
    }
    checklist.answer = if checklist.checks.iter().any(|check| check.state == CheckState::Failed) {
        Answer::No
    } else if !report.errors.is_empty() || checklist.unknown().any(|check| check.severity == Severity::Error) {
        Answer::Unknown
    } else {
        Answer::Yes
    };
    checklist
}

/// `None` if the rules have nothing to add to what the asking policy saw.
fn outcome_by_rules(check: &Check, policies: &PolicySet, report: &Report) -> Option<(CheckState, String)> {
    let has_rule = |policy: &str| {
        policies.get(policy).is_some_and(|policy| check.rules.iter().any(|rule| policy.manifest.rule(rule).is_some()))
    };
    if !policies.enabled.iter().any(|policy| has_rule(&policy.name)) {
        return Some((CheckState::Skipped, "its rules are off".into()));
    }

    let counts = |finding: &&Finding| {
        finding.severity >= Severity::Warning
            && check.rules.contains(&finding.rule)
            && finding.check.as_ref().is_none_or(|name| *name == check.name)
    };
    let found: Vec<_> = report.findings.iter().filter(counts).collect();
    let is_own_cause =
        |worst: &Finding, other: &Finding| !other.symptom_of.iter().any(|it| worst.explains.contains(it));
    let summary =
        found.split_first().map(|(worst, others)| match others.iter().filter(|it| is_own_cause(worst, it)).count() {
            0 => worst.message.clone(),
            more => format!("{} (and {more} more)", worst.headline()),
        });
    let is_failed = found.first().is_some_and(|worst| worst.severity == Severity::Error);
    // A warning must not hide that an error cannot be ruled out.
    if is_failed || summary.is_some() && check.severity < Severity::Error {
        return Some((if is_failed { CheckState::Failed } else { CheckState::Risk }, summary?));
    }
    if check.state == CheckState::Unknown {
        return None;
    }

    let concerns =
        |entry: &&Undecided| entry.rule.as_ref().map_or(has_rule(&entry.policy), |rule| check.rules.contains(rule));
    if let Some(entry) = report.undecided.iter().find(concerns) {
        return Some((CheckState::Unknown, entry.reason.clone()));
    }
    if let Some(summary) = summary {
        return Some((CheckState::Risk, summary));
    }
    let waived = report.waived.iter().find(|waived| counts(&&waived.finding))?;
    Some((CheckState::Skipped, format!("waived: {}", waived.reason)))
}
