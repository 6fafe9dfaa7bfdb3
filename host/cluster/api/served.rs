//! A kind as a cluster serves it.

use kube::{
    Resource,
    core::{DynamicObject, GroupVersionKind, Request},
};

use super::error::ApiError;
use crate::{
    common::json::{self, Projection},
    model::{ApiResource, Object},
};

/// A kind in the version in which a cluster serves it.
#[derive(Clone)]
pub(crate) struct ServedResource {
    resource: kube::core::ApiResource,
    namespaced: bool,
}

impl ServedResource {
    pub(super) fn new(api: &ApiResource, version: &str) -> Self {
        let kind = GroupVersionKind::gvk(api.group(), version, api.kind());
        Self { resource: kube::core::ApiResource::from_gvk_with_plural(&kind, &api.plural), namespaced: api.namespaced }
    }

    /// A builder of requests for the objects in one namespace or, with `None`, in all.
    pub fn requests(&self, namespace: Option<&str>) -> Result<Request, ApiError> {
        match namespace.filter(|_| self.namespaced) {
            Some(namespace) if !is_path_segment(namespace) => {
                Err(ApiError::Invalid(format!("`{namespace}` is not the name of a namespace")))
            }
            namespace => Ok(Request::new(DynamicObject::url_path(&self.resource, namespace))),
        }
    }

    /// Reads an object, and adds the `apiVersion` and `kind` that the items of a built-in kind's list lack.
    pub fn parse(&self, text: &str) -> Result<Object, ApiError> {
        let mut text = Projection::everything().project(&json::compact(text));
        if json::pointer(&text, "/kind").is_none() && text.starts_with("{\"") {
            let kube::core::ApiResource { api_version, kind, .. } = &self.resource;
            text.insert_str(1, &format!(r#""apiVersion":"{api_version}","kind":"{kind}","#));
        }
        Object::from_compact_json(&text)
            .map_err(|error| ApiError::Invalid(format!("it sent a malformed object: {error}")))
    }
}

/// Whether a name can be part of a path. A policy chooses names, and must not be able to choose paths: the API server
/// decodes a path before it routes it, so percent-encoding alone is no guard.
pub(super) fn is_path_segment(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%'])
}
