//! Keeps text from the input from acting on a terminal or a shell.

use std::borrow::Cow;

/// Whether a character moves the cursor, reorders the line or is invisible, or is one of the two more that XML forbids.
pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out control and bidirectional characters, as in `\n` and `\u{202e}`. The result is one line.
pub(crate) fn escape_control(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut visible = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) { visible.extend(c.escape_default()) } else { visible.push(c) }
    }
    visible.into()
}

/// Makes a word one argument for a POSIX shell, quoting it if need be.
pub(crate) fn quote_for_shell(word: &str) -> Cow<'_, str> {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@+,".contains(c)) {
        return word.into();
    }
    format!("'{}'", escape_control(word).replace('\'', r"'\''")).into()
}
