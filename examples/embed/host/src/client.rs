//! Reads objects of any kind with kube, and turns its answers into Plimsoll's.

use std::{collections::HashMap, sync::Arc, time::Duration};

use kube::{
    Api, Client,
    api::{DynamicObject, ListParams, TypeMeta},
    discovery,
};
use plimsoll::{ApiResource, Cause, Object, ObjectReader, UncachedRead, Unknown};
use tokio::{sync::Mutex, time::timeout};

/// Shorter than the webhook's timeout, so that the policy's `on-failure` decides and not the API server.
const READ_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct ClusterClient {
    client: Client,
    /// The served version of each resource, by qualified name.
    discovered: Arc<Mutex<HashMap<String, discovery::ApiResource>>>,
}

/// The objects of one kind, in one namespace or in all.
pub struct Collection {
    pub api: Api<DynamicObject>,
    types: TypeMeta,
}

impl ClusterClient {
    pub fn new(client: Client) -> Self {
        Self { client, discovered: Arc::default() }
    }

    pub async fn collection(&self, resource: &ApiResource, namespace: Option<&str>) -> Result<Collection, Unknown> {
        let served = self.discover(resource).await?;
        let api = match namespace {
            Some(namespace) => Api::namespaced_with(self.client.clone(), namespace, &served),
            None => Api::all_with(self.client.clone(), &served),
        };
        Ok(Collection { api, types: TypeMeta { api_version: served.api_version, kind: served.kind } })
    }

    async fn discover(&self, resource: &ApiResource) -> Result<discovery::ApiResource, Unknown> {
        let name = format!("{}.{}", resource.plural(), resource.group());
        if let Some(served) = self.discovered.lock().await.get(&name) {
            return Ok(served.clone());
        }
        let not_served = || Unknown::new(Cause::NotServed, format!("the cluster does not serve {name}"));
        let group = match discovery::group(&self.client, resource.group()).await {
            Err(kube::Error::Discovery(_)) => return Err(not_served()),
            result => result.map_err(unknown)?,
        };
        let candidates = match resource.versions() {
            [] => group.resources_by_stability(),
            versions => versions.iter().flat_map(|version| group.versioned_resources(version)).collect(),
        };
        let (served, _) = candidates.into_iter().find(|(api, _)| api.kind == resource.kind()).ok_or_else(not_served)?;
        self.discovered.lock().await.insert(name, served.clone());
        Ok(served)
    }

    async fn read_objects(&self, read: &UncachedRead) -> Result<Vec<Object>, Unknown> {
        let collection = self.collection(read.resource(), read.namespace()).await?;
        let objects = if let Some(name) = read.name() {
            Vec::from_iter(collection.api.get_opt(name).await.map_err(unknown)?)
        } else {
            let selector = ListParams::default().labels(&read.label_selector());
            collection.api.list(&selector).await.map_err(unknown)?.items
        };
        objects.into_iter().map(|object| collection.convert(object)).collect()
    }
}

impl ObjectReader for ClusterClient {
    async fn read(&self, read: &UncachedRead) -> Result<Vec<Object>, Unknown> {
        let timed_out = |_| Unknown::new(Cause::Failed, format!("reading {read} timed out"));
        timeout(READ_TIMEOUT, self.read_objects(read)).await.map_err(timed_out)?
    }
}

impl Collection {
    pub fn convert(&self, mut object: DynamicObject) -> Result<Object, Unknown> {
        // The items in a list of a built-in kind do not name their kind.
        object.types = Some(self.types.clone());
        let failed = |message: String| Unknown::new(Cause::Failed, message);
        let json = serde_json::to_string(&object).map_err(|error| failed(error.to_string()))?;
        Object::from_json(&json).map_err(|error| failed(error.to_string()))
    }
}

/// A failed read is never an empty one: the policy learns that it cannot tell.
pub fn unknown(error: kube::Error) -> Unknown {
    let cause = match &error {
        kube::Error::Api(status) if status.is_forbidden() => Cause::Forbidden,
        kube::Error::Api(status) if status.is_not_found() => Cause::NotServed,
        _ => Cause::Failed,
    };
    Unknown::new(cause, error.to_string())
}
