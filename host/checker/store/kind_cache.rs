//! The objects of one kind, and how far their absence can be trusted.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    sync::Arc,
};

use jiff::Timestamp;

use super::index::{FieldIndex, NamespacedName};
use crate::{
    common::listed::ListedNamespaces,
    model::{Cause, Object, ObjectKey, Query, Unknown},
    policy::{WatchSpec, call::ProposedChange},
};

#[derive(Clone, Default)]
pub(super) struct KindCache {
    objects: BTreeMap<NamespacedName, Arc<Object>>,
    index: FieldIndex,
    /// For each object with a proposed change, the copy that the cluster holds. `objects` has the change made.
    stored_copies: BTreeMap<NamespacedName, Option<Arc<Object>>>,
    state: SyncState,
    /// The input has the kind's objects in every namespace, and not only in those that it names.
    is_complete: bool,
    /// While a list is under way, the stored objects that it has not yet named.
    unconfirmed: Option<BTreeSet<NamespacedName>>,
    /// The narrower specs that were in force when these objects were stored. A policy that needs more waits for a relist.
    stale_specs: Vec<WatchSpec>,
}

#[derive(Clone)]
enum SyncState {
    /// Lookups are answered where the kind has been listed.
    Available(ListedNamespaces),
    /// The kind was listed, and cannot be read now. Its objects stay, since an outage says nothing about them, but
    /// lookups fail.
    Outage(ListedNamespaces, Unknown),
    /// Nothing is known of the kind.
    Unavailable(Unknown),
}

impl Default for SyncState {
    fn default() -> Self {
        Self::Available(ListedNamespaces::default())
    }
}

pub(in crate::checker) struct Inserted {
    pub old: Option<Arc<Object>>,
    /// Lookups in the object's namespace had no answer before.
    pub newly_listed: bool,
    /// A relist found it new or changed, so its history has a gap.
    pub follows_gap: bool,
}

pub(in crate::checker) struct Removed {
    pub old: Option<Arc<Object>>,
    /// Lookups in the object's namespace had no answer before.
    pub newly_listed: bool,
}

pub(in crate::checker) struct FinishedList {
    /// The stored objects that the list left out. They were deleted unseen, and are still to be removed.
    pub missing: Vec<Arc<Object>>,
    /// Lookups in the list's scope had no answer before.
    pub newly_listed: bool,
    /// The objects now have fields that a swapped-in policy was waiting for.
    pub has_more_fields: bool,
}

/// What became of a kind's objects when it became unavailable.
#[derive(Debug, PartialEq)]
pub(in crate::checker) enum Loss {
    ObjectsKept,
    ObjectsDropped,
}

impl KindCache {
    pub fn new(spec: &WatchSpec) -> Self {
        Self { index: FieldIndex::on(&spec.indexes), ..Self::default() }
    }

    /// A cache that waits for its first list.
    pub fn unlisted(spec: &WatchSpec) -> Self {
        Self { state: SyncState::Unavailable(Unknown::not_synced(&spec.api.kind)), ..Self::new(spec) }
    }

    pub fn carry_over(mut self, old: &WatchSpec, new: &WatchSpec) -> Self {
        if !old.covers(new) && !self.stale_specs.contains(old) {
            self.stale_specs.push(old.clone());
        }
        if old.indexes != new.indexes {
            self.index.move_to(&new.indexes, self.objects.iter());
        }
        self
    }

    pub fn get(&self, key: &ObjectKey) -> Option<&Arc<Object>> {
        self.objects.get(&namespaced_name(key))
    }

    pub fn stored_copy(&self, key: &ObjectKey) -> Option<&Arc<Object>> {
        self.stored_copies.get(&namespaced_name(key))?.as_ref()
    }

