//! Hands everything to the checker in order: the time, snapshots, history, overlays, and last the logs.

mod entries;
mod history;
mod queue;

use std::io::BufReader;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use queue::Queue;

use super::{
    Intake, Options,
    contents::{Recording, revision},
    layer::Layer,
    records::Record,
};
use crate::model::{EventKind, Limits, Object, ObjectKey, Scope};

pub(super) fn replay(mut layers: Vec<Layer>, options: &Options, sink: &mut dyn FnMut(EventKind)) -> Intake {
    let time = layers.iter().filter_map(|layer| layer.time).max();
    let Copies { snapshots, late, overlays } = Copies::of(&mut layers, options.over_cluster);
    let given = snapshots.iter().map(|object| object.key.clone()).collect();
    let ends = late.iter().map(|object| (object.key.clone(), None)).collect();
    let mut replay = Replay { sink, intake: Intake::default(), given, ends, states: HashMap::default(), reached: time };
    let (mut streams, mut recordings, mut listed) = (Vec::new(), Vec::new(), Vec::new());
    for layer in layers {
        replay.intake.add(layer.intake);
        listed.extend(layer.listed.into_iter().filter(|_| !options.over_cluster));
        recordings.extend(layer.recordings);
        streams.extend(layer.streams.into_iter().map(Queue::from));
    }

    if let Some(time) = time {
        (replay.sink)(EventKind::Time(time));
    }
    for object in snapshots {
        replay.note_time(&object);
        (replay.sink)(EventKind::Snapshot(object));
    }
    for (kind, namespace) in listed {
        (replay.sink)(EventKind::ListFinished(Scope { kind, namespace }));
    }
    for recording in recordings {
        replay.recording(recording, options.limits);
    }
    replay.histories(&mut streams);
    for object in late {
        replay.catch_up(object);
    }
    for object in overlays {
        (replay.sink)(EventKind::Proposed(object));
    }
    replay.entries(&mut streams, time);
    replay.intake
}

/// The objects that stand by themselves, by when they are to be given.
#[derive(Default)]
struct Copies {
    snapshots: Vec<Object>,
    /// Newer than the start of their own history, which would seem to go backwards if they came first.
    late: Vec<Object>,
    overlays: Vec<Object>,
}

impl Copies {
    fn of(layers: &mut [Layer], over_cluster: bool) -> Self {
        // The layer and the revision at which each object's history starts.
        let mut starts = HashMap::default();
        for (index, layer) in layers.iter_mut().enumerate() {
            layer.streams.sort_by(|a, b| a.file.cmp(&b.file));
            for object in layer.streams.iter().flat_map(|stream| &stream.history).filter_map(Record::object) {
                starts.entry(object.key.clone()).or_insert((index, revision(object)));
            }
        }
        let (mut copies, mut seen) = (Self::default(), HashSet::default());
        for (index, layer) in layers.iter_mut().enumerate() {
            for object in layer.take_objects() {
                let list = match starts.get(&object.key) {
                    _ if over_cluster || !seen.insert(object.key.clone()) => &mut copies.overlays,
                    Some((layer, _)) if *layer < index || *layer == index && object.proposal => &mut copies.overlays,
                    Some((_, start @ Some(_))) if revision(&object) > *start => &mut copies.late,
                    _ => &mut copies.snapshots,
                };
                list.push(object);
            }
        }

        copies
    }
}

struct Replay<'s> {
    sink: &'s mut dyn FnMut(EventKind),
    intake: Intake,
    /// The objects that were given as snapshots.
    given: HashSet<ObjectKey>,
    /// The last revision in the history of each object whose snapshot is late.
    ends: HashMap<ObjectKey, Option<u64>>,
    /// The last state that a history gave of each object that still exists.
    states: HashMap<ObjectKey, Object>,
    /// A time in the input, which supplies the year that log lines leave out.
    reached: Option<Timestamp>,
}

impl Replay<'_> {
    fn note_time(&mut self, object: &Object) {
        self.reached =
            self.reached.max(object.latest_status_time.and_then(|time| Timestamp::from_microsecond(time).ok()));
    }

    fn recording(&mut self, Recording { file, reader }: Recording, limits: &Limits) {
        let mut count = |event| {
            use EventKind::{Added, Deleted, Modified, Snapshot};
            self.intake.read += usize::from(matches!(event, Snapshot(_) | Added(_) | Modified(_) | Deleted(_)));
            (self.sink)(event);
        };
        let errors = crate::input::recording::replay(&file, BufReader::new(reader), limits, &mut count);
        self.intake.errors.extend(errors);
    }
}
