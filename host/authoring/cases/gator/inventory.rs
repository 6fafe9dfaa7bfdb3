//! Answers lookups from a case's inventory, which is all that there is.

use std::sync::Arc;

use jiff::Timestamp;

use crate::{
    common::json::Projection,
    model::{CollectedLine, GroupKind, Object, ObjectKey, Query},
    policy::call::{CallError, Freshness, Lookup, Lookups, ProjectedObject, ProposedChange},
};

pub(super) struct Inventory(pub Vec<Object>);

pub(super) fn whole(object: Object) -> ProjectedObject {
    ProjectedObject { object: object.into(), fields: Arc::new(Projection::everything()), uncached: false }
}

impl Lookups for Inventory {
    fn look_up(&self, query: Query, freshness: Freshness) -> Result<Lookup, CallError> {
        let found = self.0.iter().filter(|object| query.matches(object)).cloned().map(whole).collect();
        Ok(Lookup { query, freshness, answer: Ok(found) })
    }

    fn unchanged_since(&self, _: ObjectKey, _: &Arc<str>) -> Option<Timestamp> {
        None
    }

    fn changes(&self, _: &GroupKind) -> Vec<ProposedChange<ProjectedObject>> {
        Vec::new()
    }

    fn stored_copy(&self) -> Option<ProjectedObject> {
        None
    }

    fn is_complete(&self, _: &GroupKind) -> bool {
        true
    }

    fn lines(&self) -> Vec<CollectedLine> {
        Vec::new()
    }

    fn is_covered(&self, _: &str) -> bool {
        false
    }
}
