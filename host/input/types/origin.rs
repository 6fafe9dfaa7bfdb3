//! Where an object or a log line was read.

use std::{
    any::Any,
    borrow::Cow,
    ops::Range,
    path::Path,
    sync::{Arc, OnceLock},
};

use super::packed::PackedText;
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
    /// Its text is empty if that is `packed`, or was not kept.
    pub source: Arc<SourceText>,
    pub(in crate::input) packed: Option<Arc<PackedText>>,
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
        Self { source: self.with_text(String::new()).into(), edit_target: EXCERPT, spans: None, ..self }
    }

    /// Compresses the text if the input is large, and no other object shares it.
    pub(in crate::input) fn packed_if_due(self) -> Self {
        let is_alone = self.spans.is_none() && matches!(&*self.root, "" | "/0");
        if is_alone && PackedText::is_due(self.source.text.len()) { self.packed() } else { self }
    }

    fn packed(self) -> Self {
        match PackedText::new(&self.source.text) {
            Some(packed) => Self { source: self.with_text(String::new()).into(), packed: Some(packed.into()), ..self },
            None => self,
        }
    }

    /// The source with its text.
    pub fn unpacked(&self) -> Cow<'_, SourceText> {
        let text = self.packed.as_deref().and_then(PackedText::unpack);
        text.map_or(Cow::Borrowed(&*self.source), |text| Cow::Owned(self.with_text(text)))
    }

    fn with_text(&self, text: String) -> SourceText {
        SourceText { file: self.source.file.clone(), text, ..*self.source }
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
        let source = self.unpacked();
        match self.spans.as_ref().and_then(|cache| cache.get_or_init(|| source.spans()).as_ref()) {
            Some(spans) => source.locate_in(spans, &self.root, pointer),
            None if source.text.is_empty() => source.place(0),
            None => source.locate(&self.root, pointer),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::Syntax;

    #[test]
    fn packed_text_gives_the_same_places() {
        let text = "kind: Pod\nspec:\n  naïve: [a, b]\n".into();
        let source = SourceText { file: "a.yaml".into(), text, line: 7, column: 1, syntax: Syntax::Yaml };
        let plain =
            FileOrigin { source: source.into(), packed: None, root: "".into(), edit_target: EXCERPT, spans: None };
        let packed = plain.clone().packed();
        assert!(packed.source.text.is_empty() && packed.unpacked().text == plain.source.text);
        assert_eq!(packed.locate("/spec/naïve/1"), plain.locate("/spec/naïve/1"));
        assert_eq!(packed.locate("/spec/naïve/1").to_string(), "a.yaml:9:14");
    }
}
