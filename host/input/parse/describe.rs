//! Reads the output of `oc describe`, which spells keys as words, gives list items no dash and quotes nothing.
//!
//! Too much is lost for the result to be more than an excerpt.

use std::{iter::Peekable, ops::Range, sync::Arc};

use serde_json::{Map, Value};

use super::{object::ObjectBuilder, outcome::Outcome};
use crate::{
    input::{
        paste::is_elision,
        types::{Diagnostic, Document, EXCERPT, FileOrigin, InputFile, Record},
    },
    model::Problem,
    yaml::{Entry, Node, Shape},
};

/// A plural key with one item under it looks just like a map. These are the maps.
const PLURAL_MAPS: [&str; 12] = [
    "annotations",
    "failureDomains",
    "labels",
    "lifecycleHooks",
    "limits",
    "matchLabels",
    "options",
    "parameters",
    "requests",
    "resources",
    "settings",
    "apiservicedefinitions",
];
/// Their values are strings, whatever they look like.
const TEXT_KEYS: [&str; 8] = ["message", "name", "namespace", "reason", "resourceVersion", "status", "uid", "version"];
const MAX_DEPTH: usize = 64;

pub(super) fn read(document: &Document, file: &InputFile) -> Vec<Outcome> {
    let (passage, command, requirements) = (&document.passage, document.command.as_deref(), file.options.requirements);
    let text = passage.text.as_str();
    let outline = object(text, fields(&mut lines(text).peekable(), 0, 0));
    let json = value(text, &outline, "").to_string();
    let mut builder = ObjectBuilder::new(&json);
    if text.lines().any(|line| line.trim_start().starts_with("Roles:")) && text.contains("Unschedulable:") {
        builder.assume_type("v1", "Node");
    }
    builder.excerpt = true;
    builder.complete_from(command, requirements);
    let is_other_kind = match builder.kind() {
        Some(kind) => !requirements.kinds.keys().any(|it| *it.name == *kind),
        None => command.is_some_and(|command| command.api(requirements).is_none()),
    };
    match builder.finish(requirements, false) {
        Ok(Some(mut object)) => {
            let outline = Some(Arc::new(Some(outline).into()));
            object.origin =
                Some(Arc::new(FileOrigin { passage: passage.clone(), root: "".into(), edit_target: EXCERPT, outline }));
            vec![Diagnostic::Read.into(), Record::Bare(object).into()]
        }
        Err(_) if !is_other_kind => {
            let message =
                "this part of a description does not show which object or field it is about, so it cannot be judged";
            vec![file.undecided(Problem::input(passage.place(0), message), command).into()]
        }
        _ => vec![Diagnostic::Read.into()],
    }
}

/// A line and the lines indented below it.
struct Field {
    indent: usize,
    /// Empty on a line with no key.
    key: Range<usize>,
    value: Range<usize>,
    follows_elision: bool,
    below: Vec<Field>,
}

fn lines(text: &str) -> impl Iterator<Item = Field> {
    let (mut at, mut elided, mut base) = (0, false, None);
    text.split_inclusive('\n').filter_map(move |line| {
        let body = line.trim_start_matches([' ', '\t', '\u{a0}', '\u{feff}']);
        let (start, indent) = (at + line.len() - body.len(), line.chars().count() - body.chars().count());
        at += line.len();
        let body = body.trim_end();
        if body.is_empty() || body == "--" || is_elision(body.as_bytes()) {
            elided |= !body.is_empty();
            return None;
        }
        let colon = body
            .match_indices(':')
            .map(|(at, _)| at)
            .find(|at| body.get(at + 1..).is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace)));
        if indent <= *base.get_or_insert(indent) && (colon.is_none() || !body.starts_with(char::is_uppercase)) {
            // The later lines of a message have no indentation.
            return None;
        }
        let value = body.get(colon.map_or(0, |at| at + 1)..)?.trim_start();
        let (key, end) = (start..start + colon.unwrap_or(0), start + body.len());
        Some(Field {
            indent,
            key,
            value: end - value.len()..end,
            follows_elision: std::mem::take(&mut elided),
            below: Vec::new(),
        })
    })
}

