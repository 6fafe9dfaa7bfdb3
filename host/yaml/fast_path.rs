//! A fast path for the plain block style that kubectl prints, which is nearly all YAML by volume.
//!
//! It works a line at a time, and declines whatever it is not sure of: the full parser then reads the text, and reports
//! any error. A property test holds the two to the same answers. `docs/performance.md` has what it saves.

use std::borrow::Cow;

use super::{
    scalar,
    writer::{Converted, JsonWriter},
};
use crate::model::Limits;

/// YAML allows no longer key without a `?` before it.
const MAX_KEY: usize = 1000;

pub(super) fn convert(text: &str, limits: &Limits) -> Option<Converted> {
    // With no early exit, this compiles to vector instructions.
    let has_control = text.bytes().fold(false, |found, byte| found | ((byte < b' ') & (byte != b'\n')));
    if has_control || text.contains('\u{feff}') {
        return None;
    }
    let mut reader = Reader { rest: text, indent: 0, body: "", writer: JsonWriter::new(text.len(), limits) };
    reader.advance();
    reader.collection()?;
    reader.body.is_empty().then(|| reader.writer.finish())
}

struct Reader<'a> {
    /// The lines after the current one.
    rest: &'a str,
    indent: usize,
    /// What is unread of the current line. It is empty only at the end.
    body: &'a str,
    writer: JsonWriter,
}

impl<'a> Reader<'a> {
    /// The next line's indentation and text, and the lines after it.
    fn peek(&self) -> Option<(usize, &'a str, &'a str)> {
        let end = memchr::memchr(b'\n', self.rest.as_bytes()).map_or(self.rest.len(), |at| at + 1);
        let (line, rest) = self.rest.split_at_checked(end).filter(|_| end > 0)?;
        let body = line.trim_ascii_start();
        let indent = if body.is_empty() { line.trim_end_matches('\n').len() } else { line.len() - body.len() };
        Some((indent, body.strip_suffix('\n').unwrap_or(body), rest))
    }

    /// Moves to the next line that is neither blank nor a comment.
    fn advance(&mut self) {
        while let Some((indent, body, rest)) = self.peek() {
            self.indent = indent;
            self.body = body;
            self.rest = rest;
            if !body.is_empty() && !body.starts_with('#') {
                return;
            }
        }
        self.indent = 0;
        self.body = "";
    }

    fn collection(&mut self) -> Option<()> {
        let column = self.indent;
        let is_map = !self.body.starts_with("- ");
        self.writer.begin(is_map).ok()?;
        loop {
            if is_map { self.member(column) } else { self.item(column) }?;
            if self.body.is_empty() || self.indent != column || self.body.starts_with("- ") == is_map {
                self.writer.end();
                return (self.indent <= column).then_some(());
            }
        }
    }

    fn item(&mut self, column: usize) -> Option<()> {
        self.body = self.body.strip_prefix("- ")?;
        self.indent = column + 2;
        if self.body.starts_with("- ") || split_key(self.body).is_some() {
            self.collection()
        } else {
            self.scalar(self.body, column)
        }
    }

    fn member(&mut self, column: usize) -> Option<()> {
        let (key, value) = split_key(self.body)?;
        self.writer.key(&key);
        if !value.is_empty() {
            return self.scalar(value, column);
        }
        self.advance();
        if self.indent > column || self.indent == column && self.body.starts_with("- ") {
            return self.collection();
        }
        self.writer.start_value().push_str("null");
        Some(())
    }

    /// A value that starts as `first`, under a key or a dash at `column`.
    fn scalar(&mut self, first: &'a str, column: usize) -> Option<()> {
        if first == "{}" || first == "[]" {
            self.writer.check_depth(1).ok()?;
            self.writer.start_value().push_str(first);
        } else if first == "|" || first == "|-" {
            let text = self.literal(column)?;
            scalar::quote(if first == "|" { &text } else { text.trim_end_matches('\n') }, self.writer.start_value());
        } else {
            let text = self.folded(first, column)?;
            match first.as_bytes().first()? {
                b'"' => scalar::quote(&double_quoted(&text)?, self.writer.start_value()),
                b'\'' => scalar::quote(&single_quoted(&text)?, self.writer.start_value()),
                _ if is_plain(&text) => scalar::write_plain(&text, self.writer.start_value()).ok()?,
                _ => return None,
            }
        }
        self.advance();
        Some(())
    }

