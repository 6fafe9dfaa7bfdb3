//! A value that was read from a description, with the places of its fields.

use std::ops::Range;

use serde_json::{Map, Value};

use crate::yaml::{Entry, Shape, SpanTree};

pub(super) struct Part {
    pub value: Value,
    pub spans: SpanTree,
}

/// A key as JSON has it, where it is written, and its value.
pub(super) struct Member {
    pub key: String,
    pub key_span: Range<usize>,
    pub part: Part,
}

impl Part {
    pub fn scalar(value: impl Into<Value>, span: Range<usize>) -> Self {
        Self { value: value.into(), spans: SpanTree { span, shape: Shape::Scalar, entries: Vec::new() } }
    }

    pub fn map(members: impl IntoIterator<Item = Member>) -> Self {
        let mut values = Map::new();
        let mut entries = Vec::new();
        for Member { key, key_span, part } in members {
            values.insert(key.clone(), part.value);
            entries.push(Entry { key, key_span, value: part.spans });
        }
        Self::collection(values.into(), Shape::Map { flow: false }, entries)
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let mut values = Vec::new();
        let mut entries = Vec::new();
        for (index, Self { value, spans }) in items.into_iter().enumerate() {
            values.push(value);
            entries.push(Entry { key: index.to_string(), key_span: spans.span.start..spans.span.start, value: spans });
        }
        Self::collection(values.into(), Shape::List { flow: false }, entries)
    }

    fn collection(value: Value, shape: Shape, entries: Vec<Entry>) -> Self {
        let start = entries.iter().map(|entry| entry.key_span.start).min().unwrap_or(0);
        let end = entries.iter().map(|entry| entry.value.span.end).max().unwrap_or(0);
        Self { value, spans: SpanTree { span: start..end.max(start), shape, entries } }
    }

    /// This value under a key that the text does not spell out.
    pub fn under(self, key: &str) -> Member {
        Member { key: key.into(), key_span: self.spans.span.start..self.spans.span.start, part: self }
    }
}
