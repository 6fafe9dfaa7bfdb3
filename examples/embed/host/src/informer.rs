//! Lists and watches one kind, and tells the checker what it sees and what it cannot see.

use std::{pin::pin, time::Duration};

use futures::TryStreamExt;
use kube::{
    ResourceExt,
    api::{ListParams, WatchEvent, WatchParams},
};
use plimsoll::{Event, Unknown, WatchSpec};
use tokio::{sync::mpsc::UnboundedSender, task::JoinHandle, time::sleep};

use crate::client::{ClusterClient, Collection, unknown};

const RETRY_DELAY: Duration = Duration::from_secs(5);

/// A task that runs until this is dropped.
pub struct Informer {
    pub spec: WatchSpec,
    task: JoinHandle<()>,
}

impl Informer {
    pub fn start(spec: WatchSpec, client: ClusterClient, events: UnboundedSender<Event>) -> Self {
        let task = tokio::spawn(ListWatch { spec: spec.clone(), client, events }.run());
        Self { spec, task }
    }
}

impl Drop for Informer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

struct ListWatch {
    spec: WatchSpec,
    client: ClusterClient,
    events: UnboundedSender<Event>,
}

impl ListWatch {
    async fn run(self) {
        while !self.events.is_closed() {
            if let Err(why) = self.list_and_watch().await {
                self.send(Event::unavailable(self.spec.resource(), why));
                self.send(Event::flush());
                sleep(RETRY_DELAY).await;
            }
        }
    }

    /// Returns when the watch has expired, and the kind must be relisted.
    async fn list_and_watch(&self) -> Result<(), Unknown> {
        let collection = self.client.collection(self.spec.resource(), self.spec.namespace()).await?;
        let mut resource_version = self.list(&collection).await?;
        let selector = WatchParams::default().labels(&self.spec.label_selector());
        loop {
            let mut watch = pin!(collection.api.watch(&selector, &resource_version).await.map_err(unknown)?);
            while let Some(watch_event) = watch.try_next().await.map_err(unknown)? {
                let (event, object): (fn(_) -> _, _) = match watch_event {
                    WatchEvent::Added(object) => (Event::added, object),
                    WatchEvent::Modified(object) => (Event::modified, object),
                    WatchEvent::Deleted(object) => (Event::deleted, object),
                    WatchEvent::Bookmark(bookmark) => {
                        resource_version = bookmark.metadata.resource_version;
                        continue;
                    }
                    WatchEvent::Error(_) => return Ok(()),
                };
                resource_version = object.resource_version().unwrap_or_default();
                self.send(event(collection.convert(object)?));
            }
        }
    }

    /// Returns the resourceVersion to watch from.
    async fn list(&self, collection: &Collection) -> Result<String, Unknown> {
        let (resource, namespace) = (self.spec.resource(), self.spec.namespace());
        let selector = ListParams::default().labels(&self.spec.label_selector());
        let list = collection.api.list(&selector).await.map_err(unknown)?;
        self.send(Event::list_started(resource, namespace));
        for object in list.items {
            self.send(Event::snapshot(collection.convert(object)?));
        }
        self.send(Event::list_finished(resource, namespace));
        self.send(Event::flush());
        Ok(list.metadata.resource_version.unwrap_or_default())
    }

    fn send(&self, event: Event) {
        // The channel closes only when the host stops, and `run` then ends.
        drop(self.events.send(event));
    }
}
