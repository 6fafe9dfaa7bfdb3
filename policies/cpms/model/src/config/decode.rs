//! Decoding as the operator does: strictly with coercion first, and if a key is unknown, leniently without.

use openshift::words;
use plimsoll_sdk::Time;
use serde_json::{Map, Value};

use super::{
    coerce, quantity,
    schema::{self, Field, FieldType, Fields},
};
use crate::{
    json::{Json, join, sorted_entries},
    release::OperatorRelease,
};

#[derive(Debug, Default)]
pub(crate) struct Decoded {
    pub value: Value,
    pub unknown_keys: Vec<UnknownKey>,
}

/// A key that the operator drops.
#[derive(Debug)]
pub(crate) struct UnknownKey {
    pub path: String,
    pub value: Value,
    /// The fields of the struct that holds the key, those of later releases included.
    pub siblings: Fields,
}

/// A value that does not fit its field.
#[derive(Debug)]
pub(crate) struct DecodeError {
    pub path: String,
    pub cause: String,
}

pub(crate) fn decode(raw: &Value, fields: Fields, release: &OperatorRelease) -> Result<Decoded, DecodeError> {
    let mut decoder = Decoder { release, unknown_keys: Vec::new(), first_coercion: None };
    let value = decoder.decode_value(raw, &schema::group("", fields), "", Value::Null)?;
    if let (Some(mut error), Some(key)) = (decoder.first_coercion, decoder.unknown_keys.first()) {
        error.cause += &format!(", and the unknown key `{}` stops the operator converting it", words::field(&key.path));
        return Err(error);
    }
    Ok(Decoded { value, unknown_keys: decoder.unknown_keys })
}

/// Checks `kind` and `apiVersion`, which the operator reads even from a config that it does not decode.
pub(crate) fn check_type_meta(raw: &Value, release: &OperatorRelease) -> Result<(), DecodeError> {
    decode(raw, &[schema::KIND, schema::API_VERSION], release).map(drop)
}

/// Removes the empty lists and maps that Go's `omitempty` leaves out when it serialises a decoded config.
pub(crate) fn omit_empty(config: &mut Value, fields: Fields) {
    let Value::Object(values) = config else { return };
    for field in fields {
        let Some(value) = values.get_mut(field.name) else { continue };
        if let FieldType::Struct(inner) = field.field_type {
            match &mut *value {
                Value::Array(items) => items.iter_mut().for_each(|item| omit_empty(item, inner)),
                value => omit_empty(value, inner),
            }
        }
        let is_empty = value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty);
        if is_empty && !field.keeps_empty {
            values.remove(field.name);
        }
    }
}

struct Decoder<'a> {
    release: &'a OperatorRelease,
    unknown_keys: Vec<UnknownKey>,
    /// The error that the first coerced value causes if a key turns out to be unknown.
    first_coercion: Option<DecodeError>,
}

