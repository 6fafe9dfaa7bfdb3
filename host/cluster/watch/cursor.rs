//! A position in one kind's history, and the watch request that continues from it.

use std::{pin::Pin, sync::Arc};

use futures::{AsyncBufRead, AsyncBufReadExt};
use kube::{api::WatchParams, core::Status};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    cluster::api::{ApiError, Cluster, ServedResource},
    common::json,
    model::{EventKind, Object},
};

/// The API server ends each watch after this long, which lets the transport tell a quiet one from a dead one.
const WATCH_SECONDS: u32 = 60;

pub(super) struct Cursor {
    pub served: ServedResource,
    pub namespace: Option<Arc<str>>,
    pub label_selector: String,
    /// Of the last list, event or bookmark.
    pub resource_version: String,
}

/// The body of a watch: one JSON event on each line.
pub(super) struct WatchStream(Pin<Box<dyn AsyncBufRead + Send>>);

#[derive(Deserialize)]
struct WatchEvent<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

impl Cursor {
    pub async fn open(&self, cluster: &Cluster) -> Result<WatchStream, ApiError> {
        let params = WatchParams::default().timeout(WATCH_SECONDS).labels(&self.label_selector);
        let request = self.served.requests(self.namespace.as_deref())?.watch(&params, &self.resource_version)?;
        Ok(WatchStream(Box::pin(cluster.client().request_stream(request).await?)))
    }

    /// Whether the store is now behind this position, as it is after etcd has been restored from a backup. The API server
    /// accepts a watch from a revision that lies in its future, and sends nothing until it gets there.
    pub async fn is_ahead_of_store(&self, cluster: &Cluster) -> Result<bool, ApiError> {
        let current = cluster.current_revision(&self.served, self.namespace.as_deref()).await?;
        // An aggregated API may have revisions that are not numbers, and so cannot be compared.
        let revisions = (self.resource_version.parse::<u64>(), current.parse::<u64>());
        Ok(matches!(revisions, (Ok(ours), Ok(current)) if ours > current))
    }

    /// Advances to the next change, whose object passes through `trim`. `None` when the API server has ended the watch.
    pub async fn next_change(
        &mut self,
        stream: &mut WatchStream,
        trim: impl Fn(Object) -> Object,
    ) -> Result<Option<EventKind>, ApiError> {
        loop {
            let mut line = Vec::new();
            stream.0.read_until(b'\n', &mut line).await.map_err(|error| ApiError::unreachable(&error))?;
            // The next watch repeats an event that was cut short.
            if !line.ends_with(b"\n") {
                return Ok(None);
            }
            if let Some(change) = self.advance(&line, &trim)? {
                return Ok(Some(change));
            }
        }
    }

    /// Moves past one event. `None` for a bookmark.
    fn advance(&mut self, line: &[u8], trim: impl Fn(Object) -> Object) -> Result<Option<EventKind>, ApiError> {
        let malformed = |error| ApiError::malformed("event", &error);
        let event: WatchEvent = serde_json::from_slice(line).map_err(malformed)?;
        let text = json::compact(event.object.get());
        let object = || self.served.parse(&text).map(&trim);
        let change = match event.r#type {
            "ADDED" => Some(EventKind::Added(object()?)),
            "MODIFIED" => Some(EventKind::Modified(object()?)),
            "DELETED" => Some(EventKind::Deleted(object()?)),
            "ERROR" => return Err(serde_json::from_str::<Status>(&text).map_err(malformed)?.into()),
            _ => None,
        };
        if let Some(resource_version) = json::pointer(&text, "/metadata/resourceVersion") {
            self.resource_version = json::text(resource_version).into_owned();
        }
        Ok(change)
    }
}
