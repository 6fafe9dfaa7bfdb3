//! Answers a policy's lookups, from the store or from uncached reads.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;

use super::{
    evaluation::{EvalContext, Unanswered},
    store::Store,
};
use crate::{
    common::lookup::not_collected_message,
    model::{ApiResource, Cause, CollectedLine, GroupKind, Object, ObjectKey, Query, Unknown},
    policy::{
        ConfiguredPolicy, KindView, PolicySet,
        call::{CallError, Freshness, Lookup, Lookups, ProjectedObject, ProposedChange},
    },
};

/// The cluster as one call sees it.
#[derive(Clone)]
pub(super) struct LookupContext {
    pub policies: Arc<PolicySet>,
    pub store: Arc<Store>,
    pub policy: Arc<ConfiguredPolicy>,
    /// The object that the call is about.
    pub object: Option<Arc<Object>>,
    /// What the admission request under review would change. A request to `scale` and its like has neither side.
    pub request: Option<ProposedChange>,
    pub context: EvalContext,
}

type Answer = Result<Vec<ProjectedObject>, Unknown>;

impl Lookups for LookupContext {
    fn look_up(&self, mut query: Query, freshness: Freshness) -> Result<Lookup, CallError> {
        let name = &self.policy.name;
        let forbidden = |message| Err(Unknown::new(Cause::Forbidden, message));
        let answer = match self.policy.view(&query.kind) {
            None => forbidden(format!("the configuration does not let `{name}` read {} objects", query.kind)),
            Some(view) => {
                let namespaces = view.spec.namespaces();
                query.namespace = namespaces.of_lookup(query.namespace.take(), query.name.is_some());
                if !namespaces.includes(query.namespace.as_deref()) {
                    forbidden(format!("`{name}` sees {} objects in one namespace only", query.kind))
                } else {
                    self.answer(view, &query, freshness)?
                }
            }
        };
        Ok(Lookup { query, freshness, answer })
    }

    fn unchanged_since(&self, mut key: ObjectKey, path: &Arc<str>) -> Option<Timestamp> {
        let spec = &self.policy.view(&key.kind)?.spec;
        key.namespace = spec.resolve_namespace(key.namespace);
        let object = self.store.get(&key).filter(|object| spec.selects(object))?;
        self.store.unchanged_since(&object, path)
    }

    fn changes(&self, kind: &GroupKind) -> Vec<ProposedChange<ProjectedObject>> {
        let Some(view) = self.policy.view(kind) else { return Vec::new() };
        let changes = self.request.clone().map_or_else(|| self.store.changes(kind), |request| vec![request]);
        let project = |side: Option<Arc<Object>>| {
            side.filter(|object| object.key.kind == *kind && view.spec.selects(object))
                .map(|object| view.project(&object))
        };
        let patch = |object: Arc<Object>| self.context.patched.get(&object.key).cloned().unwrap_or(object);
        changes
            .into_iter()
            .map(|change| ProposedChange {
                stored: project(change.stored),
                proposed: project(change.proposed.map(patch)),
            })
            .filter(|change| change.stored.is_some() || change.proposed.is_some())
            .collect()
    }

    fn stored_copy(&self) -> Option<ProjectedObject> {
        let key = &self.object.as_ref().filter(|_| self.request.is_none())?.key;
        Some(self.policy.view(&key.kind)?.project(&self.store.stored_copy(key)?))
    }

    fn is_complete(&self, kind: &GroupKind) -> bool {
        self.policy.view(kind).is_some() && self.store.is_complete(kind)
    }

    fn lines(&self) -> Vec<CollectedLine> {
        self.store.lines(|text| self.policy.manifest.collects(text))
    }

    fn is_covered(&self, rule: &str) -> bool {
        let Some(object) = &self.object else { return false };
        let mut others = self.policies.enabled.iter().filter(|other| other.name != self.policy.name);
        others.any(|other| other.policy.manifest().rule(rule).is_some() && other.judges(object))
    }
}

impl LookupContext {
    fn answer(&self, view: &KindView, query: &Query, freshness: Freshness) -> Result<Answer, CallError> {
        // A proposal stands in for what the cluster holds, however recent that is.
        let is_proposal = || query.name.is_some() && self.store.matching(query).iter().any(|object| object.proposal);
        if freshness == Freshness::Uncached && !is_proposal() || self.may_be_new_namespace(view, query) {
            match self.context.answers.get(query) {
                Some(Ok(objects)) => {
                    return Ok(Ok(self.project(view, query, &self.with_changes(query, objects), true)));
                }
                Some(Err(unknown)) => return Ok(Err(unknown.clone())),
                None if self.context.unanswered == Unanswered::Suspend => {
                    return Err(CallError::NeedsUncachedRead(query.clone()));
                }
                None => {}
            }
        }
        Ok(match self.store.look_up(query, &view.spec) {
            Ok(Some(objects)) => Ok(self.project(view, query, &objects, false)),
            Ok(None) => Err(not_collected(&view.usage.api, query)),
            Err(unknown) => Err(unknown),
        })
    }

    /// Objects are often written a moment after their Namespace, before the watch has brought that.
    fn may_be_new_namespace(&self, view: &KindView, query: &Query) -> bool {
        self.request.is_some()
            && query.kind.is_namespace()
            && query.name.is_some()
            && !matches!(self.store.look_up(query, &view.spec), Ok(Some(found)) if !found.is_empty())
    }

    /// What an uncached read would find once the proposed changes are made.
    fn with_changes(&self, query: &Query, found: &[Arc<Object>]) -> Vec<Arc<Object>> {
        let mut objects: BTreeMap<_, _> = found.iter().map(|object| (object.key.clone(), object.clone())).collect();
        for ProposedChange { stored, proposed } in self.store.changes(&query.kind) {
            for changed in stored.iter().chain(&proposed) {
                objects.remove(&changed.key);
            }
            objects.extend(proposed.filter(|object| query.matches(object)).map(|object| (object.key.clone(), object)));
        }
        objects.into_values().collect()
    }

    /// What the policy sees of the objects found, once the fix under verification is applied.
    fn project(&self, view: &KindView, query: &Query, found: &[Arc<Object>], uncached: bool) -> Vec<ProjectedObject> {
        let patched = &self.context.patched;
        found
            .iter()
            .map(|object| patched.get(&object.key).unwrap_or(object))
            .filter(|object| view.spec.selects(object) && (patched.is_empty() || query.matches(object)))
            .map(|object| ProjectedObject { uncached: uncached && !object.proposal, ..view.project(object) })
            .collect()
    }
}

fn not_collected(api: &ApiResource, query: &Query) -> Unknown {
    let message =
        not_collected_message(&api.kind.name, &api.qualified_name(), api.namespaced, query.namespace.as_deref());
    Unknown::new(Cause::NotCollected, message)
}
