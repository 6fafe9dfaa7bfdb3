//! Decoding as the operator does: strictly with coercion first, and if a key is unknown, leniently without.

use serde_json::{Map, Value};

use super::{
    quantity,
    schema::{Field, FieldType, Fields, group},
};
use crate::{
    format::field_name,
    json::{join, sorted_entries},
    release::Release,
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

pub(crate) fn decode(raw: &Value, fields: Fields, release: &Release) -> Result<Decoded, DecodeError> {
    let mut decoder = Decoder { release, unknown_keys: Vec::new(), first_coercion: None };
    let value = decoder.decode_value(raw, &group("", fields), "")?;
    if let (Some(mut error), Some(key)) = (decoder.first_coercion, decoder.unknown_keys.first()) {
        error.cause += &format!(", and the unknown key `{}` stops the operator converting it", field_name(&key.path));
        return Err(error);
    }
    Ok(Decoded { value, unknown_keys: decoder.unknown_keys })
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
    release: &'a Release,
    unknown_keys: Vec<UnknownKey>,
    /// The error that the first coerced value causes if a key turns out to be unknown.
    first_coercion: Option<DecodeError>,
}

impl Decoder<'_> {
    fn decode_value(&mut self, raw: &Value, field: &Field, path: &str) -> Result<Value, DecodeError> {
        let expected = |description: &str| DecodeError {
            path: path.into(),
            cause: format!("`{}` must be {description}, not `{raw}`", field_name(path)),
        };
        if field.is_list {
            let Value::Array(items) = raw else { return Err(expected("a list")) };
            let decode_item = |(index, item)| self.decode_value(item, &field.element(), &format!("{path}/{index}"));
            return items.iter().enumerate().map(decode_item).collect();
        }
        match (field.field_type, raw) {
            (FieldType::Raw, _) | (FieldType::Text, Value::String(_)) | (FieldType::Boolean, Value::Bool(_)) => {
                Ok(raw.clone())
            }
            (FieldType::Text, Value::Null) => Ok("".into()),
            (FieldType::Text, Value::Number(_) | Value::Bool(_)) => {
                self.first_coercion.get_or_insert_with(|| expected("a string"));
                Ok(integer(raw).map_or_else(|| raw.to_string(), |number| number.to_string()).into())
            }
            (FieldType::Text, _) => Err(expected("a string")),
            (FieldType::Boolean, _) => Err(expected("true or false")),
            (FieldType::Integer, _) => integer(raw).map(Value::from).ok_or_else(|| expected("an integer")),
            (FieldType::Quantity, _) if quantity::nanos(raw).is_some() => Ok(raw.clone()),
            (FieldType::Quantity, _) => Err(expected("a quantity")),
            (FieldType::Map, Value::Object(_)) => {
                let mut values = Map::new();
                for (key, value) in sorted_entries(raw) {
                    values.insert(key.clone(), self.decode_value(value, &field.element(), &join(path, key))?);
                }
                Ok(values.into())
            }
            (FieldType::Struct(fields), Value::Object(_) | Value::Null) => self.decode_struct(raw, fields, path),
            (FieldType::Map | FieldType::Struct(_), _) => Err(expected("a mapping")),
        }
    }

    fn decode_struct(&mut self, raw: &Value, fields: Fields, path: &str) -> Result<Value, DecodeError> {
        let mut values = Map::new();
        for (key, raw) in sorted_entries(raw) {
            let path = join(path, key);
            let is_match = |field: &&Field| field.name.eq_ignore_ascii_case(key) && self.release.has(field.since);
            let Some(field) = fields.iter().find(is_match) else {
                self.unknown_keys.push(UnknownKey { path, value: raw.clone(), siblings: fields });
                continue;
            };
            if raw.is_null() {
                continue;
            }
            let value = self.decode_value(raw, field, &path)?;
            if is_zero_value(&value, field) {
                values.remove(field.name);
            } else {
                values.insert(field.name.into(), value);
            }
        }
        Ok(values.into())
    }
}

/// The API server stores `4.0` as `4`.
fn integer(raw: &Value) -> Option<i64> {
    raw.as_i64().or_else(|| raw.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64))
}

/// Whether the Go struct cannot tell this value from an absent one.
fn is_zero_value(value: &Value, field: &Field) -> bool {
    if field.optional || field.is_list {
        return false;
    }
    match field.field_type {
        FieldType::Text => value == "",
        FieldType::Integer => value == 0,
        FieldType::Boolean => value == false,
        FieldType::Quantity => quantity::nanos(value) == Some(0),
        FieldType::Struct(_) => value.as_object().is_some_and(Map::is_empty),
        FieldType::Map | FieldType::Raw => false,
    }
}
