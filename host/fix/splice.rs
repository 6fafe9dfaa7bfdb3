//! Finds the smallest change of text that takes a document one step towards a value.

use std::ops::Range;

use serde_json::Value;

use super::render;
use crate::yaml::{Entry, Shape, SourceText, SpanTree, Syntax, emit};

/// Some bytes, and what to put in their place.
type Splice = (Range<usize>, String);

/// Removes the first difference between what the source says now and the goal.
pub(super) fn towards(source: &mut SourceText, now: &Value, goal: &Value, crlf: bool) -> Option<()> {
    let spans = source.spans()?;
    let text = Text { text: &source.text, syntax: source.syntax, root: &spans };
    let (span, new) = text.first_splice(&spans, None, now, goal)?;
    source.text.get(span.clone())?;
    source.text.replace_range(span, &if crlf { new.replace('\n', "\r\n") } else { new });
    Some(())
}

struct Text<'a> {
    text: &'a str,
    syntax: Syntax,
    root: &'a SpanTree,
}

impl Text<'_> {
    /// `holder` is the collection that the node is in, and its entry there.
    fn first_splice(
        &self,
        node: &SpanTree,
        holder: Option<(&SpanTree, &Entry)>,
        now: &Value,
        goal: &Value,
    ) -> Option<Splice> {
        let descend = |entry: &Entry, now, goal| self.first_splice(&entry.value, Some((node, entry)), now, goal);
        match (now, goal) {
            _ if node.entries.is_empty() || render::is_inline(goal) => self.replace(holder?, goal),
            (Value::Object(now), Value::Object(goal)) => {
                let Some((key, value)) = goal.iter().find(|(key, value)| now.get(*key) != Some(value)) else {
                    let unwanted = |entry: &Entry| now.contains_key(&entry.key) && !goal.contains_key(&entry.key);
                    return self.remove(node, node.entries.iter().position(unwanted)?);
                };
                // A key that only a merge supplies is overridden by writing it last.
                match node.entry(key).zip(now.get(key)) {
                    Some((entry, now)) => descend(entry, now, value),
                    None => self.insert(node, node.entries.len(), Some(key), value),
                }
            }
            (Value::Array(now), Value::Array(goal)) => {
                let index = now.iter().zip(goal).take_while(|(now, goal)| now == goal).count();
                match now.len().cmp(&goal.len()) {
                    std::cmp::Ordering::Less => self.insert(node, index, None, goal.get(index)?),
                    std::cmp::Ordering::Greater => self.remove(node, index),
                    std::cmp::Ordering::Equal => descend(node.entries.get(index)?, now.get(index)?, goal.get(index)?),
                }
            }
            _ => self.replace(holder?, goal),
        }
    }

    fn replace(&self, (parent, entry): (&SpanTree, &Entry), value: &Value) -> Option<Splice> {
        let (old, span) = (&entry.value, entry.value.span.clone());
        let written = self.text.get(span.clone())?;
        let space = if span.is_empty() { " " } else { "" };
        let was_block = !old.entries.is_empty() && !is_flow(old);
        let stays_flow = is_flow(parent) || is_flow(old) && !old.entries.is_empty();
        if stays_flow || render::is_inline(value) && !was_block {
            let new = match (value, written.chars().next()) {
                (Value::String(text), Some('"')) if written.len() > 2 => render::quoted(text),
                (Value::String(text), Some('\'')) if written.len() > 2 && !text.contains(char::is_control) => {
                    format!("'{}'", text.replace('\'', "''"))
                }
                _ => self.inline(value, span.start),
            };
            return Some((span, [space, &new].concat()));
        }
        if matches!(parent.shape, Shape::List { .. }) {
            let column = self.column(span.start) + space.len();
            return Some((span, [space, &render::block(value, column)].concat()));
        }
        // The value moves to or from the lines below its key, while a comment on the key's line stays there.
        let colon = entry.key_span.end + self.text.get(entry.key_span.end..)?.find(':')? + 1;
        let key_line_end = self.line_end(colon);
        let rest = self.text.get(if span.end <= key_line_end { span.end } else { colon }..key_line_end)?;
        let comment = if rest.trim_start().starts_with('#') { rest } else { "" };
        let new = if render::is_inline(value) {
            format!(" {}{comment}", emit::flow(value))
        } else {
            format!("{comment}{}", render::below(value, self.column(entry.key_span.start)))
        };
        Some((colon..self.line_end(span.end), new))
    }

    fn insert(&self, node: &SpanTree, index: usize, key: Option<&str>, value: &Value) -> Option<Splice> {
        let last = node.entries.last()?;
        let (new, separator, end) = if is_flow(node) {
            let before = self.text.get(..last.key_span.start)?;
            let gap = before.get(before.trim_end().len()..)?.replace('\r', "");
            let is_tight = self.syntax == Syntax::Json && !self.text.contains("\": ");
            let key = key.map(|key| match self.syntax {
                Syntax::Json => render::quoted(key) + if is_tight { ":" } else { ": " },
                Syntax::Yaml => emit::flow(&key.into()) + ": ",
            });
            let gap = if gap.is_empty() && !is_tight { " ".into() } else { gap };
            (key.unwrap_or_default() + &self.inline(value, last.key_span.start), format!(",{gap}"), last.value.span.end)
        } else {
            let column = self.column(last.key_span.start);
            (render::entry(key, value, column), render::line_break(column), self.line_end(last.value.span.end))
        };
        Some(match node.entries.get(index) {
            Some(next) => (next.key_span.start..next.key_span.start, new + &separator),
            None => (end..end, separator + &new),
        })
    }

    fn remove(&self, node: &SpanTree, index: usize) -> Option<Splice> {
        let entry = node.entries.get(index)?;
        let (start, end) = (entry.key_span.start, entry.value.span.end);
        let previous = index.checked_sub(1).and_then(|index| node.entries.get(index));
        let line_start = self.line_start(start);
        let has_own_lines = !is_flow(node) && self.text.get(line_start..start)?.trim().is_empty();
        let span = match (node.entries.get(index + 1), previous) {
            (_, Some(_)) if has_own_lines => self.line_end_before(line_start)..self.line_end(end),
            (Some(_), None) if has_own_lines => line_start..end + self.text.get(end..)?.find('\n')? + 1,
            (Some(next), _) => start..next.key_span.start,
            (None, previous) => previous?.value.span.end..end,
        };
        Some((span, String::new()))
    }

    /// A value in flow style or as JSON, for the line that holds the byte `at`.
    fn inline(&self, value: &Value, at: usize) -> String {
        match self.syntax {
            Syntax::Yaml => emit::flow(value),
            Syntax::Json => {
                let first =
                    self.root.entries.first().map(|entry| entry.key_span.start).filter(|&at| self.line_start(at) > 0);
                let step = first.and_then(|first| self.margin(first).get(self.margin(self.root.span.end).len()..));
                render::json(value, self.margin(at), step)
            }
        }
    }

    fn line_start(&self, at: usize) -> usize {
        self.text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1)
    }

    /// Before the line break.
    fn line_end(&self, at: usize) -> usize {
        self.text.get(at..).and_then(|rest| rest.find(['\r', '\n'])).map_or(self.text.len(), |len| at + len)
    }

    fn line_end_before(&self, line_start: usize) -> usize {
        let before = self.text.get(..line_start).unwrap_or_default();
        before.strip_suffix("\r\n").or(before.strip_suffix('\n')).unwrap_or(before).len()
    }

    fn column(&self, at: usize) -> usize {
        self.text.get(self.line_start(at)..at).unwrap_or_default().chars().count()
    }

    fn margin(&self, at: usize) -> &str {
        let line = self.text.get(self.line_start(at)..).unwrap_or_default();
        line.get(..line.len() - line.trim_start_matches([' ', '\t']).len()).unwrap_or_default()
    }
}

fn is_flow(node: &SpanTree) -> bool {
    matches!(node.shape, Shape::Map { flow: true } | Shape::List { flow: true })
}
