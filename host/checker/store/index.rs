//! Finds the objects of one kind by the value of a field, and knows since when each has had it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use crate::model::{FieldValue, Object};

pub(super) type NamespacedName = (Option<Arc<str>>, Arc<str>);

#[derive(Clone, Default)]
pub(super) struct FieldIndex {
    paths: BTreeSet<Arc<str>>,
    /// For each value, the objects that have it, and when it was first seen in each.
    names: HashMap<FieldValue, BTreeMap<NamespacedName, Option<Timestamp>>>,
    /// Nothing is known of the values before this: the start of the clock, or the last gap.
    known_from: Option<Timestamp>,
    /// When an object was last stored.
    updated: Option<Timestamp>,
}

impl FieldIndex {
    /// An empty index on these fields.
    pub fn on(paths: &BTreeSet<Arc<str>>) -> Self {
        Self { paths: paths.clone(), ..Self::default() }
    }

    pub fn paths(&self) -> &BTreeSet<Arc<str>> {
        &self.paths
    }

    /// Indexes other fields of the same objects. Those that were indexed already keep their times.
    pub fn move_to<'a>(
        &mut self,
        paths: &BTreeSet<Arc<str>>,
        objects: impl Iterator<Item = (&'a NamespacedName, &'a Arc<Object>)>,
    ) {
        self.paths.clone_from(paths);
        self.names.retain(|field, _| paths.contains(&field.path));
        objects.for_each(|(name, object)| self.update(name, None, Some(object), self.updated));
    }

    /// In order of namespace and name.
    pub fn names(&self, field: &FieldValue) -> impl Iterator<Item = &NamespacedName> {
        self.names.get(field).into_iter().flat_map(BTreeMap::keys)
    }

    pub fn unchanged_since(&self, name: &NamespacedName, object: &Object, path: &Arc<str>) -> Option<Timestamp> {
        let times = FieldValue::all_in(object, path).filter_map(|field| self.names.get(&field)?.get(name).copied());
        times.max()?.max(self.known_from)
    }

    pub fn forget_times_before(&mut self, time: Timestamp) {
        self.known_from = Some(time);
    }

    /// Follows an object from one state to the next. A value that it has in both keeps its time.
    pub fn update(
        &mut self,
        name: &NamespacedName,
        old: Option<&Object>,
        new: Option<&Object>,
        now: Option<Timestamp>,
    ) {
        let values = |object: Option<&Object>| -> HashSet<_> {
            let values_in = |object| self.paths.iter().flat_map(move |path| FieldValue::all_in(object, path));
            object.into_iter().flat_map(values_in).collect()
        };
        let (old_values, new_values) = (values(old), values(new));
        for field in old_values.difference(&new_values) {
            if self.names.get_mut(field).is_some_and(|names| names.remove(name).is_some() && names.is_empty()) {
                self.names.remove(field);
            }
        }
        for field in new_values {
            self.names.entry(field).or_default().entry(name.clone()).or_insert(now);
        }
        self.updated = self.updated.max(now);
    }
}
