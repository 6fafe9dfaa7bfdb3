//! Where each value of a document is written. Only text that has converted gets here, so the recursion is bounded.

use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::{offsets::Offsets, parser::is_typed, quoted::fold_outdented, scalar};
use crate::common::json;

/// A value in the source text.
#[derive(Debug)]
pub(crate) struct SpanTree {
    /// Without its anchor or tag, and without comments after it. A value that is left out has an empty span.
    pub span: Range<usize>,
    pub shape: Shape,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Scalar,
    Alias,
    Map { flow: bool },
    List { flow: bool },
}

/// A member of a map, or an item of a list.
#[derive(Debug)]
pub(crate) struct Entry {
    /// The key as JSON has it, or the index.
    pub key: String,
    /// The key, or the item's dash. An item of a flow list has an empty one.
    pub key_span: Range<usize>,
    pub value: SpanTree,
}

impl SpanTree {
    pub(super) fn of_yaml(text: &str) -> Option<Self> {
        Self::read_yaml(text, text).or_else(|| Self::read_yaml(text, &fold_outdented(text)?))
    }

    /// `parsed` has every value at the same offset as `text`.
    fn read_yaml(text: &str, parsed: &str) -> Option<Self> {
        let mut reader = YamlReader { text, parser: Parser::new_from_str(parsed), offsets: Offsets::of(parsed) };
        // The stream and the document each start with an event of their own.
        reader.next()?;
        reader.next()?;
        let (event, span) = reader.next()?;
        reader.node(event, span, 0, false)
    }

    pub(super) fn of_json(text: &str) -> Option<Self> {
        json_node(text, 0)
    }

    /// Of repeated keys the last one counts.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.key == key)
    }

    /// The entries that a JSON Pointer passes through, as far as they are written here.
    pub fn trail<'a>(&'a self, pointer: &'a str) -> impl Iterator<Item = &'a Entry> {
        json::segments(pointer).scan(self, |node, key| node.entry(&key).inspect(|entry| *node = &entry.value))
    }

    fn leaf(span: Range<usize>, shape: Shape) -> Self {
        Self { span, shape, entries: Vec::new() }
    }
}

struct YamlReader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    offsets: Offsets<'a>,
}

impl<'a> YamlReader<'a> {
    fn next(&mut self) -> Option<(Event<'a>, Range<usize>)> {
        let (event, span) = self.parser.next()?.ok()?;
        Some((event, self.offsets.offset(span.start)..self.offsets.offset(span.end)))
    }

    /// `after` is the end of what came before: the parser places dashes, headers and empty values loosely.
    fn node(&mut self, event: Event, span: Range<usize>, after: usize, in_flow: bool) -> Option<SpanTree> {
        let opens_with = |bracket| self.text.get(span.clone()).is_some_and(|text| text.starts_with(bracket));
        match event {
            Event::Alias(_) => Some(SpanTree::leaf(span, Shape::Alias)),
            Event::Scalar(value, style, ..) => {
                Some(SpanTree::leaf(self.scalar(&value, style, span, after)?, Shape::Scalar))
            }
            Event::MappingStart(..) => {
                self.collection(Shape::Map { flow: in_flow || opens_with('{') }, span.start, after)
            }
            Event::SequenceStart(..) => self.collection(Shape::List { flow: opens_with('[') }, span.start, after),
            _ => None,
        }
    }

    fn scalar(&self, value: &str, style: ScalarStyle, span: Range<usize>, after: usize) -> Option<Range<usize>> {
        let written = self.text.get(span.clone()).unwrap_or_default();
        Some(match style {
            ScalarStyle::Plain if value.is_empty() || value == "~" && written != "~" => after..after,
            ScalarStyle::Plain => span,
            ScalarStyle::DoubleQuoted => span.start..string_end(self.text, span.start)?,
            ScalarStyle::SingleQuoted => {
                let mut quotes = self.text.get(span.start..)?.match_indices('\'');
                span.start..span.start + quotes.nth(2 * value.matches('\'').count() + 1)?.0 + 1
            }
            ScalarStyle::Literal | ScalarStyle::Folded => {
                let start = self.find(after, ['|', '>'])?;
                start..start + self.text.get(start..span.end.max(start + 1))?.trim_end().len()
            }
        })
    }

