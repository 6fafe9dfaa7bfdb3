//! Finds the version and the path under which a cluster serves a kind.

use std::sync::Arc;

use http::StatusCode;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};

use super::client::{Cluster, Fault, encoded};
use crate::model::ApiResource;

/// A kind as a cluster serves it.
pub(super) struct Served<'a> {
    pub api: &'a ApiResource,
    pub api_version: Arc<str>,
}

impl Served<'_> {
    pub fn collection(&self, namespace: Option<&str>) -> String {
        let within = namespace.filter(|_| self.api.namespaced).map(|it| format!("/namespaces/{}", encoded(it)));
        format!("{}{}/{}", root(&self.api_version), within.unwrap_or_default(), self.api.plural)
    }

    pub fn object(&self, namespace: Option<&str>, name: &str) -> String {
        format!("{}/{}", self.collection(namespace), encoded(name))
    }
}

impl Cluster {
    /// As [`Self::discover`], but the last answer will do.
    pub(super) async fn served<'a>(&self, api: &'a ApiResource) -> Result<Served<'a>, Fault> {
        let known = self.versions().get(&api.kind).cloned();
        match known {
            Some(api_version) => Ok(Served { api, api_version }),
            None => self.discover(api).await,
        }
    }

    /// The best version that both the policies and the cluster know.
    pub(super) async fn discover<'a>(&self, api: &'a ApiResource) -> Result<Served<'a>, Fault> {
        self.versions().remove(&api.kind);
        let mut offered = self.versions_of(&api.kind.group).await?;
        offered.sort_by_key(|version| api.versions.iter().position(|wanted| wanted == version).unwrap_or(usize::MAX));
        for version in offered {
            let api_version: Arc<str> = api.kind.api_version(&version).into();
            let resources = match self.get::<APIResourceList>(&root(&api_version)).await {
                Err(fault) if fault.is(StatusCode::NOT_FOUND) => continue,
                listed => listed?.resources,
            };
            let Some(found) = resources.iter().find(|it| it.kind == *api.kind.name && !it.name.contains('/')) else {
                continue;
            };
            if (&found.name, found.namespaced) != (&api.plural, api.namespaced) {
                let scope = if found.namespaced { "namespaced" } else { "cluster-scoped" };
                return Err(Fault::Unusable(format!(
                    "it is served as the {scope} `{}`, not as the policy declares",
                    found.name
                )));
            }
            if !api.versions.is_empty() && !api.versions.contains(&version) {
                return Err(Fault::Unusable(format!(
                    "it is served as {version}, and the policies need {}",
                    api.versions.join(" or ")
                )));
            }
            self.versions().insert(api.kind.clone(), api_version.clone());
            return Ok(Served { api, api_version });
        }
        Err(Fault::NotServed)
    }

    /// The preferred version comes first.
    async fn versions_of(&self, group: &str) -> Result<Vec<String>, Fault> {
        if group.is_empty() {
            return Ok(vec!["v1".into()]);
        }
        match self.get::<APIGroup>(&format!("/apis/{group}")).await {
            Ok(APIGroup { mut versions, preferred_version, .. }) => {
                versions.sort_by_key(|version| Some(version) != preferred_version.as_ref());
                Ok(versions.into_iter().map(|it| it.version).collect())
            }
            Err(fault) if fault.is(StatusCode::NOT_FOUND) => Err(Fault::NotServed),
            Err(fault) => Err(fault),
        }
    }
}

fn root(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}
