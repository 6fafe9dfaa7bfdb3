use super::{Finding, Problem, Undecided};

/// A difference between one report of a [`Checker`](crate::Checker) and the next. Waived findings are left out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Change {
    /// A finding is new, or its waiver has ended.
    Raised(Finding),
    /// A finding's severity, message or fix has changed.
    Updated(Finding),
    /// A finding no longer holds, or is now waived.
    Cleared(Finding),
    /// A policy cannot decide something.
    Undecided(Undecided),
    /// An earlier [`Change::Undecided`] no longer holds.
    Decided(Undecided),
    /// An evaluation failed. The policy's earlier findings on the object remain.
    #[non_exhaustive]
    Failed {
        /// The policy's name.
        policy: String,
        /// What went wrong.
        problem: Problem,
    },
}
