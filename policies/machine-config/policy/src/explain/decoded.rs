//! Diffs of what a Node gets, rather than of the data URLs that carry it.

use std::fmt::Write;

use mco_render::{Changed, DecodeError, File, Unit};
use similar::{Algorithm, capture_diff_slices, group_diff_ops};

use super::secrets::{holds_credentials, mask};

/// A diff takes time in the square of the number of lines, and a call has one second for all of them.
const MAX_BYTES: u64 = 128 << 10;
const MAX_LINES_COMPARED: usize = 1_000;
const MAX_LINES_SHOWN: usize = 200;
const MAX_LINE_LENGTH: usize = 200;
const CONTEXT_LINES: usize = 1;

pub fn file(&Changed { old, new, .. }: &Changed<File>) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some((old, new)) = old.zip(new).filter(|(old, new)| old.mode() != new.mode()) {
        lines.extend([format!("-(mode {:04o})", old.mode()), format!("+(mode {:04o})", new.mode())]);
    }
    match text(old).and_then(|old| Ok((old, text(new)?))) {
        Ok((old, new)) => lines.extend(unified(&old, &new)),
        Err(reason) => lines.push(not_shown(reason)),
    }
    lines
}

pub fn unit(&Changed { old, new, .. }: &Changed<Unit>) -> Vec<String> {
    let [old, new] = [old, new].map(|unit| unit.map(listing).unwrap_or_default());
    if holds_credentials(&old) || holds_credentials(&new) {
        vec![not_shown("it holds credentials")]
    } else {
        unified(&old, &new)
    }
}

fn not_shown(reason: &str) -> String {
    format!(" (contents not shown: {reason})")
}

/// The contents, or why they are not shown.
fn text(file: Option<File>) -> Result<String, &'static str> {
    let Some(file) = file else { return Ok(String::new()) };
    if !file.is_printable() {
        return Err("the file is private");
    }
    let bytes = file.contents(MAX_BYTES).map_err(|error| match error {
        DecodeError::TooLarge { .. } => "the file is large",
        _ => "they cannot be decoded",
    })?;
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or("they are not text")?;
    if holds_credentials(&text) { Err("they hold credentials") } else { Ok(text) }
}

/// A unit's state, its text and its dropins, much as `systemctl cat` lists them.
fn listing(unit: Unit) -> String {
    let mut text = String::new();
    for (name, flag) in [("enabled", unit.enabled()), ("mask", unit.mask())] {
        if let Some(flag) = flag {
            _ = writeln!(text, "({name}: {flag})");
        }
    }
    text += unit.contents().unwrap_or_default();
    for dropin in unit.dropins() {
        let separator = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        _ = write!(text, "{separator}(dropin {})\n{}", dropin.name(), dropin.contents().unwrap_or_default());
    }
    text
}

/// Each line starts with `+`, `-` or a space, and `@@` stands between hunks.
fn unified(old: &str, new: &str) -> Vec<String> {
    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    if old_lines.len().min(new_lines.len()) > MAX_LINES_COMPARED {
        return vec![not_shown("the file is long")];
    }
    let mut lines = Vec::new();
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines), CONTEXT_LINES) {
        if !lines.is_empty() {
            lines.push("@@".into());
        }
        for change in hunk.iter().flat_map(|operation| operation.iter_changes(&old_lines, &new_lines)) {
            if lines.len() >= MAX_LINES_SHOWN {
                lines.push(" (the rest is not shown)".into());
                return lines;
            }
            let line = mask(change.value().trim_end_matches('\n'));
            lines.push(format!("{}{}", change.tag(), line.chars().take(MAX_LINE_LENGTH).collect::<String>()));
        }
    }
    lines
}
