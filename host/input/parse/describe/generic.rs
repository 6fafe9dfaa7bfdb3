//! The format in which `oc` describes a custom resource: every field, with the keys of each map in order.

use serde_json::Value;

use super::{
    fields::Field,
    lines::{Line, Section},
    part::{Member, Part},
};
use crate::common::json::Projection;

/// A list of one item looks just like a map. Where no policy declares which it is, a plural key is a list, but for these.
const PLURAL_MAPS: [&str; 12] = [
    "annotations",
    "apiservicedefinitions",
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
];
/// Their values are strings, whatever they look like.
const TEXT_KEYS: [&str; 8] = ["message", "name", "namespace", "reason", "resourceVersion", "status", "uid", "version"];
/// So are all the values in these.
const TEXT_MAPS: [&str; 3] = ["annotations", "labels", "matchLabels"];
/// No map has as many keys.
const MAX_KEYS: usize = 256;

/// The members of a map. `declared` is what the policies want of it, which has the true spelling of its keys.
pub(super) fn members(text: &str, fields: &[Field], parent: &str, declared: Option<&Projection>) -> Vec<Member> {
    fields.iter().filter_map(|field| member(text, field, parent, declared)).collect()
}

fn member(text: &str, field: &Field, parent: &str, declared: Option<&Projection>) -> Option<Member> {
    let key = key_of(field.line.key?, declared);
    let declared = declared.and_then(|declared| declared.below(&key));
    let is_text = TEXT_KEYS.contains(&key.as_str()) || TEXT_MAPS.contains(&parent);
    let part = if field.below.is_empty() || !field.value.is_empty() {
        scalar(text, field, is_text)
    } else if field.below.iter().all(|item| item.line.key.is_none()) {
        Part::list(field.below.iter().map(|item| scalar(text, item, is_text)))
    } else if is_list(&key, &field.below, declared) {
        list_of_maps(text, &field.below, &key, declared.and_then(|declared| declared.below("*")))
    } else {
        Part::map(members(text, &field.below, &key, declared))
    };
    Some(Member { key, key_span: field.line.key_span(), part })
}

fn scalar(text: &str, field: &Field, is_text: bool) -> Part {
    let written = text.get(field.value.clone()).unwrap_or_default();
    let value = match (written.parse::<bool>(), written.parse::<i64>()) {
        // An empty string, map and list all look alike.
        _ if written.is_empty() => Value::Null,
        (Ok(flag), _) if !is_text => flag.into(),
        (_, Ok(number)) if !is_text => number.into(),
        _ => written.replace("\r\n", "\n").into(),
    };
    Part::scalar(value, field.value.clone())
}

fn is_list(key: &str, below: &[Field], declared: Option<&Projection>) -> bool {
    let first_key = below.first().and_then(|first| first.line.key);
    if below.iter().skip(1).any(|field| field.line.key == first_key) {
        return true;
    }
    let is_plural = key.ends_with('s') && !["us", "ss", "aws", "dns"].iter().any(|ending| key.ends_with(ending));
    let by_declaration = declared.filter(|declared| **declared != Projection::everything());
    by_declaration.map_or(is_plural, |declared| declared.below("*").is_some()) && !PLURAL_MAPS.contains(&key)
}

/// An item ends at an elision, where a key repeats, or where the keys start their order again.
fn list_of_maps(text: &str, fields: &[Field], key: &str, declared: Option<&Projection>) -> Part {
    let members: Vec<_> =
        fields.iter().filter_map(|field| Some((field, member(text, field, key, declared)?))).collect();
    // Where a paste has rearranged the lines, only a repeated key shows the next item.
    let ends = [members.first_chunk::<2>(), members.last_chunk::<2>()];
    let is_in_order = ends.into_iter().flatten().all(|[(_, first), (_, second)]| first.key <= second.key);

    let mut items = Vec::<Vec<Member>>::new();
    for (field, member) in members {
        let continues = |item: &&mut Vec<Member>| {
            let restarts = is_in_order && item.last().is_some_and(|last| member.key < last.key);
            let repeats = item.iter().any(|earlier| earlier.key == member.key);
            !(field.line.follows_elision || restarts || repeats || item.len() >= MAX_KEYS)
        };
        match items.last_mut().filter(continues) {
            Some(item) => item.push(member),
            None => items.push(vec![member]),
        }
    }
    if key == "conditions" {
        // What is left of a condition without its type could be taken for another's.
        items.retain(|item| item.iter().any(|member| member.key == "type" || member.key == "phase"));
    }
    Part::list(items.into_iter().map(Part::map))
}

/// `oc` splits a key into words and capitalises them. From 4.22 it also lowers the rest of each, as in `Installed Csv`.
fn key_of(label: &str, declared: Option<&Projection>) -> String {
    let joined = label.replace(' ', "");
    if let Some(key) = declared.and_then(|declared| declared.keys().find(|key| key.eq_ignore_ascii_case(&joined))) {
        return key.into();
    }
    if label.contains(" - ") {
        return joined.to_ascii_lowercase();
    }
    // A key with anything but letters in it was printed unchanged.
    if !label.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ') {
        return label.into();
    }
    let first_word = label.split(' ').next().unwrap_or_default();
    let is_acronym = !first_word.chars().any(|c| c.is_ascii_lowercase());
    let (lowered, rest) = joined.split_at(if is_acronym { first_word.len() } else { 1 });
    lowered.to_ascii_lowercase() + rest
}

/// Labels, which are written `key=value`.
pub(super) fn labels(section: &Section) -> Part {
    Part::map(section.entries().filter_map(|(line, entry)| {
        let (key, value) = entry.split_once('=')?;
        Some(Member { key: key.into(), key_span: line.span_of(key), part: Part::scalar(value, line.span_of(value)) })
    }))
}

/// Annotations, which are written `key: value`, or with a long value on the lines below. `oc` cuts each line of that at
/// 140 characters and ends it in dots.
pub(super) fn annotations(section: &Section) -> Part {
    let column = section.head.indent + (section.head.value_span().start - section.head.start);
    let mut entries = Vec::<(&Line, &str, Vec<(&Line, &str)>)>::new();
    for (line, entry) in section.entries() {
        match entries.last_mut() {
            Some((_, _, value_lines))
                if line.indent > column && value_lines.first().is_none_or(|(first, _)| first.indent > column) =>
            {
                value_lines.push((line, entry));
            }
            _ => {
                let Some((key, value)) = entry.split_once([':', '=']) else { continue };
                let value_lines = Vec::from_iter((!value.is_empty()).then(|| (line, value.trim_start())));
                entries.push((line, key, value_lines));
            }
        }
    }
    Part::map(entries.into_iter().filter(|(_, key, _)| !key.contains([' ', '{', '"'])).filter_map(
        |(line, key, lines)| {
            let ((first_line, first), (last_line, last)) = (lines.first()?, lines.last()?);
            let value = lines.iter().map(|(_, text)| *text).collect::<Vec<_>>().join("\n");
            let span = first_line.span_of(first).start..last_line.span_of(last).end;
            Some(Member { key: key.into(), key_span: line.span_of(key), part: Part::scalar(value, span) })
        },
    ))
}