    /// Joins the lines that a long value was broken into.
    fn folded(&mut self, first: &'a str, column: usize) -> Option<Cow<'a, str>> {
        let mut text = Cow::from(first);
        let is_deeper =
            |rest: &str| rest.as_bytes().get(..=column).is_some_and(|margin| margin.iter().all(|&byte| byte == b' '));
        while is_deeper(self.rest)
            && let Some((_, body, rest)) = self.peek()
        {
            if body.is_empty() || body.starts_with('-') || text.ends_with([' ', '\\']) {
                return None;
            }
            text.to_mut().extend([" ", body]);
            self.rest = rest;
        }
        Some(text)
    }

    /// The lines below a `|`, with one break after the last.
    fn literal(&mut self, column: usize) -> Option<String> {
        let (margin, ..) = self.peek().filter(|(indent, body, _)| *indent > column && !body.is_empty())?;
        let mut text = String::new();
        while let Some((indent, body, rest)) =
            self.peek().filter(|(indent, body, _)| *indent >= margin || body.is_empty())
        {
            if body.is_empty() && indent > 0 || rest.is_empty() && !self.rest.ends_with('\n') {
                return None;
            }
            text.extend(std::iter::repeat_n(" ", indent.saturating_sub(margin)).chain([body, "\n"]));
            self.rest = rest;
        }
        text.truncate(text.trim_end_matches('\n').len() + 1);
        Some(text)
    }
}

fn split_key(line: &str) -> Option<(Cow<'_, str>, &str)> {
    let bytes = line.as_bytes();
    let colon = memchr::memchr_iter(b':', bytes).find(|at| bytes.get(at + 1).is_none_or(|&next| next == b' '))?;
    let key = line.get(..colon)?;
    let value = line.get(colon + 1..)?.trim_ascii_start();
    match key {
        _ if key.len() >= MAX_KEY => None,
        "<<" => None,
        _ if key.starts_with('"') => Some((double_quoted(key)?, value)),
        _ if is_plain(key) && !key.starts_with("---") && !key.starts_with("...") => {
            Some((scalar::plain_key(key).ok()?, value))
        }
        _ => None,
    }
}

/// Whether text is a plain scalar: no indicator starts it, and it holds no `: ` and no ` #`.
fn is_plain(text: &str) -> bool {
    let bytes = text.as_bytes();
    let starts_well = match bytes {
        [] | [b'-'] | [b'-', b' ', ..] => false,
        [first, ..] => !b" ?:,[]{}#&*!|>'\"%@`".contains(first),
    };
    let is_harmless = |at: usize| match bytes.get(at) {
        Some(b':') => bytes.get(at + 1).is_some_and(|&next| next != b' '),
        _ => bytes.get(at.wrapping_sub(1)) != Some(&b' '),
    };
    starts_well && !text.ends_with(' ') && memchr::memchr2_iter(b':', b'#', bytes).all(is_harmless)
}

/// JSON's escapes mean the same in YAML, except for surrogate pairs, so text with `\u` is declined.
fn double_quoted(text: &str) -> Option<Cow<'_, str>> {
    let inner = text.strip_prefix('"')?.strip_suffix('"')?;
    match memchr::memchr2(b'"', b'\\', inner.as_bytes()) {
        None => Some(inner.into()),
        Some(_) if inner.contains("\\u") => None,
        Some(_) => serde_json::from_str::<String>(text).ok().map(Into::into),
    }
}

fn single_quoted(text: &str) -> Option<String> {
    let inner = text.strip_prefix('\'')?.strip_suffix('\'')?;
    inner.split("''").all(|part| !part.contains('\'')).then(|| inner.replace("''", "'"))
}
