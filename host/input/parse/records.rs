//! Reads one file, a batch at a time, so that a long one is never held whole.

use std::io::Read;

use rayon::prelude::*;

use super::{chunk, diagnostics::FileDiagnostics, document, list::List, outcome::Outcome};
use crate::input::{
    split::{Cursor, Splitter},
    types::{Chunk, Diagnostic, Document, InputFile, ReadSummary, Record},
};

const BATCH_BYTES: usize = 1 << 20;
/// Less than this is not worth waking other threads for.
const PARALLEL_BYTES: usize = 64 << 10;

pub(crate) struct Records<'a, R> {
    splitter: Splitter<'a, R>,
    /// The next batch, if it has been split already.
    ahead: Option<Vec<Chunk>>,
    file: InputFile<'a>,
    diagnostics: FileDiagnostics,
    list: List,
    /// Items that wait for the end of their list to say what they are.
    waiting: Vec<Document>,
    waiting_bytes: usize,
}

impl<'a, R: Read> Records<'a, R> {
    pub fn new(cursor: Cursor<R>, file: InputFile<'a>) -> Self {
        Self {
            splitter: Splitter::new(cursor, file.clone()),
            ahead: None,
            file,
            diagnostics: FileDiagnostics::default(),
            list: List::default(),
            waiting: Vec::new(),
            waiting_bytes: 0,
        }
    }

    /// The next records, which may be none. `None` is the end of the file.
    pub fn batch(&mut self) -> Option<Vec<Record>> {
        let Self { splitter, ahead, file, .. } = self;
        let chunks = ahead.take().unwrap_or_else(|| split_batch(splitter));
        if chunks.is_empty() {
            return None;
        }
        let parse = |chunk| chunk::read(chunk, file);
        let mut outcomes = Vec::new();
        if chunks.len() > 1 && chunks.iter().map(weight).sum::<usize>() > PARALLEL_BYTES {
            // Splitting takes one thread, so it goes on while the others parse.
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| outcomes.par_extend(chunks.into_par_iter().map(parse)));
                *ahead = Some(split_batch(splitter));
            });
        } else {
            outcomes.extend(chunks.into_iter().map(parse));
        }
        let mut records = Vec::new();
        outcomes.into_iter().flatten().for_each(|outcome| self.settle(outcome, &mut records));
        if records.iter().any(|record| !matches!(record, Record::Gap)) {
            self.diagnostics.note_record();
        }
        Some(records)
    }

    fn settle(&mut self, outcome: Outcome, records: &mut Vec<Record>) {
        let follows = match outcome {
            Outcome::Record(record) => return records.push(record),
            Outcome::Diagnostic(diagnostic) => {
                // In a stream, what cannot be read is an event that was missed.
                if matches!(diagnostic, Diagnostic::Error(_) | Diagnostic::Unreadable(_) | Diagnostic::Kindless(_)) {
                    records.push(Record::Gap);
                }
                return self.diagnostics.add(diagnostic);
            }
            Outcome::ListHead(head) => return self.list = head,
            Outcome::KindlessItem(item) if self.list.kind.is_none() && self.can_wait(&item) => {
                return self.waiting.push(item);
            }
            Outcome::KindlessItem(item) => document::read(item, Some(&self.list), &self.file),
            Outcome::ListTail(tail) => {
                let list = std::mem::take(&mut self.list).join(tail);
                self.waiting_bytes = 0;
                let items = self.waiting.drain(..).flat_map(|item| document::read(item, Some(&list), &self.file));
                items.chain(Outcome::of_list_end(&list, &self.file)).collect()
            }
        };
        for outcome in follows {
            self.settle(outcome, records);
        }
    }

    fn can_wait(&mut self, item: &Document) -> bool {
        self.waiting_bytes += size_of::<Document>() + item.source.text.len();
        self.waiting_bytes <= self.file.options.limits.object_size.bytes()
    }

    pub fn finish(self) -> ReadSummary {
        ReadSummary { read_only: self.splitter.read_only_reason(), ..self.diagnostics.close(&self.file) }
    }
}

fn split_batch(splitter: &mut Splitter<impl Read>) -> Vec<Chunk> {
    let (mut chunks, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES
        && let Some(chunk) = splitter.next()
    {
        bytes += weight(&chunk);
        chunks.push(chunk);
    }
    chunks
}

fn weight(chunk: &Chunk) -> usize {
    size_of::<Chunk>() + chunk.text_len()
}
