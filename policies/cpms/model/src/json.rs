//! Reading and editing JSON by pointer. Absent and null are the same, as they are to Kubernetes.

use plimsoll_sdk::{
    Time,
    meta::{escape, segments},
};
use serde_json::{Map, Value};

/// Access by JSON Pointer that never fails: a missing value reads as null, empty or zero.
pub trait Json {
    /// The value at `path`.
    fn at(&self, path: &str) -> &Value;

    /// Writes a value, creating the objects above it. Writing null removes the value.
    fn put(&mut self, path: &str, value: Value);

    /// Whether `path` holds anything but null.
    fn has(&self, path: &str) -> bool {
        !self.at(path).is_null()
    }

    /// The string at `path`.
    fn text(&self, path: &str) -> &str {
        self.at(path).as_str().unwrap_or_default()
    }

    /// The integer at `path`.
    fn number(&self, path: &str) -> i64 {
        self.at(path).as_i64().unwrap_or_default()
    }

    /// The list at `path`.
    fn items(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    /// The timestamp at `path`.
    fn time(&self, path: &str) -> Option<Time> {
        self.text(path).parse().ok()
    }

    /// Removes the value at `path`.
    fn unset(&mut self, path: &str) {
        self.put(path, Value::Null);
    }
}

impl Json for Value {
    fn at(&self, path: &str) -> &Value {
        segments(path).try_fold(self, |value, segment| child(value, &segment)).unwrap_or(&Value::Null)
    }

    fn put(&mut self, path: &str, value: Value) {
        if path.is_empty() {
            *self = value;
        } else if value.is_null() {
            remove(self, path);
        } else if let Some(slot) = segments(path).try_fold(self, |parent, segment| child_or_insert(parent, &segment)) {
            *slot = value;
        }
    }
}

fn child<'a>(parent: &'a Value, segment: &str) -> Option<&'a Value> {
    match parent {
        Value::Array(items) => items.get(segment.parse::<usize>().ok()?),
        _ => parent.get(segment),
    }
}

/// A list grows by one item at most, so an index further out gives `None`.
fn child_or_insert<'a>(parent: &'a mut Value, segment: &str) -> Option<&'a mut Value> {
    if let Ok(index) = segment.parse::<usize>()
        && parent.is_array()
    {
        let items = parent.as_array_mut()?;
        if index == items.len() {
            items.push(Value::Null);
        }
        return items.get_mut(index);
    }
    if !parent.is_object() {
        *parent = Value::Object(Map::new());
    }
    Some(parent.as_object_mut()?.entry(segment).or_insert(Value::Null))
}

fn remove(document: &mut Value, path: &str) {
    let Some((parent, _)) = path.rsplit_once('/') else { return };
    let Some(last) = segments(path).last() else { return };
    match document.pointer_mut(parent) {
        Some(Value::Object(fields)) => {
            fields.remove(last.as_ref());
        }
        Some(Value::Array(items)) => {
            if let Ok(index) = last.parse::<usize>()
                && index < items.len()
            {
                items.remove(index);
            }
        }
        _ => {}
    }
}

/// The path of `key` in the object at `path`.
pub(crate) fn join(path: &str, key: &str) -> String {
    format!("{path}/{}", escape(key))
}

/// Whether `path` is `ancestor` or lies below it.
pub(crate) fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// An object's fields in the API server's order, whatever order the map keeps.
pub(crate) fn sorted_entries(object: &Value) -> Vec<(&String, &Value)> {
    let mut sorted: Vec<(&String, &Value)> = Vec::new();
    // Inserting in place keeps the standard sort, which is large, out of every component.
    for (key, value) in object.as_object().into_iter().flatten() {
        sorted.insert(sorted.partition_point(|(other, _)| *other < key), (key, value));
    }
    sorted
}

/// The keys that either object has, sorted.
pub(crate) fn all_keys<'a>(left: &'a Value, right: &'a Value) -> Vec<&'a String> {
    let mut keys: Vec<_> = sorted_entries(left).into_iter().map(|(key, _)| key).collect();
    for (key, _) in sorted_entries(right) {
        if let Err(position) = keys.binary_search(&key) {
            keys.insert(position, key);
        }
    }
    keys
}

/// A path, split where a document stops having it.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Location {
    /// The part that the document has, in the document's own letter case.
    pub existing: String,
    /// The rest.
    pub missing: String,
}

/// Follows a path as far as it goes, matching keys in any letter case as Go's decoder does.
pub(crate) fn locate(document: &Value, path: &str) -> Location {
    let mut location = Location::default();
    let mut current = Some(document);
    for segment in segments(path) {
        let found = current.and_then(|parent| child_in_any_case(parent, &segment));
        match found {
            Some((key, _)) => location.existing = join(&location.existing, key),
            None => location.missing = join(&location.missing, &segment),
        }
        current = found.map(|(_, value)| value);
    }
    location
}

fn child_in_any_case<'key, 'doc: 'key>(parent: &'doc Value, segment: &'key str) -> Option<(&'key str, &'doc Value)> {
    if let Some(exact) = child(parent, segment) {
        return Some((segment, exact));
    }
    let (key, value) = sorted_entries(parent).into_iter().rfind(|(key, _)| key.eq_ignore_ascii_case(segment))?;
    Some((key, value))
}

/// Calls `visit` with the path of each scalar, empty list and empty object.
pub(crate) fn visit_leaves(value: &Value, path: &str, visit: &mut dyn FnMut(&str, &Value)) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (key, field) in sorted_entries(value) {
                visit_leaves(field, &join(path, key), visit);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                visit_leaves(item, &format!("{path}/{index}"), visit);
            }
        }
        _ => visit(path, value),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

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
        let location = |existing: &str, missing: &str| Location { existing: existing.into(), missing: missing.into() };
        assert_eq!(locate(&document, "/disks/0/sizeGb"), location("/Disks/0/sizeGB", ""));
        assert_eq!(locate(&document, "/disks/1/type"), location("/Disks", "/1/type"));
    }
}
