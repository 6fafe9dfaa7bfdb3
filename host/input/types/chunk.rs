//! The parts of a file that can each be parsed alone.

use std::sync::Arc;

use super::{command::Command, diagnostic::Diagnostic};
use crate::yaml::SourceText;

#[derive(Debug)]
pub(crate) enum Chunk {
    Document(Document),
    /// One object in the output of `oc describe`.
    Description(Document),
    Log(SourceText),
    Audit(SourceText),
    /// Events of a watch may be missing here.
    Gap,
    Diagnostic(Diagnostic),
}

impl Chunk {
    pub fn text_len(&self) -> usize {
        match self {
            Self::Document(document) | Self::Description(document) => document.source.text.len(),
            Self::Log(line) | Self::Audit(line) => line.text.len(),
            Self::Gap | Self::Diagnostic(_) => 0,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Document {
    pub source: Arc<SourceText>,
    pub role: Role,
    /// The command whose output this seems to be.
    pub command: Option<Arc<Command>>,
    /// The document stands among prose, and may be prose itself.
    pub pasted: bool,
    /// The start of the document has been left out.
    pub follows_elision: bool,
    /// The earlier parts of an item's list that define the anchors which it uses.
    pub prelude: Vec<Arc<SourceText>>,
}

/// A list is split, so that it may be of any size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Whole,
    /// A list's fields before its items.
    Head,
    Item,
    /// A list's fields after its items.
    Tail,
}
