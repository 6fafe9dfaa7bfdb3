//! The syntax of klog's structured lines, in both its styles:
//!
//! ```text
//! I0723 17:28:09.969947  1 controller.go:208] "Set is outdated" name="cluster" diff=["a != b"]
//! I1207 08:59:32.993680  1 updates.go:473]  "msg"="Machine requires an update" "index"=2
//! ```

use std::{collections::BTreeMap, ops::Range};

/// How far into a line its header may start, after a time, a pod's name or a file's.
const MAX_PREFIX: usize = 512;
/// What follows the severity in a header. A zero stands for any digit.
const DATE_AND_TIME: &[u8] = b"0000 00:00:00";

/// The span of `I0723 17:28:09.969947  1 controller.go:208]`.
pub(crate) fn header(line: &[u8]) -> Option<Range<usize>> {
    let start = line.windows(DATE_AND_TIME.len() + 1).take(MAX_PREFIX).position(starts_header)?;
    let bracket = line.get(start..)?.iter().take(MAX_PREFIX).position(|byte| *byte == b']')?;
    Some(start..start + bracket + 1)
}

fn starts_header(window: &[u8]) -> bool {
    let [b'I' | b'W' | b'E' | b'F', rest @ ..] = window else { return false };
    rest.iter().zip(DATE_AND_TIME).all(|(byte, shape)| byte == shape || *shape == b'0' && byte.is_ascii_digit())
}

/// Whether a line belongs to the multi-line value, `key=<` to `>`, above it.
pub(crate) fn is_continuation(line: &[u8]) -> bool {
    let text = line.get(time_prefix_len(line)..).unwrap_or_default();
    text.starts_with(b"\t") || text.starts_with(b" >")
}

/// A line without the time that the container runtime puts before it, if it has one.
pub(crate) fn without_time(line: &[u8]) -> &[u8] {
    let has_time = matches!(line, [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T', ..]);
    line.get(if has_time { time_prefix_len(line) } else { 0 }..).unwrap_or_default()
}

/// The length of the time, and the space after it, that the container runtime puts before each line.
fn time_prefix_len(line: &[u8]) -> usize {
    if !line.first().is_some_and(u8::is_ascii_digit) {
        return 0;
    }
    line.iter().position(|byte| *byte == b' ').map_or(0, |space| space + 1)
}

/// Parses what follows the header. A line of plain text is all message.
pub(super) fn message_and_fields(body: &str) -> (String, BTreeMap<String, String>) {
    let mut rest = body.trim();
    let mut message = None;
    let mut fields = BTreeMap::new();
    if !rest.starts_with('"') {
        // In the older style, the logger's name may come first.
        let Some(start) = rest.find("\"msg\"=") else { return (rest.into(), fields) };
        rest = rest.get(start..).unwrap_or_default();
    }
    while !rest.is_empty() {
        let (key, after_key) = token(rest, true);
        if let Some(text) = after_key.strip_prefix('=') {
            let (value, after_value) = multi_line_value(text).unwrap_or_else(|| token(text, false));
            fields.insert(key, value);
            rest = after_value.trim_start();
        } else {
            message.get_or_insert(key);
            rest = after_key.trim_start();
        }
    }
    (message.or_else(|| fields.remove("msg")).unwrap_or_default(), fields)
}

/// The lines between `<` and `>`, and what follows them.
fn multi_line_value(text: &str) -> Option<(String, &str)> {
    let mut rest = text.strip_prefix("<\n").or(text.strip_prefix("<\r\n"))?;
    let mut lines = Vec::new();
    loop {
        let line = rest.get(time_prefix_len(rest.as_bytes())..).unwrap_or_default();
        let Some(line) = line.strip_prefix('\t') else {
            return Some((lines.join("\n"), line.strip_prefix(" >").unwrap_or_default()));
        };
        let (line, after) = line.split_once('\n').unwrap_or((line, ""));
        lines.push(line.trim_end_matches('\r'));
        rest = after;
    }
}

/// A key or a value, and what follows it.
fn token(text: &str, is_key: bool) -> (String, &str) {
    let mut depth = 0usize;
    let mut is_quoted = false;
    let mut is_escaped = false;
    let is_end = |c: char| {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' if is_quoted => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            '[' | '{' | '(' if !is_quoted => depth += 1,
            ']' | '}' | ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => return !is_quoted && depth == 0 && (c.is_whitespace() || is_key && c == '='),
        }
        false
    };
    let (token, rest) = text.split_at(text.find(is_end).unwrap_or(text.len()));
    match token.strip_prefix('"') {
        // Go quotes nearly as JSON does. What it escapes differently is left escaped.
        Some(inner) => (serde_json::from_str(token).unwrap_or_else(|_| inner.trim_end_matches('"').into()), rest),
        None => (token.into(), rest),
    }
}
