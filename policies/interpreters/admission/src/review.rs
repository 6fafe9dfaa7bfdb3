//! One request, real or supposed, that is put to a program.

use std::{cell::OnceCell, collections::BTreeMap};

use plimsoll_sdk::{
    Api, Context, Reference, Result, Stop,
    meta::LabelSelector,
    prepared::{self, Untyped},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// The API server gives it to every Namespace.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Where a review's object is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// An admission request.
    Request,
    /// A cluster, or a dump of one. Nobody is known to have asked for anything.
    Stored,
    /// A file that is yet to be applied, so it also lacks the API server's defaults.
    Manifest,
}

/// An admission request with its objects.
#[derive(Clone)]
pub struct Review {
    /// Where the object is from.
    pub origin: Origin,
    /// The request as JSON, but for its objects.
    pub json: String,
    /// What matching needs of that.
    pub request: Request,
    /// For a delete, the stored object.
    pub object: Untyped,
    /// Only for an update.
    pub old: Option<Untyped>,
    /// The input is a cluster or a must-gather, rather than plain files.
    pub is_from_cluster: bool,
    metadata: OnceCell<Vec<Metadata>>,
}

/// The fields of an `admission.k8s.io/v1` request that say what it is about.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "Kubernetes' own fields")]
pub struct Request {
    pub kind: Named,
    pub resource: Named,
    pub request_resource: Option<Named>,
    pub sub_resource: String,
    pub name: String,
    pub namespace: String,
    pub operation: String,
}

/// A kind or a resource, in one version.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "Kubernetes' own fields")]
pub struct Named {
    pub group: String,
    pub version: String,
    #[serde(alias = "kind", alias = "resource")]
    pub name: String,
}

/// What matching needs of an object.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "Kubernetes' own fields")]
pub struct Metadata {
    pub name: String,
    pub generate_name: String,
    pub namespace: String,
    pub labels: BTreeMap<String, String>,
}

impl Metadata {
    /// Reads it from an object's JSON. YAML makes a number of a name such as `123`, which counts as its text.
    pub fn of(object: &str) -> Self {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Object {
            metadata: Fields,
        }
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Fields {
            name: Value,
            generate_name: Value,
            namespace: Value,
            labels: Option<BTreeMap<String, Value>>,
        }
        let text = |value| match value {
            Value::String(text) => text,
            Value::Null => String::new(),
            other => other.to_string(),
        };
        let fields = serde_json::from_str::<Object>(object).unwrap_or_default().metadata;
        Self {
            name: text(fields.name),
            generate_name: text(fields.generate_name),
            namespace: text(fields.namespace),
            labels: fields.labels.into_iter().flatten().map(|(key, value)| (key, text(value))).collect(),
        }
    }
}

impl Request {
    /// A review that someone has written by hand leaves out what its object says, and must match all the same.
    fn complete(&mut self, object: &Reference) {
        let (group, version) = object.api_version.rsplit_once('/').unwrap_or(("", &object.api_version));
        let named = |name| Named { group: group.into(), version: version.into(), name };
        if self.kind.name.is_empty() {
            self.kind = named(object.kind.clone());
        }
        if self.resource.name.is_empty() {
            self.resource = named(prepared::plural(&object.kind));
            self.name.clone_from(&object.name);
        }
        if self.namespace.is_empty() {
            self.namespace = object.namespace.clone().unwrap_or_default();
        }
    }
}

impl Review {
    /// The request under review, at admission.
    pub(crate) fn of_request(json: String, object: Untyped, old: Option<Untyped>) -> Result<Self> {
        let mut request: Request =
            serde_json::from_str(&json).map_err(|error| Stop::Failed(format!("cannot read the request: {error}")))?;
        request.complete(object.reference());
        Ok(Self {
            origin: Origin::Request,
            json,
            request,
            object,
            old,
            is_from_cluster: true,
            metadata: OnceCell::new(),
        })
    }

    /// A request that nobody made, as an audit supposes it.
    pub(crate) fn supposed(cx: &Context, operation: &str, object: Untyped, old: Option<Untyped>) -> Result<Self> {
        let Reference { api_version, kind, namespace, name } = object.reference();
        let (group, version) = api_version.rsplit_once('/').unwrap_or(("", api_version));
        let mut request = json!({
            "uid": "",
            "kind": {"group": group, "version": version, "kind": kind},
            "resource": {"group": group, "version": version, "resource": prepared::plural(kind)},
            "name": name,
            "operation": operation,
            "userInfo": {},
            "options": null,
        });
        if let (Some(namespace), Some(fields)) = (namespace, request.as_object_mut()) {
            fields.insert("namespace".into(), namespace.as_str().into());
        }
        let origin = if object.is_proposal() { Origin::Manifest } else { Origin::Stored };
        Ok(Self { origin, is_from_cluster: cx.time().is_some(), ..Self::of_request(request.to_string(), object, old)? })
    }

    /// The same review with no namespace, if the manifest names none. The host would take it to be in `default`.
    pub(crate) fn as_written(&self) -> Self {
        let mut review = self.clone();
        if self.metadata().iter().all(|own| own.namespace.is_empty()) {
            review.request.namespace.clear();
            let mut request: Map<String, Value> = serde_json::from_str(&self.json).unwrap_or_default();
            request.remove("namespace");
            review.json = Value::Object(request).to_string();
        }
        review
    }

    /// That of the object, and then of the old one.
    pub fn metadata(&self) -> &[Metadata] {
        self.metadata
            .get_or_init(|| [&self.object].into_iter().chain(&self.old).map(|it| Metadata::of(it.json())).collect())
    }

    /// Whether it deletes its object.
    pub fn is_delete(&self) -> bool {
        self.request.operation == "DELETE"
    }

    /// Whether it is about a Namespace.
    pub fn is_namespace(&self) -> bool {
        self.request.kind.group.is_empty() && self.request.kind.name == "Namespace"
    }

    /// The Namespace that the object is in. `None` for a cluster-scoped object.
    pub fn namespace_object(&self) -> Result<Option<Untyped>> {
        let name = &self.request.namespace;
        if name.is_empty() || self.is_namespace() {
            return Ok(None);
        }
        let missing = || Stop::Undecided(format!("it needs the Namespace `{name}`, which is not in the input"));
        prepared::get(&Api::named("", "Namespace"), None, name)?.map(Some).ok_or_else(missing)
    }

    /// Whether a selector takes the object's Namespace. A Namespace is in itself, and other cluster-scoped objects pass.
    pub fn is_in(&self, selector: &LabelSelector, own: &Metadata) -> Result<bool> {
        let (name, mut labels) = if self.is_namespace() {
            (&own.name, own.labels.clone())
        } else if self.request.namespace.is_empty() {
            return Ok(true);
        } else if !needs_namespaces(selector) {
            (&self.request.namespace, BTreeMap::new())
        } else {
            let namespace = self.namespace_object()?;
            (&self.request.namespace, namespace.map(|it| Metadata::of(it.json()).labels).unwrap_or_default())
        };
        labels.insert(NAME_LABEL.into(), name.clone());
        Ok(selector.matches(&labels))
    }
}

/// Whether [`Review::is_in`] takes a lookup for this selector.
pub(crate) fn needs_namespaces(selector: &LabelSelector) -> bool {
    selector.keys().any(|key| key != NAME_LABEL)
}
