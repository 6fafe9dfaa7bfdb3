//! Gathers what one path holds, keeping the newest copy of each object. The order of its files makes no difference.

use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};

use jiff::Timestamp;

use super::{
    Intake, Place,
    contents::{Contents, Recording, Stream, revision},
};
use crate::{
    json,
    model::{Key, Kind, Object, Problem, Scope},
};

#[derive(Default)]
pub(super) struct Layer<'a> {
    stored: BTreeMap<Key, Object>,
    proposed: BTreeMap<Key, Object>,
    insights: BTreeMap<Key, Object>,
    pub listed: BTreeSet<(Kind, Option<std::sync::Arc<str>>)>,
    pub streams: Vec<Stream<'a>>,
    pub recordings: Vec<Recording>,
    pub time: Option<Timestamp>,
    pub intake: Intake,
}

impl<'a> Layer<'a> {
    pub fn add(&mut self, contents: Contents<'a>) {
        let Contents { snapshots, listed, stream, recording, time, is_insights, intake } = contents;
        self.intake.add(intake);
        for object in snapshots {
            let copies = match object.proposal {
                true => &mut self.proposed,
                false if is_insights => &mut self.insights,
                false => &mut self.stored,
            };
            self.intake.notices.extend(keep_newest(copies, object));
        }
        self.listed.extend(listed.into_iter().map(|Scope { kind, namespace }| (kind, namespace)));
        if !(stream.history.is_empty() && stream.entries.is_empty() && stream.unread.is_none()) {
            self.streams.push(stream);
        }
        self.recordings.extend(recording);
        self.time = self.time.max(time);
    }

    /// Stored objects and then proposals, so that a manifest is laid over the stored copy beside it.
    pub fn take_objects(&mut self) -> impl Iterator<Item = Object> + use<> {
        let [stored, proposed, insights] =
            [&mut self.stored, &mut self.proposed, &mut self.insights].map(std::mem::take);
        // A must-gather holds older Insights archives, whose objects may be gone by now.
        let gathered: BTreeSet<_> = stored.values().filter(|it| !it.excerpt).map(|it| it.key.kind.clone()).collect();
        let insights = insights.into_values().filter(move |object| !gathered.contains(&object.key.kind));
        stored.into_values().chain(insights).chain(proposed.into_values())
    }
}

/// Says so when nothing shows which of two differing copies is the newer.
fn keep_newest(copies: &mut BTreeMap<Key, Object>, mut object: Object) -> Option<Problem> {
    let mut kept = match copies.entry(object.key.clone()) {
        Entry::Vacant(place) => return Some(place.insert(object)).and(None),
        Entry::Occupied(kept) => kept,
    };
    let rank = |object: &Object| (!object.excerpt, revision(object));
    if (rank(&object), Place::file(&object)) > (rank(kept.get()), Place::file(kept.get())) {
        std::mem::swap(kept.get_mut(), &mut object);
    }
    let (kept, dropped) = (kept.get(), &object);
    let recreated = kept.uid.as_ref().zip(dropped.uid.as_ref()).is_some_and(|(one, other)| one != other);
    let doubtful = recreated || rank(kept) == rank(dropped) && !json::equal(&kept.json, &dropped.json);
    doubtful.then(|| {
        let message = format!(
            "this {} differs from the one in `{}`, which is judged instead",
            kept.reference(),
            Place::file(kept)
        );
        Problem::new(dropped.origin.as_ref().map(|origin| origin.locate("")), message).help("check each by itself")
    })
}
