//! What there is to say about a part of a file. Every part that gives no record ends as one of these.

use std::{io, sync::Arc};

use crate::model::{GroupKind, Problem, ProblemKind, Source};

/// Of each sort, in one file. A broken stream can have an error on every line.
pub(crate) const MAX_DIAGNOSTICS: usize = 20;

#[derive(Debug)]
pub(crate) enum Diagnostic {
    /// An object of a wanted kind, an event or a log entry.
    Read,
    /// An object that no policy wants.
    Unjudged {
        kind: GroupKind,
        is_stored: bool,
    },
    /// A known shape with nothing in it to count, such as an empty list.
    Recognized,
    /// Text of no known shape.
    PlainText,
    /// Valid YAML or JSON that is no Kubernetes object.
    Kindless(Problem),
    /// The text cannot be read, and names no wanted kind.
    Unreadable(Problem),
    /// The text cannot be read, and may have mattered.
    Error(Problem),
    /// Something that may be wanted is in a form that cannot be judged, whatever else the input holds.
    Undecided(Problem),
    /// Output that cannot be judged, and does not say what it is about. That matters if the file has nothing better.
    Unidentified(Problem),
    NearMiss(NearMiss),
    Notice(Problem),
    /// An object took its kind from its path, as only those of an Insights archive need to.
    TypedByPath,
}

/// A sign of a wanted kind that gives no object to judge. Objects of that kind elsewhere in the input make up for it.
#[derive(Debug)]
pub(crate) struct NearMiss {
    pub kind: GroupKind,
    pub problem: Problem,
    /// It gets a notice even where the rest of the input makes up for it.
    pub is_notable: bool,
    /// It is a manifest of this name. An object of the same name does not make up for it, but shows a failed edit.
    pub proposed_name: Option<Arc<str>>,
}

/// The problem with a file that cannot be opened, or read to its end.
pub(crate) fn io_problem(file: &str, error: &io::Error) -> Problem {
    let source = Source::file(file);
    let text = error.to_string();
    let mut cause = text.split(" (os error").next().unwrap_or_default().to_owned();
    match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            Problem::input(source, "it is cut short, and only what came before the cut was read")
        }
        io::ErrorKind::FileTooLarge => Problem::new(ProblemKind::Limit, cause).at(source),
        _ => {
            if let Some(first_letter) = cause.get_mut(..1) {
                first_letter.make_ascii_lowercase();
            }
            Problem::input(source, format!("it cannot be read: {cause}"))
        }
    }
}
