//! Holds a Constraint's parameters to its template's schema, as the API server does with a custom resource.

use plimsoll_sdk::prepared::Refusal;
use serde_json::{Map, Value};

use crate::{program::escape, regex};

pub(super) struct Validator {
    /// A legacy schema keeps the fields that it does not name. Any other has them dropped, or refused by `oc apply`.
    pub allows_unknown_fields: bool,
}

impl Validator {
    /// Fills in the defaults, and checks the result. `path` is where the value is.
    pub fn apply(&self, schema: &Value, value: &mut Value, path: &str) -> Result<(), Refusal> {
        let refuse = |expected: String| Refusal::new(path, format!("its template's schema expects {expected} here"));
        if value.is_null() && is_set(schema, "nullable") {
            return Ok(());
        }
        check_type(schema, value).and_then(|()| check_bounds(schema, value)).map_err(refuse)?;
        match value {
            Value::Object(fields) => self.apply_to_fields(schema, fields, path)?,
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.apply(schema.get("items").unwrap_or(&Value::Null), item, &format!("{path}/{index}"))?;
                }
            }
            _ => {}
        }
        check_alternatives(schema, value).map_err(refuse)
    }

    fn apply_to_fields(&self, schema: &Value, fields: &mut Map<String, Value>, path: &str) -> Result<(), Refusal> {
        let properties = schema.get("properties").and_then(Value::as_object);
        for (key, property) in properties.into_iter().flatten() {
            if fields.get(key).is_some_and(Value::is_null) && !is_set(property, "nullable") {
                fields.remove(key);
            }
            if let Some(default) = property.get("default") {
                fields.entry(key).or_insert_with(|| default.clone());
            }
        }
        if let Some(key) =
            list(schema, "required").iter().filter_map(Value::as_str).find(|key| !fields.contains_key(*key))
        {
            return Err(Refusal::new(path, format!("its template's schema requires `{key}` here")));
        }
        let is_open =
            self.allows_unknown_fields || schema.is_null() || is_set(schema, "x-kubernetes-preserve-unknown-fields");
        for (key, value) in fields {
            let path = format!("{path}/{}", escape(key));
            match properties.and_then(|properties| properties.get(key)).or(schema.get("additionalProperties")) {
                Some(Value::Bool(true)) => {}
                Some(own @ Value::Object(_)) => self.apply(own, value, &path)?,
                None if is_open => {}
                _ => {
                    let known =
                        Vec::from_iter(properties.into_iter().flat_map(Map::keys).map(|key| format!("`{key}`")));
                    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
                    return Err(Refusal::new(
                        path,
                        format!("its template's schema has no field `{key}`; it has {known}"),
                    ));
                }
            }
        }
        Ok(())
    }
}

fn is_set(schema: &Value, key: &str) -> bool {
    schema.get(key).is_some_and(|value| value == true)
}

fn list<'a>(schema: &'a Value, key: &str) -> &'a [Value] {
    schema.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The checks fail with what was expected.
fn check_type(schema: &Value, value: &Value) -> Result<(), String> {
    let is_integer = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    let (fits, expected) = match schema.get("type").and_then(Value::as_str) {
        _ if is_set(schema, "x-kubernetes-int-or-string") => {
            (is_integer || value.is_string(), "a whole number or text")
        }
        Some("object") => (value.is_object(), "a map"),
        Some("array") => (value.is_array(), "a list"),
        Some("string") => (value.is_string(), "text"),
        Some("integer") => (is_integer, "a whole number"),
        Some("number") => (value.is_number(), "a number"),
        Some("boolean") => (value.is_boolean(), "`true` or `false`"),
        _ => (true, ""),
    };
    let allowed = list(schema, "enum");
    if !fits {
        Err(expected.into())
    } else if !allowed.is_empty() && !allowed.contains(value) {
        Err(format!("one of {}", Vec::from_iter(allowed.iter().map(Value::to_string)).join(", ")))
    } else {
        Ok(())
    }
}

