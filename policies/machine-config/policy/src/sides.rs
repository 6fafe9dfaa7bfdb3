//! The objects of a kind, before and after a proposal.

use std::collections::BTreeSet;

use plimsoll_sdk::{Change, Context, Object, Resource, Unknown};

pub struct Sides<'a, T> {
    kept: Vec<Object<T>>,
    changes: &'a [Change<T>],
}

impl<'a, T> Sides<'a, T> {
    /// `found` may hold either side of a change: a plan's lookups see the proposal, and admission's the stored copy.
    pub fn new(mut found: Vec<Object<T>>, changes: &'a [Change<T>]) -> Self {
        let changed: BTreeSet<_> =
            changes.iter().filter_map(subject).map(|object| (object.namespace(), object.name())).collect();
        found.retain(|object| !changed.contains(&(object.namespace(), object.name())));
        Self { kept: found, changes }
    }

    pub fn before(&self) -> impl Iterator<Item = &Object<T>> {
        self.kept.iter().chain(self.changes.iter().filter_map(|change| change.stored.as_ref()))
    }

    pub fn after(&self) -> impl Iterator<Item = &Object<T>> {
        self.kept.iter().chain(self.changes.iter().filter_map(|change| change.proposed.as_ref()))
    }

    pub fn stored(&self, name: &str) -> Option<&Object<T>> {
        self.before().find(|object| object.name() == name)
    }
}

/// The proposed changes that alter something that the policy reads.
pub fn changes<T: Resource + PartialEq>(cx: &Context) -> Result<Vec<Change<T>>, Unknown> {
    let mut changes = cx.changes::<T>()?;
    changes.retain(|change| change.stored.as_deref() != change.proposed.as_deref());
    Ok(changes)
}

/// The object that a change is about: as proposed or, for a deletion, as stored.
pub fn subject<T>(change: &Change<T>) -> Option<&Object<T>> {
    change.proposed.as_ref().or(change.stored.as_ref())
}

/// The object of a change that creates it.
pub fn created<T>(change: &Change<T>) -> Option<&Object<T>> {
    change.proposed.as_ref().filter(|_| change.stored.is_none())
}
