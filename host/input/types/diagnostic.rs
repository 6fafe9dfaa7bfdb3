//! What there is to say about a part of a file.

use std::io;

use crate::model::{GroupKind, Problem, ProblemKind, Source};

/// Of each sort, in one file. A broken stream can have an error on every line.
pub(crate) const MAX_DIAGNOSTICS: usize = 20;

#[derive(Debug)]
pub(crate) enum Diagnostic {
    /// The text cannot be read, and may have mattered.
    Error(Problem),
    /// The text cannot be read, and names no wanted kind.
    Unreadable(Problem),
    /// A wanted object is in a form that cannot be judged, whatever else the file holds.
    Undecided(Problem),
    /// The text is about objects, but is not enough to judge them by. That matters if the file has nothing better.
    Partial(Problem, Option<GroupKind>),
    NearMiss(NearMiss),
    Notice(Problem),
    /// An object, event or log entry, wanted or not.
    Read,
    /// A known shape with nothing in it to count, such as an empty list.
    Recognized,
    /// Text of no known shape.
    PlainText,
}

/// Something of a wanted kind that reaches no policy. The rest of the input may make up for it.
#[derive(Debug)]
pub(crate) struct NearMiss {
    pub kind: GroupKind,
    pub problem: Problem,
    /// It gets a notice even where the rest of the input makes up for it.
    pub is_notable: bool,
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
