//! What loading policies and reading files add to a report, apart from events.

use std::collections::{BTreeMap, BTreeSet};

use super::{GroupKind, ObjectKey, Problem, Undecided};

/// Counts and diagnostics from outside the checker. The checker keeps them, so that no report can leave them out.
#[derive(Clone, Debug, Default)]
pub(crate) struct InputSummary {
    /// Objects, events and log entries, including those that never became events.
    pub read: usize,
    pub skipped_files: Vec<String>,
    pub errors: Vec<Problem>,
    pub notices: Vec<Problem>,
    /// What was understood but cannot be judged. Each reason says what to do.
    pub undecided: Vec<Undecided>,
    /// Objects that were read and did not reach the store, since no policy declares their kind.
    pub unjudged: BTreeMap<GroupKind, usize>,
    pub proposed_paths: Vec<ProposedPath>,
    /// The kinds that one file lists in several namespaces, as only `oc get -A` does.
    pub complete_kinds: BTreeSet<GroupKind>,
}

/// A path of manifests that is laid over a stored cluster. It asks a question, which is undecided unless a policy
/// judges or looks up at least one of its objects.
#[derive(Clone, Debug, Default)]
pub(crate) struct ProposedPath {
    /// The path as the user gave it.
    pub name: String,
    /// The objects that became events.
    pub objects: Vec<ObjectKey>,
    /// The kinds of those that did not.
    pub other_kinds: BTreeSet<GroupKind>,
}

impl InputSummary {
    pub fn merge(&mut self, other: Self) {
        self.read += other.read;
        self.skipped_files.extend(other.skipped_files);
        self.errors.extend(other.errors);
        self.notices.extend(other.notices);
        self.undecided.extend(other.undecided);
        self.proposed_paths.extend(other.proposed_paths);
        self.complete_kinds.extend(other.complete_kinds);
        for (kind, count) in other.unjudged {
            *self.unjudged.entry(kind).or_default() += count;
        }
    }
}
