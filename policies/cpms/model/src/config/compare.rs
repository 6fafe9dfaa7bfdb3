//! Comparing two decoded configs, field by field and in the operator's order.

use openshift::words;
use serde_json::Value;

use super::{
    quantity,
    schema::{self, Field, FieldType, Fields},
};
use crate::json::{all_keys, join, visit_leaves};

/// A field in which two configs differ. Null stands for absent.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mismatch {
    pub path: String,
    pub left: Value,
    pub right: Value,
    /// Both values are known to describe the same VM.
    pub is_cosmetic: bool,
}

/// With no `fields`, the configs are compared exactly as they are written.
pub(crate) fn compare(left: &Value, right: &Value, fields: Option<Fields>) -> Vec<Mismatch> {
    let root = match fields {
        Some(fields) => schema::group("", fields),
        None => schema::raw(""),
    };
    let mut mismatches = Vec::new();
    compare_field(Some(left), Some(right), &root, "", &mut mismatches);
    mismatches
}

fn compare_field(left: Option<&Value>, right: Option<&Value>, field: &Field, path: &str, found: &mut Vec<Mismatch>) {
    if left == right {
        return;
    }
    let left = left.unwrap_or(&Value::Null);
    let right = right.unwrap_or(&Value::Null);
    // An absent plain field holds its zero value, and an absent optional one holds nothing to compare.
    let both_have_values = !field.optional || !left.is_null() && !right.is_null();
    match (field.field_type, left, right) {
        (_, Value::Array(left_items), Value::Array(right_items)) => {
            let shared_item = if field.is_list { field.element() } else { *field };
            for index in 0..left_items.len().max(right_items.len()) {
                let is_shared = index < left_items.len().min(right_items.len());
                let item = if is_shared { shared_item } else { shared_item.significant() };
                compare_field(left_items.get(index), right_items.get(index), &item, &format!("{path}/{index}"), found);
            }
        }
        (FieldType::Struct(fields), ..) if !field.is_list && both_have_values => {
            for field in fields {
                compare_field(left.get(field.name), right.get(field.name), field, &join(path, field.name), found);
            }
        }
        (FieldType::Map | FieldType::Raw, Value::Object(_), Value::Object(_)) => {
            let entry = if matches!(field.field_type, FieldType::Map) { field.element().significant() } else { *field };
            for key in all_keys(left, right) {
                compare_field(left.get(key), right.get(key), &entry, &join(path, key), found);
            }
        }
        (FieldType::Quantity, ..) if both_have_values && quantity::nanos(left) == quantity::nanos(right) => {}
        _ => {
            let is_cosmetic = path == "/apiVersion" || acts_as_absent(left, field) && acts_as_absent(right, field);
            found.push(Mismatch { path: path.into(), left: left.clone(), right: right.clone(), is_cosmetic });
        }
    }
}

/// Whether the cloud treats this value as it treats none.
fn acts_as_absent(value: &Value, field: &Field) -> bool {
    if value.is_null() || field.cloud_default.is_some_and(|default| words::flow(value) == default) {
        return true;
    }
    let mut is_empty = !field.significant;
    visit_leaves(value, "", &mut |path, leaf| {
        // An empty item still adds a disk or a device.
        let is_in_list = path.split('/').any(|segment| segment.parse::<usize>().is_ok());
        let is_empty_leaf = match leaf {
            Value::Null | Value::Array(_) | Value::Object(_) => true,
            Value::String(text) => text.is_empty(),
            Value::Number(number) => number.as_i64() == Some(0),
            // An explicit `false` may override a default of `true`.
            Value::Bool(_) => false,
        };
        is_empty &= is_empty_leaf && !is_in_list;
    });
    is_empty
}
