//! Finds the objects of one kind by the value of a field.

use std::{collections::BTreeSet, sync::Arc};

use foldhash::HashMap;

use crate::model::{FieldValue, Object};

pub(super) type NamespacedName = (Option<Arc<str>>, Arc<str>);

#[derive(Clone, Default)]
pub(super) struct FieldIndex {
    paths: BTreeSet<Arc<str>>,
    names: HashMap<FieldValue, BTreeSet<NamespacedName>>,
}

impl FieldIndex {
    /// An empty index on these fields.
    pub fn on(paths: &BTreeSet<Arc<str>>) -> Self {
        Self { paths: paths.clone(), names: HashMap::default() }
    }

    pub fn paths(&self) -> &BTreeSet<Arc<str>> {
        &self.paths
    }

    /// In order of namespace and name.
    pub fn names(&self, field: &FieldValue) -> impl Iterator<Item = &NamespacedName> {
        self.names.get(field).into_iter().flatten()
    }

    pub fn add(&mut self, name: &NamespacedName, object: &Object) {
        for field in self.paths.iter().flat_map(|path| FieldValue::all_in(object, path)) {
            self.names.entry(field).or_default().insert(name.clone());
        }
    }

    pub fn remove(&mut self, name: &NamespacedName, object: &Object) {
        for field in self.paths.iter().flat_map(|path| FieldValue::all_in(object, path)) {
            if self.names.get_mut(&field).is_some_and(|names| names.remove(name) && names.is_empty()) {
                self.names.remove(&field);
            }
        }
    }
}
