use std::{fmt, ops::Deref};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

/// Names one object.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    /// Such as `v1` or `apps/v1`.
    pub api_version: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<String>,
    /// The object's name.
    pub name: String,
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}

/// An object as the host hands it over.
#[derive(Clone, Debug, Default)]
pub(crate) struct Raw {
    pub reference: Reference,
    pub json: String,
    pub proposal: bool,
    pub excerpt: bool,
    pub fresh: bool,
}

/// A Kubernetes object read as a `T`, to which it dereferences.
#[derive(Clone, Debug)]
pub struct Object<T> {
    value: T,
    raw: Raw,
}

impl<T: DeserializeOwned> Object<T> {
    pub(crate) fn parse(raw: Raw) -> Result<Self, String> {
        match parse(&raw.json) {
            Ok(value) => Ok(Self { value, raw }),
            Err(cause) => Err(format!("cannot read {}: {cause}", raw.reference)),
        }
    }
}

impl<T> Object<T> {
    /// Its kind, namespace and name.
    pub fn reference(&self) -> &Reference {
        &self.raw.reference
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.raw.reference.name
    }

    /// Its namespace, unless it is cluster-scoped.
    pub fn namespace(&self) -> Option<&str> {
        self.raw.reference.namespace.as_deref()
    }

    /// The declared fields, as JSON.
    pub fn json(&self) -> &str {
        &self.raw.json
    }

    /// It is what somebody would like to store, not what is stored.
    pub fn is_proposal(&self) -> bool {
        self.raw.proposal
    }

    /// Only part of it is known, so a missing field is unknown rather than absent.
    pub fn is_excerpt(&self) -> bool {
        self.raw.excerpt
    }

    /// It was read from the API server, uncached, after the event arrived.
    pub fn is_fresh(&self) -> bool {
        self.raw.fresh
    }

    /// The value alone.
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// Kubernetes takes a null field for an absent one and serde does not, so a failure is retried without the nulls.
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).or_else(|_| {
        let mut value: Value = serde_json::from_str(json).map_err(|error| error.to_string())?;
        drop_nulls(&mut value);
        // Going through text again keeps one copy of `T`'s deserializer in the component.
        let text = value.to_string();
        serde_json::from_str(&text).map_err(|error| {
            let cause = error.to_string();
            let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
            format!("`{}`: {cause}", path_at(text.get(..error.column()).unwrap_or(&text)))
        })
    })
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// The JSON Pointer of the value at which this beginning of a compact JSON text stops.
fn path_at(beginning: &str) -> String {
    enum Step<'a> {
        Key(&'a str),
        Index(usize),
    }
    let mut steps = Vec::new();
    let (mut string_start, mut last_string, mut escaped) = (None, "", false);
    // A final opening bracket is the start of the value at fault, not a step into it.
    for (at, byte) in beginning.strip_suffix(['[', '{']).unwrap_or(beginning).bytes().enumerate() {
        match (string_start, byte, steps.last_mut()) {
            (Some(_), _, _) if escaped => escaped = false,
            (Some(_), b'\\', _) => escaped = true,
            (Some(start), b'"', _) => (string_start, last_string) = (None, beginning.get(start..at).unwrap_or("")),
            (Some(_), _, _) => {}
            (None, b'"', _) => string_start = Some(at + 1),
            (None, b'{', _) => steps.push(Step::Key("")),
            (None, b'[', _) => steps.push(Step::Index(0)),
            (None, b'}' | b']', _) => drop(steps.pop()),
            (None, b':', Some(Step::Key(key))) => *key = last_string,
            (None, b',', Some(Step::Index(index))) => *index += 1,
            _ => {}
        }
    }
    let spell = |step: &Step| match step {
        Step::Key(key) => format!("/{}", crate::meta::escape(key)),
        Step::Index(index) => format!("/{index}"),
    };
    if steps.is_empty() { "/".into() } else { steps.iter().map(spell).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Deserialize, PartialEq)]
    struct Sample {
        #[serde(default)]
        items: Vec<Item>,
    }

    #[derive(Debug, Deserialize, PartialEq)]
    struct Item {
        name: String,
    }

    #[test]
    fn a_null_field_is_an_absent_one() {
        assert_eq!(parse(r#"{"items":null}"#), Ok(Sample { items: vec![] }));
    }

    #[test]
    fn an_error_names_the_field() {
        let error = |json| parse::<Sample>(json).unwrap_err();
        assert_eq!(
            error(r#"{"items":[{"name":"a\",{"},{"name":7}]}"#),
            "`/items/1/name`: invalid type: integer `7`, expected a string"
        );
        assert_eq!(error(r#"{"items":{"a":1}}"#), "`/items`: invalid type: map, expected a sequence");
        assert_eq!(error(r#"{"items":[{}]}"#), "`/items/0`: missing field `name`");
    }
}
