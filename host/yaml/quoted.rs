//! kubectl reads a quoted scalar whose later lines are indented less than YAML allows, and the parser does not.

use saphyr_parser::Parser;

use super::offsets::Offsets;

/// Each one costs another pass over the text.
const MAX_FOLDED: usize = 64;

/// The text with each such scalar folded onto one line, and padded so that all else keeps its offset. `None` if it has
/// none, or has another fault too.
pub(super) fn fold_outdented(text: &str) -> Option<String> {
    let mut text = text.to_owned();
    for count in 0..=MAX_FOLDED {
        let Some(error) = Parser::new_from_str(&text).find_map(Result::err) else { return (count > 0).then_some(text) };
        if error.info() != "invalid indentation in quoted scalar" {
            return None;
        }
        let start = Offsets::of(&text).offset(*error.marker());
        let written = quoted_at(text.get(start..)?)?;
        let (folded, length) = (fold(written)?, written.len());
        let padding = " ".repeat(length.checked_sub(folded.len())?);
        text.replace_range(start..start + length, &(folded + &padding));
    }
    None
}

/// The scalar that a text starts with, and its quotes.
fn quoted_at(text: &str) -> Option<&str> {
    let mut characters = text.char_indices().peekable();
    let (_, quote) = characters.next()?;
    loop {
        match characters.next()? {
            (_, '\\') if quote == '"' => drop(characters.next()),
            (_, '\'') if quote == '\'' && characters.next_if(|(_, next)| *next == '\'').is_some() => {}
            (at, character) if character == quote => return text.get(..=at),
            _ => {}
        }
    }
}

/// `None` if it has a blank line, which stands for a line break.
fn fold(scalar: &str) -> Option<String> {
    let mut folded = String::new();
    for line in scalar.lines().map(|line| line.trim_matches([' ', '\t'])) {
        let backslashes = folded.len() - folded.trim_end_matches('\\').len();
        match line {
            "" => return None,
            _ if scalar.starts_with('"') && backslashes % 2 == 1 => drop(folded.pop()),
            _ if !folded.is_empty() => folded.push(' '),
            _ => {}
        }
        folded += line;
    }
    Some(folded)
}

#[cfg(test)]
mod tests {
    use crate::{model::Limits, yaml::documents};

    #[test]
    fn an_outdented_quoted_scalar_is_read_and_what_follows_keeps_its_place() {
        let text = "a:\n  b: \"one \\\"\n  two\\\n three\" # c\n  d: 'it''s\r\nso'\n  e: 1\n";
        let [document] = <[_; 1]>::try_from(documents("f", text, &Limits::default()).unwrap()).unwrap();
        assert_eq!(document.json(), r#"{"a":{"b":"one \" twothree","d":"it's so","e":1}}"#);
        assert_eq!(document.locate("/a/e").to_string(), "f:7:6");
    }
}
