//! Formatting values, paths and lists for messages.

use serde_json::Value;

use crate::json::{segments, sorted_entries};

/// `a`, `a and b`, `a, b and c`.
pub fn list(items: &[impl AsRef<str>]) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, [])) => (*last).into(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// `1 field`, `2 fields`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A JSON Pointer as it reads in YAML: `disks[0].type`.
pub fn field_name(path: &str) -> String {
    let mut name = String::new();
    for segment in segments(path) {
        name = match segment.parse::<usize>() {
            Ok(index) => format!("{name}[{index}]"),
            Err(_) if name.is_empty() => segment.into(),
            Err(_) => format!("{name}.{segment}"),
        };
    }
    name
}

/// A value in YAML's flow style, for a table.
pub fn flow_yaml(value: &Value) -> String {
    match value {
        Value::Null => "(absent)".into(),
        Value::String(text) if !text.is_empty() => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(flow_yaml).collect::<Vec<_>>().join(", ")),
        Value::Object(_) => {
            let fields = sorted_entries(value).into_iter().map(|(key, value)| format!("{key}: {}", flow_yaml(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

/// A value for a sentence, truncated if it is long.
pub fn inline_value(value: &Value) -> String {
    const MAX_CHARS: usize = 120;
    if value.is_null() {
        return "absent".into();
    }
    let mut text = flow_yaml(value);
    if let Some((end, _)) = text.char_indices().nth(MAX_CHARS) {
        text.truncate(end);
        text.push_str("...");
    }
    format!("`{text}`")
}

/// ` (and 2 more fields)`, or nothing for zero.
pub(crate) fn more_fields(number: usize) -> String {
    if number == 0 { String::new() } else { format!(" (and {})", count(number, "more field")) }
}

/// What follows a path's last slash.
pub fn last_segment(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The candidate that a mistyped word most likely means.
pub(crate) fn suggest<'a>(word: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let (distance, closest) = candidates.iter().map(|candidate| (edit_distance(word, candidate), *candidate)).min()?;
    if distance <= word.len() / 3 + 1 { Some(closest) } else { None }
}

/// The Levenshtein distance, ignoring case.
fn edit_distance(left: &str, right: &str) -> usize {
    let mut row: Vec<usize> = (1..=right.len()).collect();
    for (row_number, left_byte) in left.bytes().enumerate() {
        let mut diagonal = row_number;
        let mut previous = row_number + 1;
        for (cell, right_byte) in row.iter_mut().zip(right.bytes()) {
            let substitution = diagonal + usize::from(!left_byte.eq_ignore_ascii_case(&right_byte));
            diagonal = *cell;
            *cell = substitution.min(previous + 1).min(*cell + 1);
            previous = *cell;
        }
    }
    row.last().copied().unwrap_or(left.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_lists_read_naturally() {
        assert_eq!(field_name("/disks/0/labels/a~1b"), "disks[0].labels.a/b");
        assert_eq!([list(&["a"]), list(&["a", "b", "c"])], ["a", "a, b and c"]);
    }

    #[test]
    fn only_a_close_word_is_suggested() {
        assert_eq!(suggest("diskSizeGiB", &["name", "sizeGiB"]), Some("sizeGiB"));
        assert_eq!(suggest("colour", &["name", "sizeGiB"]), None);
    }
}
