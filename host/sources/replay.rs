//! Hands everything to the checker in order: the time, snapshots, history, overlays, and last the logs.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap, HashSet, VecDeque},
    io::BufReader,
    sync::Arc,
};

use jiff::Timestamp;

use super::{
    Intake, Options,
    contents::{Stream, is_same_state, revision},
    layer::Layer,
    records::{Change, Record},
};
use crate::model::{Happening, Key, Kind, Object, Scope};

pub(super) fn replay(layers: Vec<Layer>, options: &Options, sink: &mut dyn FnMut(Happening)) -> Intake {
    let time = layers.iter().filter_map(|layer| layer.time).max();
    let mut replay = Replay { sink, intake: Intake::default(), states: HashMap::new(), reached: time };
    time.into_iter().for_each(|time| (replay.sink)(Happening::Time(time)));

    let (mut streams, mut recordings, mut listed) = (Vec::new(), Vec::new(), Vec::new());
    let (mut first_copies, mut overlays) = (Vec::new(), Vec::new());
    // The revision at which each object's history starts.
    let (mut histories, mut seen) = (HashMap::new(), HashSet::new());
    for mut layer in layers {
        layer.streams.sort_by(|a, b| a.file.cmp(&b.file));
        let earlier: HashSet<_> = histories.keys().cloned().collect();
        for object in layer.streams.iter().flat_map(|stream| &stream.history).filter_map(object_of) {
            histories.entry(object.key.clone()).or_insert(revision(object));
        }
        for object in layer.take_objects() {
            let has_history = earlier.contains(&object.key) || object.proposal && histories.contains_key(&object.key);
            let is_overlay = options.over_cluster || has_history || !seen.insert(object.key.clone());
            if is_overlay { &mut overlays } else { &mut first_copies }.push(object);
        }
        replay.intake.add(layer.intake);
        listed.extend(layer.listed);
        recordings.extend(layer.recordings);
        streams.extend(layer.streams.into_iter().map(Queue::from));
    }

    // A snapshot from later than the start of its object's history would make that history seem to go backwards.
    let is_late =
        |object: &Object| histories.get(&object.key).is_some_and(|start| start.is_some() && revision(object) > *start);
    let (late, snapshots): (Vec<_>, Vec<_>) = first_copies.into_iter().partition(is_late);
    for object in snapshots {
        replay.note_time(&object);
        (replay.sink)(Happening::Snapshot(object));
    }
    if !options.over_cluster {
        listed.into_iter().for_each(|(kind, namespace)| (replay.sink)(Happening::Listed(Scope { kind, namespace })));
    }
    for recording in recordings {
        let mut count = |happening| {
            replay.intake.read += usize::from(is_counted(&happening));
            (replay.sink)(happening);
        };
        let errors =
            crate::recording::replay(&recording.file, BufReader::new(recording.reader), options.limits, &mut count);
        replay.intake.errors.extend(errors);
    }
    replay.histories(&mut streams);
    late.into_iter().for_each(|object| replay.catch_up(object));
    overlays.into_iter().for_each(|object| (replay.sink)(Happening::Overlay(object)));
    replay.entries(&mut streams);
    replay.intake
}

fn is_counted(happening: &Happening) -> bool {
    matches!(happening, Happening::Snapshot(_) | Happening::Added(_) | Happening::Modified(_) | Happening::Deleted(_))
}

fn object_of(record: &Record) -> Option<&Object> {
    match record {
        Record::Bare(object) | Record::Watched(_, object) => Some(object),
        _ => None,
    }
}

struct Replay<'s> {
    sink: &'s mut dyn FnMut(Happening),
    intake: Intake,
    /// The last state that a history gave of each object that still exists.
    states: HashMap<Key, Object>,
    /// The latest time known, which supplies the year that log lines leave out.
    reached: Option<Timestamp>,
}

