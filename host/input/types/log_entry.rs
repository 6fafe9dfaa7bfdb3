//! A log line that a policy follows.

use std::{ops::Range, sync::Arc};

use jiff::{
    Timestamp,
    civil::{Date, Time},
    tz::TimeZone,
};

use super::{klog, origin::LineOrigin};
use crate::{
    model::{LogLine, Problem, Source},
    yaml::SourceText,
};

/// For a log with no year anywhere near it. It is a leap year, so that every day exists.
const UNKNOWN_YEAR: i16 = 1972;

/// The fields are parsed only when the line is judged, since until then many lines may be held.
#[derive(Debug)]
pub(crate) struct LogEntry {
    origin: LineOrigin,
    header: Range<usize>,
    /// The time that the container runtime put before the header. Only this one has a year.
    pub exact_time: Option<Timestamp>,
}

impl LogEntry {
    /// `None` unless the line's message starts with one of `followed`.
    pub fn parse(source: SourceText, followed: &[String]) -> Option<Self> {
        let header = klog::header(source.text.as_bytes())?;
        let body = source.text.get(header.end..)?;
        let (message, _) = klog::message_and_fields(body);
        if !followed.iter().any(|start| message.starts_with(start)) {
            return None;
        }
        let exact_time = source.text.get(..header.start)?.split_whitespace().find_map(time_at_end);
        let start = header.end + body.find(&message).unwrap_or(0);
        let underlined = start..source.text.floor_char_boundary(start + message.len());
        Some(Self { origin: LineOrigin { source, underlined }, header, exact_time })
    }

    /// A header has no year, so it gets the one that puts it nearest to a known time.
    pub fn time(&self, near: Option<Timestamp>) -> Option<Timestamp> {
        if self.exact_time.is_some() {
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

    pub fn into_line(self, time: Option<Timestamp>) -> LogLine {
        let body = self.origin.source.text.get(self.header.end..).unwrap_or_default();
        let (message, fields) = klog::message_and_fields(body);
        LogLine { message, fields, time, origin: Some(Arc::new(self.origin)) }
    }
}

/// The RFC 3339 time that a word ends in. `grep` puts a file's name and a colon before it.
fn time_at_end(word: &str) -> Option<Timestamp> {
    if let Ok(time) = word.parse() {
        return Some(time);
    }
    let start = word.rfind('T')?.checked_sub("2025-07-23".len())?;
    word.get(start..)?.parse().ok()
}
