//! From JSON to the tree, as forgiving and as strict as Go's decoder.

use std::collections::BTreeMap;

use plimsoll_sdk::meta::escape;
use serde_json::{Map, Value};

use super::{
    node::{Data, Node},
    schema::{CONFIG, Field, Type, Version},
};
use crate::{origin::Origin, refusal::Refusal};

/// The version that a config declares, if it is no newer than `newest`.
pub fn version(config: &Value, origin: &Origin, newest: Version) -> Result<Version, Refusal> {
    let mut origin = origin.clone();
    let mut value = config;
    for name in ["ignition", "version"] {
        let mut entries = value.as_object().into_iter().flat_map(sorted);
        let Some((key, found)) = entries.rfind(|(key, value)| key.eq_ignore_ascii_case(name) && !value.is_null())
        else {
            return Err(Refusal::invalid(&origin, "the config has no `ignition.version`"));
        };
        origin = origin.join(key);
        value = found;
    }
    let mut supported = Version::all().filter(|version| *version <= newest);
    supported.find(|version| *value == version.to_string()).ok_or_else(|| {
        Refusal::invalid(&origin, format!("`ignition.version` must be 2.0.0 to 2.2.0, or 3.0.0 to {newest}"))
    })
}

/// The tree of a config, and the keys that its version does not have.
pub fn config(json: &Value, origin: Origin, version: Version) -> Result<(Node, Vec<Origin>), Refusal> {
    let mut parser = Parser { version, ignored_keys: Vec::new() };
    let root = parser.node(json, Type::Record(CONFIG), "config", origin)?;
    Ok((root, parser.ignored_keys))
}

struct Parser {
    version: Version,
    ignored_keys: Vec<Origin>,
}

impl Parser {
    /// Recurses no deeper than the schema does, whatever the JSON.
    fn node(&mut self, json: &Value, r#type: Type, name: &str, origin: Origin) -> Result<Node, Refusal> {
        let data = match (r#type, json) {
            (Type::Flag, Value::Bool(flag)) => Some(Data::Flag(*flag)),
            (Type::Number, _) => integer(json).map(Data::Number),
            (Type::Text, Value::String(text)) => Some(Data::Text(text.as_str().into())),
            (Type::Record(fields), Value::Object(object)) => Some(self.record(object, fields, &origin)?),
            (Type::List(item_type, _), Value::Array(items)) => {
                let nodes = items.iter().enumerate().map(|(i, item)| self.node(item, *item_type, name, origin.join(i)));
                Some(Data::List(nodes.collect::<Result<_, _>>()?))
            }
            // A null field is absent, but a null item is an empty one.
            (Type::Text, Value::Null) => Some(Data::Text("".into())),
            (Type::Record(_), Value::Null) => Some(Data::Record(BTreeMap::new())),
            _ => None,
        };
        match data {
            Some(data) => Ok(Node { data, origins: vec![origin] }),
            None => Err(wrong_type(&origin, name, json, expected(r#type))),
        }
    }

    fn record(&mut self, object: &Map<String, Value>, fields: &[Field], origin: &Origin) -> Result<Data, Refusal> {
        let mut record = BTreeMap::new();
        for (key, json) in sorted(object).filter(|(_, json)| !json.is_null()) {
            let Some(field) = fields.iter().find(|it| it.is_in(self.version) && it.name.eq_ignore_ascii_case(key))
            else {
                self.ignored_keys.push(origin.join(escape(key)));
                continue;
            };
            let node = self.node(json, field.r#type, field.name, origin.join(key))?;
            // A partition's number is the one number for which Ignition cannot tell 0 from absent.
            let is_absent = node.is_empty() || (field.name == "number" && node.data == Data::Number(0));
            if !is_absent {
                record.insert(field.name, node);
            }
        }
        Ok(Data::Record(record))
    }
}

/// The API server sorts keys, which decides between two spellings of one field.
fn sorted(object: &Map<String, Value>) -> impl DoubleEndedIterator<Item = (&String, &Value)> {
    let mut entries: Vec<_> = object.iter().collect();
    entries.sort_unstable_by_key(|(key, _)| *key);
    entries.into_iter()
}

/// The API server stores `420.0` as `420`.
fn integer(json: &Value) -> Option<i64> {
    let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < i64::MAX as f64;
    json.as_i64().or_else(|| json.as_f64().filter(is_whole).map(|number| number as i64))
}

fn expected(r#type: Type) -> &'static str {
    match r#type {
        Type::Flag => "a boolean",
        Type::Number => "an integer",
        Type::Text => "a string",
        Type::Record(_) => "an object",
        Type::List(..) => "a list",
    }
}

/// Names the type that was found, and not the value, which may be a secret.
pub fn wrong_type(origin: &Origin, name: &str, found: &Value, expected: &str) -> Refusal {
    let found = match found {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    };
    Refusal::invalid(origin, format!("`{name}` has {found} where {expected} belongs"))
}
