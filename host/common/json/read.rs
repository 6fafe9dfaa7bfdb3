//! Reads parts of compact JSON text in place.

use std::borrow::Cow;

use super::scan::{string_end, value_end};

/// Drops the white space between tokens.
pub(crate) fn compact(text: &str) -> Cow<'_, str> {
    let mut out = String::new();
    let mut kept_from = 0;
    let mut at = 0;
    while let Some(byte) = text.as_bytes().get(at) {
        match byte {
            b'"' => at = string_end(text.as_bytes(), at),
            b' ' | b'\n' | b'\r' | b'\t' => {
                out.push_str(text.get(kept_from..at).unwrap_or_default());
                at += 1;
                kept_from = at;
            }
            _ => at += 1,
        }
    }
    if kept_from == 0 { text.into() } else { (out + text.get(kept_from..).unwrap_or_default()).into() }
}

/// The value at a JSON Pointer.
pub(crate) fn pointer<'a>(json: &'a str, pointer: &str) -> Option<&'a str> {
    let start = segments(pointer).try_fold(0, |parent, segment| match json.as_bytes().get(parent)? {
        b'{' => field_start(json, parent, &segment),
        b'[' => item_start(json.as_bytes(), parent, segment.parse().ok()?),
        _ => None,
    })?;
    json.get(start..value_end(json.as_bytes(), start))
}

/// Where the value of a key starts, in the object that opens at `opening`.
fn field_start(json: &str, opening: usize, key: &str) -> Option<usize> {
    let bytes = json.as_bytes();
    let mut at = opening + 1;
    while *bytes.get(at)? == b'"' {
        let colon = string_end(bytes, at);
        if text(json.get(at..colon)?) == key {
            return Some(colon + 1);
        }
        at = next_member(bytes, colon + 1)?;
    }
    None
}

/// Where an item starts, in the array that opens at `opening`.
fn item_start(bytes: &[u8], opening: usize, index: usize) -> Option<usize> {
    let first = opening + 1;
    if *bytes.get(first)? == b']' {
        return None;
    }
    (0..index).try_fold(first, |item, _| next_member(bytes, item))
}

/// Where the member after the value at `start` starts, if there is one.
fn next_member(bytes: &[u8], start: usize) -> Option<usize> {
    let end = value_end(bytes, start);
    if *bytes.get(end)? == b',' { Some(end + 1) } else { None }
}

/// The keys or indexes that a JSON Pointer passes through.
pub(crate) fn segments(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    pointer.split('/').skip(1).map(|segment| {
        if segment.contains('~') { segment.replace("~1", "/").replace("~0", "~").into() } else { segment.into() }
    })
}

/// A value as text: a string without its quotes, null as nothing, anything else as it is written.
#[inline]
pub(crate) fn text(value: &str) -> Cow<'_, str> {
    match value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        // Most are keys, which are too short for a search to pay.
        Some(plain) if !plain.bytes().fold(false, |found, byte| found | (byte == b'\\')) => plain.into(),
        Some(_) => serde_json::from_str::<String>(value).unwrap_or_default().into(),
        None if value == "null" => "".into(),
        None => value.into(),
    }
}

/// The quoted keys and the values of an object, or the items of an array with empty keys.
pub(crate) fn members(json: &str) -> impl Iterator<Item = (&str, &str)> {
    let bytes = json.as_bytes();
    let keyed = bytes.first() == Some(&b'{');
    let mut at = if keyed || bytes.first() == Some(&b'[') { 1 } else { bytes.len() };
    std::iter::from_fn(move || {
        if matches!(bytes.get(at), None | Some(b'}' | b']')) {
            return None;
        }
        let key_end = if keyed { string_end(bytes, at) } else { at };
        let start = key_end + usize::from(keyed);
        let end = value_end(bytes, start);
        let member = (json.get(at..key_end)?, json.get(start..end)?);
        at = end + 1;
        Some(member)
    })
}

/// How many levels of objects and arrays the text has.
pub(crate) fn depth(json: &str) -> usize {
    let mut at = 0;
    let mut depth = 0usize;
    let mut deepest = 0;
    while let Some(byte) = json.as_bytes().get(at) {
        match byte {
            b'"' => at = string_end(json.as_bytes(), at) - 1,
            b'{' | b'[' => {
                depth += 1;
                deepest = deepest.max(depth);
            }
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    deepest
}

/// Compares [`depth`] with a limit, quickly for text that has too few brackets to exceed it.
pub(crate) fn is_deeper_than(json: &str, levels: usize) -> bool {
    memchr::memchr2_iter(b'{', b'[', json.as_bytes()).nth(levels).is_some() && depth(json) > levels
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#"{ "a/b" : [1, {"x": "}\"\\"}, []],
        "n\u0061me": "two  words", "nil": null }"#;

    #[test]
    fn compacting_spares_strings() {
        assert_eq!(compact(SAMPLE), r#"{"a/b":[1,{"x":"}\"\\"},[]],"n\u0061me":"two  words","nil":null}"#);
    }

    #[test]
    fn pointers_reach_escaped_keys_and_items() {
        let json = compact(SAMPLE);
        let read = |path| pointer(&json, path).map(text);
        assert_eq!(read("/a~1b/1/x").as_deref(), Some("}\"\\"));
        assert_eq!(read("/name").as_deref(), Some("two  words"));
        assert_eq!(read("/nil").as_deref(), Some(""));
        assert_eq!([read("/a~1b/3"), read("/a~1b/2/0"), read("/name/x")], [None, None, None]);
        assert_eq!(depth(&json), 3);
    }
}
