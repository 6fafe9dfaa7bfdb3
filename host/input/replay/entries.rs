//! Replays log lines and audit entries.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashSet, VecDeque},
};

use jiff::{SignedDuration, Timestamp};

use super::{queue::Queue, replayer::Replayer};
use crate::{
    input::types::{LogEntry, Record},
    model::EventKind,
};

/// Logs end when their archive is gathered. The year around this long before holds the eleven months up to then, and a
/// month after for a log that was fetched later.
const MID_LOG: SignedDuration = SignedDuration::from_hours(150 * 24);

/// Entries in order, each with its time.
type Timed = VecDeque<(Option<Timestamp>, Record)>;

impl Replayer<'_> {
    /// Merges the streams by time. Rotated logs overlap, so what repeats at one instant is dropped.
    pub(super) fn entries(&mut self, streams: &mut [Queue], gathered: Option<Timestamp>) {
        let exact = streams.iter().flat_map(|stream| &stream.entries).find_map(|record| match record {
            Record::Log(entry) => entry.exact_time,
            record => time_of(record, None),
        });
        self.reached = gathered.and_then(|end| end.checked_sub(MID_LOG).ok()).or(exact).or(self.reached);
        let mut batches: Vec<_> = streams.iter_mut().map(|stream| self.next_entries(stream)).collect();
        let head = |at: usize, batch: &Timed| Some(Reverse((batch.front()?.0, at)));
        let mut heads: BinaryHeap<_> = batches.iter().enumerate().filter_map(|(at, it)| head(at, it)).collect();
        let (mut instant, mut seen) = (None, HashSet::new());
        while let Some(Reverse((_, at))) = heads.pop()
            && let Some((stream, batch)) = streams.get_mut(at).zip(batches.get_mut(at))
            && let Some((time, record)) = batch.pop_front()
        {
            if std::mem::replace(&mut instant, time) != time {
                seen.clear();
            }
            match record {
                Record::Log(entry) if seen.insert(entry.text()) => entry.into_events(time).for_each(&mut *self.sink),
                Record::Audit(entry) if seen.insert(entry.json.clone()) => (self.sink)(EventKind::Audit(entry)),
                _ => {}
            }
            if batch.is_empty() {
                *batch = self.next_entries(stream);
            }
            heads.extend(head(at, batch));
        }
    }

    /// Objects that stand far down in a long log are given as they are met.
    fn next_entries(&mut self, stream: &mut Queue) -> Timed {
        while stream.entries.is_empty() && stream.read_on(&mut self.summary) {
            stream.history.drain(..).for_each(|record| self.event(record, &mut stream.kinds));
        }
        if self.reached.is_none()
            && let Some(first) = stream.entries.iter().find_map(followed_line)
        {
            self.reached = first.time(None);
            self.summary.notices.extend(first.exact_time.is_none().then(|| first.unknown_year_notice()));
        }
        let mut batch: Vec<_> = stream.entries.drain(..).map(|it| (time_of(&it, self.reached), it)).collect();
        batch.sort_by_key(|(time, _)| *time);
        batch.into()
    }
}

/// Only these have their times shown. Those of collected lines serve to order them.
fn followed_line(record: &Record) -> Option<&LogEntry> {
    match record {
        Record::Log(entry) if entry.is_followed => Some(entry),
        _ => None,
    }
}

fn time_of(record: &Record, near: Option<Timestamp>) -> Option<Timestamp> {
    match record {
        Record::Log(entry) => entry.time(near),
        Record::Audit(entry) => entry.time,
        _ => None,
    }
}