impl Replay<'_> {
    fn note_time(&mut self, object: &Object) {
        self.reached = self.reached.max(object.written.and_then(|time| Timestamp::from_microsecond(time).ok()));
    }

    /// Merges the streams by revision, keeping the order within each.
    fn histories(&mut self, streams: &mut [Queue]) {
        let mut heads: BinaryHeap<_> = (0..streams.len())
            .filter(|&at| streams.get(at).is_some_and(|it| !it.history.is_empty()))
            .map(|at| Reverse((None, at)))
            .collect();
        if heads.len() > 1 {
            (self.sink)(Happening::OrderGuessed);
        }
        let mut previous = None;
        while let Some(Reverse((position, at))) = heads.pop()
            && let Some(stream) = streams.get_mut(at)
        {
            if position.is_some()
                && let Some(record) = stream.history.pop_front()
            {
                // Recordings of one watch that overlap give the same event twice.
                let event = object_of(&record).and_then(|object| Some((object.key.clone(), revision(object)?)));
                let repeated =
                    matches!(&previous, Some((before, from)) if *from != at && Some(before) == event.as_ref());
                if !repeated {
                    previous = event.map(|event| (event, at));
                    self.event(record, &mut stream.kinds);
                }
            }
            stream.refill(|stream| stream.history.is_empty(), &mut self.intake);
            let next = stream.history.front().map(|record| object_of(record).and_then(revision).unwrap_or(0));
            heads.extend(next.map(|revision| Reverse((Some(revision), at))));
        }
    }

    fn event(&mut self, record: Record, kinds: &mut Vec<Kind>) {
        if let Some(object) = object_of(&record) {
            kinds.extend((!kinds.contains(&object.key.kind)).then(|| object.key.kind.clone()));
            self.note_time(object);
        }
        match record {
            Record::Watched(change, object) => self.change(change, object),
            Record::Bare(object) => match self.states.get(&object.key) {
                Some(last) if is_same_state(last, &object) => {}
                Some(last) if last.uid.is_some() && object.uid.is_some() && last.uid != object.uid => {
                    self.change(Change::Deleted, last.clone());
                    self.change(Change::Added, object);
                }
                Some(_) => self.change(Change::Modified, object),
                None => self.change(Change::Added, object),
            },
            Record::Listed(scope) => (self.sink)(Happening::Listed(scope)),
            _ => kinds.iter().for_each(|kind| (self.sink)(Happening::Gap(Some(kind.clone())))),
        }
    }

    fn change(&mut self, change: Change, object: Object) {
        match change {
            Change::Deleted => self.states.remove(&object.key),
            _ => self.states.insert(object.key.clone(), object.clone()),
        };
        (self.sink)(match change {
            Change::Added => Happening::Added(object),
            Change::Modified => Happening::Modified(object),
            Change::Deleted => Happening::Deleted(object),
        });
    }

    /// Takes a snapshot that is newer than the end of its object's history as the state after a gap.
    fn catch_up(&mut self, object: Object) {
        if self.states.get(&object.key).is_some_and(|last| revision(last) < revision(&object)) {
            (self.sink)(Happening::Gap(Some(object.key.kind.clone())));
            self.change(Change::Modified, object);
        }
    }

    /// Merges log lines and audit entries by time. Rotated logs overlap, so what repeats at one instant is dropped.
    fn entries(&mut self, streams: &mut [Queue]) {
        let mut heads: BinaryHeap<_> = (0..streams.len()).map(|at| Reverse((None, at))).collect();
        let (mut instant, mut seen) = (None, HashSet::<Arc<str>>::new());
        while let Some(Reverse((time, at))) = heads.pop()
            && let Some(stream) = streams.get_mut(at)
        {
            if let Some(time) = time
                && let Some(record) = stream.entries.pop_front()
            {
                if instant.replace(time) != Some(time) {
                    seen.clear();
                }
                match record {
                    Record::Log(entry) if seen.insert(entry.text()) => {
                        (self.sink)(Happening::Log(entry.into_line(time)))
                    }
                    Record::Audit(entry) if seen.insert(entry.json.clone()) => (self.sink)(Happening::Audit(entry)),
                    _ => {}
                }
            }
            if time.is_none() || stream.entries.is_empty() {
                while stream.refill(|stream| stream.entries.is_empty() && stream.history.is_empty(), &mut self.intake)
                    && stream.entries.is_empty()
                {
                    stream.history.drain(..).for_each(|record| self.event(record, &mut stream.kinds));
                }
                stream.history.drain(..).for_each(|record| self.event(record, &mut stream.kinds));
                let known = stream.entries.iter().find_map(|record| time_of(record, None, true));
                self.reached = known.or(self.reached);
                stream.reached = self.reached;
                let reached = stream.reached;
                stream.entries.make_contiguous().sort_by_cached_key(|record| time_of(record, reached, false));
            }
            heads.extend(
                stream.entries.front().map(|record| Reverse((Some(time_of(record, stream.reached, false)), at))),
            );
        }
    }
}

fn time_of(record: &Record, near: Option<Timestamp>, exact: bool) -> Option<Timestamp> {
    match record {
        Record::Log(entry) if exact => entry.exact_time,
        Record::Log(entry) => entry.time(near),
        Record::Audit(entry) => entry.time,
        _ => None,
    }
}

/// A stream that is being replayed.
struct Queue<'a> {
    history: VecDeque<Record>,
    entries: VecDeque<Record>,
    stream: Stream<'a>,
    /// The kinds that a gap in it is about.
    kinds: Vec<Kind>,
    reached: Option<Timestamp>,
}

impl<'a> From<Stream<'a>> for Queue<'a> {
    fn from(mut stream: Stream<'a>) -> Self {
        let [history, entries] =
            [&mut stream.history, &mut stream.entries].map(|records| std::mem::take(records).into());
        Self { history, entries, stream, kinds: Vec::new(), reached: None }
    }
}

impl Queue<'_> {
    /// Reads on while the stream is `hungry`, and says whether it has more.
    fn refill(&mut self, hungry: impl Fn(&Self) -> bool, intake: &mut Intake) -> bool {
        while hungry(self)
            && let Some(mut unread) = self.stream.unread.take()
        {
            let Some(batch) = unread.batch() else {
                intake.add(unread.finish());
                break;
            };
            self.stream.unread = Some(unread);
            for record in batch {
                let is_entry = matches!(record, Record::Log(_) | Record::Audit(_));
                if is_entry { &mut self.entries } else { &mut self.history }.push_back(record);
            }
        }
        self.stream.unread.is_some()
    }
}
