//! Finds the ends of JSON values and of the items of a list, from their brackets.

use std::io::Read;

use super::splitter::{Splitter, State};
use crate::{
    input::{
        paste::line,
        types::{Diagnostic, Role},
    },
    yaml::Syntax,
};

/// How far to look for the byte after a bracket.
const NEAR: usize = 1024;

enum End {
    Value,
    /// After the bracket that opens a list's `items`.
    Items,
}

impl<R: Read> Splitter<'_, R> {
    /// Whether the bracket ahead opens JSON, rather than YAML's flow style.
    pub(super) fn is_json(&mut self) -> bool {
        let mut tokens = line::unindented(self.cursor.peek(NEAR)).iter().filter(|byte| !byte.is_ascii_whitespace());
        matches!(tokens.find(|byte| !b"[{".contains(byte)), None | Some(b'"' | b'}' | b']'))
    }

    pub(super) fn json(&mut self) {
        let indent = line::indent(self.cursor.peek(NEAR));
        self.cursor.advance(indent);
        if self.cursor.peek(1) == b"[" {
            self.cursor.advance(1);
            self.state = State::JsonItems { in_list: false };
            return self.report(Diagnostic::Recognized);
        }
        let (len, end) = self.scan_json(0, true);
        let Some(mut source) = self.take(len, Syntax::Json) else { return };
        match end {
            End::Value => {
                let start = source.text.get(1..).unwrap_or_default().trim_start();
                self.after_event = start.starts_with("\"type\"") || start.starts_with("\"object\"");
                self.emit(source, Role::Whole);
                let comma = usize::from(self.cursor.peek(1) == b",");
                self.cursor.advance(comma);
            }
            End::Items => {
                source.text.push_str("]}");
                self.emit(source, Role::Head);
                self.state = State::JsonItems { in_list: true };
            }
        }
    }

    pub(super) fn json_item(&mut self, in_list: bool) {
        let next = loop {
            match self.cursor.peek(1).first().copied() {
                Some(b' ' | b'\t' | b'\r' | b'\n' | b',') => {
                    let gap = self.cursor.ahead().iter().take_while(|byte| b" \t\r\n,".contains(byte)).count();
                    self.cursor.advance(gap);
                }
                next => break next,
            }
        };
        if !matches!(next, None | Some(b']' | b'}')) {
            let len = self.scan_json(0, false).0.max(1);
            if let Some(source) = self.take(len, Syntax::Json) {
                self.emit(source, if in_list { Role::Item } else { Role::Whole });
            }
            return;
        }
        self.state = State::Between;
        // What closes the list is parsed behind a stand-in for what opened it, which also shows a list that was cut.
        let (opening, depth, role) = if in_list { (r#"{"":["#, 2, Role::Tail) } else { ("[", 1, Role::Whole) };
        let len = self.scan_json(depth, false).0;
        if let Some(mut source) = self.take(len, Syntax::Json) {
            source.text.insert_str(0, opening);
            source.column = source.column.saturating_sub(opening.len()).max(1);
            self.emit(source, role);
        }
    }

    /// Looks for the end of a value, `depth` brackets into it. A broken one ends where another clearly starts.
    fn scan_json(&mut self, mut depth: usize, split_items: bool) -> (usize, End) {
        let (mut at, mut in_string, mut previous) = (0, false, b' ');
        while at <= self.max_object_len() {
            // One byte is kept in hand, to see what follows a line break or a backslash.
            let has_more = at + 1 < self.cursor.ahead().len() || self.cursor.fill();
            let text = self.cursor.ahead();
            let visible = text.len() - usize::from(has_more);
            while let Some(&byte) = text.get(at).filter(|_| at < visible) {
                at += 1;
                match byte {
                    b'\n' if in_string => return (at, End::Value),
                    b'\\' if in_string => at += usize::from(text.get(at) != Some(&b'\n')),
                    b'"' if in_string && depth == 0 => return (at, End::Value),
                    b'"' => in_string = !in_string,
                    _ if in_string => {
                        let rest = text.get(at..visible).unwrap_or_default();
                        at += memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len());
                    }
                    b'\n' => match text.get(at) {
                        Some(b'{') if !b"[,:".contains(&previous) => return (at, End::Value),
                        Some(b'$' | b'`') => return (at, End::Value),
                        _ if depth == 0 => return (at, End::Value),
                        _ => continue,
                    },
                    b' ' | b'\t' | b'\r' => continue,
                    b'[' if depth == 1 && split_items && ends_with_items_key(text, at - 1) => return (at, End::Items),
                    b'{' | b'[' => depth += 1,
                    b',' | b'}' | b']' if depth == 0 => return (at - 1, End::Value),
                    b'}' | b']' if depth == 1 => return (at, End::Value),
                    b'}' | b']' => depth -= 1,
                    _ => {}
                }
                previous = byte;
            }
            if !has_more {
                return (text.len(), End::Value);
            }
        }
        (at, End::Value)
    }
}

fn ends_with_items_key(text: &[u8], end: usize) -> bool {
    let before = text.get(..end).unwrap_or_default().trim_ascii_end();
    before.strip_suffix(b":").is_some_and(|key| key.trim_ascii_end().ends_with(b"\"items\""))
}
