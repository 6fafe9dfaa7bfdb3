//! Names of kinds and objects.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

/// A kind of object, in any of its versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct GroupKind {
    /// Empty for the core group.
    pub group: Arc<str>,
    pub name: Arc<str>,
}

impl GroupKind {
    pub fn new(group: &str, name: &str) -> Self {
        Self { group: group.into(), name: name.into() }
    }

    /// The kind of an object with this `apiVersion` and `kind`.
    pub fn of(api_version: &str, name: &str) -> Self {
        Self::new(api_version.rsplit_once('/').map_or("", |(group, _)| group), name)
    }

    /// Whether it is the wildcard of a manifest.
    pub fn is_any(&self) -> bool {
        *self.group == *"*" && *self.name == *"*"
    }

    pub fn namespace() -> Self {
        Self::new("", "Namespace")
    }

    pub fn is_namespace(&self) -> bool {
        self.group.is_empty() && *self.name == *"Namespace"
    }

    pub fn is_secret(&self) -> bool {
        self.group.is_empty() && self.name.eq_ignore_ascii_case("Secret")
    }

    pub fn api_version(&self, version: &str) -> String {
        if self.group.is_empty() { version.into() } else { format!("{}/{version}", self.group) }
    }
}

impl fmt::Display for GroupKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// How the API server serves a kind, as a policy declares it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApiResource {
    pub(crate) kind: GroupKind,
    pub(crate) plural: String,
    pub(crate) namespaced: bool,
    pub(crate) versions: Vec<String>,
    /// Only the kind was named, so the plural and the scope are guesses, which discovery corrects.
    #[serde(default, rename = "guessed", skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_guessed: bool,
}

impl ApiResource {
    /// A resource in whichever version the cluster prefers.
    pub(crate) fn new(kind: GroupKind, plural: impl Into<String>, namespaced: bool) -> Self {
        Self { kind, plural: plural.into(), namespaced, versions: Vec::new(), is_guessed: false }
    }

    /// Whether its objects are in namespaces, if that is known.
    pub(crate) fn known_scope(&self) -> Option<bool> {
        (!self.is_guessed && !self.kind.is_any()).then_some(self.namespaced)
    }

    /// The API group; empty for the core group.
    pub fn group(&self) -> &str {
        &self.kind.group
    }

    /// Such as `Deployment`.
    pub fn kind(&self) -> &str {
        &self.kind.name
    }

    /// Such as `deployments`.
    pub fn plural(&self) -> &str {
        &self.plural
    }

    /// Whether its objects are in namespaces.
    pub fn is_namespaced(&self) -> bool {
        self.namespaced
    }

    /// The versions that the policies understand, best first; empty for whichever the cluster prefers.
    pub fn versions(&self) -> &[String] {
        &self.versions
    }

    /// The name that `oc` and RBAC messages use, such as `machines.machine.openshift.io`.
    pub(crate) fn qualified_name(&self) -> String {
        if self.kind.group.is_empty() { self.plural.clone() } else { format!("{}.{}", self.plural, self.kind.group) }
    }

    /// The `apiVersion` to give an object of which only the name is known.
    pub(crate) fn assumed_version(&self) -> String {
        self.kind.api_version(self.versions.first().map_or("v1", String::as_str))
    }
}

/// What makes two copies the same object, whatever their versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ObjectKey {
    pub kind: GroupKind,
    pub namespace: Option<Arc<str>>,
    pub name: Arc<str>,
}

/// Names one object.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reference {
    /// Such as `v1` or `apps/v1`.
    pub api_version: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<String>,
    /// The object's name.
    pub name: String,
}

impl Reference {
    pub(crate) fn new(api_version: &str, key: &ObjectKey) -> Self {
        Self {
            api_version: api_version.into(),
            kind: key.kind.name.to_string(),
            namespace: key.namespace.as_deref().map(Into::into),
            name: key.name.to_string(),
        }
    }

    pub(crate) fn key(&self) -> ObjectKey {
        ObjectKey {
            kind: GroupKind::of(&self.api_version, &self.kind),
            namespace: self.namespace.as_deref().map(Into::into),
            name: self.name.as_str().into(),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}
