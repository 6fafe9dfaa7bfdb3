//! Deserialises the JSON that the host hands over, with errors that name the field.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{common::json, meta::escape};

/// Kubernetes takes a null field for an absent one and serde does not, so a failure is retried without the nulls.
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).or_else(|_| {
        let mut value: Value = serde_json::from_str(json).map_err(|error| error.to_string())?;
        drop_nulls(&mut value);
        // Going through text again keeps one copy of `T`'s deserializer in the component.
        let text = value.to_string();
        serde_json::from_str(&text).map_err(|error| {
            let path = path_at_end(text.get(..error.column()).unwrap_or(&text));
            format!("`{path}`: {}", json::error_message(&error))
        })
    })
}

pub(crate) fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// The JSON Pointer of the value in which a prefix of a compact JSON text ends.
fn path_at_end(prefix: &str) -> String {
    enum Segment<'a> {
        Key(&'a str),
        Index(usize),
    }
    let mut segments = Vec::new();
    let mut string_start = None;
    let mut last_string = "";
    let mut is_escaped = false;
    // A final opening bracket is the start of the value at fault, not a step into it.
    for (index, byte) in prefix.strip_suffix(['[', '{']).unwrap_or(prefix).bytes().enumerate() {
        if let Some(start) = string_start {
            if byte == b'"' && !is_escaped {
                last_string = prefix.get(start..index).unwrap_or_default();
                string_start = None;
            }
            is_escaped = byte == b'\\' && !is_escaped;
            continue;
        }
        match (byte, segments.last_mut()) {
            (b'"', _) => string_start = Some(index + 1),
            (b'{', _) => segments.push(Segment::Key("")),
            (b'[', _) => segments.push(Segment::Index(0)),
            (b'}' | b']', _) => drop(segments.pop()),
            (b':', Some(Segment::Key(key))) => *key = last_string,
            (b',', Some(Segment::Index(item))) => *item += 1,
            _ => {}
        }
    }
    let format = |segment: &Segment| match segment {
        Segment::Key(key) => format!("/{}", escape(key)),
        Segment::Index(index) => format!("/{index}"),
    };
    if segments.is_empty() { "/".into() } else { segments.iter().map(format).collect() }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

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
