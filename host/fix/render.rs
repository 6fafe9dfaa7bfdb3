//! Writes new values in the style of the text around them.

use serde_json::Value;

use crate::yaml;

/// Whether a value fits after a key in block style, on the same line.
pub(super) fn is_inline(value: &Value) -> bool {
    value.as_object().is_none_or(|map| map.is_empty()) && value.as_array().is_none_or(Vec::is_empty)
}

/// A string as YAML, quoted only if it could be taken for something else.
pub(super) fn word(text: &str) -> String {
    if yaml::is_plain_string(text) { text.into() } else { quoted(text) }
}

/// A string that is both JSON and YAML, which forbids more characters.
pub(super) fn quoted(text: &str) -> String {
    let mut json = String::new();
    yaml::quote(text, &mut json);
    let is_forbidden =
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    json.chars().map(|c| if is_forbidden(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

/// YAML's flow style, on one line.
pub(super) fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => word(text),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => {
            let members: Vec<_> =
                members.iter().map(|(key, value)| format!("{}: {}", word(key), flow(value))).collect();
            format!("{{{}}}", members.join(", "))
        }
        _ => value.to_string(),
    }
}

/// YAML's block style as kubectl prints it, for a value that starts `column` characters into its line.
pub(super) fn block(value: &Value, column: usize) -> String {
    let lines: Vec<_> = match value {
        Value::Array(items) if !items.is_empty() => items.iter().map(|value| entry(None, value, column)).collect(),
        Value::Object(members) if !members.is_empty() => {
            members.iter().map(|(key, value)| entry(Some(key), value, column)).collect()
        }
        _ => return flow(value),
    };
    lines.join(&line_break(column))
}

/// A member of a block map or, with no key, an item of a block list.
pub(super) fn entry(key: Option<&str>, value: &Value, column: usize) -> String {
    match key {
        None => format!("- {}", block(value, column + 2)),
        Some(key) if is_inline(value) => format!("{}: {}", word(key), flow(value)),
        Some(key) => format!("{}:{}", word(key), below(value, column)),
    }
}

/// A collection on the lines below a key.
pub(super) fn below(value: &Value, key_column: usize) -> String {
    let column = key_column + if value.is_array() { 0 } else { 2 };
    line_break(column) + &block(value, column)
}

pub(super) fn line_break(column: usize) -> String {
    format!("\n{}", " ".repeat(column))
}

/// JSON on a line that starts with `margin`, indented by `step`, or with none all on that line.
pub(super) fn json(value: &Value, margin: &str, step: Option<&str>) -> String {
    let Some(step) = step else { return value.to_string() };
    let reindent = |line: &str| {
        let text = line.trim_start_matches(' ');
        step.repeat((line.len() - text.len()) / 2) + text
    };
    format!("{value:#}").split('\n').map(reindent).collect::<Vec<_>>().join(&format!("\n{margin}"))
}
