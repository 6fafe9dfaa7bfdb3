//! Whose report it is.

use serde::Serialize;

use super::Checklist;

/// One cluster of a report. A policy supplies the facts, and each is `None` where the input does not show it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClusterSummary {
    /// The context or the paths that it was read from.
    pub source: Option<String>,
    /// What its users call it.
    pub name: Option<String>,
    /// Its unique identifier.
    pub id: Option<String>,
    /// Its release.
    pub version: Option<String>,
    /// What it runs on.
    pub platform: Option<String>,
    /// The input's own time, in the form of RFC 3339. Plain files have none.
    pub time: Option<String>,
    /// What its part of the report comes to.
    pub result: ClusterResult,
    /// The answer to the user's question, if a policy was asked one.
    pub checklist: Option<Checklist>,
    #[serde(skip)]
    pub(crate) tally: Tally,
}

/// What one cluster's entries come to, whatever the threshold. Where several apply, the first in this list does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ClusterResult {
    /// The cluster, or part of its input, could not be read, or a policy failed.
    Failed,
    /// A finding is an error.
    Error,
    /// Something is undecided, or nothing was checked.
    #[default]
    Undecided,
    /// A finding is a warning.
    Warning,
    /// There are notes at most.
    Clean,
}

/// How many entries of each sort a report has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub errors: usize,
    pub warnings: usize,
    pub notes: usize,
    pub undecided: usize,
    pub problems: usize,
    pub waived: usize,
}
