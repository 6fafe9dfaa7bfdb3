//! Reads the structured lines of klog, in both its styles:
//!
//! ```text
//! I0723 17:28:09.969947  1 controller.go:208] "Set is outdated" name="cluster" diff=["a != b"]
//! I1207 08:59:32.993680  1 updates.go:473]  "msg"="Machine requires an update" "index"=2
//! ```

use std::{collections::BTreeMap, sync::Arc};

use jiff::{SignedDuration, Timestamp, civil::Time, tz::TimeZone};

use crate::{
    input::place::Line,
    model::{LogLine, Problem, Source},
    yaml::Passage,
};

/// How far into a line its header may start, after a time, a pod's name or a file's.
const MAX_PREFIX: usize = 512;
/// For a log with no year anywhere near it. It is a leap year, so that every day exists.
const UNKNOWN_YEAR: i16 = 1972;

/// A wanted line. Its fields are parsed only when it is judged, since until then many may be held.
#[derive(Debug)]
pub(in crate::input) struct LogEntry {
    line: Line,
    /// Where the header starts, and where it ends.
    header: (usize, usize),
    /// The time that the container runtime put before the header, which alone has a year.
    pub exact_time: Option<Timestamp>,
}

impl LogEntry {
    pub(super) fn read(passage: Passage, wanted: &[String]) -> Option<Self> {
        let header = header(passage.text.as_bytes())?;
        let (prefix, body) = (passage.text.get(..header.0)?, passage.text.get(header.1..)?);
        let (message, _) = structure(body);
        wanted.iter().find(|start| message.starts_with(*start))?;
        let exact_time = prefix.split_whitespace().find_map(|word| {
            // `grep` puts a file's name and a colon before it.
            word.parse().ok().or_else(|| word.get(word.rfind('T')?.checked_sub("2025-07-23".len())?..)?.parse().ok())
        });
        let start = header.1 + body.find(&message).unwrap_or(0);
        let marked = start..passage.text.floor_char_boundary(start + message.len());
        Some(Self { line: Line { passage, marked }, header, exact_time })
    }

    /// A header has no year, so it gets the one that puts it nearest to a known time.
    pub fn time(&self, near: Option<Timestamp>) -> Option<Timestamp> {
        self.exact_time.or_else(|| {
            let (date, rest) = self.line.passage.text.get(self.header.0 + 1..)?.split_once(' ')?;
            let (month, day) = (date.get(..2)?.parse().ok()?, date.get(2..)?.parse().ok()?);
            let clock: Time = rest.split_whitespace().next()?.parse().ok()?;
            let at = |year| {
                TimeZone::UTC.to_timestamp(jiff::civil::Date::new(year, month, day).ok()?.to_datetime(clock)).ok()
            };
            let Some(near) = near else { return at(UNKNOWN_YEAR) };
            let year = TimeZone::UTC.to_datetime(near).year();
            let distance = |time: &Timestamp| -> SignedDuration { time.duration_since(near).abs() };
            (year - 3..=year + 1).filter_map(at).min_by_key(distance)
        })
    }

    pub fn lacks_year(&self) -> Problem {
        let message = format!("nothing in the input gives this log's year, so its times are shown in {UNKNOWN_YEAR}");
        Problem::input(Source::file(&*self.line.passage.file), message)
            .with_help("`oc logs --timestamps` adds the year")
    }

    /// What two copies of the line share.
    pub fn text(&self) -> Arc<str> {
        self.line.passage.text.get(self.header.0..).unwrap_or_default().trim_end().into()
    }

    pub fn into_line(self, time: Option<Timestamp>) -> LogLine {
        let (message, fields) = structure(self.line.passage.text.get(self.header.1..).unwrap_or_default());
        LogLine { message, fields, time, origin: Some(Arc::new(self.line)) }
    }
}

/// The start and the end of `I0723 17:28:09.969947  1 controller.go:208]`.
pub(in crate::input) fn header(line: &[u8]) -> Option<(usize, usize)> {
    const SHAPE: &[u8] = b"0000 00:00:00";
    let fits = |window: &[u8]| {
        matches!(window.first(), Some(b'I' | b'W' | b'E' | b'F'))
            && window
                .iter()
                .skip(1)
                .zip(SHAPE)
                .all(|(byte, shape)| byte == shape || *shape == b'0' && byte.is_ascii_digit())
    };
    let start = line.windows(SHAPE.len() + 1).take(MAX_PREFIX).position(fits)?;
    Some((start, start + line.get(start..)?.iter().take(MAX_PREFIX).position(|byte| *byte == b']')? + 1))
}

/// Whether a line belongs to the `key=<` ... `>` above it.
pub(in crate::input) fn continues(line: &[u8]) -> bool {
    let text = without_time(line);
    text.starts_with(b"\t") || text.starts_with(b" >")
}

fn without_time(line: &[u8]) -> &[u8] {
    let time = line.iter().position(|byte| *byte == b' ').filter(|_| line.first().is_some_and(u8::is_ascii_digit));
    line.get(time.map_or(0, |end| end + 1)..).unwrap_or_default()
}

/// The message and the fields. A line of plain text is all message.
fn structure(body: &str) -> (String, BTreeMap<String, String>) {
    let (mut rest, mut message, mut fields) = (body.trim(), None, BTreeMap::new());
    if !rest.starts_with('"') {
        // In the older style, the logger's name may come first.
        let Some(at) = rest.find("\"msg\"=") else { return (rest.into(), fields) };
        rest = rest.get(at..).unwrap_or_default();
    }
    while !rest.is_empty() {
        let (key, after) = token(rest, true);
        rest = match after.strip_prefix('=').map(|value| token(value, false)) {
            Some((value, after)) => {
                fields.insert(key, value);
                after
            }
            None => {
                message.get_or_insert(key);
                after
            }
        }
        .trim_start();
    }
    (message.or_else(|| fields.remove("msg")).unwrap_or_default(), fields)
}

/// A key or a value, and what follows it.
fn token(text: &str, is_key: bool) -> (String, &str) {
    if let Some(block) = text.strip_prefix("<\n").or(text.strip_prefix("<\r\n")).filter(|_| !is_key) {
        let (mut lines, mut rest) = (Vec::new(), block);
        loop {
            let line = rest.get(rest.len() - without_time(rest.as_bytes()).len()..).unwrap_or_default();
            let Some(line) = line.strip_prefix('\t') else {
                return (lines.join("\n"), line.strip_prefix(" >").unwrap_or_default());
            };
            let (line, after) = line.split_once('\n').unwrap_or((line, ""));
            lines.push(line.trim_end_matches('\r'));
            rest = after;
        }
    }
    let (mut depth, mut quoted, mut escaped) = (0usize, false, false);
    let ends = |c: char| {
        match c {
            _ if escaped => escaped = false,
            '\\' if quoted => escaped = true,
            '"' => quoted = !quoted,
            '[' | '{' | '(' if !quoted => depth += 1,
            ']' | '}' | ')' if !quoted => depth = depth.saturating_sub(1),
            _ => return !quoted && depth == 0 && (c.is_whitespace() || is_key && c == '='),
        }
        false
    };
    let (token, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
    match token.strip_prefix('"') {
        // Go quotes nearly as JSON does. What it escapes differently is left escaped.
        Some(inner) => (serde_json::from_str(token).unwrap_or_else(|_| inner.trim_end_matches('"').into()), rest),
        None => (token.into(), rest),
    }
}
