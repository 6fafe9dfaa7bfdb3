use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use super::{Key, Kind, Origin, Reference};
use crate::json;

/// A Kubernetes object, kept as compact JSON text. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Object {
    pub(crate) key: Key,
    pub(crate) api_version: Arc<str>,
    pub(crate) uid: Option<Arc<str>>,
    pub(crate) resource_version: Option<Arc<str>>,
    /// In order of key.
    pub(crate) labels: Arc<[(Box<str>, Box<str>)]>,
    pub(crate) json: Arc<str>,
    /// Somebody would like to store it; it is not what is stored.
    pub(crate) proposal: bool,
    /// A missing field is unknown, not absent.
    pub(crate) excerpt: bool,
    /// The newest status time written in it, in microseconds since the epoch. Set when it is trimmed.
    pub(crate) written: Option<i64>,
    /// It holds only the fields that the loaded policies want.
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
        let required = |name: &'static str, path| {
            let word = field::<String>(text, path)?.filter(|word| !word.is_empty());
            word.map(Arc::<str>::from).ok_or(ObjectError::Missing(name))
        };
        let scalar = |field: Option<&RawValue>| {
            field.map(|raw| json::text(raw.get())).filter(|text| !text.is_empty()).map(Arc::<str>::from)
        };
        let (api_version, kind) = (required("apiVersion", "/apiVersion")?, required("kind", "/kind")?);
        let metadata = field::<Metadata>(text, "/metadata")?.unwrap_or_default();
        let name = scalar(metadata.name).or_else(|| scalar(metadata.generate_name));
        let labels = metadata.labels.into_iter().flatten();
        let resource_version = scalar(metadata.resource_version);
        Ok(Self {
            key: Key {
                kind: Kind::of(&api_version, &kind),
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
            written: None,
            trimmed: false,
            origin: None,
        })
    }

    /// Its kind, namespace and name.
    pub fn reference(&self) -> Reference {
        Reference::new(&self.api_version, &self.key)
    }

    pub(crate) fn label(&self, key: &str) -> Option<&str> {
        self.labels.iter().find(|(own, _)| **own == *key).map(|(_, value)| &**value)
    }
}

fn field<'a, T: Deserialize<'a>>(object: &'a str, path: &str) -> Result<Option<T>, ObjectError> {
    serde_json::from_str(json::at(object, path).unwrap_or("null"))
        .map_err(|error| ObjectError::Malformed(json::cause(&error)))
}
