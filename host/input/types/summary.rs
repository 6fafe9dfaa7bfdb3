//! Counts and diagnostics from reading a file or a path.

use super::diagnostic::NearMiss;
use crate::model::{GroupKind, InputSummary, Problem, Undecided};

#[derive(Debug, Default)]
pub(crate) struct ReadSummary {
    /// What goes into the report as it is.
    pub report: InputSummary,
    pub near_misses: Vec<NearMiss>,
    /// It holds an object, a list or a log, wanted or not.
    pub is_understood: bool,
    /// It holds an object that came from a cluster, wanted or not.
    pub has_stored_objects: bool,
    /// The summary is of one file, which holds only white space and comments.
    pub is_blank: bool,
    /// The summary is of one file, in which an object took its kind from its path.
    pub is_typed_by_path: bool,
    /// The summary is of one file, which has turned out not to be editable. This says what it is.
    pub read_only: Option<&'static str>,
}

impl ReadSummary {
    pub fn merge(&mut self, other: Self) {
        self.report.merge(other.report);
        self.near_misses.extend(other.near_misses);
        self.is_understood |= other.is_understood;
        self.has_stored_objects |= other.has_stored_objects;
    }

    pub fn add_undecided(&mut self, problem: &Problem) {
        self.report.undecided.push(Undecided::by_input(problem.to_string()));
    }

    /// Counts an object that was read and will not reach the checker.
    pub fn add_unjudged(&mut self, kind: GroupKind) {
        *self.report.unjudged.entry(kind).or_default() += 1;
    }
}
