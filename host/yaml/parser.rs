//! Turns the YAML parser's events into JSON.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::{
    offsets::Offsets,
    quoted::fold_outdented,
    scalar,
    writer::{Converted, JsonWriter, ParseError},
};
use crate::{
    common::json,
    model::{Limit, Limits},
};

pub(super) fn convert(text: &str, limits: &Limits) -> Result<Converted, ParseError> {
    convert_strictly(text, limits).or_else(|error| {
        match (!error.is_over_limit).then(|| fold_outdented(text)).flatten() {
            Some(folded) => convert_strictly(&folded, limits),
            None => Err(error),
        }
    })
}

fn convert_strictly(text: &str, limits: &Limits) -> Result<Converted, ParseError> {
    let mut converter = Converter {
        writer: JsonWriter::new(text.len(), limits),
        open: Vec::new(),
        anchors: HashMap::new(),
        copied: 0,
        size: text.len(),
        limits,
    };
    if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        // The parser would take it for the end of the text.
        return Err(converter.writer.error_at(at, "there is a NUL byte in the text".into()));
    }
    for event in Parser::new_from_str(text) {
        let (marker, message) = match event {
            Ok((event, span)) => match converter.accept(event) {
                Ok(()) => continue,
                Err(message) => (span.start, message),
            },
            Err(error) if error.info().contains("recursion limit") => (*error.marker(), converter.writer.depth_error()),
            Err(error) => (*error.marker(), format!("invalid YAML: {}", error.info())),
        };
        return Err(converter.writer.error_at(Offsets::of(text).offset(marker), message));
    }
    Ok(converter.writer.finish())
}

struct Converter<'a> {
    writer: JsonWriter,
    open: Vec<OpenCollection>,
    anchors: HashMap<usize, String>,
    /// The bytes that anchors and aliases have copied.
    copied: usize,
    /// The length of the YAML text.
    size: usize,
    limits: &'a Limits,
}

struct OpenCollection {
    start: usize,
    anchor: usize,
    next: Next,
}

/// What an open collection expects.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Item,
    Key,
    Value,
    /// The value of a `<<` key.
    Merge,
}

impl Converter<'_> {
    fn accept(&mut self, event: Event) -> Result<(), String> {
        let at_key = self.open.last().is_some_and(|open| open.next == Next::Key);
        match event {
            Event::DocumentStart(_) if self.writer.len() > 0 => {
                Err("another document starts here, but not after a line that holds only `---`".into())
            }
            Event::Scalar(text, style, anchor, tag) if at_key => {
                self.key(&text, is_typed(style, tag.as_deref()), anchor)
            }
            Event::Scalar(text, style, anchor, tag) => {
                let out = self.writer.start_value();
                let start = out.len();
                if is_typed(style, tag.as_deref()) {
                    scalar::write_plain(&text, out)?
                } else {
                    scalar::quote(&text, out)
                }
                self.end_value(start, anchor)
            }
            Event::Alias(anchor) => self.alias(anchor, at_key),
            Event::MappingStart(..) | Event::SequenceStart(..) if at_key => Err("a key is a map or a list".into()),
            Event::MappingStart(anchor, _) => self.begin(anchor, Next::Key),
            Event::SequenceStart(anchor, _) => self.begin(anchor, Next::Item),
            Event::MappingEnd | Event::SequenceEnd => {
                self.writer.end();
                self.open.pop().map_or(Ok(()), |closed| self.end_value(closed.start, closed.anchor))
            }
            _ => Ok(()),
        }
    }

    fn begin(&mut self, anchor: usize, next: Next) -> Result<(), String> {
        let start = self.writer.begin(next == Next::Key)?;
        self.open.push(OpenCollection { start, anchor, next });
        Ok(())
    }

    fn key(&mut self, text: &str, typed: bool, anchor: usize) -> Result<(), String> {
        let merge = typed && text == "<<";
        if !merge {
            self.writer.key(&if typed { scalar::plain_key(text)? } else { text.into() });
        }
        if anchor != 0 {
            scalar::quote(text, self.anchors.entry(anchor).or_default());
        }
        if let Some(map) = self.open.last_mut() {
            map.next = if merge { Next::Merge } else { Next::Value };
        }
        Ok(())
    }

    fn alias(&mut self, anchor: usize, at_key: bool) -> Result<(), String> {
        let value = self.anchors.get(&anchor).ok_or("an anchor holds an alias to itself")?.clone();
        self.charge_copy(value.len())?;
        match json::depth(&value) {
            0 if at_key => return self.key(&json::text(&value), false, 0),
            _ if at_key => return Err("a key is a map or a list".into()),
            depth => self.writer.check_depth(depth)?,
        }
        self.writer.start_value().push_str(&value);
        self.end_value(self.writer.len() - value.len(), 0)
    }

    /// Keeps the value written since `start` if it has an anchor, and merges it if its key was `<<`.
    fn end_value(&mut self, start: usize, anchor: usize) -> Result<(), String> {
        if anchor != 0 {
            self.charge_copy(self.writer.len() - start)?;
            self.anchors.insert(anchor, self.writer.since(start).into());
        }
        let Some(map) = self.open.last_mut().filter(|open| open.next != Next::Item) else { return Ok(()) };
        if std::mem::replace(&mut map.next, Next::Key) == Next::Merge { self.writer.merge(start) } else { Ok(()) }
    }

    fn charge_copy(&mut self, bytes: usize) -> Result<(), String> {
        self.copied += bytes;
        let Limits { alias_expansion: times, object_size, .. } = self.limits;
        if self.copied > self.size.saturating_mul(*times) {
            Err(self
                .writer
                .limit_error(Limit::AliasExpansion, &format!("its aliases make it over {times} times as large")))
        } else if self.copied > object_size.bytes() {
            Err(self.writer.limit_error(Limit::ObjectSize, &format!("its aliases make it larger than {object_size}")))
        } else {
            Ok(())
        }
    }
}

/// Whether a scalar may be something other than a string.
pub(super) fn is_typed(style: ScalarStyle, tag: Option<&Tag>) -> bool {
    tag.map_or(style == ScalarStyle::Plain, |tag| {
        tag.is_yaml_core_schema() && matches!(&*tag.suffix, "int" | "float" | "bool" | "null" | "merge")
    })
}
