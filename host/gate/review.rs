//! AdmissionReview v1 on the wire.

use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    checker::{Decision, Request},
    json,
    manifest::Operation,
    model::{Kind, Limits, Object},
    sandbox::Caller,
};

const API_VERSION: &str = "admission.k8s.io/v1";
const KIND: &str = "AdmissionReview";
/// Past this total the API server cuts every warning to 256 characters, and drops the rest.
const WARNINGS_IN_ALL: usize = 4096;
const LONGEST_WARNING: usize = 1024;
const LONGEST_DENIAL: usize = 8192;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an AdmissionReview")]
struct Review<'a> {
    #[serde(borrow)]
    api_version: Cow<'a, str>,
    request: Incoming<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a request")]
pub(super) struct Incoming<'a> {
    pub uid: String,
    #[serde(borrow)]
    kind: GroupKind<'a>,
    operation: Cow<'a, str>,
    sub_resource: Option<String>,
    namespace: Option<Cow<'a, str>>,
    #[serde(default)]
    user_info: User,
    object: Option<&'a RawValue>,
    old_object: Option<&'a RawValue>,
    dry_run: Option<bool>,
}

#[derive(Deserialize)]
struct GroupKind<'a> {
    #[serde(borrow, default)]
    group: Cow<'a, str>,
    #[serde(borrow)]
    kind: Cow<'a, str>,
}

#[derive(Default, Deserialize)]
struct User {
    username: Option<String>,
    groups: Option<Vec<String>>,
}

impl<'a> Incoming<'a> {
    pub fn parse(body: &'a [u8]) -> Result<Self, String> {
        // The parser's own words could quote the body, which may be a Secret's.
        let review: Review = serde_json::from_slice(body).map_err(|error| {
            let cause = json::cause(&error);
            let cause = if cause.starts_with("invalid") { "a field has the wrong type" } else { &cause };
            format!("{cause}, at line {} column {}", error.line(), error.column())
        })?;
        match (&*review.api_version, review.request.uid.as_str()) {
            (_, "") => Err("its request has no `uid`".into()),
            (API_VERSION, _) => Ok(review.request),
            _ => Err(format!("its `apiVersion` is not `{API_VERSION}`")),
        }
    }

    pub fn kind(&self) -> Kind {
        Kind::new(&self.kind.group, &self.kind.kind)
    }

    /// `None` for CONNECT, which stores nothing.
    pub fn into_request(self, limits: &Limits, mutating: bool) -> Result<Option<Request>, String> {
        let read = |raw: Option<&RawValue>, field: &str| {
            let text = json::compact(raw.ok_or_else(|| format!("the request has no `{field}`"))?.get());
            if json::is_deeper_than(&text, limits.nesting) {
                return Err(format!("`{field}` is nested more than {} levels deep (`--max-nesting`)", limits.nesting));
            }
            let mut object =
                Object::from_compact_json(&text).map_err(|error| format!("cannot read `{field}`: {error}"))?;
            let namespace = self.namespace.as_deref().filter(|namespace| !namespace.is_empty());
            // A request about a Namespace names it as its own namespace.
            let namespace = namespace.filter(|_| &*object.key.kind.name != "Namespace").map(Into::into);
            object.key.namespace = object.key.namespace.or(namespace);
            object.proposal = false;
            Ok(object)
        };
        let (operation, object, old) = match &*self.operation {
            "CREATE" => (Operation::Create, read(self.object, "object")?, None),
            "UPDATE" => (Operation::Update, read(self.object, "object")?, Some(read(self.old_object, "oldObject")?)),
            "DELETE" => (Operation::Delete, read(self.old_object, "oldObject")?, None),
            "CONNECT" => return Ok(None),
            _ => return Err("the request's `operation` is unknown".into()),
        };
        let caller = Caller {
            operation,
            subresource: self.sub_resource.unwrap_or_default(),
            user: self.user_info.username.unwrap_or_default(),
            groups: self.user_info.groups.unwrap_or_default(),
            dry_run: self.dry_run.unwrap_or(false),
        };
        Ok(Some(Request::new(caller, object, old, mutating)))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply<'a> {
    api_version: &'static str,
    kind: &'static str,
    response: Response<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'static str>,
}

#[derive(Serialize)]
struct Status {
    code: u16,
    reason: &'static str,
    message: String,
}

pub(super) fn reply(uid: &str, decision: &Decision) -> Vec<u8> {
    // The user sees one error only, so it holds every denial.
    let message = (!decision.denials.is_empty()).then(|| one_line(&decision.denials.join(" | "), LONGEST_DENIAL));
    let each = (WARNINGS_IN_ALL / decision.warnings.len().max(1)).clamp(256, LONGEST_WARNING);
    let response = Response {
        uid,
        allowed: message.is_none(),
        status: message.map(|message| Status { code: 403, reason: "Forbidden", message }),
        warnings: decision.warnings.iter().take(WARNINGS_IN_ALL / each).map(|it| one_line(it, each)).collect(),
        patch: decision.patch.as_ref().map(|patch| STANDARD.encode(patch.to_string())),
        patch_type: decision.patch.as_ref().map(|_| "JSONPatch"),
    };
    serde_json::to_vec(&Reply { api_version: API_VERSION, kind: KIND, response }).unwrap_or_default()
}

/// The API server drops a warning that holds a control character, and `oc` would print one in a denial as it is.
fn one_line(text: &str, most: usize) -> String {
    let hidden = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut line: Vec<char> = text.chars().map(|c| if hidden(c) { ' ' } else { c }).take(most + 1).collect();
    if line.len() > most {
        line.truncate(most - 1);
        line.push('…');
    }
    line.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn warnings_survive_the_api_servers_rules() {
        let warnings = (0..40).map(|n| format!("a/b: line\n{n}\t\u{1b}{}", "é".repeat(2000))).collect();
        let reply: Value = serde_json::from_slice(&reply("u", &Decision { warnings, ..Decision::default() })).unwrap();
        let sent: Vec<_> =
            reply["response"]["warnings"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        assert!(sent[0].starts_with("a/b: line 0  é") && !sent.concat().contains(char::is_control));
        assert_eq!(sent.concat().chars().count(), WARNINGS_IN_ALL);
    }

    #[test]
    fn a_patch_is_base64_and_comes_with_its_type() {
        let reply = reply("u", &Decision { patch: Some(json!([])), ..Decision::default() });
        let response = json!({"uid": "u", "allowed": true, "patch": "W10=", "patchType": "JSONPatch"});
        assert_eq!(serde_json::from_slice::<Value>(&reply).unwrap()["response"], response);
    }
}
