//! Chooses among the copies of each object in one folder or archive, and says when the choice was a guess.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    path::Path,
};

use super::{Place, contents::revision};
use crate::{
    common::json,
    model::{Object, ObjectKey, Problem},
};

const EACH: &str = "name each cluster's folder, and add `--each`";

/// The newest copy of each object.
#[derive(Default)]
pub(super) struct Newest {
    pub objects: BTreeMap<ObjectKey, Object>,
    /// For each object, the most telling of the copies that were dropped without good reason.
    rivals: BTreeMap<ObjectKey, (Doubt, Object)>,
}

/// Why a dropped copy may have mattered, from the least reason to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    /// It is a differing excerpt, or an earlier object of the same name.
    Slight,
    /// Nothing shows which is the newer, as with an edited copy beside its original.
    Tie,
    OtherCluster,
}

impl Newest {
    pub fn add(&mut self, mut object: Object) {
        let kept = match self.objects.entry(object.key.clone()) {
            Entry::Vacant(place) => {
                place.insert(object);
                return;
            }
            Entry::Occupied(kept) => kept.into_mut(),
        };
        if (rank(&object), Place::file(&object)) > (rank(kept), Place::file(kept)) {
            std::mem::swap(kept, &mut object);
        }
        let rivals = self.rivals.remove(&kept.key).map(|(_, rival)| rival).into_iter().chain([object]);
        let doubted = rivals.filter_map(|rival| Some((Doubt::between(kept, &rival)?, rival)));
        let worst = doubted.max_by(|a, b| (a.0, Place::file(&a.1)).cmp(&(b.0, Place::file(&b.1))));
        self.rivals.extend(worst.map(|worst| (kept.key.clone(), worst)));
    }

    pub fn doubts(&self) -> impl Iterator<Item = (Doubt, Problem)> {
        self.rivals.iter().filter_map(|(key, (doubt, dropped))| {
            let kept = self.objects.get(key)?;
            let help = match doubt {
                Doubt::OtherCluster => return Some((*doubt, two_clusters(dropped, kept))),
                _ if are_neighbours(kept, dropped) => "remove one, or move it out of the folder and name it last",
                _ => "if they are of different clusters, name their folders and add `--each`",
            };
            let (object, file) = (kept.reference(), Place::file(kept));
            let message = format!("this {object} differs from the one in `{file}`, which is judged instead");
            Some((*doubt, Problem::input(Place::source(dropped, ""), message).with_help(help)))
        })
    }
}

impl Doubt {
    fn between(kept: &Object, dropped: &Object) -> Option<Self> {
        let differs = || !json::equal(&kept.json, &dropped.json);
        let are_whole = !kept.excerpt && !dropped.excerpt;
        let is_global = are_whole && !kept.proposal && kept.key.namespace.is_none();
        match same_uid(kept, dropped) {
            _ if are_of_two_clusters(kept, dropped) => Some(Self::OtherCluster),
            _ if rank(kept) == rank(dropped) && differs() => Some(if are_whole { Self::Tie } else { Self::Slight }),
            // Revisions can be compared only within one cluster, and nothing says that these two share one.
            None if is_global && are_namesakes(kept, dropped) && differs() => Some(Self::Tie),
            Some(false) => Some(Self::Slight),
            _ => None,
        }
    }
}

fn rank(object: &Object) -> (bool, Option<u64>) {
    (!object.excerpt, revision(object))
}

fn are_neighbours(a: &Object, b: &Object) -> bool {
    Path::new(Place::file(a)).parent() == Path::new(Place::file(b)).parent()
}

/// Their files have one name, as in two folders of the same layout.
fn are_namesakes(a: &Object, b: &Object) -> bool {
    Path::new(Place::file(a)).file_name() == Path::new(Place::file(b)).file_name()
}

pub(super) fn same_uid(a: &Object, b: &Object) -> Option<bool> {
    Some(a.uid.as_ref()? == b.uid.as_ref()?)
}

/// What has a namespace is often deleted and made again, but never at the same revision.
pub(super) fn are_of_two_clusters(a: &Object, b: &Object) -> bool {
    let are_stored = !a.proposal && !b.proposal;
    let same_revision = revision(a).is_some() && revision(a) == revision(b);
    are_stored && same_uid(a, b) == Some(false) && (a.key.namespace.is_none() || same_revision)
}

pub(super) fn two_clusters(one: &Object, other: &Object) -> Problem {
    let message = format!(
        "this {} has another uid in `{}`, so the input seems to mix clusters, and no verdict on it can be trusted",
        one.reference(),
        Place::file(other)
    );
    Problem::input(Place::source(one, ""), message).with_help(EACH)
}
