//! Gathers what one path holds, keeping the newest copy of each object. The order of its files makes no difference.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{
    contents::{Contents, Recording, Stream},
    dedupe::{Conflict, Deduplicator},
};
use crate::input::types::ReadSummary;
use crate::model::{GroupKind, Object, Problem, Scope};

#[derive(Default)]
pub(crate) struct Layer<'a> {
    /// The path as the user gave it.
    pub name: String,
    /// It is not a folder or an archive.
    pub is_file: bool,
    /// Whether all its files are empty, once that is known of any.
    pub is_blank: Option<bool>,
    stored: Deduplicator,
    proposed: Deduplicator,
    insights: Deduplicator,
    pub listed: BTreeSet<(GroupKind, Option<std::sync::Arc<str>>)>,
    pub streams: Vec<Stream<'a>>,
    pub recordings: Vec<Recording>,
    pub time: Option<Timestamp>,
    pub summary: ReadSummary,
}

impl<'a> Layer<'a> {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn add(&mut self, contents: Contents<'a>) {
        let Contents { snapshots, listed, stream, recording, time, is_insights, is_explicit, summary } = contents;
        self.is_file |= is_explicit;
        self.is_blank = Some(self.is_blank.unwrap_or(true) && summary.is_blank);
        self.summary.merge(summary);
        for object in snapshots {
            match object.proposal {
                true => self.proposed.add(object),
                false if is_insights => self.insights.add(object),
                false => self.stored.add(object),
            }
        }
        self.listed.extend(listed.into_iter().map(|Scope { kind, namespace }| (kind, namespace)));
        if !(stream.history.is_empty() && stream.entries.is_empty() && stream.unread.is_none()) {
            self.streams.push(stream);
        }
        self.recordings.extend(recording);
        self.time = self.time.max(time);
    }

    /// Settles what can be known only once every file is in.
    pub fn close(mut self) -> Self {
        // A must-gather holds older Insights archives, whose objects may be gone by now.
        let whole = self.stored.objects.values().filter(|object| !object.excerpt);
        let gathered: BTreeSet<_> = whole.map(|object| &object.key.kind).collect();
        self.insights.objects.retain(|key, _| !gathered.contains(&key.kind));
        self.summary.near_misses.sort_by_cached_key(|miss| miss.problem.to_string());
        self
    }

    /// Stored objects and then proposals, so that a manifest is laid over the stored copy beside it.
    pub fn objects(&self) -> impl Iterator<Item = &Object> + Clone {
        [&self.stored, &self.insights, &self.proposed].into_iter().flat_map(|newest| newest.objects.values())
    }

    /// In the order of [`Self::objects`].
    pub fn take_objects(&mut self) -> impl Iterator<Item = Object> + use<> {
        let all = [&mut self.stored, &mut self.insights, &mut self.proposed].map(std::mem::take);
        all.into_iter().flat_map(|newest| newest.objects.into_values())
    }

    pub fn conflicts(&self) -> impl Iterator<Item = (Conflict, Problem)> {
        [&self.stored, &self.insights, &self.proposed].into_iter().flat_map(Deduplicator::conflicts)
    }

    /// It gives the checker an object, an event or an entry.
    pub fn contributes(&self) -> bool {
        self.objects().next().is_some() || !self.streams.is_empty() || !self.recordings.is_empty()
    }
}
