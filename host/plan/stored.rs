//! Finds the whole stored copy of each object that a plan names. The checker keeps only the declared fields.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, PoisonError},
};

use tokio::runtime::Runtime;

use super::proposal::Proposal;
use crate::{
    checker::Checker,
    cluster::Cluster,
    input::{FileOrigin, Tap, resolve_resource},
    model::{GroupKind, Object, Query},
    policy::{Interest, Requirements, WatchSpec},
};

/// Collects every copy of the named objects while the cluster's files are read.
#[derive(Debug, Default)]
pub(crate) struct StoredCopies {
    /// The names that are wanted of each kind. Kinds are in lower case, as they may be typed.
    names: BTreeMap<String, BTreeSet<String>>,
    /// By name.
    copies: Mutex<BTreeMap<Arc<str>, Vec<Object>>>,
}

impl StoredCopies {
    pub fn of(proposal: &Proposal, requirements: &Requirements) -> Self {
        let manifests = proposal.manifests.iter().chain(&proposal.previous).flat_map(|manifests| &manifests.objects);
        let of_manifests = manifests.map(|object| (&*object.key.kind.name, &*object.key.name));
        let of_targets = proposal.targets().map(|target| {
            let declared = resolve_resource(Interest::OnDemand, &target.resource, requirements);
            (declared.map_or(&*target.resource, |api| api.kind()), &*target.name)
        });
        let mut wanted = Self::default();
        for (kind, name) in of_manifests.chain(of_targets) {
            wanted.names.entry(kind.to_lowercase()).or_default().insert(name.into());
        }
        wanted.names.remove("secret");
        wanted
    }

    fn named(&self, name: &str) -> Vec<Object> {
        self.copies.lock().unwrap_or_else(PoisonError::into_inner).get(name).cloned().unwrap_or_default()
    }

    /// The kind that a user's word stands for, if the files hold such an object.
    pub(super) fn kind_of(&self, word: &str, name: &str) -> Option<GroupKind> {
        self.named(name).into_iter().map(|copy| copy.key.kind).find(|kind| kind.name.eq_ignore_ascii_case(word))
    }
}

impl Tap for StoredCopies {
    fn wants(&self, kind: &str) -> bool {
        self.names.contains_key(&kind.to_lowercase())
    }

    fn take(&self, object: Object) {
        let names = self.names.get(&object.key.kind.name.to_lowercase());
        if names.is_some_and(|names| names.contains(&*object.key.name)) {
            let mut copies = self.copies.lock().unwrap_or_else(PoisonError::into_inner);
            copies.entry(object.key.name.clone()).or_default().push(object);
        }
    }
}

/// The cluster before the change.
pub(super) struct Stored<'a> {
    pub checker: &'a Checker,
    pub copies: &'a StoredCopies,
    pub live: Option<(&'a Runtime, &'a Cluster)>,
}

impl Stored<'_> {
    /// `None` if no policy could see an object of this kind and name.
    pub fn spec(&self, kind: &GroupKind, name: &str) -> Option<&WatchSpec> {
        self.checker.policies().requirements.spec_for(kind, |wanted| wanted == name)
    }

    /// The objects of a kind with a name, in one namespace or in any. An error says why that cannot be known.
    pub fn find(&self, kind: &GroupKind, namespace: Option<Arc<str>>, name: &str) -> Result<Vec<Object>, String> {
        if kind.is_secret() {
            return Err("Secrets are never read".into());
        }
        let spec = self.spec(kind, name);
        let namespace = namespace.filter(|_| spec.is_none_or(|spec| spec.api.namespaced));
        let query = Query { name: Some(name.into()), ..Query::list(kind.clone(), namespace) };
        let mut found = BTreeMap::new();
        if let Some((runtime, cluster)) = self.live {
            let read = cluster.find(kind, spec.map(|spec| &spec.api), query.namespace.as_deref(), name);
            let objects = runtime.block_on(read).map_err(|unknown| unknown.message)?;
            found.extend(objects.into_iter().map(|object| (object.key.clone(), object)));
        }
        found.extend(self.in_files(&query, spec).into_iter().map(|object| (object.key.clone(), object)));
        Ok(found.into_values().collect())
    }

    /// Of several copies of one object, the last counts.
    fn in_files(&self, query: &Query, spec: Option<&WatchSpec>) -> Vec<Object> {
        let mut copies = self.copies.named(query.name.as_deref().unwrap_or_default());
        copies.retain(|copy| copy.key.kind == query.kind);
        copies
            .sort_by_key(|copy| (copy.proposal, copy.resource_version.as_ref().and_then(|it| it.parse::<u64>().ok())));
        let Some(spec) = spec else {
            copies.retain(|copy| query.matches(copy) || copy.key.namespace.is_none());
            return copies;
        };
        for copy in &mut copies {
            copy.key.namespace = spec.resolve_namespace(copy.key.namespace.take());
        }
        // The checker has chosen among the copies of what it sees, and knows which were deleted.
        let unseen = copies.iter().filter(|copy| query.matches(copy) && !spec.selects(copy)).cloned();
        let scope = if query.namespace.is_none() { Query::list(query.kind.clone(), None) } else { query.clone() };
        let chosen = self.checker.all_stored(&scope).into_iter().filter(|object| query.matches(object));
        let from_files = chosen.filter(|object| self.live.is_none() || object.origin.is_some());
        let whole = from_files.map(|trimmed| match copies.iter().find(|copy| has_same_origin(copy, &trimmed)) {
            Some(copy) => Object { excerpt: trimmed.excerpt, ..copy.clone() },
            None => Object { excerpt: true, ..(*trimmed).clone() },
        });
        unseen.chain(whole).collect()
    }
}

fn has_same_origin(one: &Object, other: &Object) -> bool {
    match [one, other].map(|object| object.origin.as_deref().and_then(FileOrigin::of)) {
        [Some(one), Some(other)] => Arc::ptr_eq(&one.source, &other.source) && one.root == other.root,
        _ => false,
    }
}
