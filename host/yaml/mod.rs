//! Reads YAML and JSON as kubectl does, straight into compact JSON text, and finds fields in the source again.
#![deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

mod document;
#[cfg(feature = "cli")]
pub(crate) mod emit;
mod fast_path;
mod mentions;
mod offsets;
mod parser;
mod quoted;
mod scalar;
mod source_text;
mod spans;
#[cfg(test)]
pub(crate) mod tests;
mod transcode;
mod writer;

pub(crate) use document::{Document, decode, documents};
#[cfg(feature = "input")]
pub(crate) use {
    document::is_separator,
    mentions::{kinds_named, marked_names},
    source_text::{SourceText, Syntax},
    spans::{Entry, Shape, SpanTree},
    writer::{Converted, ParseError},
};
#[cfg(feature = "cli")]
pub(crate) use {
    mentions::{is_secret_url, may_hold_secret},
    scalar::quote,
};
