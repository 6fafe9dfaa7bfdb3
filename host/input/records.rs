//! Reads one file, a batch at a time, so that a long one is never held whole.

use std::{io::Read, sync::Arc};

use rayon::prelude::*;

use super::{
    Intake, Options,
    intake::{Remark, Tally},
    layout::{self, Layout},
    parse::{self, List, LogEntry},
    place::Home,
    split::{Command, Cursor, Document, Piece, Splitter},
};
use crate::{
    model::{ApiResource, AuditEntry, Object, Problem, Scope},
    yaml,
};

const BATCH_BYTES: usize = 1 << 20;
/// Less than this is not worth waking other threads for.
const PARALLEL_BYTES: usize = 64 << 10;

/// A file that is being read.
#[derive(Clone)]
pub(super) struct File<'a> {
    pub name: Arc<str>,
    pub home: Home,
    /// It is a path from the command line, rather than something found in one.
    pub named: bool,
    pub layout: Layout,
    pub options: Options<'a>,
}

impl File<'_> {
    /// Whether some text, parsed or not, holds a wanted kind or a list of one.
    pub fn names_wanted_kind(&self, text: &[u8]) -> bool {
        yaml::kinds_named(text).any(|named| {
            let named = named.strip_suffix(b"List").unwrap_or(named);
            self.options.wanted.kinds.keys().any(|kind| kind.name.as_bytes() == named)
        })
    }

    /// The wanted kind that its place in a must-gather says it holds.
    pub fn promised(&self) -> Option<&ApiResource> {
        let Layout::Gathered { api, .. } = &self.layout else { return None };
        [".yaml", ".json"].iter().any(|extension| self.name.ends_with(extension)).then_some(api)
    }

    /// The wanted kind that some text is about, by the command that printed it or else by the file's path.
    pub fn subject(&self, command: Option<&Command>) -> Option<&ApiResource> {
        match command {
            Some(command) => command.api(self.options.wanted),
            None => self.promised().or_else(|| layout::named_after(&self.name, self.options.wanted)),
        }
    }

    /// What to run to get the same objects whole.
    pub fn advice(&self, command: Option<&Command>) -> String {
        let api = self.subject(command);
        let namespace = api.and_then(|api| self.options.wanted.kinds.get(&api.kind)?.namespace.as_deref());
        match (command, api) {
            (Some(command), _) => command.advice(namespace),
            (None, Some(api)) => Command::listing(api, self.options.wanted).advice(namespace),
            (None, None) => "run `oc get` for these objects with `-o yaml`, and check its output".into(),
        }
    }

    /// Adds the command to run instead. In a file that was only come across, what is not about a wanted kind is prose.
    pub fn unjudgeable(&self, problem: Problem, command: Option<&Command>) -> Remark {
        match self.subject(command) {
            None if !self.named => Remark::Prose,
            api => Remark::Unjudgeable(problem.with_help(self.advice(command)), api.map(|api| api.kind.clone())),
        }
    }

    /// As [`Self::unjudgeable`], for part of an object: if the command asked for a wanted one, nothing makes up for it.
    pub fn undecided(&self, problem: Problem, command: Option<&Command>) -> Remark {
        match self.unjudgeable(problem, command) {
            Remark::Unjudgeable(problem, Some(_)) if command.is_some() => Remark::Undecided(problem),
            remark => remark,
        }
    }

    /// How much it matters that some text cannot be read.
    pub fn fault(&self, text: &[u8], mut problem: Problem) -> Remark {
        let is_named = self.names_wanted_kind(text);
        // Text that does not say what it is could be the middle of a Secret.
        problem.source.iter_mut().filter(|_| !is_named).for_each(|source| source.snippet = None);
        let matters = is_named || matches!(self.layout, Layout::Gathered { .. });
        if matters { Remark::Error(problem) } else { Remark::Unreadable(problem) }
    }
}

