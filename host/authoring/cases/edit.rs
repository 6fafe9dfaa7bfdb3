//! Patches the objects of a case.

use serde_json::{Map, Value, json};

use crate::{
    common::json,
    model::{Object, ObjectKey},
};

/// Applies an RFC 7386 merge patch.
pub(super) fn merge_patched(object: &Object, patch: &Value) -> Result<Object, String> {
    let mut tree = to_tree(object)?;
    json_patch::merge(&mut tree, patch);
    with_tree(object, &tree)
}

/// Applies an RFC 6902 patch.
pub(super) fn json_patched(object: &Object, patch: &Value) -> Result<Object, String> {
    let patch: json_patch::Patch = serde_json::from_value(patch.clone()).map_err(|error| error.to_string())?;
    let mut tree = to_tree(object)?;
    json_patch::patch(&mut tree, &patch).map_err(|error| error.to_string())?;
    with_tree(object, &tree)
}

/// An object as a tree. A trimmed object gets its labels back, since selectors match on them.
pub(super) fn to_tree(object: &Object) -> Result<Value, String> {
    let mut tree = json::parse(&object.json)?;
    if !object.labels.is_empty() {
        let labels: Map<_, _> =
            object.labels.iter().map(|(key, value)| (key.to_string(), Value::from(&**value))).collect();
        json_patch::merge(&mut tree, &json!({"metadata": {"labels": labels}}));
    }
    Ok(tree)
}

/// The object with new contents, and with what the case said about it besides.
fn with_tree(object: &Object, tree: &Value) -> Result<Object, String> {
    let new = Object::from_compact_json(&tree.to_string()).map_err(|error| error.to_string())?;
    let namespace = new.key.namespace.or(object.key.namespace.clone());
    Ok(Object {
        key: ObjectKey { namespace, ..new.key },
        proposal: object.proposal,
        excerpt: object.excerpt,
        latest_status_time: object.latest_status_time,
        ..new
    })
}
