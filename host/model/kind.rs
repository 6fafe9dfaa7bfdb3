use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

/// A kind of object, in any of its versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Kind {
    /// Empty for the core group.
    pub group: Arc<str>,
    pub name: Arc<str>,
}

impl Kind {
    pub fn new(group: &str, name: &str) -> Self {
        Self { group: group.into(), name: name.into() }
    }

    pub fn of(api_version: &str, name: &str) -> Self {
        Self::new(api_version.rsplit_once('/').map_or("", |(group, _)| group), name)
    }

    pub fn is_secret(&self) -> bool {
        self.group.is_empty() && self.name.eq_ignore_ascii_case("Secret")
    }

    pub fn api_version(&self, version: &str) -> String {
        if self.group.is_empty() { version.into() } else { format!("{}/{version}", self.group) }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// What makes two copies the same object, whatever their versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Key {
    pub kind: Kind,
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
    pub(crate) fn new(api_version: &str, key: &Key) -> Self {
        Self {
            api_version: api_version.into(),
            kind: key.kind.name.to_string(),
            namespace: key.namespace.as_deref().map(Into::into),
            name: key.name.to_string(),
        }
    }

    pub(crate) fn key(&self) -> Key {
        Key {
            kind: Kind::of(&self.api_version, &self.kind),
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
