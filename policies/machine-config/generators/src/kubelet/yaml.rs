//! The kubelet's configuration as text: YAML from 4.17, and JSON before.

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::Value;

use super::Settings;
use crate::stored::quoted;

/// Far deeper than any configuration of the kubelet.
const MAX_DEPTH: usize = 32;

/// Reads a mapping, in either form.
pub(super) fn parse(text: &str) -> Option<Settings> {
    let mut events = Parser::new_from_str(text).map_while(Result::ok).map(|(event, _)| event);
    let start = events.find(|event| matches!(event, Event::MappingStart(..)))?;
    match node(start, &mut events, MAX_DEPTH)? {
        Value::Object(settings) => Some(settings),
        _ => None,
    }
}

fn node<'a>(start: Event<'a>, events: &mut dyn Iterator<Item = Event<'a>>, depth: usize) -> Option<Value> {
    let depth = depth.checked_sub(1)?;
    match start {
        Event::Scalar(text, ScalarStyle::Plain, ..) => {
            Some(serde_json::from_str(&text).unwrap_or_else(|_| text.into()))
        }
        Event::Scalar(text, ..) => Some(text.into()),
        Event::SequenceStart(..) => {
            let mut items = Vec::new();
            loop {
                match events.next()? {
                    Event::SequenceEnd => return Some(items.into()),
                    event => items.push(node(event, events, depth)?),
                }
            }
        }
        Event::MappingStart(..) => {
            let mut members = Settings::new();
            loop {
                match events.next()? {
                    Event::MappingEnd => return Some(members.into()),
                    Event::Scalar(key, ..) => members.insert(key.into(), node(events.next()?, events, depth)?),
                    _ => return None,
                };
            }
        }
        _ => None,
    }
}

/// Block YAML with sorted keys, as Kubernetes lays it out.
pub(super) fn write(settings: &Settings) -> String {
    mapping_lines(settings).iter().map(|line| format!("{line}\n")).collect()
}

pub(super) fn write_json(settings: &Settings) -> String {
    serde_json::to_string_pretty(settings).unwrap_or_default() + "\n"
}

fn mapping_lines(members: &Settings) -> Vec<String> {
    let mut members: Vec<_> = members.iter().collect();
    members.sort_unstable_by_key(|(key, _)| *key);
    let mut lines = Vec::new();
    for (key, value) in members {
        let key = string(key);
        match block_lines(value) {
            Some(block) => {
                let indent = if value.is_array() { "" } else { "  " };
                lines.push(format!("{key}:"));
                lines.extend(block.iter().map(|line| format!("{indent}{line}")));
            }
            None => lines.push(format!("{key}: {}", inline(value))),
        }
    }
    lines
}

/// `None` for a value that fits on its key's line.
fn block_lines(value: &Value) -> Option<Vec<String>> {
    let item_lines = |item| {
        let lines = block_lines(item).unwrap_or_else(|| vec![inline(item)]);
        lines.into_iter().enumerate().map(|(index, line)| format!("{} {line}", if index == 0 { '-' } else { ' ' }))
    };
    match value {
        Value::Object(members) if !members.is_empty() => Some(mapping_lines(members)),
        Value::Array(items) if !items.is_empty() => Some(items.iter().flat_map(item_lines).collect()),
        _ => None,
    }
}

fn inline(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), string)
}

fn string(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
        && text.chars().all(|c| c.is_alphanumeric() || "/._-%,*".contains(c))
        && serde_json::from_str::<Value>(text).is_err();
    if is_plain { text.into() } else { quoted(text) }
}
