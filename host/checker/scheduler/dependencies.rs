//! What each evaluation looked up, indexed so that a changed object finds its dependents.

use std::{collections::BTreeSet, hash::Hash, sync::Arc};

use foldhash::{HashMap, HashSet};

use crate::{
    checker::evaluation::EvalKey,
    model::{FieldValue, GroupKind, Object, ObjectKey, Query, Scope},
};

/// Caps the dependencies kept from a failed call, which may have looped over thousands of lookups.
const MAX_READS_AFTER_FAILURE: usize = 256;

/// Most objects have one dependent, for which a `BTreeSet` would take a kilobyte.
type Dependents = HashSet<EvalKey>;

#[derive(Default)]
pub(in crate::checker) struct DependencyIndex {
    reads: HashMap<EvalKey, Vec<Query>>,
    /// The evaluations that got an object by name.
    by_object: HashMap<ObjectKey, Dependents>,
    /// The evaluations that listed a scope, with any selector.
    by_scope: HashMap<Scope, Dependents>,
    /// The evaluations that selected by the value of a field, in any namespace.
    by_field: HashMap<(GroupKind, FieldValue), Dependents>,
    /// The fields by which each kind has been selected. Manifests bound their number.
    selected_paths: HashMap<GroupKind, BTreeSet<Arc<str>>>,
}

impl DependencyIndex {
    pub(super) fn replace(&mut self, key: &EvalKey, reads: Vec<Query>) {
        if self.reads_of(key) == reads {
            return;
        }
        for query in self.reads.remove(key).unwrap_or_default() {
            match (object_of(&query), &query.field) {
                (Some(object), _) => remove_from(&mut self.by_object, &object, key),
                (None, Some(field)) => remove_from(&mut self.by_field, &(query.kind.clone(), field.clone()), key),
                (None, None) => remove_from(&mut self.by_scope, &scope_of(&query), key),
            }
        }
        for query in &reads {
            let dependents = match (object_of(query), &query.field) {
                (Some(object), _) => self.by_object.entry(object).or_default(),
                (None, Some(field)) => {
                    self.selected_paths.entry(query.kind.clone()).or_default().insert(field.path.clone());
                    self.by_field.entry((query.kind.clone(), field.clone())).or_default()
                }
                (None, None) => self.by_scope.entry(scope_of(query)).or_default(),
            };
            dependents.insert(key.clone());
        }
        if !reads.is_empty() {
            self.reads.insert(key.clone(), reads);
        }
    }

    pub(super) fn extend(&mut self, key: &EvalKey, mut reads: Vec<Query>) {
        let earlier = self.reads_of(key);
        let known: HashSet<_> = earlier.iter().collect();
        reads.retain(|query| !known.contains(query));
        reads.truncate(MAX_READS_AFTER_FAILURE.saturating_sub(earlier.len()));
        self.replace(key, [earlier, &reads].concat());
    }

    /// The evaluations with a lookup that any of these states of one object answers.
    pub fn dependents<'a>(&'a self, object: &ObjectKey, states: &'a [&Object]) -> impl Iterator<Item = &'a EvalKey> {
        let listing = |namespace| self.by_scope.get(&Scope { kind: object.kind.clone(), namespace });
        let in_all_namespaces = listing(None);
        let in_its_namespace = if object.namespace.is_some() { listing(object.namespace.clone()) } else { None };
        let paths = self.selected_paths.get(&object.kind).into_iter().flatten();
        let fields = paths.flat_map(|path| states.iter().flat_map(|state| FieldValue::all_in(state, path)));
        let by_field: Vec<_> = fields.filter_map(|field| self.by_field.get(&(object.kind.clone(), field))).collect();
        let by_selector = in_all_namespaces
            .into_iter()
            .chain(in_its_namespace)
            .chain(by_field)
            .flatten()
            .filter(|key| self.reads_of(key).iter().any(|query| states.iter().any(|state| query.matches(state))));
        self.by_object.get(object).into_iter().flatten().chain(by_selector)
    }