fn check_bounds(schema: &Value, value: &Value) -> Result<(), String> {
    let (size, least, most, unit) = match value {
        Value::Number(number) => (number.as_f64().unwrap_or_default(), "minimum", "maximum", ""),
        Value::String(text) => (text.chars().count() as f64, "minLength", "maxLength", " characters"),
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems", " items"),
        Value::Object(fields) => (fields.len() as f64, "minProperties", "maxProperties", " fields"),
        Value::Null | Value::Bool(_) => return Ok(()),
    };
    let bound = |key| schema.get(key).and_then(Value::as_f64);
    let is_exclusive = |key| value.is_number() && is_set(schema, key);
    match (bound(least), bound(most)) {
        (Some(least), _) if size == least && is_exclusive("exclusiveMinimum") => {
            return Err(format!("more than {least}"));
        }
        (_, Some(most)) if size == most && is_exclusive("exclusiveMaximum") => return Err(format!("less than {most}")),
        (Some(least), _) if size < least => return Err(format!("at least {least}{unit}")),
        (_, Some(most)) if size > most => return Err(format!("at most {most}{unit}")),
        _ => {}
    }
    if let Some(factor) = bound("multipleOf").filter(|factor| value.is_number() && (size / factor).fract() != 0.0) {
        return Err(format!("a multiple of {factor}"));
    }
    match (value, schema.get("pattern").and_then(Value::as_str)) {
        (Value::String(text), Some(pattern)) if regex::compile(pattern).is_ok_and(|regex| !regex.is_match(text)) => {
            Err(format!("text that matches `{pattern}`"))
        }
        _ => Ok(()),
    }
}

fn check_alternatives(schema: &Value, value: &Value) -> Result<(), String> {
    let fits =
        |schema: &&Value| Validator { allows_unknown_fields: true }.apply(schema, &mut value.clone(), "").is_ok();
    let fitting = |key| list(schema, key).iter().filter(fits).count();
    let broken = [
        ("allOf", fitting("allOf") < list(schema, "allOf").len()),
        ("anyOf", fitting("anyOf") == 0 && !list(schema, "anyOf").is_empty()),
        ("oneOf", fitting("oneOf") != 1 && !list(schema, "oneOf").is_empty()),
        ("not", schema.get("not").iter().any(fits)),
    ];
    broken
        .into_iter()
        .find(|(_, is_broken)| *is_broken)
        .map_or(Ok(()), |(key, _)| Err(format!("what its `{key}` allows")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn apply(schema: Value, mut value: Value) -> Result<Value, (String, String)> {
        let result = Validator { allows_unknown_fields: false }.apply(&schema, &mut value, "");
        result.map(|()| value).map_err(|refusal| (refusal.path, refusal.reason))
    }

    #[test]
    fn defaults_are_filled_in_and_nulls_dropped() {
        let schema =
            json!({"type": "object", "properties": {"a": {"type": "integer", "default": 3}, "b": {"type": "string"}}});
        assert_eq!(apply(schema, json!({"a": null, "b": null})), Ok(json!({"a": 3})));
    }

    #[test]
    fn a_refusal_names_the_field_and_what_was_expected() {
        let schema = json!({"type": "object", "required": ["list"], "properties": {
            "list": {"type": "array", "maxItems": 2, "items": {"type": "string", "pattern": "^a"}},
            "mode": {"enum": ["on", "off"]},
            "port": {"anyOf": [{"type": "integer", "minimum": 1}, {"type": "string"}]},
        }});
        for (value, path, reason) in [
            (json!({}), "", "requires `list`"),
            (json!({"list": "a"}), "/list", "a list"),
            (json!({"list": ["a", "b"]}), "/list/1", "matches `^a`"),
            (json!({"list": ["a", "a", "a"]}), "/list", "at most 2 items"),
            (json!({"list": [], "mode": "auto"}), "/mode", r#"one of "on", "off""#),
            (json!({"list": [], "port": 0}), "/port", "`anyOf`"),
            (json!({"list": [], "lsit": 1}), "/lsit", "no field `lsit`"),
        ] {
            let (own_path, own_reason) = apply(schema.clone(), value).unwrap_err();
            assert!(own_path == path && own_reason.contains(reason), "{own_path}: {own_reason}");
        }
    }
}
