//! The JSON patch between two documents.

use serde_json::{Value, json};

use crate::json::{all_keys, join};

/// The RFC 6902 operations that turn `old` into `new`. A named item is tested first, as its list may have been
/// reordered by the time that the patch is applied.
pub(super) fn diff(old: &Value, new: &Value) -> Vec<Value> {
    let mut operations = Vec::new();
    diff_at(old, new, "", &mut operations);
    operations
}

fn diff_at(old: &Value, new: &Value, path: &str, operations: &mut Vec<Value>) {
    match (old, new) {
        _ if old == new => {}
        (Value::Object(_), Value::Object(_)) => {
            for key in all_keys(old, new) {
                let path = join(path, key);
                match (old.get(key), new.get(key)) {
                    (Some(old), Some(new)) => diff_at(old, new, &path, operations),
                    (None, Some(new)) => operations.push(json!({"op": "add", "path": path, "value": new})),
                    (_, None) => operations.push(json!({"op": "remove", "path": path})),
                }
            }
        }
        (Value::Array(old_items), Value::Array(new_items)) if old_items.len() == new_items.len() => {
            for (index, (old, new)) in old_items.iter().zip(new_items).enumerate() {
                let path = format!("{path}/{index}");
                if let Some(name @ Value::String(_)) = old.get("name")
                    && old != new
                {
                    operations.push(json!({"op": "test", "path": join(&path, "name"), "value": name}));
                }
                diff_at(old, new, &path, operations);
            }
        }
        _ => operations.push(json!({"op": "replace", "path": path, "value": new})),
    }
}
