//! Tells where one YAML object ends and the next starts, when no `---` stands between them.

/// What the document being read has had at its top level.
#[derive(Default)]
pub(super) struct RootKeys {
    pub first: Option<Vec<u8>>,
    pub has_kind: bool,
    has_body: bool,
}

impl RootKeys {
    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    /// Output that was appended to a file has no separator, and shows by starting with the same key again.
    pub fn starts_another(&mut self, key: &[u8]) -> bool {
        match &self.first {
            Some(first) if first == key && self.has_kind && self.has_body => return true,
            Some(_) => {}
            None => self.first = Some(key.into()),
        }
        self.has_kind |= key == b"kind";
        self.has_body |= key == b"metadata" || key == b"items";
        false
    }
}
