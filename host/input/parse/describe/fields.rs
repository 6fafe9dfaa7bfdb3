//! Nests the lines of a section by their indentation, and joins the lines of each long value.

use std::{iter::Peekable, ops::Range};

use super::lines::{Line, Section};

const MAX_DEPTH: usize = 64;
/// The keys that follow `Message` in a condition.
const AFTER_MESSAGE: [&str; 6] = ["Observed Generation", "Phase", "Reason", "Severity", "Status", "Type"];

/// A key with its value or the fields below it. An item of a list of scalars has no key.
pub(super) struct Field<'a> {
    pub line: Line<'a>,
    /// It may run over several lines.
    pub value: Range<usize>,
    pub below: Vec<Field<'a>>,
}

pub(super) fn fields<'a>(section: &Section<'a>) -> Vec<Field<'a>> {
    nest(&mut join_values(section).into_iter().peekable(), 0, 0)
}

/// The later lines of a value are printed as they are, at any indentation or none.
fn join_values<'a>(section: &Section<'a>) -> Vec<Field<'a>> {
    let mut fields = Vec::<Field>::new();
    let mut rest = section.body.as_slice();
    while let Some(line) = rest.first() {
        let is_inside = line.indent > section.head.indent;
        let mut taken = 1;
        match fields.last_mut() {
            Some(last) if !(is_inside && starts_field(line, last)) => {
                taken = message_len(last, rest).unwrap_or(1);
                let start = if last.value.is_empty() { line.start } else { last.value.start };
                last.value = start..rest.get(taken - 1).unwrap_or(line).span().end;
            }
            _ => fields.push(Field { line: line.clone(), value: line.value_span(), below: Vec::new() }),
        }
        rest = rest.get(taken..).unwrap_or_default();
    }
    fields
}

fn starts_field(line: &Line, last: &Field) -> bool {
    let is_first_item = last.value.is_empty() && line.indent > last.line.indent;
    let is_next_item = last.line.key.is_none() && line.indent == last.line.indent;
    line.key.is_some() || line.follows_elision || is_first_item || is_next_item
}

/// How many of the lines belong to a condition's message, even if some look like fields.
fn message_len(message: &Field, lines: &[Line]) -> Option<usize> {
    if message.line.key != Some("Message") {
        return None;
    }
    let is_sibling = |line: &Line| line.key.is_some() && line.indent == message.line.indent;
    let len = lines.iter().take(256).position(|line| is_sibling(line) || line.follows_elision)?;
    (len > 0 && AFTER_MESSAGE.contains(&lines.get(len)?.key?)).then_some(len)
}

fn nest<'a>(
    lines: &mut Peekable<impl Iterator<Item = Field<'a>>>,
    least_indent: usize,
    depth: usize,
) -> Vec<Field<'a>> {
    let mut siblings = Vec::new();
    while let Some(mut field) = lines.next_if(|field| field.line.indent >= least_indent) {
        if depth < MAX_DEPTH {
            field.below = nest(lines, field.line.indent + 1, depth + 1);
        }
        siblings.push(field);
    }
    siblings
}
