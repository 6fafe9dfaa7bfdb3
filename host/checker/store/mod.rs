//! The objects, the collected lines and the policies' memory.
//!
//! Admission reads them from other threads. No lock leaves this module, so none is held across a call to a policy.

mod index;
mod kind_cache;
mod lines;

use std::{
    collections::BTreeMap,
    sync::{Arc, PoisonError, RwLock},
};

use foldhash::HashMap;
use jiff::Timestamp;
use kind_cache::KindCache;
pub(super) use kind_cache::{FinishedList, Inserted, Loss, Removed};
use lines::LineLog;

use super::evaluation::EvalKey;
use crate::{
    model::{CollectedLine, GroupKind, Object, ObjectKey, Query, Scope, TextLine, Unknown},
    policy::{Requirements, WatchSpec, call::ProposedChange},
};

/// Each method that takes a kind does nothing, or answers `None`, for one that no policy wants.
pub(super) struct Store {
    kinds: BTreeMap<GroupKind, RwLock<KindCache>>,
    /// The kinds that only a wildcard stands for, each from its first object on.
    other_kinds: RwLock<BTreeMap<GroupKind, KindCache>>,
    memory: Arc<RwLock<HashMap<EvalKey, Arc<[u8]>>>>,
    lines: Arc<RwLock<LineLog>>,
}

impl Store {
    pub fn new(requirements: &Requirements) -> Self {
        let kinds = requirements.kinds.iter().map(|(kind, spec)| (kind.clone(), KindCache::new(spec).into())).collect();
        Self { kinds, other_kinds: RwLock::default(), memory: Arc::default(), lines: Arc::default() }
    }

    /// A store for another set of policies, with the same objects and memory. Requests in flight keep this one.
    pub fn carry_over(&self, old: &Requirements, new: &Requirements) -> Self {
        let mut kinds = BTreeMap::new();
        for (kind, spec) in &new.kinds {
            let cache = match (self.read(kind, KindCache::clone), old.kinds.get(kind)) {
                (Some(cache), Some(old_spec)) => cache.carry_over(old_spec, spec),
                _ => KindCache::unlisted(spec),
            };
            kinds.insert(kind.clone(), cache.into());
        }
        let mut other_kinds = self.other_kinds.read().unwrap_or_else(PoisonError::into_inner).clone();
        other_kinds.retain(|kind, _| old.wildcard == new.wildcard && !kinds.contains_key(kind));
        Self { kinds, other_kinds: other_kinds.into(), memory: self.memory.clone(), lines: self.lines.clone() }
    }

    /// The kinds that policies declare, and those of which a wildcard has brought objects.
    pub fn kinds(&self) -> Vec<GroupKind> {
        let others = self.other_kinds.read().unwrap_or_else(PoisonError::into_inner);
        self.kinds.keys().chain(others.keys()).cloned().collect()
    }

    pub fn get(&self, key: &ObjectKey) -> Option<Arc<Object>> {
        self.read(&key.kind, |cache| cache.get(key).cloned())?
    }

    /// What the cluster holds under a proposal.
    pub fn stored_copy(&self, key: &ObjectKey) -> Option<Arc<Object>> {
        self.read(&key.kind, |cache| cache.stored_copy(key).cloned())?
    }

    /// Every stored object of a kind, in order of namespace and name.
    pub fn all(&self, kind: &GroupKind) -> Vec<Arc<Object>> {
        self.matching(&Query::list(kind.clone(), None))
    }

    /// The stored objects that match, whether or not there could be others.
    pub fn matching(&self, query: &Query) -> Vec<Arc<Object>> {
        self.read(&query.kind, |cache| cache.matching(query)).unwrap_or_default()
    }

    /// The complete answer for a policy with this spec, or `None` if the input never listed the kind there.
    pub fn look_up(&self, query: &Query, spec: &WatchSpec) -> Result<Option<Vec<Arc<Object>>>, Unknown> {
        self.read(&query.kind, |cache| cache.look_up(query, spec)).unwrap_or(Ok(None))
    }

    /// Since when an indexed field of a stored object has certainly had its value.
    pub fn unchanged_since(&self, object: &Object, path: &Arc<str>) -> Option<Timestamp> {
        self.read(&object.key.kind, |cache| cache.unchanged_since(object, path))?
    }

    /// Says that the objects of a kind, or with `None` of any, may have had other values until a time.
    pub fn forget_times_before(&self, kind: Option<&GroupKind>, time: Timestamp) {
        for kind in self.kinds.keys().filter(|own| kind.is_none_or(|kind| kind == *own)) {
            self.write(kind, |cache| cache.forget_times_before(time));
        }
    }

