//! Cuts text into chunks that can each be parsed alone: documents, list items, `oc describe` output and log lines.
//!
//! A file may mix them with prompts and prose. Until it does, it is held to being YAML or JSON throughout.

mod anchors;
mod cursor;
mod describe;
mod dispatch;
mod here_document;
mod json;
mod log;
mod log_filter;
mod prose;
mod root_keys;
mod shell;
mod splitter;
mod yaml;

pub(super) use cursor::Cursor;
pub(super) use splitter::Splitter;
