//! Undoes what quoting does to YAML and JSON: `...` for lines left out, and no-break spaces for indentation.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::line::{is_elision, key};
use crate::yaml::{SourceText, Syntax};

/// The text with every line in its place, and the byte at which the first elision was. `None` if nothing changes.
pub(crate) fn strip_elisions(source: &SourceText, pasted: bool) -> Option<(SourceText, Option<usize>)> {
    static SIGNS: LazyLock<[Finder; 4]> = LazyLock::new(|| ["...", "…", "<", "\n\u{a0}"].map(Finder::new));
    let text = &source.text;
    if !pasted && !text.contains("snip") && !SIGNS.iter().any(|sign| sign.find(text.as_bytes()).is_some()) {
        return None;
    }
    let (mut stripped, mut first, mut at) = (String::with_capacity(text.len()), None, 0);
    // The indentation of the key whose string goes on over the lines below it.
    let mut string_of = None;
    for line in text.split_inclusive('\n') {
        let body = line.trim_start_matches([' ', '\t', '\u{a0}']);
        let margin = line.get(..line.len() - body.len()).unwrap_or_default();
        let indent = margin.chars().count();
        if string_of.is_some_and(|key| indent > key || body.trim().is_empty()) && !margin.starts_with('\u{a0}') {
            stripped.push_str(line);
        } else {
            stripped.extend(margin.chars().map(|c| if c == '\u{a0}' { ' ' } else { c }));
            let entry = body.trim_start_matches("- ");
            let value = key(entry.as_bytes()).map_or(entry.trim_end().as_bytes(), |(_, value)| value);
            let kept = match body.trim_end().as_bytes() {
                [b'#', comment @ ..] if is_elision(comment.trim_ascii_start()) => Some(""),
                whole if is_elision(whole.strip_suffix(b",").unwrap_or(whole)) => Some(""),
                _ if is_elision(value) => body.trim_end().get(..body.trim_end().len() - value.len()),
                _ => None,
            };
            first = first.or(kept.map(|kept| at + margin.len() + kept.len()));
            stripped.extend(kept.map_or([body, ""], |kept| [kept, if body.ends_with('\n') { "\n" } else { "" }]));
            let is_key = value.len() < entry.trim_end().len();
            let owner = indent + (body.len() - entry.len()).saturating_sub(if is_key { 0 } else { 2 });
            string_of = (source.syntax == Syntax::Yaml && opens_string(value)).then_some(owner);
        }
        at += line.len();
    }
    // JSON that has lost members is left with stray commas, which YAML allows.
    let syntax = if first.is_some() { Syntax::Yaml } else { source.syntax };
    (stripped != *text).then(|| (SourceText { file: source.file.clone(), text: stripped, syntax, ..*source }, first))
}

fn opens_string(value: &[u8]) -> bool {
    match value {
        [b'|' | b'>', ..] => true,
        [quote @ (b'"' | b'\''), rest @ ..] => rest.last() != Some(quote),
        // Long plain text is folded too, and may have a line that is only dots.
        _ => value.len() > 40 && value.contains(&b' '),
    }
}
