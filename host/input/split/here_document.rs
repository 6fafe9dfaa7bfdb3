//! A shell here-document that is open.

use crate::model::Source;

pub(super) struct HereDocument {
    /// The word that ends it.
    pub terminator: Vec<u8>,
    /// The first wanted object in it that was left out as an example.
    pub example: Option<Source>,
}

impl HereDocument {
    pub fn ends_at(&self, line: &[u8]) -> bool {
        self.terminator == line.trim_ascii_end()
    }
}
