//! Formats lists, values, paths and commands for the messages of findings.

use plimsoll_sdk::{
    Finding, Reference,
    meta::{Condition, quote, segments},
};
use serde_json::Value;

use crate::csv;

/// `a`, `a and b`, `a, b and c`.
pub fn list(items: &[impl AsRef<str>]) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, [])) => (*last).into(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// A [`list`] of names in backticks. Of five or more it gives the first three, "and 2 more".
pub fn short_list(names: &[impl AsRef<str>]) -> String {
    let shown = if names.len() > 4 { 3 } else { names.len() };
    let mut items: Vec<_> = names.iter().take(shown).map(|name| format!("`{}`", name.as_ref())).collect();
    if shown < names.len() {
        items.push(format!("{} more", names.len() - shown));
    }
    list(&items)
}

/// `1 field`, `2 fields`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A controller's message on one line. A long one loses its middle: Go wraps an error by putting words before it, so
/// the start says what failed and the end says why.
pub fn one_line(text: &str) -> String {
    const HEAD_LEN: usize = 160;
    const TAIL_LEN: usize = 340;
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() > HEAD_LEN + TAIL_LEN {
        line.replace_range(line.floor_char_boundary(HEAD_LEN)..line.ceil_char_boundary(line.len() - TAIL_LEN), " ... ");
    }
    line
}

/// The word after a phrase, without the quotes and punctuation around it.
pub fn word_after<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let word = text.split_once(phrase)?.1.split_whitespace().next()?;
    Some(word.trim_matches(|c: char| !c.is_alphanumeric())).filter(|word| !word.is_empty())
}

/// The JSON Pointer of the status of one of an object's conditions.
pub fn condition_path(index: usize) -> String {
    format!("/status/conditions/{index}/status")
}

/// Points a finding at a condition, and says since when that has held.
pub fn at_condition(finding: Finding, index: usize, condition: &Condition) -> Finding {
    let since = condition.last_transition_time.map(|time| format!(" since {time}")).unwrap_or_default();
    finding.at(condition_path(index), format!("{}={}{since}", condition.r#type, condition.status))
}

/// A condition's message or, if it has none, its reason.
pub fn explanation(condition: &Condition) -> &str {
    if condition.message.is_empty() { &condition.reason } else { &condition.message }
}

/// A statement, followed by its explanation if there is one.
pub fn because(statement: impl Into<String>, explanation: &str) -> String {
    let statement = statement.into();
    let explanation = one_line(explanation);
    if explanation.is_empty() { statement } else { format!("{statement}: {explanation}") }
}

/// A JSON Pointer as it reads in YAML: `disks[0].type`.
pub fn field(path: &str) -> String {
    segments(path).fold(String::new(), |parent, segment| match segment.parse::<usize>() {
        Ok(index) => format!("{parent}[{index}]"),
        Err(_) if parent.is_empty() => segment.into(),
        Err(_) => format!("{parent}.{segment}"),
    })
}

/// What follows a path's last slash.
pub fn last_segment(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A value in YAML's flow style, with its keys in order, for a table.
pub fn flow(value: &Value) -> String {
    match value {
        Value::Null => "(absent)".into(),
        Value::String(text) if !text.is_empty() => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            // A native build may keep keys in the order written. Sorting by insertion keeps the standard library's
            // sort, which is large, out of the components.
            let mut sorted: Vec<(&String, &Value)> = Vec::new();
            for (key, value) in fields {
                sorted.insert(sorted.partition_point(|(other, _)| *other < key), (key, value));
            }
            let fields: Vec<_> = sorted.iter().map(|(key, value)| format!("{key}: {}", flow(value))).collect();
            format!("{{{}}}", fields.join(", "))
        }
        _ => value.to_string(),
    }
}

/// A value in backticks for a sentence, truncated if it is long.
pub fn quoted(value: &Value) -> String {
    const MAX_CHARS: usize = 120;
    if value.is_null() { "absent".into() } else { format!("`{}`", truncate(flow(value), MAX_CHARS)) }
}

/// The start of an `oc` command on one object, such as `oc patch installplan install-x -n ledger`.
pub fn oc(verb: &str, object: &Reference) -> String {
    let resource = match object.kind.as_str() {
        // Knative and Open Cluster Management have Subscriptions too, and `oc` would take the first that it finds.
        "Subscription" => format!("subscription.{}", csv::GROUP),
        kind => kind.to_ascii_lowercase(),
    };
    let command = format!("oc {verb} {resource} {}", quote(&object.name));
    match &object.namespace {
        Some(namespace) => format!("{command} -n {}", quote(namespace)),
        None => command,
    }
}

/// The candidate that a mistyped word most likely means.
pub fn nearest<'a>(word: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let (distance, candidate) =
        candidates.iter().map(|candidate| (edit_distance(word, candidate), *candidate)).min()?;
    (distance <= word.len() / 3 + 1).then_some(candidate)
}

/// The Levenshtein distance, ignoring case.
fn edit_distance(left: &str, right: &str) -> usize {
    let mut row: Vec<usize> = (1..=right.len()).collect();
    for (row_index, left_byte) in left.bytes().enumerate() {
        let mut diagonal = row_index;
        let mut previous = row_index + 1;
        for (cell, right_byte) in row.iter_mut().zip(right.bytes()) {
            let substitution = diagonal + usize::from(!left_byte.eq_ignore_ascii_case(&right_byte));
            previous = substitution.min(previous + 1).min(*cell + 1);
            diagonal = std::mem::replace(cell, previous);
        }
    }
    row.last().copied().unwrap_or(left.len())
}

fn truncate(mut text: String, max_chars: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(max_chars) {
        text.truncate(end);
        text.push_str("...");
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_list_is_shortened_but_never_by_one_name() {
        assert_eq!(list(&["a", "b", "c"]), "a, b and c");
        assert_eq!(short_list(&["a"]), "`a`");
        assert_eq!(short_list(&["a", "b", "c", "d"]), "`a`, `b`, `c` and `d`");
        assert_eq!(short_list(&["a", "b", "c", "d", "e"]), "`a`, `b`, `c` and 2 more");
    }

    #[test]
    fn a_message_becomes_one_short_line() {
        assert_eq!(because("held", " a\n\t* b "), "held: a * b");
        assert_eq!(because("held", ""), "held");
        let long = one_line(&format!("failed to pull: {}: no such host", "é".repeat(500)));
        assert!(long.starts_with("failed to pull: é") && long.ends_with("é: no such host") && long.len() < 510);
    }

    #[test]
    fn paths_and_values_read_as_in_yaml() {
        assert_eq!(field("/disks/0/labels/a~1b"), "disks[0].labels.a/b");
        assert_eq!(quoted(&json!({"b": [1, ""], "a": "x"})), r#"`{a: x, b: [1, ""]}`"#);
        assert_eq!(quoted(&Value::Null), "absent");
    }

    #[test]
    fn a_name_stays_one_word_in_a_command() {
        let object = Reference { kind: "Node".into(), name: "a; b".into(), ..Reference::default() };
        assert_eq!(oc("get", &object), "oc get node 'a; b'");
    }

    #[test]
    fn only_a_close_word_is_suggested() {
        assert_eq!(nearest("diskSizeGiB", &["name", "sizeGiB"]), Some("sizeGiB"));
        assert_eq!(nearest("colour", &["name", "sizeGiB"]), None);
    }
}
