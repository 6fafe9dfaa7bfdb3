//! Puts a case's object, or its AdmissionReview, to a policy.

use std::sync::Arc;

use serde_json::Value;

use super::inventory::{Inventory, whole};
use crate::{
    authoring::cases::request::request_about,
    model::{AdmissionInfo, GroupKind, Object, ObjectKey, Operation},
    policy::{
        Policy,
        call::{Call, Occasion},
    },
};

/// The messages of the violations, or why there is no verdict.
pub(super) fn violations(policy: &Policy, subject: &Value, inventory: Inventory) -> Result<Vec<String>, String> {
    let (mut request, object, old) = match subject.get("request") {
        Some(Value::Object(request)) if subject.get("kind").is_some_and(|kind| kind == "AdmissionReview") => {
            let side = |key| request.get(key).filter(|value| !value.is_null()).map(object_of);
            (request.clone(), side("object"), side("oldObject"))
        }
        _ => (request_about(&object_of(subject)), Some(object_of(subject)), None),
    };
    request.retain(|key, _| key != "object" && key != "oldObject");
    let (operation, object, old) = match (object, old) {
        (_, Some(old)) if request.get("operation").is_some_and(|own| own == "DELETE") => (Operation::Delete, old, None),
        (Some(object), None) => (Operation::Create, object, None),
        (Some(object), old) => (Operation::Update, object, old),
        (None, _) => return Err("the request has no `object`".into()),
    };
    if object.key.kind.is_secret() {
        return Err("no policy is shown a Secret".into());
    }
    let info = AdmissionInfo {
        operation,
        subresource: String::new(),
        user: String::new(),
        groups: Vec::new(),
        dry_run: false,
        json: Value::Object(request).to_string(),
    };
    let result = policy.call(Call {
        occasion: Occasion::Admission,
        subject: Some(object.reference()),
        object: Some(whole(object)),
        old: old.map(whole),
        admission: Some(info.into()),
        entry: None,
        memory: None,
        parameters: Arc::default(),
        time: None,
        time_reached: None,
        is_creation: false,
        follows_gap: false,
        order_guessed: false,
        lookups: Box::new(inventory),
        deadline: None,
    });
    let outcome = result.outcome.map_err(|error| format!("the policy failed: {error}"))?;
    match outcome.undecided.first() {
        Some(entry) => Err(format!("the policy could not decide: {}", entry.reason)),
        None => Ok(outcome.findings.into_iter().map(|unverified| unverified.finding.message).collect()),
    }
}

/// gator asks no more of an object than a kind.
pub(super) fn object_of(value: &Value) -> Object {
    let json = value.to_string();
    Object::from_compact_json(&json).unwrap_or_else(|_| {
        let text = |pointer| value.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let namespace = Some(text("/metadata/namespace")).filter(|name| !name.is_empty()).map(Into::into);
        let kind = GroupKind::of(text("/apiVersion"), text("/kind"));
        Object::carried(ObjectKey { kind, namespace, name: text("/metadata/name").into() }, text("/apiVersion"), &json)
    })
}
