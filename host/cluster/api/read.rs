//! Lists and uncached reads.

use std::time::Duration;

use http::StatusCode;
use kube::api::{GetParams, ListParams};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::timeout;

use super::{
    client::Cluster,
    error::ApiError,
    served::{ServedResource, is_path_segment},
};
use crate::{
    model::{EventKind, Object, ObjectReader, Scope, UncachedRead, Unknown},
    policy::WatchSpec,
};

const PAGE_SIZE: u32 = 500;
/// A continue token lasts about five minutes, so a list whose token expires this often will never finish.
const MAX_RESTARTS: usize = 3;
const UNCACHED_READ_TIMEOUT: Duration = Duration::from_secs(5);

/// One consistent list.
pub(crate) struct List<T> {
    pub items: Vec<T>,
    #[cfg_attr(not(feature = "service"), expect(dead_code, reason = "only a watch continues from a list"))]
    pub resource_version: String,
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: kube::core::ListMeta,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

impl Cluster {
    /// Where a kind is listed and watched.
    pub(in crate::cluster) fn scope(&self, spec: &WatchSpec) -> Scope {
        let namespace = if !spec.api.namespaced {
            None
        } else if spec.has_explicit_namespace || spec.namespace.is_some() {
            spec.namespace.clone()
        } else {
            self.namespace_filter().cloned()
        };
        Scope { kind: spec.api.kind.clone(), namespace }
    }

    /// Reads every page. `reduce` gets each object as its page arrives, so that a large list is never held whole.
    pub(in crate::cluster) async fn list<T>(
        &self,
        served: &ServedResource,
        namespace: Option<&str>,
        params: ListParams,
        reduce: impl Fn(Object) -> T,
    ) -> Result<List<T>, ApiError> {
        let requests = served.requests(namespace)?;
        let mut params = params.limit(PAGE_SIZE);
        let mut items = Vec::new();
        let mut restarts = 0;
        loop {
            let body = match self.client().request_text(requests.list(&params)?).await.map_err(ApiError::from) {
                Err(error)
                    if error.has_status(StatusCode::GONE)
                        && params.continue_token.is_some()
                        && restarts < MAX_RESTARTS =>
                {
                    restarts += 1;
                    params.continue_token = None;
                    items.clear();
                    continue;
                }
                body => body?,
            };
            let page: Page = serde_json::from_str(&body).map_err(|error| ApiError::malformed("list", &error))?;
            for item in page.items.unwrap_or_default() {
                items.push(reduce(served.parse(item.get())?));
            }
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(List { items, resource_version: page.metadata.resource_version.unwrap_or_default() });
            }
        }
    }

    /// The store's revision now. A list without a resourceVersion is never answered from a stale cache.
    #[cfg(feature = "service")]
    pub(in crate::cluster) async fn current_revision(
        &self,
        served: &ServedResource,
        namespace: Option<&str>,
    ) -> Result<String, ApiError> {
        let request = served.requests(namespace)?.list_metadata(&ListParams::default().limit(1))?;
        let body = self.client().request_text(request).await?;
        let page: Page = serde_json::from_str(&body).map_err(|error| ApiError::malformed("list", &error))?;
        Ok(page.metadata.resource_version.unwrap_or_default())
    }

    /// A GET without a resourceVersion, which the API server answers from storage.
    pub(in crate::cluster) async fn get(
        &self,
        served: &ServedResource,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Option<Object>, ApiError> {
        // No object can have such a name or namespace.
        if !is_path_segment(name) || !namespace.is_none_or(is_path_segment) {
            return Ok(None);
        }
        let request = served.requests(namespace)?.get(name, &GetParams::default())?;
        match self.client().request_text(request).await.map_err(ApiError::from) {
            Ok(body) => served.parse(&body).map(Some),
            Err(error) if error.is_missing_object() => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn read_uncached(&self, read: &UncachedRead) -> Result<Vec<Object>, ApiError> {
        let served = self.discover_cached(read.resource()).await?;
        if let Some(name) = read.name() {
            return Ok(Vec::from_iter(self.get(&served, read.namespace(), name).await?));
        }
        let params = ListParams::default().labels(&read.label_selector());
        Ok(self.list(&served, read.namespace(), params, |object| object).await?.items)
    }
}

impl ObjectReader for Cluster {
    async fn read(&self, read: &UncachedRead) -> Result<Vec<Object>, Unknown> {
        let error = match timeout(UNCACHED_READ_TIMEOUT, self.read_uncached(read)).await {
            Ok(Ok(objects)) => return Ok(objects),
            Ok(Err(error)) => error,
            Err(_) => ApiError::Unreachable(format!("no answer in {UNCACHED_READ_TIMEOUT:?}")),
        };
        // The version that was discovered is no longer served.
        if error.has_status(StatusCode::NOT_FOUND) {
            self.served_versions().remove(&read.resource().kind);
        }
        let verb = if read.name().is_some() { "get" } else { "list" };
        Err(self.mask_during_warm_up(error).to_unknown(verb, read.resource(), read.namespace()))
    }
}

/// The events that give one list to a checker.
pub(crate) fn list_events(scope: &Scope, objects: Vec<Object>) -> impl Iterator<Item = EventKind> + use<> {
    let started = EventKind::ListStarted(scope.clone());
    let finished = EventKind::ListFinished(scope.clone());
    [started].into_iter().chain(objects.into_iter().map(EventKind::Snapshot)).chain([finished])
}
