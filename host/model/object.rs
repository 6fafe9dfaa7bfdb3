use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use super::{GroupKind, ObjectKey, Origin, Reference};
use crate::common::{json, selector::Selector};

/// A Kubernetes object, kept as compact JSON text. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Object {
    pub(crate) key: ObjectKey,
    pub(crate) api_version: Arc<str>,
    pub(crate) uid: Option<Arc<str>>,
    pub(crate) resource_version: Option<Arc<str>>,
    /// In order of key.
    pub(crate) labels: Arc<[(Box<str>, Box<str>)]>,
    pub(crate) json: Arc<str>,
    /// It is yet to be applied, and is not what the cluster stores.
    pub(crate) proposal: bool,
    /// Only part of it is known, so a missing field is unknown rather than absent.
    pub(crate) excerpt: bool,
    /// The newest status time in it, in microseconds since the epoch. It is found when the object is trimmed.
    pub(crate) latest_status_time: Option<i64>,
    /// It holds only the fields that the loaded policies declare.
    pub(crate) trimmed: bool,
    pub(crate) origin: Option<Arc<dyn Origin>>,
}

/// Why some JSON is not a Kubernetes object.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ObjectError {
    /// It is not JSON, or its `apiVersion`, `kind` or `metadata` has the wrong type.
    #[error("{0}")]
    Malformed(String),
    /// It lacks a field that every object has.
    #[error("the object has no `{0}`")]
    Missing(&'static str),
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a map")]
struct Metadata<'a> {
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    generate_name: Option<&'a RawValue>,
    namespace: Option<&'a RawValue>,
    uid: Option<&'a RawValue>,
    resource_version: Option<&'a RawValue>,
    labels: Option<BTreeMap<Box<str>, &'a RawValue>>,
}

impl Object {
    /// Reads one object. It needs an `apiVersion`, a `kind` and a name; without a `resourceVersion` it is a proposal.
    pub fn from_json(text: &str) -> Result<Self, ObjectError> {
        serde_json::from_str::<IgnoredAny>(text).map_err(|error| ObjectError::Malformed(error.to_string()))?;
        Self::from_compact_json(&json::compact(text))
    }

    /// As [`Self::from_json`], for valid JSON that has no white space between its tokens. It reads no further than the
    /// header, which comes first.
    pub(crate) fn from_compact_json(text: &str) -> Result<Self, ObjectError> {
        let api_version = required_string(text, "/apiVersion", "apiVersion")?;
        let kind = required_string(text, "/kind", "kind")?;
        let metadata = field::<Metadata>(text, "/metadata")?.unwrap_or_default();
        let name = scalar(metadata.name).or_else(|| scalar(metadata.generate_name));
        let labels = metadata.labels.unwrap_or_default().into_iter();
        let resource_version = scalar(metadata.resource_version);
        Ok(Self {
            key: ObjectKey {
                kind: GroupKind::of(&api_version, &kind),
                namespace: scalar(metadata.namespace),
                name: name.ok_or(ObjectError::Missing("metadata.name"))?,
            },
            api_version,
            uid: scalar(metadata.uid),
            labels: labels.map(|(key, value)| (key, json::text(value.get()).into())).collect(),
            json: text.into(),
            proposal: resource_version.is_none(),
            resource_version,
            excerpt: false,
            latest_status_time: None,
            trimmed: false,
            origin: None,
        })
    }

    /// What a request to a subresource carries, such as a Scale, under the name of the object that it acts on.
    pub(crate) fn carried(key: ObjectKey, api_version: &str, json: &str) -> Self {
        Self {
            key,
            api_version: api_version.into(),
            uid: None,
            resource_version: None,
            labels: Arc::default(),
            json: json.into(),
            proposal: false,
            excerpt: false,
            latest_status_time: None,
            trimmed: false,
            origin: None,
        }
    }

    /// Its kind, namespace and name.
    pub fn reference(&self) -> Reference {
        Reference::new(&self.api_version, &self.key)
    }

    pub(crate) fn has_labels(&self, selector: &Selector) -> bool {
        selector.matches(|wanted| self.labels.iter().find(|(key, _)| **key == *wanted).map(|(_, value)| &**value))
    }
}

fn required_string(object: &str, path: &str, name: &'static str) -> Result<Arc<str>, ObjectError> {
    match field::<String>(object, path)? {
        Some(value) if !value.is_empty() => Ok(value.into()),
        _ => Err(ObjectError::Missing(name)),
    }
}

/// A metadata field as text, since YAML makes a number of a name such as `123`. An empty field counts as absent.
fn scalar(field: Option<&RawValue>) -> Option<Arc<str>> {
    let text = json::text(field?.get());
    if text.is_empty() { None } else { Some(text.into()) }
}

fn field<'a, T: Deserialize<'a>>(object: &'a str, path: &str) -> Result<Option<T>, ObjectError> {
    serde_json::from_str(json::pointer(object, path).unwrap_or("null"))
        .map_err(|error| ObjectError::Malformed(json::error_message(&error)))
}
