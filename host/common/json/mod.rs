//! Works on JSON as text. Objects are never held as trees, which would take ten times the memory.
//!
//! Apart from [`compact`], these functions expect compact text that has been parsed once. Other text gives a
//! meaningless answer, and never a panic.

mod projection;

use std::borrow::Cow;

pub(crate) use projection::{IDENTITY, Projection};
use serde::Deserialize;
use serde_json::Value;

/// Drops the white space between tokens.
pub(crate) fn compact(text: &str) -> Cow<'_, str> {
    let (mut out, mut kept_from, mut at) = (String::new(), 0, 0);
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
    let bytes = json.as_bytes();
    let start = segments(pointer).try_fold(0, |opening, step| {
        let keyed = *bytes.get(opening).filter(|byte| matches!(byte, b'{' | b'['))? == b'{';
        let (mut at, wanted_index) = (opening + 1, if keyed { None } else { Some(step.parse().ok()?) });
        for index in 0usize.. {
            bytes.get(at).filter(|byte| !matches!(byte, b'}' | b']'))?;
            let value = if keyed { string_end(bytes, at) + 1 } else { at };
            if wanted_index == Some(index) || keyed && text(json.get(at..value - 1)?) == step {
                return Some(value);
            }
            at = value_end(bytes, value);
            bytes.get(at).filter(|byte| **byte == b',')?;
            at += 1;
        }
        None
    })?;
    json.get(start..value_end(bytes, start))
}

/// The keys or indexes that a JSON Pointer passes through.
pub(crate) fn segments(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    pointer
        .split('/')
        .skip(1)
        .map(|step| if step.contains('~') { step.replace("~1", "/").replace("~0", "~").into() } else { step.into() })
}

/// A value as text: a string without its quotes, null as nothing, anything else as it is written.
pub(crate) fn text(value: &str) -> Cow<'_, str> {
    match value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => plain.into(),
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
        bytes.get(at).filter(|byte| !matches!(byte, b'}' | b']'))?;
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
    let (mut at, mut depth, mut deepest) = (0, 0usize, 0);
    while let Some(byte) = json.as_bytes().get(at) {
        match byte {
            b'"' => at = string_end(json.as_bytes(), at) - 1,
            b'{' | b'[' => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    deepest
}

/// As [`depth`], but quick for text that has too few brackets to be so deep.
pub(crate) fn is_deeper_than(json: &str, levels: usize) -> bool {
    memchr::memchr2_iter(b'{', b'[', json.as_bytes()).nth(levels).is_some() && depth(json) > levels
}

/// Builds a tree, for the rare work that needs one. It allows the nesting that inputs may have, which is deeper than
/// serde_json's own limit.
pub(crate) fn parse(json: &str) -> Result<Value, String> {
    const DEEPEST: usize = 512;
    if depth(json) > DEEPEST {
        return Err(format!("it is nested more than {DEEPEST} levels deep"));
    }
    let mut parser = serde_json::Deserializer::from_str(json);
    parser.disable_recursion_limit();
    Value::deserialize(&mut parser)
        .and_then(|value| parser.end().map(|()| value))
        .map_err(|error| error_message(&error))
}

/// Whether two values are equal, whatever the order of their keys.
pub(crate) fn equal(a: &str, b: &str) -> bool {
    a == b || matches!((parse(a), parse(b)), (Ok(a), Ok(b)) if a == b)
}

/// An error without its position, which in compact text would mislead.
pub(crate) fn error_message(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).into()
}

/// The index after the string that opens at `start`.
#[inline]
fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    loop {
        at += plain_run(bytes.get(at..).unwrap_or_default());
        match bytes.get(at) {
            Some(b'"') => return at + 1,
            Some(_) => at += 2,
            None => return bytes.len(),
        }
    }
}

/// How many bytes come before the first quote or backslash. Most strings are too short for `memchr` to pay, so this
/// tests eight bytes at a time in a register.
#[inline]
fn plain_run(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let marks = |word: u64, byte: u8| {
        let differences = word ^ (ONES * u64::from(byte));
        differences.wrapping_sub(ONES) & !differences & (ONES << 7)
    };
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().map(|word| u64::from_le_bytes(*word)).enumerate() {
        if let found @ 1.. = marks(word, b'"') | marks(word, b'\\') {
            return index * 8 + found.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().position(|byte| matches!(byte, b'"' | b'\\')).unwrap_or(rest.len())
}

/// The index after the value that starts at `start`.
fn value_end(bytes: &[u8], start: usize) -> usize {
    let (mut at, mut depth) = (start, 0usize);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => at = string_end(bytes, at) - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' | b',' if depth == 0 => break,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    at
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
