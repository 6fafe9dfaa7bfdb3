//! Comparing two decoded configs, field by field and in the operator's order.

use serde_json::Value;

use super::{
    quantity,
    schema::{self, Field, Fields, Shape},
};
use crate::{
    json::{below, keys_of_both, leaves},
    words,
};

/// A place where two configs differ. Null stands for absent.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mismatch {
    pub path: String,
    pub left: Value,
    pub right: Value,
    /// The field table alone shows that both values describe the same VM.
    pub same_vm: bool,
}

/// With no fields, the two are compared exactly as they are written.
pub(crate) fn compare(left: &Value, right: &Value, fields: Option<Fields>) -> Vec<Mismatch> {
    let mut found = Vec::new();
    walk(Some(left), Some(right), &fields.map_or(schema::raw(""), |fields| schema::group("", fields)), "", &mut found);
    found
}

fn walk(left: Option<&Value>, right: Option<&Value>, field: &Field, path: &str, found: &mut Vec<Mismatch>) {
    let (a, b) = (left.unwrap_or(&Value::Null), right.unwrap_or(&Value::Null));
    let both_there = left.is_some() && right.is_some();
    match (field.shape, a, b) {
        _ if left == right => {}
        (_, Value::Array(a), Value::Array(b)) => {
            let item = if field.is_list { field.element() } else { *field };
            for index in 0..a.len().max(b.len()) {
                let item = if index < a.len().min(b.len()) { item } else { item.significant() };
                walk(a.get(index), b.get(index), &item, &format!("{path}/{index}"), found);
            }
        }
        (Shape::Struct(fields), ..) if !field.is_list && (both_there || !field.optional) => {
            for field in fields {
                walk(a.get(field.name), b.get(field.name), field, &below(path, field.name), found);
            }
        }
        (Shape::Map | Shape::Raw, Value::Object(_), Value::Object(_)) => {
            let value = if matches!(field.shape, Shape::Map) { field.element().significant() } else { *field };
            for key in keys_of_both(a, b) {
                walk(a.get(key), b.get(key), &value, &below(path, key), found);
            }
        }
        (Shape::Quantity, ..) if (both_there || !field.optional) && quantity::amount(a) == quantity::amount(b) => {}
        _ => {
            let same_vm = path == "/apiVersion" || is_as_absent(a, field) && is_as_absent(b, field);
            found.push(Mismatch { path: path.into(), left: a.clone(), right: b.clone(), same_vm });
        }
    }
}

/// The cloud does with this value what it does with none.
fn is_as_absent(value: &Value, field: &Field) -> bool {
    if value.is_null() || field.implied.is_some_and(|implied| words::flow(value) == implied) {
        return true;
    }
    // An explicit `false` may override a default of `true`, and an empty item still adds a disk or a device.
    let mut is_empty = !field.significant;
    leaves(value, "", &mut |path, leaf| {
        let in_list = path.split('/').any(|step| step.parse::<usize>().is_ok());
        is_empty &= !in_list && !leaf.is_boolean() && ["\"\"", "0", "[]", "{}", "null"].contains(&&*leaf.to_string());
    });
    is_empty
}
