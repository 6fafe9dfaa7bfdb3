//! Rewrites JSON in the form that YAML is given, so that the same object is the same text in either.

use std::fmt::{self, Write};

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{
    scalar,
    writer::{Converted, JsonWriter, ParseError},
};
use crate::{common::json, model::Limits};

pub(super) fn convert(text: &str, limits: &Limits) -> Result<Converted, ParseError> {
    let mut writer = JsonWriter::new(text.len(), limits);
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    match Transcoder::Value(&mut writer).deserialize(&mut parser).and_then(|()| parser.end()) {
        Ok(()) => Ok(writer.finish()),
        Err(error) if error.is_eof() => {
            Err(writer.error_at(text.trim_end().len(), "invalid JSON: it ends in the middle of a value".into()))
        }
        Err(error) => {
            let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let prefix = if error.is_syntax() { "invalid JSON: " } else { "" };
            let at = (line_start + error.column()).saturating_sub(1);
            Err(writer.error_at(at, format!("{prefix}{}", json::error_message(&error))))
        }
    }
}

enum Transcoder<'a> {
    Key(&'a mut JsonWriter),
    Value(&'a mut JsonWriter),
}

impl<'a> Transcoder<'a> {
    fn writer(self) -> &'a mut JsonWriter {
        let (Self::Key(writer) | Self::Value(writer)) = self;
        writer
    }

    fn literal<E: Error>(self, value: impl fmt::Display) -> Result<(), E> {
        write!(self.writer().start_value(), "{value}").map_err(E::custom)
    }
}

impl<'de> DeserializeSeed<'de> for Transcoder<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Transcoder<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.literal("null")
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.literal(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.literal(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.literal(value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.literal(scalar::float(value))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        match self {
            Self::Key(writer) => writer.key(text),
            Self::Value(writer) => scalar::quote(text, writer.start_value()),
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let writer = self.writer();
        writer.begin(false).map_err(Error::custom)?;
        while items.next_element_seed(Transcoder::Value(writer))?.is_some() {}
        writer.end();
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let writer = self.writer();
        writer.begin(true).map_err(Error::custom)?;
        while members.next_key_seed(Transcoder::Key(writer))?.is_some() {
            members.next_value_seed(Transcoder::Value(writer))?;
        }
        writer.end();
        Ok(())
    }
}