/// Something for the checker.
#[derive(Debug)]
pub(super) enum Record {
    /// An object by itself: a snapshot, unless the file holds other states of it.
    Bare(Object),
    Watched(Change, Object),
    Gap,
    Listed(Scope),
    Log(LogEntry),
    Audit(AuditEntry),
}

impl Record {
    pub fn object(&self) -> Option<&Object> {
        match self {
            Self::Bare(object) | Self::Watched(_, object) => Some(object),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Change {
    Added,
    Modified,
    Deleted,
}

/// What a piece comes to.
#[derive(Debug)]
pub(super) enum Outcome {
    Record(Record),
    Remark(Remark),
    /// An item that leaves its kind to its list.
    Kindless(Document),
    ListHead(List),
    ListTail(List),
}

impl From<Record> for Outcome {
    fn from(record: Record) -> Self {
        Self::Record(record)
    }
}

impl From<Remark> for Outcome {
    fn from(remark: Remark) -> Self {
        Self::Remark(remark)
    }
}

pub(super) struct Records<'a, R> {
    splitter: Splitter<'a, R>,
    file: File<'a>,
    tally: Tally,
    list: List,
    /// Items that wait for the end of their list to say what they are.
    waiting: Vec<Document>,
    waiting_bytes: usize,
}

impl<'a, R: Read> Records<'a, R> {
    pub fn new(cursor: Cursor<R>, file: File<'a>) -> Self {
        let (tally, list, waiting, waiting_bytes) = Default::default();
        Self { splitter: Splitter::new(cursor, file.clone()), file, tally, list, waiting, waiting_bytes }
    }

    /// The next records, which may be none. `None` is the end of the file.
    pub fn batch(&mut self) -> Option<Vec<Record>> {
        let (mut pieces, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES
            && let Some(piece) = self.splitter.next()
        {
            bytes += size_of::<Piece>() + piece.len();
            pieces.push(piece);
        }
        if pieces.is_empty() {
            return None;
        }
        let parse = |piece| parse::piece(piece, &self.file);
        let outcomes: Vec<_> = if bytes > PARALLEL_BYTES && pieces.len() > 1 {
            pieces.into_par_iter().map(parse).collect()
        } else {
            pieces.into_iter().map(parse).collect()
        };
        let mut records = Vec::new();
        outcomes.into_iter().flatten().for_each(|outcome| self.settle(outcome, &mut records));
        self.tally.yielded |= records.iter().any(|record| !matches!(record, Record::Gap));
        Some(records)
    }

    fn settle(&mut self, outcome: Outcome, records: &mut Vec<Record>) {
        let follows = match outcome {
            Outcome::Record(record) => return records.push(record),
            Outcome::Remark(remark) => {
                // In a stream, what cannot be read is an event that was missed.
                records.extend(matches!(remark, Remark::Error(_) | Remark::Unreadable(_)).then_some(Record::Gap));
                return self.tally.note(remark);
            }
            Outcome::ListHead(head) => return self.list = head,
            Outcome::Kindless(item) if self.list.kind.is_none() && self.can_wait(&item) => {
                return self.waiting.push(item);
            }
            Outcome::Kindless(item) => parse::item(item, &self.list, &self.file),
            Outcome::ListTail(tail) => {
                let list = std::mem::take(&mut self.list).join(tail);
                self.waiting_bytes = 0;
                let items = self.waiting.drain(..).flat_map(|item| parse::item(item, &list, &self.file));
                items.chain(list.close(&self.file)).collect()
            }
        };
        for outcome in follows {
            self.settle(outcome, records);
        }
    }

    fn can_wait(&mut self, item: &Document) -> bool {
        self.waiting_bytes += size_of::<Document>() + item.passage.text.len();
        self.waiting_bytes <= self.file.options.limits.object_size.bytes()
    }

    pub fn finish(self) -> Intake {
        self.tally.close(&self.file)
    }
}
