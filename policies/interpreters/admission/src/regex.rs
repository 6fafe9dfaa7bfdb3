//! Regular expressions as Go reads them, which is how OPA and the API server do.

pub use regex_lite::Regex;

/// Fails on what Go refuses, and on the little that only Go can run, such as `\p{Greek}`.
pub fn compile(pattern: &str) -> Result<Regex, String> {
    let cannot = |cause: &str| format!("cannot run the regular expression `{pattern}`: {cause}");
    if pattern.contains("(?i") && !pattern.is_ascii() {
        return Err(cannot("only ASCII letters can be matched in either case"));
    }
    Regex::new(&translate(pattern)).map_err(|error| cannot(&error.to_string()))
}

/// Escapes what is plain text to Go and syntax to Rust.
fn translate(pattern: &str) -> String {
    let mut translated = String::with_capacity(pattern.len());
    let mut in_class = false;
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        let after = rest.get(first.len_utf8()..).unwrap_or_default();
        let (length, replacement) = match (first, in_class) {
            ('\\', _) => escape(after, in_class),
            ('[', false) => {
                in_class = true;
                // A bracket that comes first in a class is a member of it.
                (["[^]", "[]", "[^", "["].into_iter().find(|start| rest.starts_with(start)).map_or(1, str::len), None)
            }
            ('[', true) if after.starts_with(':') && after.contains(":]") => {
                (rest.find(":]").map_or(1, |end| end + 2), None)
            }
            (']', true) => {
                in_class = false;
                (1, None)
            }
            ('[' | '&' | '~', true) => (1, Some(format!("\\{first}"))),
            ('{', false) if !is_repetition(after) => (1, Some("\\{".into())),
            _ => (first.len_utf8(), None),
        };
        let (read, unread) = rest.split_at(length);
        translated += replacement.as_deref().unwrap_or(read);
        rest = unread;
    }
    translated
}

/// The length of an escape, given what follows its backslash, and what to write in its place.
fn escape(after: &str, in_class: bool) -> (usize, Option<String>) {
    match after.chars().next() {
        Some('Q') => {
            let quoted = after.get(1..).unwrap_or_default();
            let (text, end) = quoted.split_once("\\E").map_or((quoted, 0), |(text, _)| (text, 2));
            (2 + text.len() + end, Some(regex_lite::escape(text)))
        }
        Some(bracket @ ('<' | '>')) => (2, Some(bracket.into())),
        // Go's has no vertical tab.
        Some('s') => (2, Some(if in_class { r"\t\n\f\r " } else { r"[\t\n\f\r ]" }.into())),
        Some('x') if after.starts_with("x{") => (after.find('}').map_or(2, |end| end + 2), None),
        other => (1 + other.map_or(0, char::len_utf8), None),
    }
}

/// Whether what follows a brace makes it `{2}`, `{2,}` or `{2,3}`.
fn is_repetition(after: &str) -> bool {
    let Some((bounds, _)) = after.split_once('}') else { return false };
    let (least, most) = bounds.split_once(',').unwrap_or((bounds, ""));
    !least.is_empty() && least.bytes().chain(most.bytes()).all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_text_to_go_is_text_here() {
        for (pattern, text) in [
            (r"^{.*}$", "{a}"),
            (r"^a{,2}$", "a{,2}"),
            (r"^[a&&b]+$", "a&b"),
            (r"^[[x]+$", "[x"),
            (r"^[]a]+$", "]a"),
            (r"^\Qa.b\E.$", "a.bc"),
            (r"^\<a\>$", "<a>"),
            (r"^[[:alpha:]\s]{3}$", "a b"),
        ] {
            assert!(compile(pattern).unwrap().is_match(text), "{pattern}");
        }
        assert!(!compile(r"^\d$").unwrap().is_match("٣"));
        assert!(compile(r"\p{Greek}").is_err() && compile("(?=a)").is_err());
    }
}
