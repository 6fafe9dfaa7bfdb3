//! How far each watched kind's stored objects may lag behind the cluster.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use crate::model::GroupKind;

/// Written by the watchers, and read for a metric. Clones share their state.
#[derive(Clone, Default)]
pub(crate) struct CacheAges(Arc<Mutex<BTreeMap<GroupKind, Connection>>>);

#[derive(Clone, Copy)]
enum Connection {
    Open,
    ClosedSince(Instant),
}

impl Connection {
    fn age(self) -> Duration {
        match self {
            Self::Open => Duration::ZERO,
            Self::ClosedSince(closed) => closed.elapsed(),
        }
    }
}

impl CacheAges {
    /// Each listed kind, and how long it has been without a watch.
    pub fn all(&self) -> Vec<(String, Duration)> {
        self.lock().iter().map(|(kind, connection)| (kind.to_string(), connection.age())).collect()
    }

    pub(super) fn age(&self, kind: &GroupKind) -> Duration {
        self.lock().get(kind).map_or(Duration::ZERO, |connection| connection.age())
    }

    /// A list has finished, and ages until its watch opens.
    pub(super) fn listed(&self, kind: &GroupKind) {
        self.lock().insert(kind.clone(), Connection::ClosedSince(Instant::now()));
    }

    pub(super) fn watch_opened(&self, kind: &GroupKind) {
        self.lock().insert(kind.clone(), Connection::Open);
    }

    /// A watch that failed to open leaves the age running.
    pub(super) fn watch_closed(&self, kind: &GroupKind) {
        if let Some(connection @ Connection::Open) = self.lock().get_mut(kind) {
            *connection = Connection::ClosedSince(Instant::now());
        }
    }

    pub(super) fn retain(&self, mut keep: impl FnMut(&GroupKind) -> bool) {
        self.lock().retain(|kind, _| keep(kind));
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<GroupKind, Connection>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
