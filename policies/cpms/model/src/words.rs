//! Spelling values, paths and lists in messages.

use serde_json::Value;

use crate::json::{entries, steps};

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

/// A pointer as it reads in YAML: `disks[0].type`.
pub fn field(path: &str) -> String {
    steps(path).fold(String::new(), |before, step| match step.parse::<usize>() {
        Ok(index) => format!("{before}[{index}]"),
        Err(_) if before.is_empty() => step.into(),
        Err(_) => format!("{before}.{step}"),
    })
}

/// A value in YAML's flow style, for a table.
pub fn flow(value: &Value) -> String {
    match value {
        Value::Null => "(absent)".into(),
        Value::String(text) if !text.is_empty() => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(_) => {
            let fields = entries(value).into_iter().map(|(key, value)| format!("{key}: {}", flow(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

/// A value for a sentence, cut short if it is long.
pub fn quoted(value: &Value) -> String {
    const LONGEST: usize = 120;
    let text = flow(value);
    match text.char_indices().nth(LONGEST) {
        _ if value.is_null() => "absent".into(),
        Some((end, _)) => format!("`{}...`", text.get(..end).unwrap_or_default()),
        None => format!("`{text}`"),
    }
}

/// What follows a path's last slash.
pub fn last_segment(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The candidate that a mistyped word most likely means.
pub(crate) fn nearest<'a>(word: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let scored = candidates.iter().map(|candidate| (distance(word, candidate), *candidate));
    scored.min().filter(|(distance, _)| *distance <= word.len() / 3 + 1).map(|(_, candidate)| candidate)
}

/// The edit distance, ignoring case.
fn distance(left: &str, right: &str) -> usize {
    let mut row: Vec<usize> = (1..=right.len()).collect();
    for (line, a) in left.bytes().enumerate() {
        let (mut diagonal, mut before) = (line, line + 1);
        for (cell, b) in row.iter_mut().zip(right.bytes()) {
            before = (diagonal + usize::from(!a.eq_ignore_ascii_case(&b))).min(before + 1).min(*cell + 1);
            diagonal = std::mem::replace(cell, before);
        }
    }
    row.last().copied().unwrap_or(left.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_lists_read_naturally() {
        assert_eq!(field("/disks/0/labels/a~1b"), "disks[0].labels.a/b");
        assert_eq!([list(&["a"]), list(&["a", "b", "c"])], ["a", "a, b and c"]);
    }

    #[test]
    fn only_a_close_word_is_suggested() {
        assert_eq!(nearest("diskSizeGiB", &["name", "sizeGiB"]), Some("sizeGiB"));
        assert_eq!(nearest("colour", &["name", "sizeGiB"]), None);
    }
}
