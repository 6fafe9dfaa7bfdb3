//! Lists and uncached reads.

use std::{sync::Arc, time::Duration};

use http::{Method, StatusCode};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    client::{Cluster, Fault, encoded},
    discovery::Served,
};
use crate::{
    common::{
        json::{self, Projection},
        selector::Selector,
    },
    model::{ApiResource, Cause, EventKind, Object, ObjectReader, Scope, UncachedRead, Unknown},
    policy::WatchSpec,
};

const PAGE: usize = 500;
/// A continue token lasts about five minutes, so a list that expires this often will never finish.
const MAX_RESTARTS: usize = 3;
const FRESH_READ_TIMEOUT: Duration = Duration::from_secs(5);

/// One consistent list.
pub(super) struct List {
    pub objects: Vec<Object>,
    pub resource_version: String,
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: PageMetadata,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageMetadata {
    resource_version: Option<String>,
    r#continue: Option<String>,
}

impl Served<'_> {
    /// Items of a built-in kind's list lack their `apiVersion` and `kind`.
    pub fn parse(&self, text: &str) -> Result<Object, Fault> {
        let mut text = Projection::everything().project(&json::compact(text));
        if json::pointer(&text, "/kind").is_none() && text.starts_with("{\"") {
            text.insert_str(1, &format!(r#""apiVersion":"{}","kind":"{}","#, self.api_version, self.api.kind));
        }
        Object::from_compact_json(&text)
            .map_err(|error| Fault::Unusable(format!("it sent a malformed object: {error}")))
    }
}

impl Cluster {
    /// Where a kind is listed and watched.
    pub(super) fn scope(&self, wanted: &WatchSpec) -> Scope {
        let namespace = wanted
            .namespace
            .clone()
            .or_else(|| self.chosen_namespace().filter(|_| !wanted.has_explicit_namespace).map(Arc::from));
        Scope { kind: wanted.api.kind.clone(), namespace: namespace.filter(|_| wanted.api.namespaced) }
    }

    /// `keep` sees each object as its page arrives, so that a large list is never held whole.
    pub(super) async fn list(
        &self,
        served: &Served<'_>,
        namespace: Option<&str>,
        labels: &Selector,
        keep: impl Fn(Object) -> Object,
    ) -> Result<List, Fault> {
        let first =
            format!("{}?limit={PAGE}&labelSelector={}", served.collection(namespace), encoded(&labels.to_string()));
        let (mut path, mut objects, mut restarts) = (first.clone(), Vec::new(), 0);
        loop {
            let body = match self.request(Method::GET, &path, None).await {
                Err(fault) if fault.is(StatusCode::GONE) && restarts < MAX_RESTARTS => {
                    (path, objects, restarts) = (first.clone(), Vec::new(), restarts + 1);
                    continue;
                }
                body => body?,
            };
            let malformed =
                |error| Fault::Unusable(format!("it sent a malformed list: {}", json::error_message(&error)));
            let Page { metadata, items } = serde_json::from_str(&body).map_err(malformed)?;
            for item in items.into_iter().flatten() {
                objects.push(keep(served.parse(item.get())?));
            }
            match metadata.r#continue.filter(|token| !token.is_empty()) {
                Some(token) => path = format!("{first}&continue={}", encoded(&token)),
                None => return Ok(List { objects, resource_version: metadata.resource_version.unwrap_or_default() }),
            }
        }
    }

    /// A GET without a resourceVersion, which the API server answers from storage.
    pub(super) async fn get_one(
        &self,
        served: &Served<'_>,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Option<Object>, Fault> {
        // No object has such a name, and the API server would take it for part of the path.
        if [name, namespace.unwrap_or("-")].iter().any(|it| matches!(*it, "" | "." | "..") || it.contains(['/', '%'])) {
            return Ok(None);
        }
        match self.request(Method::GET, &served.object(namespace, name), None).await {
            Err(Fault::Refused { code: StatusCode::NOT_FOUND, about_object: true, .. }) => Ok(None),
            body => served.parse(&body?).map(Some),
        }
    }
}

impl ObjectReader for Cluster {
    async fn read(&self, UncachedRead { resource: api, query }: &UncachedRead) -> Result<Vec<Object>, Unknown> {
        let namespace = query.namespace.as_deref();
        let read = async {
            let served = self.served(api).await?;
            match &query.name {
                Some(name) => self.get_one(&served, namespace, name).await.map(Vec::from_iter),
                None => self.list(&served, namespace, &query.labels, |object| object).await.map(|list| list.objects),
            }
        };
        let late = |_| Err(Fault::Unreachable(format!("no answer in {FRESH_READ_TIMEOUT:?}")));
        tokio::time::timeout(FRESH_READ_TIMEOUT, read).await.unwrap_or_else(late).map_err(|fault| {
            if fault.is(StatusCode::NOT_FOUND) {
                self.versions().remove(&api.kind);
            }
            unknown(api, namespace, if query.name.is_some() { "get" } else { "list" }, &self.doubt(fault))
        })
    }
}

/// Words a failed read for a policy and its user.
pub(super) fn unknown(api: &ApiResource, namespace: Option<&str>, verb: &str, fault: &Fault) -> Unknown {
    let resource = api.qualified_name();
    let (cause, message) = match fault {
        Fault::NotServed => (Cause::NotServed, format!("the cluster does not serve `{resource}`")),
        _ if fault.is(StatusCode::FORBIDDEN) => {
            let place = namespace.map_or("across the cluster".into(), |namespace| format!("in `{namespace}`"));
            (
                Cause::Forbidden,
                format!(
                    "the permission to {verb} `{resource}` {place} is missing; `plimsoll manifests` prints the RBAC"
                ),
            )
        }
        _ => (Cause::Failed, format!("cannot {verb} `{resource}`: {fault}")),
    };
    Unknown { cause, message }
}

/// The events that give one list to a checker.
pub(super) fn listing(scope: &Scope, objects: Vec<Object>) -> impl Iterator<Item = EventKind> + use<> {
    let (first, last) = (EventKind::ListStarted(scope.clone()), EventKind::ListFinished(scope.clone()));
    [first].into_iter().chain(objects.into_iter().map(EventKind::Snapshot)).chain([last])
}
