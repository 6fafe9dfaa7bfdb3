//! The state that is kept while the input is replayed.

use std::io::BufReader;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use crate::{
    input::merge::Recording,
    model::{EventKind, InputSummary, Limits, Object, ObjectKey},
};

pub(super) struct Replayer<'s> {
    pub sink: &'s mut dyn FnMut(EventKind),
    pub summary: InputSummary,
    /// The objects that were given as snapshots. Only streams ask, so without one it is empty.
    pub given: HashSet<ObjectKey>,
    /// The last revision in the history of each object whose snapshot is late.
    pub ends: HashMap<ObjectKey, Option<u64>>,
    /// The last state that a history gave of each object that still exists.
    pub states: HashMap<ObjectKey, Object>,
    /// A time in the input, which supplies the year that log lines leave out.
    pub reached: Option<Timestamp>,
}

impl Replayer<'_> {
    pub fn note_time(&mut self, object: &Object) {
        self.reached =
            self.reached.max(object.latest_status_time.and_then(|time| Timestamp::from_microsecond(time).ok()));
    }

    pub fn recording(&mut self, Recording { file, reader }: Recording, limits: &Limits) {
        let mut count = |event| {
            use EventKind::{Added, Deleted, Modified, Snapshot};
            self.summary.read += usize::from(matches!(event, Snapshot(_) | Added(_) | Modified(_) | Deleted(_)));
            (self.sink)(event);
        };
        let errors = crate::input::recording::replay(&file, BufReader::new(reader), limits, &mut count);
        self.summary.errors.extend(errors);
    }
}
