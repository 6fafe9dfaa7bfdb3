//! The one definition of "clean".

use super::Severity;

/// What a [`Report`](crate::Report) comes to. Where several apply, the first in this list does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Part of the job could not be done: an input was unreadable, or a policy failed.
    Failed,
    /// A finding reaches the threshold.
    Found,
    /// Something is undecided, or nothing was checked.
    Undecided,
    /// Something was checked, and nothing counts against it.
    Clean,
}

/// What counts against a report. By default, errors and whatever is undecided do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Threshold {
    /// The least severity of a finding that counts; `None` if no finding does.
    pub fail_on: Option<Severity>,
    /// Undecided entries, and an input with nothing to check, do not count.
    pub allow_undecided: bool,
}

impl Threshold {
    /// Everything counts.
    pub(crate) const STRICTEST: Self = Self { fail_on: Some(Severity::Note), allow_undecided: false };

    /// Whether a finding of this severity counts.
    pub(crate) fn is_reached_by(self, severity: Severity) -> bool {
        self.fail_on.is_some_and(|least| severity >= least)
    }
}

impl Default for Threshold {
    fn default() -> Self {
        Self { fail_on: Some(Severity::Error), allow_undecided: false }
    }
}