impl Decoder<'_> {
    /// `earlier` is the field's value so far. A struct or a map that comes twice, in different letter case, is merged.
    fn decode_value(&mut self, raw: &Value, field: &Field, path: &str, earlier: Value) -> Result<Value, DecodeError> {
        match (field.field_type, raw) {
            (_, Value::Array(items)) if field.is_list => self.decode_list(items, field, path),
            _ if field.is_list => Err(type_error("a list", raw, path)),
            (FieldType::Struct(fields), Value::Object(_) | Value::Null) => {
                self.decode_struct(raw, fields, path, earlier)
            }
            (FieldType::Map, Value::Object(_)) => {
                let mut values = into_map(earlier);
                for (key, value) in sorted_entries(raw) {
                    values.insert(
                        key.clone(),
                        self.decode_value(value, &field.element(), &join(path, key), Value::Null)?,
                    );
                }
                Ok(values.into())
            }
            (FieldType::Text, Value::Number(_) | Value::Bool(_)) => {
                self.first_coercion.get_or_insert_with(|| type_error("a string", raw, path));
                Ok(coerce::to_text(raw).into())
            }
            (field_type, _) => decode_scalar(raw, field_type).map_err(|expected| type_error(expected, raw, path)),
        }
    }

    fn decode_list(&mut self, items: &[Value], field: &Field, path: &str) -> Result<Value, DecodeError> {
        let mut values = Vec::new();
        for (index, item) in items.iter().enumerate() {
            values.push(match item {
                Value::Null if field.has_nullable_items => Value::Null,
                _ => self.decode_value(item, &field.element(), &format!("{path}/{index}"), Value::Null)?,
            });
        }
        Ok(values.into())
    }

    fn decode_struct(&mut self, raw: &Value, fields: Fields, path: &str, earlier: Value) -> Result<Value, DecodeError> {
        let mut values = into_map(earlier);
        for (key, raw) in sorted_entries(raw) {
            let path = join(path, key);
            let is_match = |field: &&Field| field.name.eq_ignore_ascii_case(key) && self.release.has(field.since);
            let Some(field) = fields.iter().find(is_match) else {
                self.unknown_keys.push(UnknownKey { path, value: raw.clone(), siblings: fields });
                continue;
            };
            if raw.is_null() {
                // A null clears a pointer, a list or a map, and leaves any other field as it is.
                if field.optional || field.is_list || matches!(field.field_type, FieldType::Map) {
                    values.remove(field.name);
                }
                continue;
            }
            let value = self.decode_value(raw, field, &path, values.remove(field.name).unwrap_or_default())?;
            if !is_zero_value(&value, field) {
                values.insert(field.name.into(), value);
            }
        }
        Ok(values.into())
    }
}

/// Fails with a description of the value that the type needs.
fn decode_scalar(raw: &Value, field_type: FieldType) -> Result<Value, &'static str> {
    match (field_type, raw) {
        (FieldType::Raw, _) | (FieldType::Boolean, Value::Bool(_)) => Ok(raw.clone()),
        (FieldType::Boolean, _) => Err("true or false"),
        (FieldType::Text | FieldType::StrictText, Value::String(_) | Value::Null) => Ok(raw.text("").into()),
        (FieldType::Text | FieldType::StrictText, _) => Err("a string"),
        (FieldType::Int32, _) => match coerce::to_integer(raw).map(i32::try_from) {
            Some(Ok(integer)) => Ok(integer.into()),
            Some(Err(_)) => Err("an integer that fits 32 bits"),
            None => Err("an integer"),
        },
        (FieldType::Int64, _) => coerce::to_integer(raw).map(Value::from).ok_or("an integer"),
        (FieldType::Quantity, _) if quantity::nanos(raw).is_some() => Ok(raw.clone()),
        (FieldType::Quantity, _) => Err("a quantity"),
        (FieldType::Timestamp, _) => match raw.text("").parse::<Time>() {
            Ok(time) => Ok(time.to_string().into()),
            Err(_) => Err("an RFC 3339 time"),
        },
        (FieldType::Map | FieldType::Struct(_), _) => Err("a mapping"),
    }
}

fn type_error(expected: &str, raw: &Value, path: &str) -> DecodeError {
    DecodeError { path: path.into(), cause: format!("`{}` must be {expected}, not `{raw}`", words::field(path)) }
}

fn into_map(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(fields) => fields,
        _ => Map::new(),
    }
}

/// Whether the Go struct cannot tell this value from an absent one.
fn is_zero_value(value: &Value, field: &Field) -> bool {
    if field.optional || field.is_list {
        return false;
    }
    match field.field_type {
        FieldType::Text | FieldType::StrictText => value == "",
        FieldType::Int32 | FieldType::Int64 => value == 0,
        FieldType::Boolean => value == false,
        FieldType::Quantity => quantity::nanos(value) == Some(0),
        FieldType::Struct(_) => value.as_object().is_some_and(Map::is_empty),
        FieldType::Timestamp | FieldType::Map | FieldType::Raw => false,
    }
}
