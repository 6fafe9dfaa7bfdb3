//! How one policy sees one kind.

use std::sync::Arc;

use super::{WatchSpec, call::ProjectedObject, config::Match, manifest::Usage};
use crate::{common::json::Projection, model::Object};

pub(crate) struct KindView {
    pub usage: Usage,
    /// The fields that the policy is shown.
    pub fields: Arc<Projection>,
    /// What the store must hold for this policy alone.
    pub spec: WatchSpec,
    matching: Arc<Match>,
}

impl KindView {
    pub(super) fn new(usage: &Usage, matching: Arc<Match>) -> Self {
        Self {
            usage: usage.clone(),
            fields: Projection::of(&usage.fields).into(),
            spec: WatchSpec::of(usage),
            matching,
        }
    }

    pub fn judges(&self, object: &Object) -> bool {
        self.spec.selects(object)
            && self.usage.judge.iter().any(|filter| filter.passes(&object.json, None))
            && self.matching.includes(&object.key)
            && self.matching.includes_labels(object)
    }

    pub fn surveys(&self, object: &Object) -> bool {
        (self.usage.survey || self.usage.survey_proposals && object.proposal) && self.spec.selects(object)
    }

    pub fn project(&self, object: &Arc<Object>) -> ProjectedObject {
        ProjectedObject { object: object.clone(), fields: self.fields.clone(), uncached: false }
    }

    /// Whether two states of an object differ in anything that the policy is shown.
    pub fn has_relevant_change(&self, old: &Object, new: &Object) -> bool {
        old.proposal != new.proposal
            || old.excerpt != new.excerpt
            || self.spec.selects(old) != self.spec.selects(new)
            || old.json != new.json && self.fields.project(&old.json) != self.fields.project(&new.json)
    }
}
