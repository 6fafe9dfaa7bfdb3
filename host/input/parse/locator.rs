//! Finds the places of the values in one document.

use std::{
    cell::Cell,
    sync::{Arc, OnceLock},
};

use crate::{
    input::types::{EXCERPT, EditTarget, FileOrigin, MAX_DIAGNOSTICS},
    model::{Origin, Source},
    yaml::{SourceText, SpanTree},
};

/// Text longer than this probably holds many objects, which should share one parse of their spans.
const SHARED_SPANS_FROM: usize = 128 << 10;

pub(super) struct Locator {
    pub source: Arc<SourceText>,
    spans: Option<Arc<OnceLock<Option<SpanTree>>>>,
    located: Cell<usize>,
}

impl Locator {
    pub fn new(source: Arc<SourceText>) -> Self {
        let spans = (source.text.len() > SHARED_SPANS_FROM).then(Arc::default);
        Self { source, spans, located: Cell::new(0) }
    }

    /// For text with aliases whose anchors lie outside it, which does not parse as it is.
    pub fn with_outside_anchors(source: Arc<SourceText>) -> Self {
        let spans = Some(Arc::new(source.without_aliases().spans().into()));
        Self { source, spans, located: Cell::new(0) }
    }

    /// `root` is the JSON Pointer of an object in the text.
    pub fn origin(&self, root: &str, edit_target: EditTarget) -> FileOrigin {
        FileOrigin {
            source: self.source.clone(),
            packed: None,
            root: root.into(),
            edit_target,
            spans: self.spans.clone(),
        }
    }

    /// Finds a field of the object at `root`, unless so many have been found that its diagnostic will only be counted.
    pub fn field(&self, root: &str, pointer: &str) -> Source {
        self.located.update(|count| count + 1);
        if self.located.get() > MAX_DIAGNOSTICS {
            return Source::file(&*self.source.file);
        }
        self.origin(root, EXCERPT).locate(pointer)
    }

    /// Finds a value without showing it, since nothing says that it is not part of a Secret.
    pub fn unshown(&self, root: &str) -> Source {
        Source { snippet: None, ..self.field(root, "") }
    }
}
