//! The objects and the policies' memory. Admission reads them from other threads, so each lock is held only briefly
//! and never across a call to a policy.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard},
};

use foldhash::HashMap;

use super::Subject;
use crate::{
    manifest::{Wanted, WantedKind},
    model::{Cause, Key, Kind, Object, Query, Unknown},
};

type Place = (Option<Arc<str>>, Arc<str>);

pub(super) struct Store {
    shelves: BTreeMap<Kind, RwLock<Shelf>>,
    memory: Arc<RwLock<HashMap<Subject, Arc<[u8]>>>>,
}

/// What is known of one kind.
#[derive(Clone, Default)]
pub(super) struct Shelf {
    objects: BTreeMap<Place, Arc<Object>>,
    /// The namespaces in which an object that is not here does not exist. `None` stands for all.
    pub listed: BTreeSet<Option<Arc<str>>>,
    pub unavailable: Option<Unknown>,
    /// While a list is under way, the objects that it has not yet confirmed.
    pub unconfirmed: Option<BTreeSet<Key>>,
    /// What earlier policies wanted of the objects now here. Until the next list, nobody can be shown more.
    pub cut_for: Vec<WantedKind>,
}

impl Store {
    pub fn new(wanted: &Wanted) -> Self {
        let shelves = wanted.kinds.keys().map(|kind| (kind.clone(), RwLock::default())).collect();
        Self { shelves, memory: Arc::default() }
    }

    /// The store for another set of policies. Requests in flight keep this one.
    pub fn carry_over(&self, old: &Wanted, new: &Wanted) -> Self {
        let shelves = new.kinds.iter().map(|(kind, wanted)| {
            let unsynced = || {
                let message = format!("the list of {kind} objects has not arrived yet");
                Shelf { unavailable: Some(Unknown { cause: Cause::NotSynced, message }), ..Shelf::default() }
            };
            let mut shelf = self.read(kind).map_or_else(unsynced, |shelf| shelf.clone());
            let narrower = old.kinds.get(kind).filter(|old| !old.covers(wanted) && !shelf.cut_for.contains(old));
            shelf.cut_for.extend(narrower.cloned());
            (kind.clone(), shelf.into())
        });
        Self { shelves: shelves.collect(), memory: self.memory.clone() }
    }

    pub fn read(&self, kind: &Kind) -> Option<RwLockReadGuard<'_, Shelf>> {
        self.shelves.get(kind).map(|shelf| shelf.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn write(&self, kind: &Kind) -> Option<RwLockWriteGuard<'_, Shelf>> {
        self.shelves.get(kind).map(|shelf| shelf.write().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn get(&self, key: &Key) -> Option<Arc<Object>> {
        self.read(&key.kind)?.objects.get(&place(key)).cloned()
    }

    pub fn all(&self, kind: &Kind) -> Vec<Arc<Object>> {
        self.read(kind).map(|shelf| shelf.objects.values().cloned().collect()).unwrap_or_default()
    }

    pub fn recall(&self, subject: &Subject) -> Option<Arc<[u8]>> {
        self.memory.read().unwrap_or_else(PoisonError::into_inner).get(subject).cloned()
    }

    /// Empty memory is none.
    pub fn remember(&self, subject: &Subject, memory: Arc<[u8]>) {
        let mut all = self.memory.write().unwrap_or_else(PoisonError::into_inner);
        if memory.is_empty() {
            all.remove(subject)
        } else {
            all.insert(subject.clone(), memory)
        };
    }
}

impl Shelf {
    pub fn insert(&mut self, object: Arc<Object>) -> Option<Arc<Object>> {
        self.unconfirmed.as_mut().map(|unconfirmed| unconfirmed.remove(&object.key));
        self.objects.insert(place(&object.key), object)
    }

    pub fn remove(&mut self, key: &Key) -> Option<Arc<Object>> {
        self.objects.remove(&place(key))
    }

    pub fn is_listed(&self, namespace: &Option<Arc<str>>) -> bool {
        self.listed.contains(&None) || self.listed.contains(namespace) || namespace.is_none() && !self.listed.is_empty()
    }

    pub fn can_show(&self, scope: &WantedKind) -> bool {
        self.cut_for.iter().all(|earlier| earlier.covers(scope))
    }

    /// The objects at hand that match, whether or not there could be others.
    pub fn matching(&self, query: &Query) -> Vec<Arc<Object>> {
        let from = (query.namespace.clone(), query.name.clone().unwrap_or_else(|| "".into()));
        let candidates = self.objects.range(from..).map(|(_, object)| object);
        let in_reach =
            candidates.take_while(|object| query.namespace.is_none() || object.key.namespace == query.namespace);
        let most = if query.name.is_some() { 1 } else { usize::MAX };
        in_reach.take(most).filter(|object| query.matches(object)).cloned().collect()
    }
}

fn place(key: &Key) -> Place {
    (key.namespace.clone(), key.name.clone())
}