    /// The proposed changes to objects of a kind, in order of namespace and name.
    pub fn changes(&self, kind: &GroupKind) -> Vec<ProposedChange> {
        self.read(kind, KindCache::changes).unwrap_or_default()
    }

    /// Whether the objects of every namespace are here.
    pub fn is_complete(&self, kind: &GroupKind) -> bool {
        self.read(kind, KindCache::is_complete).unwrap_or(false)
    }

    /// Returns whether that is new.
    pub fn mark_complete(&self, kind: &GroupKind) -> bool {
        self.write(kind, KindCache::mark_complete).unwrap_or(false)
    }

    /// Whether the stored objects have all the fields that a policy with this spec needs.
    pub fn has_fields_for(&self, kind: &GroupKind, spec: &WatchSpec) -> bool {
        self.read(kind, |cache| cache.has_fields_for(spec)).unwrap_or(false)
    }

    /// Whether a kind has been listed in any namespace.
    pub fn is_listed(&self, kind: &GroupKind) -> bool {
        self.read(kind, |cache| cache.is_listed(None)).unwrap_or(false)
    }

    pub fn why_unavailable(&self, kind: &GroupKind) -> Option<Unknown> {
        self.read(kind, |cache| cache.why_unavailable().cloned())?
    }

    /// The object must be one that the policies want.
    pub fn insert(&self, object: &Arc<Object>, now: Option<Timestamp>) -> Option<Inserted> {
        if !self.kinds.contains_key(&object.key.kind) {
            self.other_kinds
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(object.key.kind.clone())
                .or_default();
        }
        self.write(&object.key.kind, |cache| cache.insert(object.clone(), now))
    }

    pub fn remove(&self, key: &ObjectKey) -> Option<Removed> {
        self.write(&key.kind, |cache| cache.remove(key))
    }

    /// Hides an object from lookups, and returns it.
    #[cfg(feature = "cli")]
    pub fn propose_deletion(&self, key: &ObjectKey) -> Option<Arc<Object>> {
        self.write(&key.kind, |cache| cache.propose_deletion(key))?
    }

    pub fn start_list(&self, scope: &Scope) {
        self.write(&scope.kind, |cache| cache.start_list(scope.namespace.as_ref()));
    }

    pub fn finish_list(&self, scope: &Scope) -> Option<FinishedList> {
        self.write(&scope.kind, |cache| cache.finish_list(scope.namespace.as_ref()))
    }

    /// `None` if nothing changed.
    pub fn mark_unavailable(&self, kind: &GroupKind, why: Unknown) -> Option<Loss> {
        self.write(kind, |cache| cache.mark_unavailable(why))?
    }

    pub fn add_line(&self, line: TextLine) {
        self.lines.write().unwrap_or_else(PoisonError::into_inner).add(line);
    }

    pub fn line(&self, id: u64) -> Option<CollectedLine> {
        self.lines.read().unwrap_or_else(PoisonError::into_inner).get(id).cloned()
    }

    /// The lines whose text passes a test, in the order in which each was last logged.
    pub fn lines(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<CollectedLine> {
        let log = self.lines.read().unwrap_or_else(PoisonError::into_inner);
        log.iter().filter(|collected| is_wanted(&collected.line.text)).cloned().collect()
    }

    pub fn recall(&self, key: &EvalKey) -> Option<Arc<[u8]>> {
        self.memory.read().unwrap_or_else(PoisonError::into_inner).get(key).cloned()
    }

    /// Empty memory is the same as none.
    pub fn remember(&self, key: &EvalKey, memory: Arc<[u8]>) {
        if memory.is_empty() {
            self.forget(key);
        } else {
            self.memory.write().unwrap_or_else(PoisonError::into_inner).insert(key.clone(), memory);
        }
    }

    pub fn forget(&self, key: &EvalKey) {
        self.memory.write().unwrap_or_else(PoisonError::into_inner).remove(key);
    }

    fn read<T>(&self, kind: &GroupKind, read: impl FnOnce(&KindCache) -> T) -> Option<T> {
        match self.kinds.get(kind) {
            Some(cache) => Some(read(&cache.read().unwrap_or_else(PoisonError::into_inner))),
            None => self.other_kinds.read().unwrap_or_else(PoisonError::into_inner).get(kind).map(read),
        }
    }

    fn write<T>(&self, kind: &GroupKind, write: impl FnOnce(&mut KindCache) -> T) -> Option<T> {
        match self.kinds.get(kind) {
            Some(cache) => Some(write(&mut cache.write().unwrap_or_else(PoisonError::into_inner))),
            None => self.other_kinds.write().unwrap_or_else(PoisonError::into_inner).get_mut(kind).map(write),
        }
    }
}
