//! The account of everything that was read.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

/// What was checked, and what was not. Each object that was read is checked, looked up or unjudged.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Summary {
    /// Objects, events and log entries that were read.
    pub read: usize,
    /// Distinct objects that a policy judged.
    pub checked: usize,
    /// Files in a folder or archive that hold no object, and show no sign that they should.
    pub skipped: usize,
    /// One entry for each kind that a loaded policy judges.
    pub(crate) kinds: Vec<KindCoverage>,
    /// Distinct objects that no policy judged, but that one read to judge another.
    pub looked_up: usize,
    /// The objects that no policy judged or looked up, in order of kind.
    pub unjudged: Vec<KindCount>,
    /// The names of the skipped files.
    pub skipped_files: Vec<String>,
    /// The rules of the policies that judged anything. The report speaks for no others.
    #[serde(serialize_with = "serialize_count")]
    pub(crate) rules: BTreeSet<String>,
}

impl Summary {
    pub(super) fn merge(&mut self, other: Self) {
        self.read += other.read;
        self.checked += other.checked;
        self.skipped += other.skipped;
        self.looked_up += other.looked_up;
        self.skipped_files.extend(other.skipped_files);
        self.rules.extend(other.rules);
        for more in other.kinds {
            match self.kinds.iter_mut().find(|known| known.kind == more.kind) {
                None => self.kinds.push(more),
                Some(known) if known.presence == Presence::NotCollected => *known = more,
                Some(known) => known.checked += more.checked,
            }
        }
        for more in other.unjudged {
            self.add_unjudged(&more.kind, more.count);
        }
    }

    pub(crate) fn add_unjudged(&mut self, kind: &str, count: usize) {
        let index = self.unjudged.partition_point(|known| known.kind.as_str() < kind);
        match self.unjudged.get_mut(index) {
            Some(known) if known.kind == kind => known.count += count,
            _ => self.unjudged.insert(index, KindCount { kind: kind.into(), count }),
        }
    }
}

fn serialize_count<S: Serializer>(names: &BTreeSet<String>, serializer: S) -> Result<S::Ok, S::Error> {
    names.len().serialize(serializer)
}

/// A number of objects of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct KindCount {
    /// Such as `ConfigMap`.
    pub kind: String,
    /// How many.
    pub count: usize,
}

/// How much of one kind was judged.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct KindCoverage {
    pub kind: String,
    pub policies: Vec<String>,
    pub checked: usize,
    pub presence: Presence,
}

/// Whether the input says anything about a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Presence {
    /// The input lists the kind, so a count of zero means that there is nothing to judge.
    Listed,
    /// The input holds nothing of the kind, which does not mean that the cluster has none.
    NotCollected,
    /// The cluster has no such kind, so its rules do not apply.
    NotServed,
    /// Listing the kind is forbidden, or failed.
    Unreadable,
}
