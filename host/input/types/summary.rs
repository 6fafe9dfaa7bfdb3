//! Counts and diagnostics from reading a file or a path.

use super::diagnostic::NearMiss;
use crate::model::{InputSummary, Problem, Undecided};

#[derive(Debug, Default)]
pub(crate) struct ReadSummary {
    /// What goes into the report as it is.
    pub report: InputSummary,
    pub near_misses: Vec<NearMiss>,
    /// The summary is of one file, which holds only white space and comments.
    pub is_blank: bool,
    /// The summary is of one file, which has turned out not to be editable. This says what it is.
    pub read_only: Option<&'static str>,
}

impl ReadSummary {
    pub fn merge(&mut self, other: Self) {
        self.report.merge(other.report);
        self.near_misses.extend(other.near_misses);
    }

    pub fn add_undecided(&mut self, problem: &Problem) {
        self.report.undecided.push(Undecided::by_input(problem.to_string()));
    }
}
