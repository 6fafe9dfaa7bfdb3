//! Reads the whole stored copy of an object that a plan would change.

use kube::api::ListParams;

use super::api::{ApiError, Cluster};
use crate::model::{ApiResource, GroupKind, Object, Unknown};

impl Cluster {
    /// The objects of a kind with a name, in one namespace or in any. `declared` is the kind as the policies know it.
    pub(crate) async fn find(
        &self,
        kind: &GroupKind,
        declared: Option<&ApiResource>,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Vec<Object>, Unknown> {
        let plural = kind.name.to_lowercase();
        let guess = ApiResource::new(kind.clone(), plural, namespace.is_some());
        let mut api = declared.cloned().unwrap_or(guess);
        let found = async {
            if declared.is_none() {
                api = self.describe_kind(&api).await?;
            }
            let served = self.discover_cached(&api).await?;
            if api.namespaced && namespace.is_none() {
                let params = ListParams::default().fields(&format!("metadata.name={name}"));
                return Ok(self.list(&served, None, params, |object| object).await?.items);
            }
            Ok(Vec::from_iter(self.get(&served, namespace, name).await?))
        };
        match found.await {
            Ok(objects) => Ok(objects),
            Err(ApiError::NotServed) => Ok(Vec::new()),
            Err(error) => Err(error.to_unknown("get", &api, namespace)),
        }
    }
}
