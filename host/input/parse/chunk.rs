//! Parses one chunk. Chunks do not depend on each other, so many are parsed at once.

use super::{audit, describe, document, outcome::Outcome};
use crate::{
    input::types::{Chunk, Diagnostic, InputFile, LogEntry, Record},
    yaml::SourceText,
};

pub(super) fn read(chunk: Chunk, file: &InputFile) -> Vec<Outcome> {
    match chunk {
        Chunk::Document(document) => {
            let source = document.source.clone();
            with_quoted_lines(document::read(document, None, file), &source, file)
        }
        Chunk::Description(document) => with_quoted_lines(describe::read(&document, file), &document.source, file),
        Chunk::Log(line) => {
            LogEntry::parse(line, file.options.requirements).into_iter().flat_map(outcomes_of).collect()
        }
        Chunk::Audit(line) => match line.convert(file.options.limits) {
            Ok(converted) => audit::read(&converted.json, line.place(0), file),
            // An entry may hold the body of a request, so none of it is shown.
            Err(error) => vec![Diagnostic::Error(audit::without_snippet(line.problem(error))).into()],
        },
        Chunk::Gap => vec![Record::Gap.into()],
        Chunk::Diagnostic(diagnostic) => vec![diagnostic.into()],
    }
}

fn outcomes_of(entry: LogEntry) -> [Outcome; 2] {
    [Diagnostic::Read.into(), Record::Log(entry).into()]
}

/// A fragment that the user pasted gives no object, and may still hold the one line that names a fault.
fn with_quoted_lines(mut outcomes: Vec<Outcome>, source: &SourceText, file: &InputFile) -> Vec<Outcome> {
    let is_understood = |outcome: &Outcome| match outcome {
        Outcome::Diagnostic(diagnostic) => matches!(diagnostic, Diagnostic::Read | Diagnostic::Unjudged { .. }),
        _ => true,
    };
    if file.is_explicit && !outcomes.iter().any(is_understood) {
        outcomes.extend(LogEntry::quoted_in(source, file.options.requirements).into_iter().flat_map(outcomes_of));
    }
    outcomes
}
