//! A line that a policy follows or collects.

use std::{ops::Range, sync::Arc};

use jiff::{
    Timestamp,
    civil::{Date, Time},
    tz::TimeZone,
};

use super::{klog, origin::LineOrigin};
use crate::{
    model::{EventKind, LogLine, Problem, Source, TextLine},
    policy::Requirements,
    yaml::SourceText,
};

/// For a log with no year anywhere near it. It is a leap year, so that every day exists.
const UNKNOWN_YEAR: i16 = 1972;
/// A longer collected line loses its middle.
const MAX_TEXT_LEN: usize = 16 << 10;

/// The fields are parsed only when the line is judged, since until then many lines may be held.
#[derive(Debug)]
pub(crate) struct LogEntry {
    origin: LineOrigin,
    /// Empty in a line that was quoted without one.
    header: Range<usize>,
    /// The time that the container runtime put before the header. Only this one has a year.
    pub exact_time: Option<Timestamp>,
    pub is_followed: bool,
    is_collected: bool,
}

impl LogEntry {
    /// `None` unless a policy follows or collects the line.
    pub fn parse(source: SourceText, requirements: &Requirements) -> Option<Self> {
        let header = klog::header(source.text.lines().next()?.as_bytes()).unwrap_or_default();
        let body = source.text.get(header.end..)?;
        let (message, _) = klog::message_and_fields(body);
        let is_followed =
            !header.is_empty() && requirements.log_messages.iter().any(|start| message.starts_with(start));
        let is_collected = requirements.collects(body);
        if !is_followed && !is_collected {
            return None;
        }
        let exact_time = source.text.get(..header.start)?.split_whitespace().find_map(time_at_end);
        let start = header.end + body.find(&message).unwrap_or(0);
        let underlined = start..source.text.floor_char_boundary(start + message.lines().next().map_or(0, str::len));
        Some(Self { origin: LineOrigin { source, underlined }, header, exact_time, is_followed, is_collected })
    }

    /// The collected lines in a text that is no object, each with the lines that are indented under it.
    pub fn quoted_in(source: &SourceText, requirements: &Requirements) -> Vec<Self> {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let mut entries = Vec::new();
        let mut lines = source.text.split_inclusive('\n').enumerate().peekable();
        while let Some((index, first)) = lines.find(|(_, line)| requirements.collects(line)) {
            let mut text = first.to_owned();
            while let Some((_, more)) =
                lines.next_if(|(_, line)| !line.trim().is_empty() && indent(line) > indent(first))
            {
                text += more;
            }
            let quoted =
                SourceText { file: source.file.clone(), text, line: source.line + index, column: 1, ..*source };
            entries.extend(Self::parse(quoted, requirements));
        }
        entries
    }

    /// A header has no year, so it gets the one that puts it nearest to a known time.
    pub fn time(&self, near: Option<Timestamp>) -> Option<Timestamp> {
        if self.exact_time.is_some() || self.header.is_empty() {
            return self.exact_time;
        }
        let (date, rest) = self.origin.source.text.get(self.header.start + 1..)?.split_once(' ')?;
        let month = date.get(..2)?.parse().ok()?;
        let day = date.get(2..)?.parse().ok()?;
        let clock: Time = rest.split_whitespace().next()?.parse().ok()?;
        let in_year = |year| TimeZone::UTC.to_timestamp(Date::new(year, month, day).ok()?.to_datetime(clock)).ok();
        let Some(near) = near else { return in_year(UNKNOWN_YEAR) };
        let year = TimeZone::UTC.to_datetime(near).year();
        (year - 3..=year + 1).filter_map(in_year).min_by_key(|time| time.duration_since(near).abs())
    }

    pub fn unknown_year_notice(&self) -> Problem {
        let message = format!("nothing in the input gives this log's year, so its times are shown in {UNKNOWN_YEAR}");
        Problem::input(Source::file(&*self.origin.source.file), message)
            .with_help("`oc logs --timestamps` adds the year")
    }

    /// The line from its header on, which two copies of it share.
    pub fn text(&self) -> Arc<str> {
        self.origin.source.text.get(self.header.start..).unwrap_or_default().trim_end().into()
    }

    /// An event for the policies that follow it, and one for those that collect it.
    pub fn into_events(self, time: Option<Timestamp>) -> impl Iterator<Item = EventKind> {
        let origin = Arc::new(self.origin);
        let SourceText { file, text, .. } = &origin.source;
        let body = text.get(self.header.end..).unwrap_or_default();
        let followed = self.is_followed.then(|| {
            let (message, fields) = klog::message_and_fields(body);
            EventKind::Log(LogLine { message, fields, time, origin: Some(origin.clone()) })
        });
        let collected = self.is_collected.then(|| {
            let before = text.get(..self.header.start).unwrap_or_default().split_whitespace();
            let prefix: Vec<_> = before.filter(|word| time_at_end(word).is_none()).collect();
            let (prefix, text) = (prefix.join(" ").into(), plain_text(body).into());
            EventKind::Line(TextLine { file: file.clone(), prefix, text, time, origin: origin.clone() })
        });
        followed.into_iter().chain(collected)
    }
}

/// A message without the times before its further lines, and within [`MAX_TEXT_LEN`].
fn plain_text(body: &str) -> String {
    let lines: Vec<_> =
        body.trim().lines().map(|line| String::from_utf8_lossy(klog::without_time(line.as_bytes()))).collect();
    let mut text = lines.join("\n");
    if text.len() > MAX_TEXT_LEN {
        let middle = text.floor_char_boundary(MAX_TEXT_LEN / 2)..text.ceil_char_boundary(text.len() - MAX_TEXT_LEN / 2);
        text.replace_range(middle, " ... ");
    }
    text
}

/// The RFC 3339 time that a word ends in. `grep` puts a file's name and a colon before it.
fn time_at_end(word: &str) -> Option<Timestamp> {
    if let Ok(time) = word.parse() {
        return Some(time);
    }
    let start = word.rfind('T')?.checked_sub("2025-07-23".len())?;
    word.get(start..)?.parse().ok()
}
