//! Reads an AdmissionReview.
//!
//! kube has these types too, but would build a tree of every object. Here the objects stay raw text until a policy wants
//! them, so a Secret is never parsed.

use std::{borrow::Cow, fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    common::json,
    model::{
        AdmissionInfo, GroupKind, Limit, Limits, Object, ObjectKey, Operation, Problem, ProblemKind, carries_other_kind,
    },
    policy::PolicySet,
};

pub(super) const API_VERSION: &str = "admission.k8s.io/v1";

/// The request in an `admission.k8s.io/v1` AdmissionReview. It borrows the body that it was read from.
pub struct AdmissionRequest<'a> {
    fields: RequestFields<'a>,
    limits: Limits,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an AdmissionReview")]
struct Envelope<'a> {
    #[serde(borrow)]
    api_version: Cow<'a, str>,
    request: RequestFields<'a>,
}

/// It serialises without its objects.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "a request")]
struct RequestFields<'a> {
    uid: String,
    #[serde(borrow)]
    kind: RequestKind<'a>,
    #[serde(borrow, default)]
    resource: RequestResource<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sub_resource: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_kind: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_resource: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_sub_resource: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<Cow<'a, str>>,
    operation: Cow<'a, str>,
    #[serde(default)]
    user_info: UserInfo<'a>,
    #[serde(skip_serializing)]
    object: Option<&'a RawValue>,
    #[serde(skip_serializing)]
    old_object: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dry_run: Option<bool>,
    options: Option<&'a RawValue>,
}

#[derive(Deserialize, Serialize)]
struct RequestKind<'a> {
    #[serde(borrow, default)]
    group: Cow<'a, str>,
    #[serde(borrow, default)]
    version: Cow<'a, str>,
    #[serde(borrow)]
    kind: Cow<'a, str>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct RequestResource<'a> {
    #[serde(borrow)]
    group: Cow<'a, str>,
    #[serde(borrow)]
    version: Cow<'a, str>,
    #[serde(borrow)]
    resource: Cow<'a, str>,
}

#[derive(Default, Deserialize, Serialize)]
struct UserInfo<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    username: Option<String>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    uid: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra: Option<&'a RawValue>,
}

/// A request with its objects parsed.
#[derive(Clone, Debug)]
pub(crate) struct Write {
    pub info: Arc<AdmissionInfo>,
    /// For a delete, the stored object.
    pub object: Arc<Object>,
    /// Only for an update.
    pub old: Option<Arc<Object>>,
}

impl Write {
    pub fn new(info: AdmissionInfo, object: Object, old: Option<Object>) -> Self {
        let object = Object { proposal: info.operation != Operation::Delete, ..object };
        Self { info: info.into(), object: object.into(), old: old.map(Arc::new) }
    }
}

impl<'a> AdmissionRequest<'a> {
    /// Reads the body that the API server sent. No error quotes it, since it may hold a Secret.
    pub fn from_json(body: &'a [u8], limits: &Limits) -> Result<Self, Problem> {
        if body.len() > limits.request_size.bytes() {
            return Err(Self::too_large(limits));
        }
        let malformed = |cause: &str| Problem::input(None, format!("this is not an AdmissionReview: {cause}"));
        let Envelope { api_version, request } = serde_json::from_slice(body).map_err(|error| {
            let cause = json::error_message(&error);
            // serde's "invalid type" and "invalid value" go on to quote the value.
            let cause = if cause.starts_with("invalid") { "a field has the wrong type" } else { &cause };
            malformed(&format!("{cause}, at line {} column {}", error.line(), error.column()))
        })?;
        if request.uid.is_empty() {
            Err(malformed("its request has no `uid`"))
        } else if api_version != API_VERSION {
            Err(malformed(&format!("its `apiVersion` is not `{API_VERSION}`")))
        } else {
            Ok(Self { fields: request, limits: *limits })
        }
    }

