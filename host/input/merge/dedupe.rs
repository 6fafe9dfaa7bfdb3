//! Chooses among the copies of each object in one folder or archive, and says when the choice was a guess.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, btree_map::Entry},
    path::Path,
};

use crate::input::types::{FileOrigin, revision};
use crate::{
    common::json,
    model::{Object, ObjectKey, Problem},
};

const EACH: &str = "name each cluster's folder, and add `--each`";

/// The newest copy of each object.
#[derive(Default)]
pub(crate) struct Deduplicator {
    /// They are boxed because a map that is filled in order leaves half of its room unused.
    pub objects: BTreeMap<ObjectKey, Box<Object>>,
    /// For each object, the most telling of the copies that were dropped without good reason.
    conflicts: BTreeMap<ObjectKey, (Conflict, Object)>,
}

/// Why a dropped copy may have mattered, from the least reason to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Conflict {
    /// It is a differing excerpt, or an earlier object of the same name.
    Slight,
    /// Nothing shows which is the newer, as with an edited copy beside its original.
    Tie,
    OtherCluster,
}

impl Deduplicator {
    pub fn add(&mut self, object: Object) {
        self.add_preferring(Ordering::Greater, object);
    }

    /// As [`Self::add`], but of equal copies it keeps the one in the first file by name. In a must-gather that is the
    /// list of a namespace's Pods, whose copies share their labels and so take less memory.
    pub fn add_on_demand(&mut self, object: Object) {
        self.add_preferring(Ordering::Less, object);
    }

    fn add_preferring(&mut self, file_order: Ordering, mut object: Object) {
        let kept = match self.objects.entry(object.key.clone()) {
            Entry::Vacant(place) => {
                place.insert(Box::new(object));
                return;
            }
            Entry::Occupied(kept) => kept.into_mut().as_mut(),
        };
        let has_better_file = || FileOrigin::file_name(&object).cmp(FileOrigin::file_name(kept)) == file_order;
        if rank(&object) > rank(kept) || rank(&object) == rank(kept) && has_better_file() {
            std::mem::swap(kept, &mut object);
        }
        let conflicts = self.conflicts.remove(&kept.key).map(|(_, dropped)| dropped).into_iter().chain([object]);
        let conflicting = conflicts.filter_map(|dropped| Some((Conflict::between(kept, &dropped)?, dropped)));
        let worst =
            conflicting.max_by(|a, b| (a.0, FileOrigin::file_name(&a.1)).cmp(&(b.0, FileOrigin::file_name(&b.1))));
        self.conflicts.extend(worst.map(|worst| (kept.key.clone(), worst)));
    }

    pub fn conflicts(&self) -> impl Iterator<Item = (Conflict, Problem)> {
        self.conflicts.iter().filter_map(|(key, (conflict, dropped))| {
            let kept = self.objects.get(key)?;
            let help = match conflict {
                Conflict::OtherCluster => return Some((*conflict, two_clusters(dropped, kept))),
                _ if same_folder(kept, dropped) => "remove one, or move it out of the folder and name it last",
                _ => "if they are of different clusters, name their folders and add `--each`",
            };
            let (object, file) = (kept.reference(), FileOrigin::file_name(kept));
            let message = format!("this {object} differs from the one in `{file}`, which is judged instead");
            Some((*conflict, Problem::input(FileOrigin::source(dropped, ""), message).with_help(help)))
        })
    }
}

impl Conflict {
    fn between(kept: &Object, dropped: &Object) -> Option<Self> {
        let differs = || !json::equal(&kept.json, &dropped.json);
        let are_whole = !kept.excerpt && !dropped.excerpt;
        let is_global = are_whole && !kept.proposal && kept.key.namespace.is_none();
        match same_uid(kept, dropped) {
            _ if are_of_two_clusters(kept, dropped) => Some(Self::OtherCluster),
            _ if rank(kept) == rank(dropped) && differs() => Some(if are_whole { Self::Tie } else { Self::Slight }),
            // Revisions can be compared only within one cluster, and nothing says that these two share one.
            None if is_global && same_file_name(kept, dropped) && differs() => Some(Self::Tie),
            Some(false) => Some(Self::Slight),
            _ => None,
        }
    }
}

fn rank(object: &Object) -> (bool, Option<u64>) {
    (!object.excerpt, revision(object))
}

fn same_folder(a: &Object, b: &Object) -> bool {
    Path::new(FileOrigin::file_name(a)).parent() == Path::new(FileOrigin::file_name(b)).parent()
}

/// Their files have one name, as in two folders of the same layout.
fn same_file_name(a: &Object, b: &Object) -> bool {
    Path::new(FileOrigin::file_name(a)).file_name() == Path::new(FileOrigin::file_name(b)).file_name()
}

pub(crate) fn same_uid(a: &Object, b: &Object) -> Option<bool> {
    Some(a.uid.as_ref()? == b.uid.as_ref()?)
}

/// What has a namespace is often deleted and made again, but never at the same revision.
pub(crate) fn are_of_two_clusters(a: &Object, b: &Object) -> bool {
    let are_stored = !a.proposal && !b.proposal;
    let same_revision = revision(a).is_some() && revision(a) == revision(b);
    are_stored && same_uid(a, b) == Some(false) && (a.key.namespace.is_none() || same_revision)
}

pub(crate) fn two_clusters(one: &Object, other: &Object) -> Problem {
    let message = format!(
        "this {} has another uid in `{}`, so the input seems to mix clusters, and no verdict on it can be trusted",
        one.reference(),
        FileOrigin::file_name(other)
    );
    Problem::input(FileOrigin::source(one, ""), message).with_help(EACH)
}
