//! Places in the input.

use std::{any::Any, fmt, ops::Range};

use serde::Serialize;

/// A place in the input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// The path as the user gave it; inside an archive, the archive's path and then the member's.
    pub file: String,
    /// Counted from 1.
    pub line: Option<usize>,
    /// Counted from 1, in characters.
    pub column: Option<usize>,
    #[serde(skip)]
    pub(crate) snippet: Option<Snippet>,
}

impl Source {
    pub(crate) fn file(file: impl Into<String>) -> Self {
        Self { file: file.into(), ..Self::default() }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        match (self.line, self.column) {
            (Some(line), Some(column)) => write!(f, ":{line}:{column}"),
            (Some(line), None) => write!(f, ":{line}"),
            (None, _) => Ok(()),
        }
    }
}

/// A few lines to show around a place. They never hold any part of a Secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Snippet {
    pub text: String,
    /// The number in the file of the text's first line.
    pub first_line: usize,
    /// The bytes of the text to underline.
    pub span: Range<usize>,
}

/// Where an object or a log line was read. Few fields are ever located, so it is done on demand.
pub(crate) trait Origin: Any + fmt::Debug + Send + Sync {
    /// The place of the field at a JSON Pointer or, if it is not written there, of its nearest parent that is.
    fn locate(&self, pointer: &str) -> Source;
}

impl Origin for Source {
    fn locate(&self, _pointer: &str) -> Source {
        self.clone()
    }
}
