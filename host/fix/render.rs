//! Writes new values in the style of the text around them.

use serde_json::{Value, json};

use crate::yaml::{self, emit};

/// Whether a value fits after a key in block style, on the same line.
pub(super) fn is_inline(value: &Value) -> bool {
    value.as_object().is_none_or(|map| map.is_empty()) && value.as_array().is_none_or(Vec::is_empty)
}

/// A string that is both JSON and YAML, which forbids more characters.
pub(super) fn quoted(text: &str) -> String {
    let mut json = String::new();
    yaml::quote(text, &mut json);
    let is_forbidden =
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    json.chars().map(|c| if is_forbidden(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

/// YAML's block style as kubectl prints it, for a value that starts `column` characters into its line.
pub(super) fn block(value: &Value, column: usize) -> String {
    emit::block(value).replace('\n', &line_break(column))
}

/// A member of a block map or, with no key, an item of a block list.
pub(super) fn entry(key: Option<&str>, value: &Value, column: usize) -> String {
    block(&key.map_or_else(|| json!([value]), |key| json!({key: value})), column)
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
