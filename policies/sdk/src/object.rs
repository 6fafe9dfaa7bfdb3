use std::{fmt, ops::Deref};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::parse::parse;

/// Names one object.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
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
    /// Empty for the core group.
    pub(crate) fn group(&self) -> &str {
        self.api_version.rsplit_once('/').map_or("", |(group, _)| group)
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

/// An object as the host hands it over.
#[derive(Clone, Debug, Default)]
pub(crate) struct RawObject {
    pub reference: Reference,
    pub json: String,
    pub proposal: bool,
    pub excerpt: bool,
    pub fresh: bool,
}

/// A change as the host hands it over.
#[derive(Clone, Debug)]
pub(crate) struct RawChange {
    pub stored: Option<RawObject>,
    pub proposed: Option<RawObject>,
}

/// A change to one object that is yet to be made.
#[derive(Clone, Debug)]
pub struct Change<T> {
    /// What the cluster holds. `None` for a creation, and for a manifest with no cluster beside it.
    pub stored: Option<Object<T>>,
    /// What it would hold. `None` for a deletion.
    pub proposed: Option<Object<T>>,
}

/// A Kubernetes object read as a `T`, to which it dereferences.
#[derive(Clone, Debug)]
pub struct Object<T> {
    value: T,
    raw: RawObject,
}

impl<T: DeserializeOwned> Object<T> {
    pub(crate) fn parse(raw: RawObject) -> Result<Self, String> {
        match parse(&raw.json) {
            Ok(value) => Ok(Self { value, raw }),
            Err(cause) => Err(format!("cannot read {}: {cause}", raw.reference)),
        }
    }
}

#[cfg(feature = "prepared")]
impl Object<()> {
    pub(crate) fn untyped(raw: RawObject) -> Self {
        Self { value: (), raw }
    }
}

impl<T> Object<T> {
    /// Its kind, namespace and name.
    pub fn reference(&self) -> &Reference {
        &self.raw.reference
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.raw.reference.name
    }

    /// Its namespace, unless it is cluster-scoped.
    pub fn namespace(&self) -> Option<&str> {
        self.raw.reference.namespace.as_deref()
    }

    /// The declared fields, as JSON.
    pub fn json(&self) -> &str {
        &self.raw.json
    }

    /// It is a proposal, not a stored object: a manifest, an edit, or the object of an admission request.
    pub fn is_proposal(&self) -> bool {
        self.raw.proposal
    }

    /// It is a partial object, such as a paste or the output of `oc describe`, so a missing field is unknown
    /// rather than absent.
    pub fn is_excerpt(&self) -> bool {
        self.raw.excerpt
    }

    /// It was read from the API server, uncached, after the event arrived.
    pub fn is_fresh(&self) -> bool {
        self.raw.fresh
    }

    /// The value alone.
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
