//! An object as the test host keeps it.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;

use crate::{
    common::{json, selector::Selector},
    object::Reference,
    resource::Api,
};

/// A kind in any of its versions: its group and its name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct GroupKind(String, String);

impl From<&Api> for GroupKind {
    fn from(api: &Api) -> Self {
        Self(api.group.into(), api.kind.into())
    }
}

/// What makes two copies the same object, whatever their versions.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ObjectKey {
    pub kind: GroupKind,
    pub namespace: Option<Arc<str>>,
    pub name: String,
}

impl From<&Reference> for ObjectKey {
    fn from(reference: &Reference) -> Self {
        Self {
            kind: GroupKind(reference.group().into(), reference.kind.clone()),
            namespace: reference.namespace.as_deref().map(Into::into),
            name: reference.name.clone(),
        }
    }
}

#[derive(Clone)]
pub(super) struct StoredObject {
    pub reference: Reference,
    /// The whole object, as compact JSON.
    pub json: String,
    pub is_proposal: bool,
    labels: BTreeMap<String, String>,
}

impl StoredObject {
    pub fn new(object: &Value) -> Self {
        let json = object.to_string();
        let field = |path| json::pointer(&json, path).map(json::text).filter(|text| !text.is_empty()).map(String::from);
        let reference = Reference {
            api_version: field("/apiVersion").unwrap_or_default(),
            kind: field("/kind").unwrap_or_default(),
            namespace: field("/metadata/namespace"),
            name: field("/metadata/name").or(field("/metadata/generateName")).unwrap_or_default(),
        };
        let is_proposal = field("/metadata/resourceVersion").is_none();
        let labels = json::members(json::pointer(&json, "/metadata/labels").unwrap_or_default())
            .map(|(key, value)| (json::text(key).into(), json::text(value).into()))
            .collect();
        Self { reference, json, is_proposal, labels }
    }

    pub fn key(&self) -> ObjectKey {
        ObjectKey::from(&self.reference)
    }

    pub fn matches(&self, selector: &Selector) -> bool {
        selector.matches(|key| self.labels.get(key).map(String::as_str))
    }
}
