//! Decides when each object is given, and drives the replay.

use foldhash::{HashMap, HashSet};

use super::{queue::Queue, replayer::Replayer};
use crate::{
    input::{
        merge::Layer,
        types::{Options, Record, revision},
    },
    model::{EventKind, InputSummary, Object, Scope},
};

pub(crate) fn replay(mut layers: Vec<Layer>, options: &Options, sink: &mut dyn FnMut(EventKind)) -> InputSummary {
    let time = layers.iter().filter_map(|layer| layer.time).max();
    let Copies { snapshots, late, overlays } = Copies::of(&mut layers, options.over_cluster);
    let has_streams = layers.iter().any(|layer| !layer.streams.is_empty());
    let given = snapshots.iter().filter(|_| has_streams).map(|object| object.key.clone()).collect();
    let ends = late.iter().map(|object| (object.key.clone(), None)).collect();
    let mut replay =
        Replayer { sink, summary: InputSummary::default(), given, ends, states: HashMap::default(), reached: time };
    let (mut streams, mut recordings, mut listed) = (Vec::new(), Vec::new(), Vec::new());
    for layer in layers {
        replay.summary.merge(layer.summary.report);
        listed.extend(layer.listed.into_iter().filter(|_| !options.over_cluster));
        recordings.extend(layer.recordings);
        streams.extend(layer.streams.into_iter().map(Queue::from));
    }

    if let Some(time) = time {
        (replay.sink)(EventKind::Time(time));
    }
    for object in snapshots {
        replay.note_time(&object);
        (replay.sink)(EventKind::Snapshot(*object));
    }
    for (kind, namespace) in listed {
        (replay.sink)(EventKind::ListFinished(Scope { kind, namespace }));
    }
    for recording in recordings {
        replay.recording(recording, options.limits);
    }
    replay.histories(&mut streams);
    for object in late {
        replay.catch_up(*object);
    }
    for object in overlays {
        (replay.sink)(EventKind::Proposed(*object));
    }
    replay.entries(&mut streams, time);
    replay.summary
}

/// The objects that stand by themselves, by when they are to be given.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "a large cluster's objects would be held twice while they moved here")]
struct Copies {
    snapshots: Vec<Box<Object>>,
    /// Newer than the start of their own history, which would seem to go backwards if they came first.
    late: Vec<Box<Object>>,
    overlays: Vec<Box<Object>>,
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
        let mut seen = HashSet::default();
        let mut are_new = Vec::from_iter(layers.iter().flat_map(Layer::keys).map(|key| seen.insert(key))).into_iter();
        drop(seen);
        let mut copies = Self::default();
        for (index, layer) in layers.iter_mut().enumerate() {
            for object in layer.take_objects() {
                let list = match starts.get(&object.key) {
                    _ if over_cluster || are_new.next() == Some(false) => &mut copies.overlays,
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
