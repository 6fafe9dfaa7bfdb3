//! A stretch of a file, and places in it.

use std::{ops::Range, sync::Arc};

use super::{
    fast_path,
    mentions::{embeds_secret, may_hold_secret, mentions_data_key, mentions_secret_kind},
    parser,
    spans::{Shape, SpanTree},
    transcode,
    writer::{Converted, ParseError},
};
use crate::model::{Limits, Problem, ProblemKind, Snippet, Source};

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 1;
/// Of a longer line, only a window is shown.
const MAX_LINE: usize = 240;
const WINDOW_MARGIN: usize = 40;

/// Text that holds one document, list item or log line.
#[derive(Clone, Debug)]
pub(crate) struct SourceText {
    pub file: Arc<str>,
    pub text: String,
    /// Where the text starts in the file, counted from 1.
    pub line: usize,
    pub column: usize,
    pub syntax: Syntax,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Syntax {
    Yaml,
    #[cfg_attr(not(feature = "input"), allow(dead_code, reason = "the configuration is always read as YAML"))]
    Json,
}

impl SourceText {
    pub fn convert(&self, limits: &Limits) -> Result<Converted, ParseError> {
        match self.syntax {
            Syntax::Yaml => match fast_path::convert(&self.text, limits) {
                Some(converted) => Ok(converted),
                None => parser::convert(&self.text, limits),
            },
            Syntax::Json => transcode::convert(&self.text, limits),
        }
    }

    /// Only for text that converts.
    pub fn spans(&self) -> Option<SpanTree> {
        match self.syntax {
            Syntax::Yaml => SpanTree::of_yaml(&self.text),
            Syntax::Json => SpanTree::of_json(&self.text),
        }
    }

    /// The same text with a plain word in place of each alias, so that it parses without the anchors.
    #[cfg(feature = "input")]
    pub fn without_aliases(&self) -> Self {
        let mut plain = self.clone();
        for (at, _) in super::mentions::marked_names(&self.text, b'*') {
            plain.text.replace_range(at..=at, "_");
        }
        plain
    }

    /// Finds a field of the object at `root`. The snippet shows nothing outside that object.
    pub fn locate(&self, root: &str, pointer: &str) -> Source {
        self.spans().map_or_else(|| self.place(0), |spans| self.locate_in(&spans, root, pointer))
    }

    pub fn locate_in(&self, spans: &SpanTree, root: &str, pointer: &str) -> Source {
        let object = spans.trail(root).last().map_or(spans, |entry| &entry.value);
        let span = match object.trail(pointer).last() {
            Some(entry) => {
                let is_leaf = entry.value.entries.is_empty() && !entry.value.span.is_empty();
                let is_item = !entry.key_span.is_empty() && self.text.get(entry.key_span.clone()) == Some("-");
                if is_leaf || is_item || entry.key_span.is_empty() { &entry.value.span } else { &entry.key_span }
            }
            None if matches!(object.shape, Shape::Map { .. }) => {
                object.entry("kind").map_or(&object.span, |kind| &kind.value.span)
            }
            None => &object.span,
        };
        let own = self.text.get(object.span.clone()).unwrap_or_default();
        if may_hold_secret(own) || embeds_secret(own) {
            self.place(span.start)
        } else {
            self.show(span.clone(), object.span.clone())
        }
    }

    /// Text that does not parse may be any part of a Secret, so it is shown only if nothing suggests one.
    pub fn problem(&self, error: ParseError) -> Problem {
        let at = self.text.floor_char_boundary(error.at.min(self.text.trim_end().len()));
        let source = if mentions_secret_kind(&self.text) || mentions_data_key(&self.text) || embeds_secret(&self.text) {
            self.place(at)
        } else {
            self.show(at..self.text.ceil_char_boundary(at + 1), 0..self.text.len())
        };
        let kind = if error.is_over_limit { ProblemKind::Limit } else { ProblemKind::Input };
        Problem::new(kind, error.message).at(source)
    }

    /// The line and column of a byte.
    pub fn place(&self, at: usize) -> Source {
        let before = self.text.get(..at).unwrap_or_default();
        let (first_column, in_line) = before.rsplit_once('\n').map_or((self.column, before), |(_, last)| (1, last));
        Source {
            file: self.file.to_string(),
            line: Some(self.line + memchr::memchr_iter(b'\n', before.as_bytes()).count()),
            column: Some(first_column + in_line.chars().count()),
            snippet: None,
        }
    }

    /// The place of a span, with the lines around it that lie `within` a larger one.
    pub fn show(&self, span: Range<usize>, within: Range<usize>) -> Source {
        let place = self.place(span.start);
        Source { snippet: self.snippet(span, within, place.line.unwrap_or(1)), ..place }
    }

    fn snippet(&self, span: Range<usize>, within: Range<usize>, line: usize) -> Option<Snippet> {
        let indent = self.text.get(..within.start)?;
        let margin = indent.trim_end_matches([' ', '-']);
        let first = if margin.is_empty() || margin.ends_with('\n') { margin.len() } else { within.start };
        let mut before = self.text.get(first..span.start)?.rsplit('\n');
        let mut after = self.text.get(span.start..within.end)?.split('\n');
        // The span's own line, before and from its start.
        let head = before.next()?;
        let tail = after.next()?.trim_end_matches('\r');
        let marked = span.len().min(tail.len());
        if head.len() + tail.len() > MAX_LINE {
            let head = head.get(head.ceil_char_boundary(head.len().saturating_sub(WINDOW_MARGIN))..)?;
            let marked = tail.floor_char_boundary(marked.min(MAX_LINE - 2 * WINDOW_MARGIN));
            let tail = tail.get(..tail.floor_char_boundary(marked + WINDOW_MARGIN))?;
            let span = head.len()..head.len() + marked;
            return Some(Snippet { text: [head, tail].concat(), first_line: line, span });
        }
        let short = |line: &&str| line.len() <= MAX_LINE;
        let above: Vec<_> = before.take(LINES_BEFORE).take_while(short).collect();
        let mut text: String = above.iter().rev().flat_map(|line| [line.trim_end(), "\n"]).chain([head]).collect();
        let span = text.len()..text.len() + marked;
        text.push_str(tail);
        let below = after.take(LINES_AFTER).take_while(short).map(str::trim_end).filter(|line| !line.is_empty());
        text.extend(below.flat_map(|line| ["\n", line]));
        Some(Snippet { text, first_line: line - above.len(), span })
    }
}
