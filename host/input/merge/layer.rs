//! Gathers what one path holds, keeping the newest copy of each object. The order of its files makes no difference.

use std::{
    collections::BTreeSet,
    mem,
    path::{Path, PathBuf},
    sync::Arc,
};

use foldhash::HashSet;
use jiff::Timestamp;

use super::{
    contents::{Contents, Recording, Stream},
    dedupe::{Conflict, Deduplicator},
    kustomize,
};
use crate::{
    input::types::{FileOrigin, MAX_DIAGNOSTICS, ReadSummary},
    model::{GroupKind, Object, ObjectKey, Problem, Scope},
};

#[derive(Default)]
pub(crate) struct Layer<'a> {
    /// The path as the user gave it.
    pub name: String,
    /// It is not a folder or an archive.
    pub is_file: bool,
    /// Whether all its files are empty, once that is known of any.
    pub is_blank: Option<bool>,
    stored: Deduplicator,
    proposed: Deduplicator,
    insights: Deduplicator,
    on_demand: OnDemand,
    pending: Pending,
    pub listed: BTreeSet<(GroupKind, Option<Arc<str>>)>,
    pub streams: Vec<Stream<'a>>,
    pub recordings: Vec<Recording>,
    pub time: Option<Timestamp>,
    pub summary: ReadSummary,
}

/// The objects of kinds that policies only read on demand. No rule judges them, so copies that disagree, as the
/// Deployments of a repository's overlays do, are no concern of the user's.
#[derive(Default)]
struct OnDemand {
    stored: Deduplicator,
    proposed: Deduplicator,
}

/// The objects whose meaning depends on a file that may be yet to come.
#[derive(Default)]
struct Pending {
    manifests: Vec<Object>,
    on_demand: Vec<Object>,
    patch_files: HashSet<PathBuf>,
    /// Stored objects that lie where an Insights archive would have them, each with the root of that archive.
    possibly_insights: Vec<(String, Object)>,
    /// The roots under which an object had no kind of its own.
    proven_insights_roots: HashSet<String>,
}

impl<'a> Layer<'a> {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn add(&mut self, contents: Contents<'a>) {
        let Contents {
            snapshots,
            on_demand,
            listed,
            stream,
            recording,
            time,
            insights_root,
            patch_files,
            is_explicit,
            summary,
        } = contents;
        self.is_file |= is_explicit;
        self.is_blank = Some(self.is_blank.unwrap_or(true) && summary.is_blank);
        for object in snapshots {
            match &insights_root {
                _ if object.proposal => self.pending.manifests.push(object),
                Some(root) => self.pending.possibly_insights.push((root.clone(), object)),
                None => self.stored.add(object),
            }
        }
        for object in on_demand {
            if object.proposal {
                self.pending.on_demand.push(object)
            } else {
                self.on_demand.stored.add_on_demand(object)
            }
        }
        if summary.is_typed_by_path {
            self.pending.proven_insights_roots.extend(insights_root);
        }
        self.add_patch_files(patch_files);
        self.summary.merge(summary);
        self.listed.extend(listed.into_iter().map(|Scope { kind, namespace }| (kind, namespace)));
        if !stream.is_empty() {
            self.streams.push(stream);
        }
        self.recordings.extend(recording);
        self.time = self.time.max(time);
    }

    pub fn add_patch_files(&mut self, files: Vec<PathBuf>) {
        self.pending.patch_files.extend(files);
    }

    /// Settles what can be known only once every file is in.
    pub fn close(mut self) -> Self {
        let pending = mem::take(&mut self.pending);
        self.add_manifests(pending.manifests, &pending.patch_files);
        for object in pending.on_demand {
            if is_patch(&object, &pending.patch_files) {
                self.summary.add_unjudged(object.key.kind);
            } else {
                self.on_demand.proposed.add(object);
            }
        }
        for (root, object) in pending.possibly_insights {
            if pending.proven_insights_roots.contains(&root) {
                self.insights.add(object)
            } else {
                self.stored.add(object)
            }
        }
        self.drop_outdated_insights();
        self.summary.has_stored_objects |= self.has_cluster_state() || !self.on_demand.stored.objects.is_empty();
        self.summary.near_misses.sort_by_cached_key(|miss| miss.problem.to_string());
        self
    }

    fn add_manifests(&mut self, manifests: Vec<Object>, patch_files: &HashSet<PathBuf>) {
        let mut patch_count = 0;
        for object in manifests {
            if !is_patch(&object, patch_files) {
                self.proposed.add(object);
                continue;
            }
            patch_count += 1;
            if patch_count <= MAX_DIAGNOSTICS {
                let message = format!("this Kustomize patch of {} is not judged", object.reference());
                let problem = Problem::input(FileOrigin::source(&object, ""), message);
                self.summary.add_undecided(&problem.with_help("check the output of `oc kustomize` for its overlay"));
            }
            self.summary.add_unjudged(object.key.kind);
        }
    }

    /// A must-gather holds older Insights archives, whose objects may be gone by now.
    fn drop_outdated_insights(&mut self) {
        let whole = self.stored.objects.values().filter(|object| !object.excerpt);
        let gathered: BTreeSet<_> = whole.map(|object| &object.key.kind).collect();
        for (key, _) in self.insights.objects.extract_if(.., |key, _| gathered.contains(&key.kind)) {
            if !self.stored.objects.contains_key(&key) {
                self.summary.add_unjudged(key.kind);
            }
        }
    }

    /// Stored objects and then proposals, so that a manifest is laid over the stored copy beside it.
    pub fn objects(&self) -> impl Iterator<Item = &Object> + Clone {
        [&self.stored, &self.insights, &self.proposed]
            .into_iter()
            .flat_map(|newest| newest.objects.values())
            .map(Box::as_ref)
    }

    /// The keys of [`Self::objects`], and of those that are read on demand.
    pub fn keys(&self) -> impl Iterator<Item = &ObjectKey> {
        let on_demand = self.on_demand.stored.objects.keys().chain(self.on_demand.proposed.objects.keys());
        self.objects().map(|object| &object.key).chain(on_demand)
    }

    /// In the order of [`Self::keys`].
    pub fn take_objects(&mut self) -> impl Iterator<Item = Box<Object>> + use<> {
        let OnDemand { stored, proposed } = &mut self.on_demand;
        let all = [&mut self.stored, &mut self.insights, &mut self.proposed, stored, proposed].map(mem::take);
        all.into_iter().flat_map(|newest| newest.objects.into_values())
    }

    pub fn conflicts(&self) -> impl Iterator<Item = (Conflict, Problem)> {
        [&self.stored, &self.insights, &self.proposed].into_iter().flat_map(Deduplicator::conflicts)
    }

    /// It gives the checker an object, an event or an entry.
    pub fn contributes(&self) -> bool {
        self.has_cluster_state() || !self.proposed.objects.is_empty()
    }

    /// It gives the checker something that came from a cluster.
    pub fn has_cluster_state(&self) -> bool {
        let has_objects = !self.stored.objects.is_empty() || !self.insights.objects.is_empty();
        has_objects || self.has_events()
    }

    pub fn has_events(&self) -> bool {
        !self.streams.is_empty() || !self.recordings.is_empty()
    }
}

fn is_patch(object: &Object, patch_files: &HashSet<PathBuf>) -> bool {
    patch_files.contains(&kustomize::normalized(Path::new(FileOrigin::file_name(object))))
}
