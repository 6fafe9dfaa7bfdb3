//! Sorts the records of one file into snapshots, history and log entries.

use std::{collections::BTreeSet, io::Read, path::PathBuf};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::interner::Interner;
use crate::{
    input::{
        decode::OwnedReader,
        parse::Records,
        split::Cursor,
        types::{
            FileOrigin, InputFile, Layout, MAX_DIAGNOSTICS, NearMiss, ReadSummary, Record, STREAM, is_same_state,
            layout,
        },
    },
    model::{GroupKind, Object, ObjectKey, Problem, Scope},
};

/// A file with more events than this is read on only as they are judged.
const MAX_EVENTS_HELD: usize = 2048;

/// What one file holds.
#[derive(Default)]
pub(crate) struct Contents<'a> {
    pub snapshots: Vec<Object>,
    /// The snapshots of kinds that policies only read on demand.
    pub on_demand: Vec<Object>,
    pub listed: Vec<Scope>,
    pub stream: Stream<'a>,
    pub recording: Option<Recording>,
    pub time: Option<Timestamp>,
    /// The root of the Insights archive that its path would put it in.
    pub insights_root: Option<String>,
    /// The patches that it names, if it is a kustomization.
    pub patch_files: Vec<PathBuf>,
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

impl Stream<'_> {
    pub fn is_empty(&self) -> bool {
        self.history.is_empty() && self.entries.is_empty() && self.unread.is_none()
    }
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

    pub fn undecided(problem: &Problem) -> Self {
        let mut contents = Self::default();
        contents.summary.add_undecided(problem);
        contents
    }

    pub fn skipped(name: &str) -> Self {
        let mut contents = Self::default();
        contents.summary.report.skipped_files.push(name.into());
        contents
    }

    fn with_summary(mut self, mut summary: ReadSummary) -> Self {
        if let Some(reason) = summary.read_only {
            for object in self.snapshots.iter_mut().chain(&mut self.on_demand) {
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
        sorter.finish().with_summary(records.finish())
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
        sorter.finish().with_summary(records.finish())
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
    interner: Interner,
}

impl<'a> Sorter<'a> {
    fn new(file: &InputFile<'a>) -> Self {
        Self {
            file: file.clone(),
            contents: Contents::default(),
            states: Vec::new(),
            latest: HashMap::default(),
            changing: HashSet::default(),
            events: 0,
            interner: Interner::default(),
        }
    }

    fn extend(&mut self, records: Vec<Record>) {
        for record in records {
            match record {
                Record::Bare(object) => self.add_bare(object),
                Record::Watched(_, ref object) => {
                    self.note_change(&object.key);
                    self.push_state(record);
                }
                Record::Gap if matches!(self.states.last(), None | Some(Record::Gap)) => {}
                Record::Gap => self.states.push(record),
                Record::Listed(scope) => self.list(scope),
                Record::Log(_) | Record::Audit(_) => {
                    self.events += 1;
                    self.contents.stream.entries.push(record);
                }
            }
        }
    }

    /// An object outside a watch event is a snapshot, until the file gives another state of it.
    fn add_bare(&mut self, mut object: Object) {
        self.interner.share_metadata(&mut object);
        match self.latest.get(&object.key).and_then(|&index| self.states.get(index)) {
            Some(Record::Bare(earlier)) if is_same_state(earlier, &object) => return,
            Some(_) => self.note_change(&object.key),
            None if self.is_selected(&object) => {}
            None => return self.add_unselected(object),
        }
        self.push_state(Record::Bare(object));
    }

    fn note_change(&mut self, key: &ObjectKey) {
        self.changing.insert(key.clone());
        self.events += 1;
    }

    fn push_state(&mut self, record: Record) {
        self.latest.extend(record.object().map(|object| (object.key.clone(), self.states.len())));
        self.states.push(record);
    }

    fn is_selected(&self, object: &Object) -> bool {
        object.excerpt || self.file.options.requirements.selects(object)
    }

    /// An object of a wanted kind that has other labels or another namespace. It still shows that its kind was listed.
    fn add_unselected(&mut self, object: Object) {
        self.note_other_namespace(&object);
        self.contents.summary.has_stored_objects |= !object.proposal;
        self.contents.summary.add_unjudged(object.key.kind.clone());
        self.list(Scope { kind: object.key.kind, namespace: object.key.namespace });
    }

    fn note_other_namespace(&mut self, object: &Object) {
        let kind = &object.key.kind;
        let spec = self.file.options.requirements.kinds.get(kind);
        let Some(wanted) = spec.and_then(|spec| spec.namespace.as_ref()) else { return };
        let near_misses = &mut self.contents.summary.near_misses;
        // One stored object of each kind is enough to show that a file is about another namespace.
        let is_news = object.proposal || near_misses.iter().all(|miss| miss.kind != *kind);
        if object.key.namespace.as_ref().is_some_and(|own| own != wanted)
            && is_news
            && near_misses.len() < MAX_DIAGNOSTICS
        {
            let message = format!("{} is not judged: the policies look for its kind in `{wanted}`", object.reference());
            let problem = Problem::input(FileOrigin::source(object, "/metadata/namespace"), message);
            near_misses.push(NearMiss {
                kind: kind.clone(),
                problem: problem.with_help("if it belongs there, correct its namespace"),
                is_notable: false,
                proposed_name: object.proposal.then(|| object.key.name.clone()),
            });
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
                Record::Bare(object) if !changing.contains(&object.key) => {
                    let is_on_demand = file.options.requirements.is_on_demand(&object.key.kind);
                    if is_on_demand { &mut contents.on_demand } else { &mut contents.snapshots }.push(object);
                }
                Record::Bare(mut object) => {
                    // One state of several is history, which must not be edited.
                    FileOrigin::mark_read_only(&mut object, STREAM);
                    contents.stream.history.push(Record::Bare(object));
                }
                Record::Gap if contents.stream.history.is_empty() => {}
                event => contents.stream.history.push(event),
            }
        }
        if file.layout == Layout::Other {
            let objects = contents.snapshots.iter().chain(&contents.on_demand);
            contents.summary.report.complete_kinds = kinds_in_several_namespaces(objects);
        }
        contents.is_explicit = file.is_explicit;
        contents.stream.file = file.name.to_string();
        if matches!(file.layout, Layout::Insights(_)) {
            contents.insights_root = Some(layout::insights_root(&file.name).into());
        }
        contents
    }
}

fn kinds_in_several_namespaces<'o>(objects: impl Iterator<Item = &'o Object>) -> BTreeSet<GroupKind> {
    let mut first_namespaces = HashMap::default();
    let stored = objects.filter(|object| !object.proposal).map(|object| &object.key);
    let elsewhere = stored.filter(|key| *first_namespaces.entry(&key.kind).or_insert(&key.namespace) != &key.namespace);
    elsewhere.map(|key| key.kind.clone()).collect()
}
