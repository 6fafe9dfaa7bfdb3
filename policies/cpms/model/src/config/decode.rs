//! Decoding as the operator does: strictly with coercion first, and if a key is unknown, leniently without.

use serde_json::{Map, Value};

use super::{
    quantity,
    schema::{Field, Fields, Shape, group},
};
use crate::{
    json::{below, entries},
    release::Release,
    words,
};

#[derive(Debug, Default)]
pub(crate) struct Decoded {
    pub value: Value,
    pub unknown: Vec<UnknownKey>,
}

/// A key that the operator drops.
#[derive(Debug)]
pub(crate) struct UnknownKey {
    pub path: String,
    pub value: Value,
    /// The fields of the struct that it stands in, those of later releases included.
    pub siblings: Fields,
}

/// A value that does not fit its field.
#[derive(Debug)]
pub(crate) struct Mistake {
    pub path: String,
    pub cause: String,
}

pub(crate) fn decode(raw: &Value, fields: Fields, release: &Release) -> Result<Decoded, Mistake> {
    let mut decoder = Decoder { release, unknown: Vec::new(), coerced: None };
    let value = decoder.value(raw, &group("", fields), "")?;
    match (decoder.coerced, decoder.unknown.first()) {
        (Some(Mistake { path, cause }), Some(key)) => {
            let key = words::field(&key.path);
            Err(Mistake {
                path,
                cause: format!("{cause}, and the unknown key `{key}` stops the operator converting it"),
            })
        }
        _ => Ok(Decoded { value, unknown: decoder.unknown }),
    }
}

/// Loses what a decoded config loses by being written out and read again: most empty lists and maps.
pub(crate) fn reserialise(config: &mut Value, fields: Fields) {
    let Value::Object(values) = config else { return };
    for field in fields {
        let Some(value) = values.get_mut(field.name) else { continue };
        match (field.shape, &mut *value) {
            (Shape::Struct(inner), Value::Array(items)) => items.iter_mut().for_each(|item| reserialise(item, inner)),
            (Shape::Struct(inner), value) => reserialise(value, inner),
            _ => {}
        }
        let is_empty = value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty);
        if is_empty && !field.keeps_empty {
            values.remove(field.name);
        }
    }
}

struct Decoder<'a> {
    release: &'a Release,
    unknown: Vec<UnknownKey>,
    coerced: Option<Mistake>,
}

impl Decoder<'_> {
    fn value(&mut self, raw: &Value, field: &Field, path: &str) -> Result<Value, Mistake> {
        let mistake = |expected: &str| Mistake {
            path: path.into(),
            cause: format!("`{}` must be {expected}, not `{raw}`", words::field(path)),
        };
        if field.is_list {
            let items = raw.as_array().ok_or_else(|| mistake("a list"))?.iter().enumerate();
            return items.map(|(index, item)| self.value(item, &field.element(), &format!("{path}/{index}"))).collect();
        }
        match (field.shape, raw) {
            (Shape::Raw, _) | (Shape::Text, Value::String(_)) | (Shape::Boolean, Value::Bool(_)) => Ok(raw.clone()),
            (Shape::Text, Value::Null) => Ok("".into()),
            (Shape::Text, Value::Number(_) | Value::Bool(_)) => {
                self.coerced.get_or_insert_with(|| mistake("a string"));
                Ok(integer(raw).map_or_else(|| raw.to_string(), |number| number.to_string()).into())
            }
            (Shape::Text, _) => Err(mistake("a string")),
            (Shape::Boolean, _) => Err(mistake("true or false")),
            (Shape::Integer, _) => integer(raw).map(Value::from).ok_or_else(|| mistake("an integer")),
            (Shape::Quantity, _) => quantity::amount(raw).map(|_| raw.clone()).ok_or_else(|| mistake("a quantity")),
            (Shape::Map, Value::Object(_)) => {
                let mut values = Map::new();
                for (key, value) in entries(raw) {
                    values.insert(key.clone(), self.value(value, &field.element(), &below(path, key))?);
                }
                Ok(values.into())
            }
            (Shape::Struct(fields), Value::Object(_) | Value::Null) => self.fields(raw, fields, path),
            (Shape::Map | Shape::Struct(_), _) => Err(mistake("a mapping")),
        }
    }

    fn fields(&mut self, raw: &Value, fields: Fields, path: &str) -> Result<Value, Mistake> {
        let mut values = Map::new();
        for (key, raw) in entries(raw) {
            let path = below(path, key);
            match fields.iter().find(|field| field.name.eq_ignore_ascii_case(key) && self.release.has(field.since)) {
                None => self.unknown.push(UnknownKey { path, value: raw.clone(), siblings: fields }),
                Some(_) if raw.is_null() => {}
                Some(field) => match self.value(raw, field, &path)? {
                    value if is_zero(&value, field) => drop(values.remove(field.name)),
                    value => drop(values.insert(field.name.into(), value)),
                },
            }
        }
        Ok(values.into())
    }
}

/// The API server stores `4.0` as `4`.
fn integer(raw: &Value) -> Option<i64> {
    raw.as_i64().or_else(|| raw.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64))
}

/// The struct cannot tell this value from an absent one.
fn is_zero(value: &Value, field: &Field) -> bool {
    match field.shape {
        _ if field.optional || field.is_list => false,
        Shape::Text => value == "",
        Shape::Integer => value == 0,
        Shape::Boolean => value == false,
        Shape::Quantity => quantity::amount(value) == Some(0),
        Shape::Struct(_) => value.as_object().is_some_and(Map::is_empty),
        Shape::Map | Shape::Raw => false,
    }
}
