//! Parses one chunk. Chunks do not depend on each other, so many are parsed at once.

use super::{audit, describe, document, outcome::Outcome};
use crate::input::types::{Chunk, Diagnostic, InputFile, LogEntry, Record};

pub(super) fn read(chunk: Chunk, file: &InputFile) -> Vec<Outcome> {
    match chunk {
        Chunk::Document(document) => document::read(document, None, file),
        Chunk::Description(document) => describe::read(&document, file),
        Chunk::Log(line) => match LogEntry::parse(line, &file.options.requirements.log_messages) {
            Some(entry) => vec![Diagnostic::Read.into(), Record::Log(entry).into()],
            None => Vec::new(),
        },
        Chunk::Audit(line) => match line.convert(file.options.limits) {
            Ok(converted) => audit::read(&converted.json, line.place(0), file),
            // An entry may hold the body of a request, so none of it is shown.
            Err(error) => vec![Diagnostic::Error(audit::without_snippet(line.problem(error))).into()],
        },
        Chunk::Gap => vec![Record::Gap.into()],
        Chunk::Diagnostic(diagnostic) => vec![diagnostic.into()],
    }
}