fn fields(lines: &mut Peekable<impl Iterator<Item = Field>>, least: usize, depth: usize) -> Vec<Field> {
    let mut siblings = Vec::new();
    while let Some(mut field) = lines.next_if(|line| line.indent >= least) {
        if depth < MAX_DEPTH {
            field.below = fields(lines, field.indent + 1, depth + 1);
        }
        siblings.push(field);
    }
    siblings
}

/// Puts the lines that head every description where they belong in the object.
fn object(text: &str, fields: Vec<Field>) -> Node {
    let (mut root, mut metadata, mut spec, mut status) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for field in &fields {
        let Some(entry) = entry(text, field) else { continue };
        match entry.step.as_str() {
            "name" | "namespace" => metadata.push(entry),
            "labels" | "annotations" => metadata.push(Entry { value: pairs(text, field), ..entry }),
            "metadata" => metadata.extend(entry.value.entries.into_iter().filter(|it| it.step != "managedFields")),
            "apiVersion" | "kind" => root.push(entry),
            "spec" | "status" if matches!(entry.value.shape, Shape::Map { .. }) => root.push(entry),
            // Nodes have a format of their own.
            "unschedulable" => spec.push(entry),
            "conditions" => status.push(Entry { value: condition_table(text, field), ..entry }),
            _ => {}
        }
    }
    for (step, entries) in [("metadata", metadata), ("spec", spec), ("status", status)] {
        let value = collection(Shape::Map { flow: false }, entries);
        if value.entries.iter().any(|it| !it.value.span.is_empty()) && !root.iter().any(|it| it.step == step) {
            root.push(Entry { step: step.into(), lead: value.span.start..value.span.start, value });
        }
    }
    Node { span: 0..text.trim_end().len(), shape: Shape::Map { flow: false }, entries: root }
}

fn entry(text: &str, field: &Field) -> Option<Entry> {
    let step = camel_case(text.get(field.key.clone()).filter(|key| !key.is_empty())?);
    let value = if field.below.is_empty() || !field.value.is_empty() {
        scalar(field.value.clone())
    } else if field.below.iter().all(|line| line.key.is_empty()) {
        list(field.below.iter().map(|line| scalar(line.value.clone())))
    } else {
        let items = items(text, &field.below);
        let is_plural = step.ends_with('s') && !["us", "ss", "aws", "dns"].iter().any(|end| step.ends_with(end));
        let repeats = field
            .below
            .iter()
            .skip(1)
            .any(|line| text.get(line.key.clone()) == field.below.first().and_then(|it| text.get(it.key.clone())));
        if repeats || is_plural && !PLURAL_MAPS.contains(&step.as_str()) {
            // What is left of a condition without its type could be taken for another's.
            list(
                items
                    .into_iter()
                    .filter(|item| step != "conditions" || item.entry("type").or(item.entry("phase")).is_some()),
            )
        } else {
            collection(Shape::Map { flow: false }, items.into_iter().flat_map(|item| item.entries).collect())
        }
    };
    Some(Entry { step, lead: field.key.clone(), value })
}

/// An item ends at an elision, where a key repeats, or where keys that have been in order start again.
fn items(text: &str, fields: &[Field]) -> Vec<Node> {
    let (mut items, mut open) = (Vec::new(), Vec::<Entry>::new());
    for (field, entry) in fields.iter().filter_map(|field| Some((field, entry(text, field)?))) {
        let in_order = open.len() >= 3 && open.is_sorted_by_key(|it| &it.step);
        let restarts = in_order && open.first().is_some_and(|first| entry.step < first.step);
        if !open.is_empty()
            && (field.follows_elision || restarts || open.len() > 256 || open.iter().any(|it| it.step == entry.step))
        {
            items.push(collection(Shape::Map { flow: false }, std::mem::take(&mut open)));
        }
        open.push(entry);
    }
    items.push(collection(Shape::Map { flow: false }, open));
    items
}

