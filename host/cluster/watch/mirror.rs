//! Keeps a copy of every object of one cluster-scoped kind.

use std::{collections::BTreeMap, sync::Arc};

use tokio::sync::{mpsc, watch};

use super::{
    cache_ages::CacheAges,
    watcher::{Update, Watcher, WatcherContext},
};
use crate::{
    cluster::api::Cluster,
    model::{ApiResource, Cause, EventKind, Object},
    policy::{WatchSpec, manifest::Usage},
};

#[derive(Clone, Default)]
pub(crate) struct Mirrored {
    /// By name. `None` until the first list. An outage or a refusal leaves them as they were.
    pub objects: Option<BTreeMap<Arc<str>, Object>>,
    /// Why they cannot be listed now.
    pub error: Option<String>,
}

/// Lists and watches on tokio, until every receiver has gone.
pub(crate) fn mirror(cluster: Cluster, api: ApiResource) -> watch::Receiver<Mirrored> {
    let (updates, mut received) = mpsc::channel(1);
    let context = WatcherContext {
        cluster,
        keeps_whole_objects: true,
        updates,
        synced: watch::channel(true).1,
        cache_ages: CacheAges::default(),
        admission_cache: None,
    };
    let watcher = Watcher::new(context, 0, WatchSpec::of(&Usage::new(api)));
    let (mirrored, receiver) = watch::channel(Mirrored::default());
    tokio::spawn(async move {
        let apply_updates = async {
            while let Some(Update { events, .. }) = received.recv().await {
                mirrored.send_modify(|mirrored| events.into_iter().for_each(|event| mirrored.apply(event)));
            }
        };
        tokio::select! {
            _ = watcher.run() => {}
            () = apply_updates => {}
            () = mirrored.closed() => {}
        }
    });
    receiver
}

impl Mirrored {
    fn apply(&mut self, event: EventKind) {
        match event {
            EventKind::ListStarted(_) => *self = Self { objects: Some(BTreeMap::new()), error: None },
            EventKind::Snapshot(object) | EventKind::Added(object) | EventKind::Modified(object) => {
                self.objects.get_or_insert_default().insert(object.key.name.clone(), object);
            }
            EventKind::Deleted(object) => drop(self.objects.get_or_insert_default().remove(&object.key.name)),
            EventKind::Unavailable(_, why) => {
                if why.cause == Cause::NotServed {
                    self.objects = Some(BTreeMap::new());
                }
                self.error = Some(why.message);
            }
            _ => {}
        }
    }
}