    pub fn matching(&self, query: &Query) -> Vec<Arc<Object>> {
        if let Some(field) = &query.field {
            let indexed = self.index.names(field).filter_map(|name| self.objects.get(name));
            return indexed.filter(|object| query.matches(object)).cloned().collect();
        }
        let first = (query.namespace.clone(), query.name.clone().unwrap_or_else(|| "".into()));
        let max_candidates = if query.name.is_some() { 1 } else { usize::MAX };
        self.objects
            .range(first..)
            .map(|(_, object)| object)
            .take_while(|object| query.namespace.is_none() || object.key.namespace == query.namespace)
            .take(max_candidates)
            .filter(|object| query.matches(object))
            .cloned()
            .collect()
    }

    /// `None` if the kind was never listed there, so that the objects found need not be all.
    pub fn look_up(&self, query: &Query, spec: &WatchSpec) -> Result<Option<Vec<Arc<Object>>>, Unknown> {
        if !self.has_fields_for(spec) {
            return Err(Unknown::not_synced(&query.kind));
        }
        let found = self.matching(query);
        let found_by_name = query.name.is_some() && !found.is_empty();
        match &self.state {
            SyncState::Available(listed) => {
                Ok((found_by_name || listed.covers(query.namespace.as_deref())).then_some(found))
            }
            SyncState::Unavailable(_) if found_by_name => Ok(Some(found)),
            SyncState::Outage(_, why) | SyncState::Unavailable(why) => Err(why.clone()),
        }
    }

    pub fn unchanged_since(&self, object: &Object, path: &Arc<str>) -> Option<Timestamp> {
        self.index.unchanged_since(&namespaced_name(&object.key), object, path)
    }

    pub fn forget_times_before(&mut self, time: Timestamp) {
        self.index.forget_times_before(time);
    }

    pub fn changes(&self) -> Vec<ProposedChange> {
        let sides = self.stored_copies.iter().map(|(name, stored)| (stored.clone(), self.objects.get(name).cloned()));
        sides.map(|(stored, proposed)| ProposedChange { stored, proposed }).collect()
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete && self.why_unavailable().is_none()
    }

    /// Returns whether that is new.
    pub fn mark_complete(&mut self) -> bool {
        !mem::replace(&mut self.is_complete, true)
    }

    pub fn has_fields_for(&self, spec: &WatchSpec) -> bool {
        self.stale_specs.iter().all(|stale| stale.covers(spec))
    }

    pub fn is_listed(&self, namespace: Option<&str>) -> bool {
        match &self.state {
            SyncState::Available(listed) | SyncState::Outage(listed, _) => listed.covers(namespace),
            SyncState::Unavailable(_) => false,
        }
    }

    pub fn why_unavailable(&self) -> Option<&Unknown> {
        match &self.state {
            SyncState::Available(_) => None,
            SyncState::Outage(_, why) | SyncState::Unavailable(why) => Some(why),
        }
    }

    pub fn insert(&mut self, object: Arc<Object>, now: Option<Timestamp>) -> Inserted {
        let name = namespaced_name(&object.key);
        let newly_listed = self.assume_listed(&object.key);
        let follows_gap = match (&mut self.unconfirmed, self.objects.get(&name)) {
            (None, _) => false,
            (Some(unconfirmed), Some(old)) => {
                unconfirmed.remove(&name);
                old.resource_version != object.resource_version
            }
            // In a first list every object is new, and nothing was missed.
            (Some(_), None) => self.is_listed(object.key.namespace.as_deref()),
        };
        if object.proposal {
            self.stored_copies.entry(name.clone()).or_insert_with(|| self.objects.get(&name).cloned());
        } else {
            self.stored_copies.remove(&name);
            self.is_complete |= object.key.namespace.is_none() && self.unconfirmed.is_none();
        }
        let old = self.objects.insert(name.clone(), object.clone());
        // A value may have gone and come back in a gap, or with an object that was made again.
        if old.as_ref().is_some_and(|old| follows_gap || old.uid != object.uid) {
            self.index.update(&name, old.as_deref(), None, now);
        }
        self.index.update(&name, old.as_deref(), Some(&object), now);
        Inserted { old, newly_listed, follows_gap }
    }

