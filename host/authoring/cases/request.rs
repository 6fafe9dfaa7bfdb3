//! The admission request that a test stands for.

use serde_json::{Map, Value, json};

use crate::{common::kinds::plural, model::Object};

/// The fields of a request that follow from its object. The others are empty, as in Gatekeeper's audit.
pub(super) fn request_about(object: &Object) -> Map<String, Value> {
    let key = &object.key;
    let version = object.api_version.rsplit('/').next();
    let mut request = Map::from_iter([
        ("uid".into(), json!("")),
        ("kind".into(), json!({"group": key.kind.group, "version": version, "kind": key.kind.name})),
        ("resource".into(), json!({"group": key.kind.group, "version": version, "resource": plural(&key.kind.name)})),
        ("name".into(), json!(key.name)),
        ("operation".into(), json!("")),
        ("userInfo".into(), json!({})),
        ("options".into(), Value::Null),
    ]);
    request.extend(key.namespace.as_ref().map(|namespace| ("namespace".into(), json!(namespace))));
    request
}
