//! Where an object or a log line was read.

use std::{
    any::Any,
    ops::Range,
    path::Path,
    sync::{Arc, OnceLock},
};

use crate::{
    model::{Object, Origin, Source},
    yaml::{SourceText, SpanTree},
};

/// The file on disk that `fix --write` may edit or, if there is none, what the object was read from.
pub(crate) type EditTarget = Result<Arc<Path>, &'static str>;

pub(crate) const STREAM: EditTarget = Err("a stream of events");
pub(crate) const EXCERPT: EditTarget = Err("an excerpt");

/// The text that an object was read from.
#[derive(Clone, Debug)]
pub(crate) struct FileOrigin {
    pub source: Arc<SourceText>,
    /// The JSON Pointer of the object within the text.
    pub root: Box<str>,
    pub edit_target: EditTarget,
    /// The spans of the text's fields. They are cached if parsing cannot give them, or if many objects share the text.
    pub(in crate::input) spans: Option<Arc<OnceLock<Option<SpanTree>>>>,
}

impl FileOrigin {
    pub fn of(origin: &dyn Origin) -> Option<&Self> {
        (origin as &dyn Any).downcast_ref()
    }

    /// Knows only the place where the text starts.
    pub(in crate::input) fn without_text(self) -> Self {
        let source = SourceText { file: self.source.file.clone(), text: String::new(), ..*self.source };
        Self { source: Arc::new(source), edit_target: EXCERPT, spans: None, ..self }
    }

    /// Replaces the edit target of an object that seemed editable when it was parsed.
    pub(in crate::input) fn mark_read_only(object: &mut Object, edit_target: EditTarget) {
        if let Some(origin) = object.origin.as_deref().and_then(Self::of)
            && origin.edit_target.is_ok()
        {
            object.origin = Some(Arc::new(Self { edit_target, ..origin.clone() }));
        }
    }

    pub(in crate::input) fn source(object: &Object, pointer: &str) -> Option<Source> {
        object.origin.as_ref().map(|origin| origin.locate(pointer))
    }

    pub(in crate::input) fn file_name(object: &Object) -> &str {
        object.origin.as_deref().and_then(Self::of).map_or("", |origin| &origin.source.file)
    }
}

impl Origin for FileOrigin {
    fn locate(&self, pointer: &str) -> Source {
        match self.spans.as_ref().and_then(|cache| cache.get_or_init(|| self.source.spans()).as_ref()) {
            Some(spans) => self.source.locate_in(spans, &self.root, pointer),
            None if self.source.text.is_empty() => self.source.place(0),
            None => self.source.locate(&self.root, pointer),
        }
    }
}

/// A log line, which is shown whole.
#[derive(Debug)]
pub(super) struct LineOrigin {
    pub source: SourceText,
    pub underlined: Range<usize>,
}

impl Origin for LineOrigin {
    fn locate(&self, _pointer: &str) -> Source {
        self.source.show(self.underlined.clone(), 0..self.source.text.len())
    }
}
