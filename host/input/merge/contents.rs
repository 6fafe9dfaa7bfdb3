//! Sorts the records of one file into snapshots, history and log entries.

use std::io::Read;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use crate::{
    input::{
        decode::OwnedReader,
        parse::{self, Records},
        split::Cursor,
        types::{FileOrigin, InputFile, Layout, ReadSummary, Record, STREAM, is_same_state},
    },
    model::{Object, ObjectKey, Problem, Scope},
};

/// A file with more events than this is read on only as they are judged.
const MAX_EVENTS_HELD: usize = 2048;

/// What one file holds.
#[derive(Default)]
pub(crate) struct Contents<'a> {
    pub snapshots: Vec<Object>,
    pub listed: Vec<Scope>,
    pub stream: Stream<'a>,
    pub recording: Option<Recording>,
    pub time: Option<Timestamp>,
    pub is_insights: bool,
    /// It is itself a path from the command line.
    pub is_explicit: bool,
    pub summary: ReadSummary,
}

/// The events and log entries of one file, in its own order.
#[derive(Default)]
pub(crate) struct Stream<'a> {
    pub file: String,
    pub history: Vec<Record>,
    pub entries: Vec<Record>,
    pub unread: Option<Unread<'a>>,
}

/// The rest of a long file.
pub(crate) type Unread<'a> = Box<Records<'a, OwnedReader>>;

pub(crate) struct Recording {
    pub file: String,
    pub reader: Box<dyn Read + Send>,
}

impl<'a> Contents<'a> {
    pub fn error(problem: Problem) -> Self {
        let mut contents = Self::default();
        contents.summary.report.errors.push(problem);
        contents
    }

    pub fn skipped(name: &str) -> Self {
        let mut contents = Self::default();
        contents.summary.report.skipped_files.push(name.into());
        contents
    }

    fn with(mut self, mut summary: ReadSummary) -> Self {
        if let Some(reason) = summary.read_only {
            for object in &mut self.snapshots {
                FileOrigin::mark_read_only(object, Err(reason));
            }
        }
        summary.merge(self.summary);
        Self { summary, ..self }
    }

    /// Reads a file to its end, as a member of an archive must be.
    pub fn read_whole(cursor: Cursor<impl Read>, file: InputFile<'a>) -> Self {
        let (mut sorter, mut records) = (Sorter::new(&file), Records::new(cursor, file));
        while let Some(batch) = records.batch() {
            sorter.extend(batch);
        }
        sorter.finish().with(records.finish())
    }

    /// Reads a file until it ends or proves to be a long stream.
    pub fn read_start(cursor: Cursor<OwnedReader>, file: InputFile<'a>) -> Self {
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
    file: InputFile<'a>,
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
    fn new(file: &InputFile<'a>) -> Self {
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
        object.excerpt
            || self.file.options.requirements.kinds.get(&object.key.kind).is_some_and(|kind| kind.selects(object))
    }

    /// One object of each kind is enough to show that a file is about another namespace.
    fn note_namespace(&mut self, object: &Object) {
        let (kind, near_misses) = (&object.key.kind, &mut self.contents.summary.near_misses);
        if let Some(namespace) = self.file.options.requirements.kinds.get(kind).and_then(|kind| kind.namespace.as_ref())
            && object.key.namespace.as_ref().is_some_and(|own| own != namespace)
            && near_misses.iter().all(|miss| miss.kind != *kind)
        {
            near_misses.push(parse::in_other_namespace(object, namespace));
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
                    // One state of several is history, which must not be edited.
                    FileOrigin::mark_read_only(&mut object, STREAM);
                    contents.stream.history.push(Record::Bare(object));
                }
                Record::Gap if contents.stream.history.is_empty() => {}
                event => contents.stream.history.push(event),
            }
        }
        contents.is_explicit = file.is_explicit;
        contents.stream.file = file.name.to_string();
        contents.is_insights = matches!(file.layout, Layout::Insights(_));
        contents
    }
}
