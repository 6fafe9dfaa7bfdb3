//! The operators, as `lower` calls them.

use std::collections::BTreeSet;

use regorus::Value;

use super::values::Builtin;

pub(super) const ALL: &[Builtin] = &[
    ("__plus", 2, |arguments| numbers(arguments, |a, b| a.as_number()?.add(b.as_number()?).map(Value::Number))),
    ("__minus", 2, minus),
    ("__mul", 2, |arguments| numbers(arguments, |a, b| a.as_number()?.mul(b.as_number()?).map(Value::Number))),
    ("__div", 2, |arguments| {
        numbers(arguments, |a, b| a.as_number()?.clone().divide(b.as_number()?).map(Value::Number))
    }),
    ("__rem", 2, |arguments| {
        numbers(arguments, |a, b| a.as_number()?.clone().modulo(b.as_number()?).map(Value::Number))
    }),
    ("__and", 2, |arguments| sets(arguments, |in_first, in_second| in_first && in_second)),
    ("__or", 2, |arguments| sets(arguments, |in_first, in_second| in_first || in_second)),
    ("set_diff", 2, difference),
    ("__has_member", 2, has_member),
    ("__has_entry", 3, has_entry),
    ("__collection", 1, |arguments| {
        arguments.first().filter(|value| matches!(value, Value::Array(_) | Value::Set(_) | Value::Object(_))).cloned()
    }),
];

fn numbers(arguments: &[Value], operate: fn(&Value, &Value) -> anyhow::Result<Value>) -> Option<Value> {
    let [a @ Value::Number(_), b @ Value::Number(_)] = arguments else { return None };
    operate(a, b).ok()
}

fn minus(arguments: &[Value]) -> Option<Value> {
    numbers(arguments, |a, b| a.as_number()?.sub(b.as_number()?).map(Value::Number)).or_else(|| difference(arguments))
}

fn difference(arguments: &[Value]) -> Option<Value> {
    sets(arguments, |in_first, in_second| in_first && !in_second)
}

fn sets(arguments: &[Value], keep: fn(bool, bool) -> bool) -> Option<Value> {
    let [Value::Set(a), Value::Set(b)] = arguments else { return None };
    let kept = a.iter().chain(b.iter()).filter(|member| keep(a.contains(member), b.contains(member)));
    Some(BTreeSet::from_iter(kept.cloned()).into())
}

fn has_member(arguments: &[Value]) -> Option<Value> {
    let [wanted, collection] = arguments else { return None };
    Some(Value::Bool(match collection {
        Value::Array(items) => items.iter().any(|item| item == wanted),
        Value::Set(items) => items.contains(wanted),
        Value::Object(fields) => fields.values().any(|value| value == wanted),
        _ => false,
    }))
}

fn has_entry(arguments: &[Value]) -> Option<Value> {
    let [key, value, collection] = arguments else { return None };
    Some(Value::Bool(!matches!(collection, Value::Set(_)) && collection[key] == *value))
}
