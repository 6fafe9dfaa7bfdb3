//! Sorts the records of one file into snapshots, history and log entries.

use std::io::Read;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::{
    Intake, Place,
    layout::Layout,
    miss::Miss,
    open::{Opened, Outermost},
    records::{File, Record, Records},
    split::Cursor,
};
use crate::{
    common::json,
    model::{Object, ObjectKey, Problem, Scope},
};

/// A file with more events than this is read on only as they are judged.
const MAX_EVENTS_HELD: usize = 2048;

/// What one file holds.
#[derive(Default)]
pub(super) struct Contents<'a> {
    pub snapshots: Vec<Object>,
    pub listed: Vec<Scope>,
    pub stream: Stream<'a>,
    pub recording: Option<Recording>,
    pub time: Option<Timestamp>,
    pub is_insights: bool,
    /// It is itself a path from the command line.
    pub named: bool,
    pub intake: Intake,
}

/// The events and log entries of one file, in its own order.
#[derive(Default)]
pub(super) struct Stream<'a> {
    pub file: String,
    pub history: Vec<Record>,
    pub entries: Vec<Record>,
    pub unread: Option<Unread<'a>>,
}

/// The rest of a long file.
pub(super) type Unread<'a> = Box<Records<'a, Opened<Outermost>>>;

pub(super) struct Recording {
    pub file: String,
    pub reader: Box<dyn Read + Send>,
}

impl<'a> Contents<'a> {
    pub fn error(problem: Problem) -> Self {
        Self { intake: Intake { errors: vec![problem], ..Intake::default() }, ..Self::default() }
    }

    pub fn skipped(name: &str) -> Self {
        Self { intake: Intake { skipped: vec![name.into()], ..Intake::default() }, ..Self::default() }
    }

    fn with(self, mut intake: Intake) -> Self {
        intake.add(self.intake);
        Self { intake, ..self }
    }

    /// Reads a file to its end, as a member of an archive must be.
    pub fn whole(cursor: Cursor<impl Read>, file: File<'a>) -> Self {
        let (mut sorter, mut records) = (Sorter::new(&file), Records::new(cursor, file));
        while let Some(batch) = records.batch() {
            sorter.extend(batch);
        }
        sorter.finish().with(records.finish())
    }

    /// Reads a file until it ends or proves to be a long stream.
    pub fn start(cursor: Cursor<Opened<Outermost>>, file: File<'a>) -> Self {
        let (mut sorter, mut records) = (Sorter::new(&file), Records::new(cursor, file));
        while let Some(batch) = records.batch() {
            sorter.extend(batch);
            if sorter.events > MAX_EVENTS_HELD {
                let mut contents = sorter.finish();
                contents.stream.unread = Some(records.into());
                return contents;
            }
        }
        sorter.finish().with(records.finish())
    }
}

struct Sorter<'a> {
    file: File<'a>,
    contents: Contents<'a>,
    /// Objects and gaps, in file order.
    states: Vec<Record>,
    /// The index in `states` of each object's last state.
    latest: HashMap<ObjectKey, usize>,
    /// The objects that have a history.
    changing: HashSet<ObjectKey>,
    events: usize,
}

impl<'a> Sorter<'a> {
    fn new(file: &File<'a>) -> Self {
        let (contents, states, latest, changing, events) = Default::default();
        Self { file: file.clone(), contents, states, latest, changing, events }
    }

    fn extend(&mut self, records: Vec<Record>) {
        for record in records {
            let (object, watched) = match &record {
                Record::Bare(object) => (object, false),
                Record::Watched(_, object) => (object, true),
                Record::Gap => {
                    self.states.extend((!matches!(self.states.last(), None | Some(Record::Gap))).then_some(record));
                    continue;
                }
                Record::Listed(scope) => {
                    self.list(scope.clone());
                    continue;
                }
                Record::Log(_) | Record::Audit(_) => {
                    self.events += 1;
                    self.contents.stream.entries.push(record);
                    continue;
                }
            };
            match self.latest.get(&object.key).and_then(|&index| self.states.get(index)) {
                Some(Record::Bare(earlier)) if !watched && is_same_state(earlier, object) => continue,
                None if !watched && !self.is_selected(object) => {
                    self.note_namespace(object);
                    self.list(Scope { kind: object.key.kind.clone(), namespace: object.key.namespace.clone() });
                    continue;
                }
                None if !watched => {}
                _ => {
                    self.changing.insert(object.key.clone());
                    self.events += 1;
                }
            }
            self.latest.insert(object.key.clone(), self.states.len());
            self.states.push(record);
        }
    }

    fn is_selected(&self, object: &Object) -> bool {
        object.excerpt || self.file.options.wanted.kinds.get(&object.key.kind).is_some_and(|kind| kind.selects(object))
    }

    /// One object of each kind is enough to show that a file is about another namespace.
    fn note_namespace(&mut self, object: &Object) {
        let (kind, misses) = (&object.key.kind, &mut self.contents.intake.misses);
        if let Some(namespace) = self.file.options.wanted.kinds.get(kind).and_then(|kind| kind.namespace.as_ref())
            && object.key.namespace.as_ref().is_some_and(|own| own != namespace)
            && misses.iter().all(|miss| miss.kind != *kind)
        {
            misses.push(Miss::elsewhere(object, namespace));
        }
    }

    fn list(&mut self, scope: Scope) {
        if self.contents.listed.last() != Some(&scope) {
            self.contents.listed.push(scope);
        }
    }

    fn finish(self) -> Contents<'a> {
        let Self { file, mut contents, states, changing, .. } = self;
        for record in states {
            match record {
                Record::Bare(object) if !changing.contains(&object.key) => contents.snapshots.push(object),
                Record::Bare(mut object) => {
                    Place::freeze(&mut object);
                    contents.stream.history.push(Record::Bare(object));
                }
                Record::Gap if contents.stream.history.is_empty() => {}
                event => contents.stream.history.push(event),
            }
        }
        contents.named = file.named;
        contents.stream.file = file.name.to_string();
        contents.is_insights = matches!(file.layout, Layout::Insights(_));
        contents
    }
}

pub(super) fn is_same_state(a: &Object, b: &Object) -> bool {
    a.resource_version == b.resource_version && json::equal(&a.json, &b.json)
}

/// The server promises no order among resource versions, but those of one etcd are numbers that grow.
pub(super) fn revision(object: &Object) -> Option<u64> {
    object.resource_version.as_ref()?.parse().ok()
}
