//! JSON that is safe to print on a terminal.

use std::{borrow::Cow, io};

use serde::Serialize;

use crate::common::text::is_hidden;

pub(crate) fn pretty(value: &impl Serialize, out: &mut dyn io::Write) -> io::Result<()> {
    writeln!(out, "{}", escape_hidden(&serde_json::to_string_pretty(value)?))
}

/// One value on one line, for streams.
#[cfg(feature = "cli")]
pub(crate) fn line(value: &impl Serialize, out: &mut dyn io::Write) -> io::Result<()> {
    writeln!(out, "{}", escape_hidden(&serde_json::to_string(value)?))
}

/// Escapes the hidden characters that JSON allows as they are. They occur only in strings, so the value is the same.
pub(crate) fn escape_hidden(json: &str) -> Cow<'_, str> {
    let needs_escape = |c| c > '~' && is_hidden(c);
    if !json.contains(needs_escape) {
        return json.into();
    }
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if needs_escape(c) { escaped += &format!("\\u{:04x}", u32::from(c)) } else { escaped.push(c) }
    }
    escaped.into()
}
