//! Replays watch streams and runs of differing copies.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{queue::Queue, replayer::Replayer};
use crate::{
    input::types::{Record, WatchEvent, is_same_state, revision},
    model::{EventKind, GroupKind, Object},
};

impl Replayer<'_> {
    /// Merges the streams by revision, keeping the order within each.
    pub(super) fn histories(&mut self, streams: &mut [Queue]) {
        let head = |at: usize, stream: &Queue| Some(Reverse((stream.history.front()?.object().and_then(revision), at)));
        let mut heads: BinaryHeap<_> = streams.iter().enumerate().filter_map(|(at, it)| head(at, it)).collect();
        if heads.len() > 1 {
            (self.sink)(EventKind::OrderGuessed);
        }
        let mut previous = None;
        while let Some(Reverse((revision, at))) = heads.pop()
            && let Some(stream) = streams.get_mut(at)
            && let Some(record) = stream.history.pop_front()
        {
            // Two recordings of one watch give the same events where they overlap.
            let event = record.object().map(|object| object.key.clone()).zip(revision);
            if !matches!(&previous, Some((before, from)) if *from != at && Some(before) == event.as_ref()) {
                previous = event.map(|event| (event, at));
                self.event(record, &mut stream.kinds);
            }
            while stream.history.is_empty() && stream.read_on(&mut self.summary) {}
            heads.extend(head(at, stream));
        }
    }

    pub(super) fn event(&mut self, record: Record, kinds: &mut Vec<GroupKind>) {
        if let Some(object) = record.object() {
            kinds.extend((!kinds.contains(&object.key.kind)).then(|| object.key.kind.clone()));
            self.note_time(object);
        }
        match record {
            Record::Watched(change, object) => self.change(change, object),
            Record::Bare(object) => match self.states.get(&object.key) {
                Some(last) if is_same_state(last, &object) => {}
                Some(last) if last.uid.is_some() && object.uid.is_some() && last.uid != object.uid => {
                    self.change(WatchEvent::Deleted, last.clone());
                    self.change(WatchEvent::Added, object);
                }
                None if !self.given.contains(&object.key) => self.change(WatchEvent::Added, object),
                _ => self.change(WatchEvent::Modified, object),
            },
            Record::Listed(scope) => (self.sink)(EventKind::ListFinished(scope)),
            Record::Gap => kinds.iter().for_each(|kind| (self.sink)(EventKind::Gap(Some(kind.clone())))),
            Record::Log(_) | Record::Audit(_) => {}
        }
    }

    fn change(&mut self, change: WatchEvent, object: Object) {
        if let Some(end) = self.ends.get_mut(&object.key) {
            *end = revision(&object);
        }
        match change {
            WatchEvent::Deleted => self.states.remove(&object.key),
            _ => self.states.insert(object.key.clone(), object.clone()),
        };
        (self.sink)(match change {
            WatchEvent::Added => EventKind::Added(object),
            WatchEvent::Modified => EventKind::Modified(object),
            WatchEvent::Deleted => EventKind::Deleted(object),
        });
    }

    /// Takes a snapshot that is newer than the end of its object's history as the state after a gap.
    pub(super) fn catch_up(&mut self, object: Object) {
        if self.ends.get(&object.key).is_some_and(|end| *end < revision(&object)) {
            (self.sink)(EventKind::Gap(Some(object.key.kind.clone())));
            self.change(
                if self.states.contains_key(&object.key) { WatchEvent::Modified } else { WatchEvent::Added },
                object,
            );
        }
    }
}
