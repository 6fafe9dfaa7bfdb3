//! Lets the items of a YAML list be parsed apart, though one uses an anchor that an earlier one defines.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use crate::yaml::{self, SourceText};

/// Parts of the list, by their first line.
type Parts = BTreeMap<usize, Arc<SourceText>>;

/// The anchors of the list that is being split.
pub(super) struct Anchors {
    /// The list's text before its first item.
    head: Arc<SourceText>,
    /// For each name, the item that defined it last and the parts which that item needs.
    definitions: HashMap<String, Arc<Parts>>,
    /// The bytes of the list so far.
    list_len: usize,
    /// The bytes that will be parsed again for the sake of their anchors.
    repeated_len: usize,
}

impl Anchors {
    pub fn new(head: Arc<SourceText>) -> Self {
        let names = yaml::marked_names(&head.text, b'&');
        let definitions = names.map(|(_, name)| (name.into(), Arc::default())).collect();
        Self { list_len: head.text.len(), head, definitions, repeated_len: 0 }
    }

    /// Takes the next item, and gives the text that must be parsed before it, which is usually none.
    pub fn prelude_of(&mut self, item: &Arc<SourceText>) -> Vec<Arc<SourceText>> {
        self.list_len += item.text.len();
        let mut parts = Parts::new();
        if !self.definitions.is_empty() {
            for needed in yaml::marked_names(&item.text, b'*').filter_map(|(_, name)| self.definitions.get(name)) {
                parts.insert(self.head.line, self.head.clone());
                parts.extend(needed.iter().map(|(line, part)| (*line, part.clone())));
            }
        }
        let prelude: Vec<_> = parts.values().cloned().collect();
        self.repeated_len += prelude.iter().map(|part| part.text.len()).sum::<usize>();

        let mut defined = yaml::marked_names(&item.text, b'&').peekable();
        if defined.peek().is_some() {
            parts.insert(item.line, item.clone());
            let parts = Arc::new(parts);
            self.definitions.extend(defined.map(|(_, name)| (name.into(), parts.clone())));
        }
        prelude
    }

    /// Whether the preludes so far come to more than `times` the list itself.
    pub fn expands_beyond(&self, times: usize) -> bool {
        self.repeated_len > self.list_len.saturating_mul(times)
    }
}
