//! Finds the version under which a cluster serves a kind.

use http::StatusCode;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResource};
use kube::{api::GetParams, core::Request};

use super::{client::Cluster, error::ApiError, served::ServedResource};
use crate::model::ApiResource;

impl Cluster {
    /// As [`Self::discover`], but an earlier answer is reused.
    pub(in crate::cluster) async fn discover_cached(&self, api: &ApiResource) -> Result<ServedResource, ApiError> {
        let known = self.served_versions().get(&api.kind).cloned();
        match known {
            Some(served) => Ok(served),
            None => self.discover(api).await,
        }
    }

    /// The best version that both the policies and the cluster know.
    pub(in crate::cluster) async fn discover(&self, api: &ApiResource) -> Result<ServedResource, ApiError> {
        self.served_versions().remove(&api.kind);
        let mut versions = self.group_versions(api.group()).await?;
        versions.sort_by_key(|version| api.versions.iter().position(|wanted| wanted == version).unwrap_or(usize::MAX));
        for version in versions {
            if let Some(found) = self.find_resource(api, &version).await? {
                check_declaration(api, &version, &found)?;
                let api = ApiResource { plural: found.name, namespaced: found.namespaced, ..api.clone() };
                let served = ServedResource::new(&api, &version);
                self.served_versions().insert(api.kind.clone(), served.clone());
                return Ok(served);
            }
        }
        Err(ApiError::NotServed)
    }

    /// How the cluster serves a kind that no policy declares.
    #[cfg(feature = "cli")]
    pub(in crate::cluster) async fn describe_kind(&self, api: &ApiResource) -> Result<ApiResource, ApiError> {
        for version in self.group_versions(api.group()).await? {
            if let Some(found) = self.find_resource(api, &version).await? {
                return Ok(ApiResource { plural: found.name, namespaced: found.namespaced, ..api.clone() });
            }
        }
        Err(ApiError::NotServed)
    }

    /// The versions of an API group, the preferred one first.
    async fn group_versions(&self, group: &str) -> Result<Vec<String>, ApiError> {
        if group.is_empty() {
            return Ok(vec!["v1".into()]);
        }
        let request = Request::new("/apis").get(group, &GetParams::default())?;
        match self.client().request(request).await.map_err(ApiError::from) {
            Ok(APIGroup { mut versions, preferred_version, .. }) => {
                versions.sort_by_key(|version| Some(version) != preferred_version.as_ref());
                Ok(versions.into_iter().map(|listed| listed.version).collect())
            }
            Err(error) if error.has_status(StatusCode::NOT_FOUND) => Err(ApiError::NotServed),
            Err(error) => Err(error),
        }
    }

    /// A kind's entry in the discovery document of one version. Its subresources have the same kind, and are skipped.
    async fn find_resource(&self, api: &ApiResource, version: &str) -> Result<Option<APIResource>, ApiError> {
        let listed = if api.group().is_empty() {
            self.client().list_core_api_resources(version).await
        } else {
            self.client().list_api_group_resources(&api.kind.api_version(version)).await
        };
        let is_wanted = |resource: &APIResource| resource.kind == api.kind() && !resource.name.contains('/');
        match listed.map_err(ApiError::from) {
            Ok(listed) => Ok(listed.resources.into_iter().find(is_wanted)),
            Err(error) if error.has_status(StatusCode::NOT_FOUND) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// Fails unless the cluster serves a kind as the policies declare it.
fn check_declaration(api: &ApiResource, version: &str, found: &APIResource) -> Result<(), ApiError> {
    if !api.is_guessed && (found.name != api.plural || found.namespaced != api.namespaced) {
        let scope = if found.namespaced { "namespaced" } else { "cluster-scoped" };
        let message = format!("it is served as the {scope} `{}`, not as the policy declares", found.name);
        return Err(ApiError::Invalid(message));
    }
    if !api.versions.is_empty() && !api.versions.iter().any(|wanted| wanted == version) {
        let message = format!("it is served as {version}, and the policies need {}", api.versions.join(" or "));
        return Err(ApiError::Invalid(message));
    }
    Ok(())
}