/// Labels are written `key=value` and annotations `key: value`, or with a long value on the next line.
fn pairs(text: &str, field: &Field) -> Node {
    let whole = |line: &Field| if line.key.is_empty() { line.value.clone() } else { line.key.start..line.value.end };
    let column = field.indent + (field.value.start - field.key.start);
    let (below_first, others) =
        field.below.split_at(field.below.iter().take_while(|line| line.indent > column).count());
    let lines = others.iter().map(|line| (whole(line), line.below.as_slice()));
    let mut entries = Vec::<Entry>::new();
    for (span, below) in [(field.value.clone(), below_first)].into_iter().chain(lines) {
        let line = text.get(span.clone()).unwrap_or_default();
        let Some((key, value)) = line.split_once(['=', ':']).filter(|(key, _)| !key.contains([' ', '{', '"'])) else {
            continue;
        };
        let value = match below {
            [only] => whole(only),
            _ => span.end - value.trim_start().len()..span.end,
        };
        // A value that was too long ends in dots, and one on the next line may have been taken for a key.
        let is_known = line.contains('=') || !value.is_empty();
        if is_known && below.len() <= 1 && !text.get(value.clone()).is_some_and(|value| value.ends_with("...")) {
            entries.push(Entry { step: key.into(), lead: span.start..span.start + key.len(), value: scalar(value) });
        }
    }
    collection(Shape::Map { flow: false }, entries)
}

/// The first two columns under `Type  Status ...` and its underlining.
fn condition_table(text: &str, field: &Field) -> Node {
    list(field.below.iter().skip(2).map(|row| {
        let mut at = if row.key.is_empty() { row.value.start } else { row.key.start };
        let cells = ["type", "status"].map(|step| {
            let rest = text.get(at..row.value.end).unwrap_or_default().trim_start();
            let start = row.value.end - rest.len();
            at = start + rest.find(char::is_whitespace).unwrap_or(rest.len());
            Entry { step: step.into(), lead: start..at, value: scalar(start..at) }
        });
        collection(Shape::Map { flow: false }, cells.into())
    }))
}

fn scalar(span: Range<usize>) -> Node {
    Node { span, shape: Shape::Scalar, entries: Vec::new() }
}

fn list(items: impl Iterator<Item = Node>) -> Node {
    let entry = |(index, value): (usize, Node)| Entry {
        step: index.to_string(),
        lead: value.span.start..value.span.start,
        value,
    };
    collection(Shape::List { flow: false }, items.enumerate().map(entry).collect())
}

fn collection(shape: Shape, entries: Vec<Entry>) -> Node {
    let start = entries.iter().map(|entry| entry.lead.start).min().unwrap_or(0);
    Node { span: start..entries.iter().map(|entry| entry.value.span.end).max().unwrap_or(0).max(start), shape, entries }
}

/// `API Version` was `apiVersion`. A key with anything but letters and digits in it was printed unchanged.
fn camel_case(key: &str) -> String {
    if !key.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ') {
        return key.into();
    }
    match key.split_once(' ') {
        Some((first, rest)) => first.to_ascii_lowercase() + &rest.replace(' ', ""),
        None if key.chars().any(|c| c.is_ascii_lowercase()) => {
            key.chars().enumerate().map(|(at, c)| if at == 0 { c.to_ascii_lowercase() } else { c }).collect()
        }
        None => key.to_ascii_lowercase(),
    }
}

/// `key` is the one that the value stands under.
fn value(text: &str, node: &Node, key: &str) -> Value {
    let written = text.get(node.span.clone()).unwrap_or_default();
    match node.shape {
        Shape::List { .. } => node.entries.iter().map(|item| value(text, &item.value, key)).collect(),
        Shape::Map { .. } => {
            let is_text = matches!(key, "labels" | "annotations" | "matchLabels");
            let member = |entry: &Entry| {
                if is_text { text.get(entry.value.span.clone()).into() } else { value(text, &entry.value, &entry.step) }
            };
            node.entries.iter().map(|entry| (entry.step.clone(), member(entry))).collect::<Map<_, _>>().into()
        }
        // An empty string, map and list all look alike.
        _ if written.is_empty() => Value::Null,
        _ if TEXT_KEYS.contains(&key) => written.into(),
        _ => written
            .parse::<bool>()
            .map(Value::from)
            .or(written.parse::<i64>().map(Value::from))
            .unwrap_or(written.into()),
    }
}
