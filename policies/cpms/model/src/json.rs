//! Reading and editing JSON by pointer. Absent and null are the same, as they are to Kubernetes.

use std::borrow::Cow;

use plimsoll_sdk::{Time, meta::escape};
use serde_json::{Map, Value, json};

/// Access by JSON Pointer that never fails: what is missing reads as null, empty or zero.
pub trait Json {
    /// The value there.
    fn at(&self, path: &str) -> &Value;

    /// Writes a value, creating the objects above it. Null removes it.
    fn put(&mut self, path: &str, value: Value);

    /// Something other than null is there.
    fn has(&self, path: &str) -> bool {
        !self.at(path).is_null()
    }

    /// The string there.
    fn text(&self, path: &str) -> &str {
        self.at(path).as_str().unwrap_or_default()
    }

    /// The integer there.
    fn number(&self, path: &str) -> i64 {
        self.at(path).as_i64().unwrap_or_default()
    }

    /// The list there.
    fn items(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    /// The timestamp there.
    fn time(&self, path: &str) -> Option<Time> {
        self.text(path).parse().ok()
    }

    /// Removes what is there.
    fn unset(&mut self, path: &str) {
        self.put(path, Value::Null);
    }
}

impl Json for Value {
    fn at(&self, path: &str) -> &Value {
        steps(path).try_fold(self, |value, step| child(value, &step)).unwrap_or(&Value::Null)
    }

    fn put(&mut self, path: &str, value: Value) {
        let Some(step) = steps(path).next() else {
            *self = value;
            return;
        };
        let rest = path.get(1..).and_then(|rest| rest.get(rest.find('/')?..)).unwrap_or_default();
        let removes = value.is_null();
        match (&mut *self, step.parse::<usize>()) {
            (Value::Array(items), Ok(index)) if removes && rest.is_empty() => {
                if index < items.len() {
                    items.remove(index);
                }
            }
            (Value::Array(items), Ok(index)) => {
                if index == items.len() && !removes {
                    items.push(Value::Null);
                }
                if let Some(item) = items.get_mut(index) {
                    item.put(rest, value);
                }
            }
            (Value::Object(fields), _) if removes && rest.is_empty() => drop(fields.remove(step.as_ref())),
            (Value::Object(fields), _) if removes && !fields.contains_key(step.as_ref()) => {}
            (Value::Object(fields), _) => fields.entry(step).or_insert(Value::Null).put(rest, value),
            _ if removes => {}
            (other, _) => {
                *other = Value::Object(Map::new());
                other.put(path, value);
            }
        }
    }
}

pub(crate) fn steps(path: &str) -> impl Iterator<Item = Cow<'_, str>> {
    path.split('/')
        .skip(1)
        .map(|step| if step.contains('~') { step.replace("~1", "/").replace("~0", "~").into() } else { step.into() })
}

fn child<'a>(value: &'a Value, step: &str) -> Option<&'a Value> {
    match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        _ => value.get(step),
    }
}

/// The path one step below `path`.
pub(crate) fn below(path: &str, key: &str) -> String {
    format!("{path}/{}", escape(key))
}

/// `path` is `ancestor` or lies below it.
pub(crate) fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// An object's fields in the API server's order, whatever order the map keeps.
pub(crate) fn entries(value: &Value) -> Vec<(&String, &Value)> {
    let mut sorted: Vec<(&String, &Value)> = Vec::new();
    // Inserting in place keeps the standard sort, which is large, out of every component.
    for (key, value) in value.as_object().into_iter().flatten() {
        sorted.insert(sorted.partition_point(|(other, _)| *other < key), (key, value));
    }
    sorted
}

/// The keys of either object, in order.
pub(crate) fn keys_of_both<'a>(left: &'a Value, right: &'a Value) -> Vec<&'a String> {
    let mut keys: Vec<_> = entries(left).into_iter().map(|(key, _)| key).collect();
    for (key, _) in entries(right) {
        if let Err(place) = keys.binary_search(&key) {
            keys.insert(place, key);
        }
    }
    keys
}

/// Splits a path into the part that the document has, in the document's own letter case, and the part that it lacks.
pub(crate) fn locate(document: &Value, path: &str) -> (String, String) {
    let (mut value, mut found, mut lacking) = (Some(document), String::new(), String::new());
    for step in steps(path) {
        let respelled = || entries(value?).into_iter().rfind(|(key, _)| key.eq_ignore_ascii_case(&step));
        let next = value.and_then(|value| Some((step.as_ref(), child(value, &step)?)));
        let next = next.or_else(|| respelled().map(|(key, value)| (key.as_str(), value)));
        match next {
            Some((key, _)) => found = below(&found, key),
            None => lacking = below(&lacking, &step),
        }
        value = next.map(|(_, value)| value);
    }
    (found, lacking)
}

/// Calls `visit` with the path of each scalar and each empty list or object.
pub(crate) fn leaves(value: &Value, path: &str, visit: &mut dyn FnMut(&str, &Value)) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (key, field) in entries(value) {
                leaves(field, &below(path, key), visit);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().for_each(|(index, item)| leaves(item, &format!("{path}/{index}"), visit));
        }
        _ => visit(path, value),
    }
}

/// Appends the RFC 6902 operations that turn `old` into `new`. A named item is tested first, as its list may have
/// been reordered by the time that they are applied.
pub(crate) fn patch(old: &Value, new: &Value, path: &str, operations: &mut Vec<Value>) {
    match (old, new) {
        _ if old == new => {}
        (Value::Object(_), Value::Object(_)) => {
            for key in keys_of_both(old, new) {
                let path = below(path, key);
                match (old.get(key), new.get(key)) {
                    (Some(old), Some(new)) => patch(old, new, &path, operations),
                    (None, Some(new)) => operations.push(json!({"op": "add", "path": path, "value": new})),
                    (_, None) => operations.push(json!({"op": "remove", "path": path})),
                }
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                let path = format!("{path}/{index}");
                if let Some(name) = old.get("name").filter(|name| name.is_string() && old != new) {
                    operations.push(json!({"op": "test", "path": below(&path, "name"), "value": name}));
                }
                patch(old, new, &path, operations);
            }
        }
        _ => operations.push(json!({"op": "replace", "path": path, "value": new})),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writing_creates_parents_and_removing_does_not() {
        let mut value = json!({"list": [1], "gone": null});
        value.put("/a~1b/c", json!(1));
        value.put("/list/1/x", json!(2));
        value.unset("/list/0");
        value.unset("/other/deep");
        value.unset("/gone/deep");
        assert_eq!(value, json!({"a/b": {"c": 1}, "list": [{"x": 2}], "gone": null}));
    }

    #[test]
    fn a_path_is_found_in_the_case_that_was_written() {
        let document = json!({"Disks": [{"sizeGB": 1}]});
        assert_eq!(locate(&document, "/disks/0/sizeGb"), ("/Disks/0/sizeGB".into(), String::new()));
        assert_eq!(locate(&document, "/disks/1/type"), ("/Disks".into(), "/1/type".into()));
    }
}