    /// The evaluations that looked a kind up in a namespace or, with `None`, in any.
    pub fn dependents_of_kind(&self, kind: &GroupKind, namespace: Option<&str>) -> Vec<EvalKey> {
        let overlaps = |query: &Query| match (namespace, query.namespace.as_deref()) {
            (Some(changed), Some(read)) => query.kind == *kind && changed == read,
            _ => query.kind == *kind,
        };
        self.reads.iter().filter(|(_, reads)| reads.iter().any(overlaps)).map(|(key, _)| key.clone()).collect()
    }

    /// Whether a change moves an object into or out of something that an evaluation selected.
    pub fn changes_selection(&self, key: &EvalKey, old: &Object, new: &Object) -> bool {
        self.reads_of(key).iter().any(|query| query.matches(old) != query.matches(new))
    }

    fn reads_of(&self, key: &EvalKey) -> &[Query] {
        self.reads.get(key).map_or(&[], Vec::as_slice)
    }
}

fn object_of(query: &Query) -> Option<ObjectKey> {
    Some(ObjectKey { kind: query.kind.clone(), namespace: query.namespace.clone(), name: query.name.clone()? })
}

fn scope_of(query: &Query) -> Scope {
    Scope { kind: query.kind.clone(), namespace: query.namespace.clone() }
}

fn remove_from<K: Hash + Eq>(index: &mut HashMap<K, Dependents>, target: &K, key: &EvalKey) {
    let Some(dependents) = index.get_mut(target) else { return };
    dependents.remove(key);
    if dependents.is_empty() {
        index.remove(target);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checker::tests::fixtures::{eval_key, object, widget, widget_kind};

    fn dependents(index: &DependencyIndex, object: &Object) -> Vec<String> {
        let states = [object];
        index.dependents(&object.key, &states).map(|key| key.object.as_ref().unwrap().name.to_string()).collect()
    }

    #[test]
    fn an_object_finds_the_gets_and_lists_that_it_answers() {
        let object = widget("shop", "x", 1);
        let list = |namespace: Option<&str>| Query::list(widget_kind(), namespace.map(Into::into));
        let mut index = DependencyIndex::default();
        index.replace(&eval_key("by-name"), vec![Query::get(&object.key)]);
        index.replace(&eval_key("everywhere"), vec![list(None)]);
        index.replace(&eval_key("here"), vec![list(Some("shop"))]);
        index.replace(&eval_key("elsewhere"), vec![list(Some("lab"))]);
        index.replace(&eval_key("other-label"), vec![Query { labels: "tier=web".parse().unwrap(), ..list(None) }]);
        assert_eq!(dependents(&index, &object), ["by-name", "everywhere", "here"]);
        assert_eq!(index.dependents_of_kind(&widget_kind(), Some("lab")).len(), 3);
    }

    #[test]
    fn an_object_finds_only_those_that_selected_its_value() {
        let mut index = DependencyIndex::default();
        for host in ["a", "b"] {
            let field = FieldValue { path: "/spec/host".into(), value: host.into() };
            index.replace(&eval_key(host), vec![Query { field: Some(field), ..Query::list(widget_kind(), None) }]);
        }
        assert_eq!(dependents(&index, &object("Widget", "shop", "x", 1, serde_json::json!({"host": "b"}))), ["b"]);
        assert!(index.by_scope.is_empty());
    }

    #[test]
    fn replaced_reads_leave_nothing_behind() {
        let mut index = DependencyIndex::default();
        index.replace(&eval_key("a"), vec![Query::get(&widget("shop", "x", 1).key), Query::list(widget_kind(), None)]);
        index.replace(&eval_key("a"), Vec::new());
        assert!(index.reads.is_empty() && index.by_object.is_empty() && index.by_scope.is_empty());
    }

    #[test]
    fn a_failure_adds_a_bounded_number_of_reads_to_the_earlier_ones() {
        let get = |number: usize| Query::get(&widget("shop", &number.to_string(), 1).key);
        let mut index = DependencyIndex::default();
        index.replace(&eval_key("a"), vec![get(5000)]);
        index.extend(&eval_key("a"), (0..1000).map(get).collect());
        assert_eq!(index.reads_of(&eval_key("a")).len(), MAX_READS_AFTER_FAILURE);
        assert_eq!(dependents(&index, &widget("shop", "5000", 1)), ["a"]);
    }
}