    fn take(&mut self, name: &NamespacedName) -> Option<Arc<Object>> {
        self.objects.remove(name).inspect(|old| self.index.update(name, Some(old), None, None))
    }

    /// Hides an object from lookups, and returns it.
    #[cfg(feature = "cli")]
    pub fn propose_deletion(&mut self, key: &ObjectKey) -> Option<Arc<Object>> {
        let name = namespaced_name(key);
        let old = self.take(&name)?;
        if self.stored_copies.entry(name.clone()).or_insert_with(|| Some(old.clone())).is_none() {
            self.stored_copies.remove(&name);
        }
        Some(old)
    }

    pub fn remove(&mut self, key: &ObjectKey) -> Removed {
        let name = namespaced_name(key);
        if let Some(unconfirmed) = &mut self.unconfirmed {
            unconfirmed.remove(&name);
        }
        self.stored_copies.remove(&name);
        Removed { old: self.take(&name), newly_listed: self.assume_listed(key) }
    }

    pub fn start_list(&mut self, namespace: Option<&Arc<str>>) {
        let in_scope = self.objects.keys().filter(|(own, _)| namespace.is_none() || own.as_ref() == namespace);
        self.unconfirmed = Some(in_scope.cloned().collect());
    }

    pub fn finish_list(&mut self, namespace: Option<&Arc<str>>) -> FinishedList {
        let was_unavailable = self.why_unavailable().is_some();
        let mut listed = match mem::take(&mut self.state) {
            SyncState::Available(listed) | SyncState::Outage(listed, _) => listed,
            SyncState::Unavailable(_) => ListedNamespaces::default(),
        };
        let newly_complete = namespace.is_none() && self.mark_complete();
        let newly_listed = listed.insert(namespace) || was_unavailable || newly_complete;
        self.state = SyncState::Available(listed);
        match self.unconfirmed.take() {
            Some(unconfirmed) => FinishedList {
                missing: unconfirmed.iter().filter_map(|name| self.objects.get(name)).cloned().collect(),
                newly_listed,
                has_more_fields: !mem::take(&mut self.stale_specs).is_empty(),
            },
            // With no start this only says that nothing else exists, and no object was given again.
            None => FinishedList { missing: Vec::new(), newly_listed, has_more_fields: false },
        }
    }

    /// `None` if the kind was already unavailable for this reason.
    pub fn mark_unavailable(&mut self, why: Unknown) -> Option<Loss> {
        if self.why_unavailable() == Some(&why) {
            return None;
        }
        match mem::take(&mut self.state) {
            SyncState::Available(listed) | SyncState::Outage(listed, _)
                if why.cause == Cause::Failed && listed.covers(None) =>
            {
                self.state = SyncState::Outage(listed, why);
                Some(Loss::ObjectsKept)
            }
            _ => {
                *self = Self {
                    state: SyncState::Unavailable(why),
                    index: FieldIndex::on(self.index.paths()),
                    ..Self::default()
                };
                Some(Loss::ObjectsDropped)
            }
        }
    }

    /// Files that hold one object of a kind in a namespace are taken to hold them all. Returns whether that is new.
    fn assume_listed(&mut self, key: &ObjectKey) -> bool {
        match &mut self.state {
            SyncState::Available(listed) if self.unconfirmed.is_none() && !listed.covers(key.namespace.as_deref()) => {
                listed.insert(key.namespace.as_ref())
            }
            _ => false,
        }
    }
}

