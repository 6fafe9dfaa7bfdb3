//! A policy's question, and the checks that answer it.

use serde::Serialize;

use super::Severity;

/// A question such as "Can this cluster update?", with its answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Checklist {
    /// In the policy's words.
    pub question: String,
    /// What the checks come to.
    pub answer: Answer,
    /// In the policy's order.
    pub checks: Vec<Check>,
}

/// The answer to a [`Checklist`]'s question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    /// No check has failed, and every one that could have was told. There may be risks.
    Yes,
    /// A check has failed.
    No,
    /// A check that could have failed cannot be told, or part of the job could not be done.
    Unknown,
}

/// A line of a [`Checklist`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What programs call it.
    pub name: String,
    /// What people call it.
    pub title: String,
    /// How it went.
    pub state: CheckState,
    /// What was seen, what was found, or what is missing.
    pub detail: String,
    /// The worst that a failure can be.
    pub severity: Severity,
    /// The rules that decide it.
    pub rules: Vec<String>,
}

/// How a [`Check`] went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CheckState {
    /// One of its rules found an error.
    Failed,
    /// One of its rules gave a warning.
    Risk,
    /// The input does not show it.
    Unknown,
    /// Its rules are off, or all that they found is waived.
    Skipped,
    /// Its rules found nothing.
    Passed,
}

impl Checklist {
    pub(crate) fn new(question: String) -> Self {
        Self { question, answer: Answer::Unknown, checks: Vec::new() }
    }

    pub(crate) fn unknown(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| check.state == CheckState::Unknown)
    }
}

impl Check {
    /// As its policy gives it, before the rules have had their say.
    pub(crate) fn new(
        name: String,
        title: String,
        rules: Vec<String>,
        severity: Severity,
        otherwise: Result<String, String>,
    ) -> Self {
        let (state, detail) = match otherwise {
            Ok(seen) => (CheckState::Passed, seen),
            Err(missing) => (CheckState::Unknown, missing),
        };
        Self { name, title, state, detail, severity, rules }
    }
}
