//! Where an absent object is known not to exist.

use std::{collections::BTreeSet, sync::Arc};

/// The namespaces in which every object of one kind has been seen.
#[derive(Clone, Debug, Default)]
pub(crate) struct ListedNamespaces {
    /// A list covered all namespaces, or the kind is cluster-scoped.
    all: bool,
    some: BTreeSet<Arc<str>>,
}

impl ListedNamespaces {
    /// Adds one namespace or, with `None`, all. Returns whether that is new.
    pub fn insert(&mut self, namespace: Option<&Arc<str>>) -> bool {
        match namespace {
            Some(namespace) => self.some.insert(namespace.clone()),
            None => !std::mem::replace(&mut self.all, true),
        }
    }

    /// Whether a lookup in a namespace has a complete answer. A lookup in no namespace asks about the listed ones.
    pub fn covers(&self, namespace: Option<&str>) -> bool {
        match namespace {
            _ if self.all => true,
            Some(namespace) => self.some.contains(namespace),
            None => !self.some.is_empty(),
        }
    }
}
