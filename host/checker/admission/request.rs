//! Reads an AdmissionReview.
//!
//! kube has these types too, but would build a tree of every object. Here the objects stay raw text until a policy wants
//! them, so a Secret is never parsed.

use std::{borrow::Cow, fmt, sync::Arc};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    common::json,
    model::{AdmissionInfo, GroupKind, Limit, Limits, Object, Operation, Problem, ProblemKind},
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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a request")]
struct RequestFields<'a> {
    uid: String,
    #[serde(borrow)]
    kind: RequestKind<'a>,
    operation: Cow<'a, str>,
    sub_resource: Option<String>,
    namespace: Option<Cow<'a, str>>,
    #[serde(default)]
    user_info: UserInfo,
    object: Option<&'a RawValue>,
    old_object: Option<&'a RawValue>,
    dry_run: Option<bool>,
}

#[derive(Deserialize)]
struct RequestKind<'a> {
    #[serde(borrow, default)]
    group: Cow<'a, str>,
    #[serde(borrow)]
    kind: Cow<'a, str>,
}

#[derive(Default, Deserialize)]
struct UserInfo {
    username: Option<String>,
    groups: Option<Vec<String>>,
}

/// A request with its objects parsed.
#[derive(Debug)]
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

    pub(super) fn kind(&self) -> GroupKind {
        GroupKind::new(&self.fields.kind.group, &self.fields.kind.kind)
    }

    /// `None` for CONNECT, which stores nothing.
    pub(super) fn parse_write(&self) -> Result<Option<Write>, String> {
        let fields = &self.fields;
        let new_object = || self.parse_object(fields.object, "object");
        let old_object = || self.parse_object(fields.old_object, "oldObject");
        let (operation, object, old) = match &*fields.operation {
            "CREATE" => (Operation::Create, new_object()?, None),
            "UPDATE" => (Operation::Update, new_object()?, Some(old_object()?)),
            "DELETE" => (Operation::Delete, old_object()?, None),
            "CONNECT" => return Ok(None),
            _ => return Err("the request's `operation` is unknown".into()),
        };
        let info = AdmissionInfo {
            operation,
            subresource: fields.sub_resource.clone().unwrap_or_default(),
            user: fields.user_info.username.clone().unwrap_or_default(),
            groups: fields.user_info.groups.clone().unwrap_or_default(),
            dry_run: fields.dry_run.unwrap_or(false),
        };
        Ok(Some(Write::new(info, object, old)))
    }

    fn parse_object(&self, raw: Option<&RawValue>, field: &str) -> Result<Object, String> {
        let text = json::compact(raw.ok_or_else(|| format!("the request has no `{field}`"))?.get());
        let levels = self.limits.nesting;
        if json::is_deeper_than(&text, levels) {
            let limit = self.limits.name(Limit::Nesting);
            return Err(format!("`{field}` is nested more than {levels} levels deep ({limit})"));
        }
        let mut object = Object::from_compact_json(&text).map_err(|error| format!("cannot read `{field}`: {error}"))?;
        object.proposal = false;
        // A request about a Namespace names it as its own namespace.
        if object.key.namespace.is_none() && &*object.key.kind.name != "Namespace" {
            let namespace = self.fields.namespace.as_deref();
            object.key.namespace = namespace.filter(|namespace| !namespace.is_empty()).map(Into::into);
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