    pub(crate) fn too_large(limits: &Limits) -> Problem {
        let message =
            format!("the review is larger than {} ({})", limits.request_size, limits.name(Limit::RequestSize));
        Problem::new(ProblemKind::Limit, message)
    }

    pub(super) fn uid(&self) -> &str {
        &self.fields.uid
    }

    /// The kind that the request acts on. That of a subresource's parent is known only if a policy declares it.
    pub(super) fn kind(&self, policies: &PolicySet) -> Option<GroupKind> {
        let RequestFields { kind, resource, .. } = &self.fields;
        if !self.carries_other_kind() {
            return Some(GroupKind::new(&kind.group, &kind.kind));
        }
        let mut declared = policies.enabled.iter().flat_map(|policy| policy.views()).map(|view| &view.usage.api);
        declared
            .find(|api| api.plural == resource.resource && api.group() == resource.group)
            .map(|api| api.kind.clone())
    }

    fn carries_other_kind(&self) -> bool {
        self.fields.sub_resource.as_deref().is_some_and(carries_other_kind)
    }

    /// `None` for a connection that no policy can review.
    pub(super) fn parse_write(&self, kind: &GroupKind) -> Result<Option<Write>, String> {
        let fields = &self.fields;
        let new_object = || self.parse_object(kind, fields.object, "object");
        let old_object = || self.parse_object(kind, fields.old_object, "oldObject");
        let (operation, object, old) = match &*fields.operation {
            "CREATE" => (Operation::Create, new_object()?, None),
            "UPDATE" => (Operation::Update, new_object()?, Some(old_object()?)),
            "DELETE" => (Operation::Delete, old_object()?, None),
            "CONNECT" if self.carries_other_kind() => (Operation::Create, new_object()?, None),
            "CONNECT" => return Ok(None),
            _ => return Err("the request's `operation` is unknown".into()),
        };
        let info = AdmissionInfo {
            operation,
            subresource: fields.sub_resource.clone().unwrap_or_default(),
            user: fields.user_info.username.clone().unwrap_or_default(),
            groups: fields.user_info.groups.clone().unwrap_or_default(),
            dry_run: fields.dry_run.unwrap_or(false),
            json: serde_json::to_string(fields).map_err(|error| error.to_string())?,
        };
        Ok(Some(Write::new(info, object, old)))
    }

    fn parse_object(&self, kind: &GroupKind, raw: Option<&RawValue>, field: &str) -> Result<Object, String> {
        let text = json::compact(raw.ok_or_else(|| format!("the request has no `{field}`"))?.get());
        let levels = self.limits.nesting;
        if json::is_deeper_than(&text, levels) {
            let limit = self.limits.name(Limit::Nesting);
            return Err(format!("`{field}` is nested more than {levels} levels deep ({limit})"));
        }
        let namespace = self.fields.namespace.as_deref().filter(|namespace| !namespace.is_empty()).map(Into::into);
        if self.carries_other_kind() {
            let name = self.fields.name.as_deref().ok_or("the request has no `name`")?.into();
            let api_version = kind.api_version(&self.fields.resource.version);
            return Ok(Object::carried(ObjectKey { kind: kind.clone(), namespace, name }, &api_version, &text));
        }
        let mut object = Object::from_compact_json(&text).map_err(|error| format!("cannot read `{field}`: {error}"))?;
        object.proposal = false;
        // A request about a Namespace names it as its own namespace.
        if object.key.namespace.is_none() && !object.key.kind.is_namespace() {
            object.key.namespace = namespace;
        }
        Ok(object)
    }
}

/// It leaves the objects out, since one may be a Secret.
impl fmt::Debug for AdmissionRequest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RequestFields { uid, kind, operation, .. } = &self.fields;
        f.debug_struct("AdmissionRequest")
            .field("uid", uid)
            .field("kind", &kind.kind)
            .field("operation", operation)
            .finish_non_exhaustive()
    }
}
