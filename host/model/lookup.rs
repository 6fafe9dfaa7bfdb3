//! What a policy looks up, and why there may be no answer.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{ApiResource, GroupKind, Object, ObjectKey};
use crate::common::{
    lookup::{field_values, has_condition},
    selector::Selector,
};

/// One object by name, or the objects that match a selector.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Query {
    pub kind: GroupKind,
    pub namespace: Option<Arc<str>>,
    /// `None` for a list.
    pub name: Option<Arc<str>>,
    pub labels: Selector,
    /// Pairs of a type and a status, of which `status.conditions` must have one. Only for cached lists.
    pub conditions: Option<Arc<[(String, String)]>>,
    /// A value that an indexed field must have. Only for cached lists, which are never recorded.
    #[serde(skip)]
    pub field: Option<FieldValue>,
    /// Only the objects with a proposed change. Such a query is never sent to a cluster, or recorded.
    #[serde(skip)]
    pub only_proposed: bool,
}

/// One entry of an index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldValue {
    /// A JSON Pointer, in which a `*` step stands for every item or key.
    pub path: Arc<str>,
    pub value: Arc<str>,
}

impl FieldValue {
    /// The entries that an object has in the index on a field.
    pub fn all_in(object: &Object, path: &Arc<str>) -> impl Iterator<Item = Self> {
        field_values(&object.json, path).into_iter().map(|value| Self { path: path.clone(), value: value.into() })
    }
}

impl Query {
    /// Asks for every object of a kind in one namespace or, with `None`, in all.
    pub fn list(kind: GroupKind, namespace: Option<Arc<str>>) -> Self {
        Self {
            kind,
            namespace,
            name: None,
            labels: Selector::default(),
            conditions: None,
            field: None,
            only_proposed: false,
        }
    }

    /// Asks for the objects of a kind that have a proposed change.
    pub fn proposed(kind: GroupKind) -> Self {
        Self { only_proposed: true, ..Self::list(kind, None) }
    }

    /// Asks for one object.
    pub fn get(key: &ObjectKey) -> Self {
        Self { name: Some(key.name.clone()), ..Self::list(key.kind.clone(), key.namespace.clone()) }
    }

    pub fn matches(&self, object: &Object) -> bool {
        self.kind == object.key.kind
            && (object.proposal || !self.only_proposed)
            && (self.namespace.is_none() || self.namespace == object.key.namespace)
            && self.name.as_ref().is_none_or(|name| *name == object.key.name)
            && object.has_labels(&self.labels)
            && self.conditions.as_deref().is_none_or(|wanted| has_condition(&object.json, wanted))
            && self
                .field
                .as_ref()
                .is_none_or(|wanted| FieldValue::all_in(object, &wanted.path).any(|own| own == *wanted))
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.kind)?;
        if let Some(namespace) = &self.namespace {
            write!(f, "{namespace}/")?;
        }
        f.write_str(self.name.as_deref().unwrap_or("*"))?;
        if self.only_proposed {
            f.write_str(" with a proposed change")?;
        }
        for (condition_type, status) in self.conditions.as_deref().unwrap_or_default() {
            write!(f, " {condition_type}={status}")?;
        }
        if let Some(FieldValue { path, value }) = &self.field {
            write!(f, " {path}={value}")?;
        }
        if self.labels.0.is_empty() { Ok(()) } else { write!(f, " with {}", self.labels) }
    }
}

/// A get or a list that a policy wants answered by the API server itself, and not from any cache.
#[derive(Clone, Debug)]
pub struct UncachedRead {
    pub(crate) resource: ApiResource,
    pub(crate) query: Query,
}

impl UncachedRead {
    /// What to read.
    pub fn resource(&self) -> &ApiResource {
        &self.resource
    }

    /// `None` for a cluster-scoped kind, or for all namespaces.
    pub fn namespace(&self) -> Option<&str> {
        self.query.namespace.as_deref()
    }

    /// `None` for a list. The policy chooses the name, so escape it before it goes into a URL.
    pub fn name(&self) -> Option<&str> {
        self.query.name.as_deref()
    }

    /// The label selector of a list, as `kubectl -l` takes it. It may be empty.
    pub fn label_selector(&self) -> String {
        self.query.labels.to_string()
    }
}

impl fmt::Display for UncachedRead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.query.fmt(f)
    }
}

/// Answers uncached reads. An implementation may be an `async fn`.
pub trait ObjectReader: Send + Sync {
    /// The objects that match. An object that does not exist is an empty list, and never an error.
    fn read(&self, read: &UncachedRead) -> impl Future<Output = Result<Vec<Object>, Unknown>> + Send;
}

/// Why objects cannot be read. It never means that there are none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unknown {
    /// For a policy to branch on.
    pub cause: Cause,
    /// For the user: what is missing, and how to get it.
    pub message: String,
}

impl Unknown {
    /// Objects cannot be read, for this cause.
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into() }
    }

    pub(crate) fn not_synced(kind: &GroupKind) -> Self {
        Self::new(Cause::NotSynced, format!("the list of {kind} objects has not arrived yet"))
    }
}

/// The sort of an [`Unknown`]. The contract fixes these cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The input holds nothing of that kind there.
    NotCollected,
    /// The first list of the kind has not finished.
    NotSynced,
    /// RBAC or the configuration refuses the read.
    Forbidden,
    /// The cluster does not serve the kind.
    NotServed,
    /// Anything else, such as an API server that is down.
    Failed,
}
