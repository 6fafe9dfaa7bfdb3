//! A stream that is being replayed.

use std::collections::VecDeque;

use crate::{
    input::{
        merge::{Stream, Unread},
        types::Record,
    },
    model::{GroupKind, InputSummary},
};

pub(super) struct Queue<'a> {
    pub history: VecDeque<Record>,
    pub entries: VecDeque<Record>,
    /// The kinds that a gap in it is about.
    pub kinds: Vec<GroupKind>,
    unread: Option<Unread<'a>>,
}

impl<'a> From<Stream<'a>> for Queue<'a> {
    fn from(Stream { history, entries, unread, .. }: Stream<'a>) -> Self {
        Self { history: history.into(), entries: entries.into(), kinds: Vec::new(), unread }
    }
}

impl Queue<'_> {
    /// Reads another batch of the file, unless it has ended.
    pub fn read_on(&mut self, summary: &mut InputSummary) -> bool {
        let Some(mut unread) = self.unread.take() else { return false };
        let Some(batch) = unread.batch() else {
            let file_summary = unread.finish();
            summary.merge(file_summary.report);
            // The paths have been compared by now, and a stream this long makes up for a table in it.
            let notable = file_summary.near_misses.into_iter().filter(|miss| miss.is_notable);
            summary.notices.extend(notable.map(|miss| miss.problem));
            return false;
        };
        for record in batch {
            let is_entry = matches!(record, Record::Log(_) | Record::Audit(_));
            if is_entry { &mut self.entries } else { &mut self.history }.push_back(record);
        }
        self.unread = Some(unread);
        true
    }
}
