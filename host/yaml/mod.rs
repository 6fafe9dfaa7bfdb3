//! Reads YAML and JSON as kubectl does, straight into compact JSON text, and finds fields in the source again.
#![deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

mod document;
#[cfg(feature = "cli")]
pub(crate) mod emit;
mod fast_path;
mod parser;
mod scalar;
mod source_text;
mod spans;
#[cfg(test)]
pub(crate) mod tests;
mod transcode;
mod writer;

pub(crate) use document::{Document, documents};
#[cfg(feature = "cli")]
pub(crate) use scalar::{is_plain_string, quote};
#[cfg(feature = "input")]
pub(crate) use {
    document::is_separator,
    source_text::{Passage, Syntax, kinds_named},
    spans::{Entry, Node, Shape},
    writer::{Converted, Fault},
};