    fn collection(&mut self, shape: Shape, start: usize, after: usize) -> Option<SpanTree> {
        let flow = matches!(shape, Shape::Map { flow: true } | Shape::List { flow: true });
        let mut entries = Vec::<Entry>::new();
        let mut end = if flow { start } else { after };
        loop {
            let (event, span) = self.next()?;
            let (key, key_span, value) = match (event, shape) {
                (Event::MappingEnd | Event::SequenceEnd, _) => break,
                (event, Shape::List { .. }) => {
                    let key_span =
                        if flow { span.start..span.start } else { self.find(end, ['-']).map(|at| at..at + 1)? };
                    (entries.len().to_string(), key_span.clone(), self.node(event, span, key_span.end, flow)?)
                }
                (event, _) => {
                    let key = match &event {
                        Event::Scalar(text, style, _, tag) if is_typed(*style, tag.as_deref()) => {
                            scalar::plain_key(text).ok()?.into()
                        }
                        Event::Scalar(text, ..) => text.to_string(),
                        _ => String::new(),
                    };
                    let key_span = self.node(event, span, end, flow)?.span;
                    let rest = self.text.get(key_span.end..)?;
                    let after =
                        rest.trim_start().strip_prefix(':').map_or(key_span.end, |rest| self.text.len() - rest.len());
                    let (event, span) = self.next()?;
                    (key, key_span, self.node(event, span, after, flow)?)
                }
            };
            end = value.span.end;
            entries.push(Entry { key, key_span, value });
        }
        let span = if self.text.get(start..)?.starts_with(['{', '[']) && flow {
            start..self.find(end, ['}', ']'])? + 1
        } else {
            entries.first()?.key_span.start..end
        };
        Some(SpanTree { span, shape, entries })
    }

    /// The next of some punctuation, outside comments, anchors and tags.
    fn find<const N: usize>(&self, from: usize, wanted: [char; N]) -> Option<usize> {
        let mut rest = self.text.get(from..)?;
        loop {
            rest = rest.get(rest.find(|c| wanted.contains(&c) || "#&!".contains(c))?..)?;
            let ends: &[char] = match rest.chars().next()? {
                '#' => &['\n', '\r'],
                '&' | '!' => &[' ', '\t', '\n', '\r', ',', ']', '}'],
                _ => return Some(self.text.len() - rest.len()),
            };
            rest = rest.get(rest.find(ends)?..)?;
        }
    }
}

fn json_node(text: &str, from: usize) -> Option<SpanTree> {
    let token =
        |from: usize| Some(from + text.get(from..)?.find(|c: char| !c.is_ascii_whitespace() && !",:".contains(c))?);
    let start = token(from)?;
    let shape = match text.as_bytes().get(start)? {
        b'{' => Shape::Map { flow: true },
        b'[' => Shape::List { flow: true },
        b'"' => return Some(SpanTree::leaf(start..string_end(text, start)?, Shape::Scalar)),
        _ => {
            let rest = text.get(start..)?;
            let len = rest.find(|c: char| c.is_ascii_whitespace() || ",]}".contains(c)).unwrap_or(rest.len());
            return (len > 0).then(|| SpanTree::leaf(start..start + len, Shape::Scalar));
        }
    };
    let mut entries = Vec::new();
    let mut at = token(start + 1)?;
    while !text.get(at..)?.starts_with(['}', ']']) {
        let (key, key_span) = match shape {
            Shape::Map { .. } => {
                let key = at..string_end(text, at)?;
                (json::text(text.get(key.clone())?).into(), key)
            }
            _ => (entries.len().to_string(), at..at),
        };
        let value = json_node(text, key_span.end)?;
        at = token(value.span.end)?;
        entries.push(Entry { key, key_span, value });
    }
    Some(SpanTree { span: start..at + 1, shape, entries })
}

/// The index after the double-quoted string that opens at `start`.
fn string_end(text: &str, start: usize) -> Option<usize> {
    let mut escaped = false;
    let closes = |byte: &u8| {
        let closes = *byte == b'"' && !escaped;
        escaped = *byte == b'\\' && !escaped;
        closes
    };
    Some(start + 2 + text.as_bytes().get(start + 1..)?.iter().position(closes)?)
}
