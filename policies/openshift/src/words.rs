//! Phrases for findings.

use plimsoll_sdk::{Reference, meta::quote};

/// Names in a sentence: "`a`, `b` and `c`", or the first three "and 4 more".
pub fn listed<T: AsRef<str>>(names: &[T]) -> String {
    let shown = if names.len() > 4 { 3 } else { names.len() };
    let mut parts: Vec<_> = names.iter().take(shown).map(|name| format!("`{}`", name.as_ref())).collect();
    if shown < names.len() {
        parts.push(format!("{} more", names.len() - shown));
    }
    match parts.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        None => String::new(),
    }
}

/// A controller's message as part of ours: on one line, and cut at a length that a terminal can show.
pub fn one_line(text: &str) -> String {
    const LONGEST: usize = 400;
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(LONGEST) {
        line.truncate(end);
        line.push_str("...");
    }
    line
}

/// A statement, followed by its explanation if there is one.
pub fn because(statement: impl Into<String>, explanation: &str) -> String {
    let (statement, explanation) = (statement.into(), one_line(explanation));
    if explanation.is_empty() { statement } else { format!("{statement}: {explanation}") }
}

/// The start of an `oc` command on one object, such as `oc patch installplan install-x -n ledger`.
pub fn oc(verb: &str, object: &Reference) -> String {
    let command = format!("oc {verb} {} {}", object.kind.to_ascii_lowercase(), quote(&object.name));
    match &object.namespace {
        Some(namespace) => format!("{command} -n {}", quote(namespace)),
        None => command,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_is_cut_but_never_by_one_name() {
        assert_eq!(listed(&["a"]), "`a`");
        assert_eq!(listed(&["a", "b", "c", "d"]), "`a`, `b`, `c` and `d`");
        assert_eq!(listed(&["a", "b", "c", "d", "e"]), "`a`, `b`, `c` and 2 more");
    }

    #[test]
    fn a_message_becomes_one_short_line() {
        assert_eq!(because("held", " a\n\t* b "), "held: a * b");
        assert_eq!(because("held", ""), "held");
        assert_eq!(one_line(&"é".repeat(500)).chars().count(), 403);
    }

    #[test]
    fn a_name_stays_one_word_in_a_command() {
        let object = Reference { kind: "Node".into(), name: "a; b".into(), ..Reference::default() };
        assert_eq!(oc("get", &object), "oc get node 'a; b'");
    }
}