fn namespaced_name(key: &ObjectKey) -> NamespacedName {
    (key.namespace.clone(), key.name.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checker::tests::fixtures::{object, second, usage, widget, widget_kind};

    fn spec(fields: &[&str]) -> WatchSpec {
        let mut usage = usage("Widget");
        usage.fields = fields.iter().map(|&field| field.into()).collect();
        WatchSpec::of(&usage)
    }

    /// How many objects a lookup finds, `None` if the kind was not collected, or why it fails.
    fn count(cache: &KindCache, namespace: &str) -> Result<Option<usize>, Cause> {
        let answer = cache.look_up(&Query::list(widget_kind(), Some(namespace.into())), &spec(&["/spec"]));
        answer.map(|found| found.map(|found| found.len())).map_err(|unknown| unknown.cause)
    }

    fn listed_with(names: &[&str]) -> KindCache {
        let mut cache = KindCache::default();
        cache.start_list(None);
        for name in names {
            assert!(!cache.insert(widget("shop", name, 1).into(), None).follows_gap);
        }
        cache.finish_list(None);
        cache
    }

    #[test]
    fn an_index_finds_what_a_scan_does_after_any_writes() {
        let path: Arc<str> = "/spec/hosts/*".into();
        let indexed = WatchSpec { indexes: [path.clone()].into(), ..spec(&["/spec"]) };
        let mut cache = KindCache::new(&indexed);
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let hosts: Vec<_> = (0..random.u8(..3)).map(|_| random.u8(..4).to_string()).collect();
            let name = random.u8(..6).to_string();
            let widget = object("Widget", "shop", &name, 1, serde_json::json!({"hosts": hosts}));
            match random.u8(..8) {
                0 | 1 => drop(cache.remove(&widget.key)),
                2 => cache = cache.carry_over(&indexed, &spec(&["/spec"])).carry_over(&spec(&["/spec"]), &indexed),
                _ => drop(cache.insert(widget.into(), None)),
            }
            let field = crate::model::FieldValue { path: path.clone(), value: random.u8(..4).to_string().into() };
            let query = Query { field: Some(field), ..Query::list(widget_kind(), None) };
            let scanned = cache.objects.values().filter(|object| query.matches(object));
            assert!(cache.matching(&query).iter().map(Arc::as_ptr).eq(scanned.map(Arc::as_ptr)));
        }
    }

    #[test]
    fn a_value_keeps_its_time_until_it_changes_or_events_are_missed() {
        let path: Arc<str> = "/spec/host".into();
        let indexed = WatchSpec { indexes: [path.clone()].into(), ..spec(&["/spec"]) };
        let wider = WatchSpec { indexes: [path.clone(), "/spec/port".into()].into(), ..indexed.clone() };
        let write = |cache: &mut KindCache, host: &str, time: i64| {
            let spec = serde_json::json!({"host": host, "port": time});
            let widget = Arc::new(object("Widget", "shop", "a", time.try_into().unwrap(), spec));
            cache.insert(widget.clone(), Some(second(time)));
            cache.unchanged_since(&widget, &path)
        };
        let mut cache = KindCache::new(&indexed);
        assert_eq!([write(&mut cache, "x", 1), write(&mut cache, "x", 2)], [Some(second(1)); 2]);
        assert_eq!([write(&mut cache, "y", 3), write(&mut cache, "x", 4)], [3, 4].map(|time| Some(second(time))));
        cache = cache.carry_over(&indexed, &wider);
        assert_eq!(write(&mut cache, "x", 5), Some(second(4)));
        cache.forget_times_before(second(6));
        assert_eq!(write(&mut cache, "x", 7), Some(second(6)));
        cache.start_list(None);
        assert_eq!(write(&mut cache, "x", 8), Some(second(8)));
    }

    #[test]
    fn an_object_from_a_file_lists_its_own_namespace_only() {
        let mut cache = KindCache::default();
        assert!(cache.insert(widget("shop", "a", 1).into(), None).newly_listed);
        assert!(!cache.insert(widget("shop", "b", 1).into(), None).newly_listed);
        assert_eq!([count(&cache, "shop"), count(&cache, "lab")], [Ok(Some(2)), Ok(None)]);
    }

    #[test]
    fn half_a_first_list_answers_only_by_name() {
        let mut cache = KindCache::default();
        cache.start_list(None);
        let object = Arc::new(widget("shop", "a", 1));
        cache.insert(object.clone(), None);
        assert_eq!(count(&cache, "shop"), Ok(None));
        assert_eq!(cache.look_up(&Query::get(&object.key), &spec(&[])).unwrap().unwrap().len(), 1);
        assert!(cache.finish_list(None).newly_listed);
        assert_eq!([count(&cache, "shop"), count(&cache, "lab")], [Ok(Some(1)), Ok(Some(0))]);
    }

    #[test]
    fn only_a_list_of_all_namespaces_is_complete() {
        let mut cache = KindCache::default();
        cache.insert(widget("shop", "a", 1).into(), None);
        cache.finish_list(Some(&"lab".into()));
        assert!(!cache.is_complete());
        cache.finish_list(None);
        assert!(cache.is_complete());
        cache.mark_unavailable(Unknown::new(Cause::Failed, "down"));
        assert!(!cache.is_complete());
    }

    #[test]
    fn the_stored_copy_stays_beside_its_proposals_until_the_cluster_sends_another() {
        let proposal = |name, version| Arc::new(Object { proposal: true, ..widget("shop", name, version) });
        let versions = |cache: &KindCache| -> Vec<_> {
            let version = |side: Option<Arc<Object>>| side.and_then(|object| object.resource_version.clone());
            cache.changes().into_iter().map(|change| [change.stored, change.proposed].map(version)).collect()
        };
        let mut cache = listed_with(&["a"]);
        for object in [proposal("a", 2), proposal("a", 3), proposal("new", 4)] {
            cache.insert(object, None);
        }
        assert_eq!(versions(&cache), [[Some("1".into()), Some("3".into())], [None, Some("4".into())]]);
        cache.insert(widget("shop", "a", 5).into(), None);
        cache.remove(&widget("shop", "new", 4).key);
        assert!(cache.changes().is_empty());
    }

    #[test]
    fn a_relist_finds_what_changed_came_and_went() {
        let mut cache = listed_with(&["same", "changed", "deleted"]);
        cache.start_list(None);
        let gaps = [("same", 1), ("changed", 2), ("new", 1)]
            .map(|(name, version)| cache.insert(widget("shop", name, version).into(), None).follows_gap);
        assert_eq!(gaps, [false, true, true]);
        let list = cache.finish_list(None);
        assert_eq!(list.missing.iter().map(|object| &*object.key.name).collect::<Vec<_>>(), ["deleted"]);
        assert!(!list.newly_listed);
    }

    #[test]
    fn an_outage_keeps_the_objects_and_fails_lookups_until_the_next_list() {
        let mut cache = listed_with(&["a"]);
        let outage = Unknown::new(Cause::Failed, "down");
        assert_eq!(cache.mark_unavailable(outage.clone()), Some(Loss::ObjectsKept));
        assert_eq!(cache.mark_unavailable(outage), None);
        assert_eq!(count(&cache, "shop"), Err(Cause::Failed));
        assert!(cache.finish_list(None).newly_listed);
        assert_eq!(count(&cache, "shop"), Ok(Some(1)));
    }

    #[test]
    fn a_refusal_drops_the_objects() {
        let mut cache = listed_with(&["a"]);
        assert_eq!(cache.mark_unavailable(Unknown::new(Cause::Forbidden, "no")), Some(Loss::ObjectsDropped));
        assert_eq!(count(&cache, "shop"), Err(Cause::Forbidden));
        cache.finish_list(None);
        assert_eq!(count(&cache, "shop"), Ok(Some(0)));
    }

    #[test]
    fn a_policy_that_needs_more_fields_waits_for_a_relist() {
        let mut cache = listed_with(&["a"]).carry_over(&spec(&["/status"]), &spec(&["/status", "/spec"]));
        assert!(cache.has_fields_for(&spec(&["/status"])));
        assert_eq!(count(&cache, "shop"), Err(Cause::NotSynced));
        assert!(!cache.finish_list(None).has_more_fields);
        cache.start_list(None);
        cache.insert(widget("shop", "a", 1).into(), None);
        assert!(cache.finish_list(None).has_more_fields);
        assert_eq!(count(&cache, "shop"), Ok(Some(1)));
    }
}
