//! Where an object was read.

use std::{
    any::Any,
    path::Path,
    sync::{Arc, OnceLock},
};

use crate::{
    model::{Object, Origin, Source},
    yaml::{Node, Passage},
};

/// The file on disk that holds something or, if there is none to edit, what it came from.
pub(crate) type Home = Result<Arc<Path>, &'static str>;

pub(super) const STREAM: Home = Err("a stream of events");
pub(super) const EXCERPT: Home = Err("an excerpt");

/// An object's own text.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub passage: Arc<Passage>,
    /// The JSON Pointer of the object within the passage.
    pub root: Box<str>,
    pub home: Home,
    /// Kept where it cannot be made from the text, or would be made again for each of many objects.
    pub(super) outline: Option<Arc<OnceLock<Option<Node>>>>,
}

impl Place {
    pub fn of(origin: &dyn Origin) -> Option<&Self> {
        (origin as &dyn Any).downcast_ref()
    }

    /// An object that turns out to be one state of several is a record of the past, and not to be edited.
    pub(super) fn freeze(object: &mut Object) {
        if let Some(place) = object.origin.as_deref().and_then(Self::of).filter(|place| place.home.is_ok()) {
            object.origin = Some(Arc::new(Self { home: STREAM, ..place.clone() }));
        }
    }

    pub(super) fn source(object: &Object, pointer: &str) -> Option<Source> {
        object.origin.as_ref().map(|origin| origin.locate(pointer))
    }

    pub(super) fn file(object: &Object) -> &str {
        object.origin.as_deref().and_then(Self::of).map_or("", |place| &place.passage.file)
    }
}

impl Origin for Place {
    fn locate(&self, pointer: &str) -> Source {
        match self.outline.as_ref().and_then(|kept| kept.get_or_init(|| self.passage.outline()).as_ref()) {
            Some(outline) => self.passage.locate_in(outline, &self.root, pointer),
            None => self.passage.locate(&self.root, pointer),
        }
    }
}

/// A log line or an audit entry, which is shown as a whole.
#[derive(Debug)]
pub(super) struct Line {
    pub passage: Passage,
    pub marked: std::ops::Range<usize>,
}

impl Origin for Line {
    fn locate(&self, _pointer: &str) -> Source {
        self.passage.show(self.marked.clone(), 0..self.passage.text.len())
    }
}
