//! Remembers the reads that a cluster forbade, so that a report can name the permissions in one place.

use std::collections::BTreeMap;

use crate::{
    model::{Cause, GroupKind, MissingPermission, Query, Unknown},
    policy::PolicySet,
};

#[derive(Default)]
pub(super) struct Refusals(BTreeMap<(GroupKind, String), MissingPermission>);

impl Refusals {
    /// Notes why a list or an uncached read failed, if that is a want of permission.
    pub fn note(&mut self, query: &Query, why: &Unknown, policies: &PolicySet) {
        let Some(spec) = policies.requirements.kinds.get(&query.kind).filter(|_| why.cause == Cause::Forbidden) else {
            return;
        };
        let mut views = policies.enabled.iter().filter_map(|policy| policy.view(&query.kind));
        let is_by_name_only = views.all(|view| !view.usage.is_listed() && !view.usage.read_fresh);
        let name = query.name.as_deref().filter(|_| is_by_name_only);
        let namespace = if name.is_some() { query.namespace.as_deref() } else { spec.namespace() };
        // What follows a semicolon is advice, which a policy may leave out when it quotes the refusal.
        let refusal = why.message.split_once("; ").map_or(&*why.message, |(refusal, _)| refusal);
        let permission = MissingPermission {
            resource: spec.api.qualified_name(),
            namespace: namespace.map(Into::into),
            name: name.map(Into::into),
            refusal: refusal.into(),
        };
        self.0.insert((query.kind.clone(), permission.refusal.clone()), permission);
    }

    /// Forgets the refusals of a kind that has now been listed.
    pub fn clear(&mut self, kind: &GroupKind) {
        self.0.retain(|(refused, _), _| refused != kind);
    }

    pub fn missing_permissions(&self) -> Vec<MissingPermission> {
        self.0.values().cloned().collect()
    }
}
