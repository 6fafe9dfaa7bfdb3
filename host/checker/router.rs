//! Applies each event to the store, and tells the scheduler which evaluations it makes due.

use std::sync::Arc;

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};

use super::{
    environment::Environment,
    evaluation::{EvalKey, LogEntry, Trigger},
    report::undecided_while_unavailable,
    results::{ResultStore, Update},
    scheduler::{RequeueReason, Scheduler},
    store::{FinishedList, Inserted, Loss, Removed},
};
use crate::{
    common::json,
    model::{AuditEntry, Cause, Change, GroupKind, LogLine, Object, ObjectKey, Scope, TextLine, Undecided, Unknown},
    policy::{ConfiguredPolicy, KindView, call::Occasion},
};

pub(super) struct Router<'a> {
    pub environment: &'a Environment,
    pub scheduler: &'a mut Scheduler,
    pub results: &'a mut ResultStore,
    pub now: Option<Timestamp>,
}

/// The event that brought an object's new state.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arrival {
    Snapshot,
    Proposed,
    Added,
    Modified,
}

/// One object's move from one state to the next.
struct Transition<'a> {
    old: Option<&'a Arc<Object>>,
    new: &'a Arc<Object>,
    arrival: Arrival,
    follows_gap: bool,
}

impl Router<'_> {
    /// Stores a trimmed object, and queues the policies that judge it or looked it up.
    pub fn upsert(&mut self, mut object: Object, arrival: Arrival) {
        let Environment { policies, store } = self.environment;
        if arrival == Arrival::Proposed
            && let Some(stored) = store.get(&object.key)
        {
            lay_over(&mut object, &stored);
        }
        let new = Arc::new(object);
        let Some(Inserted { old, newly_listed, follows_gap }) = store.insert(&new, self.now) else { return };
        if newly_listed {
            self.invalidate_kind(&new.key.kind, new.key.namespace.as_deref());
        }
        let dependents = self.dependents(&new, old.as_deref());
        let transition = Transition { old: old.as_ref(), new: &new, arrival, follows_gap };
        for policy in &policies.enabled {
            if let Some(view) = policy.view(&new.key.kind) {
                self.route(policy, view, &transition, &dependents);
            }
        }
    }

    fn route(&mut self, policy: &ConfiguredPolicy, view: &KindView, transition: &Transition, dependents: &[EvalKey]) {
        let &Transition { old, new, arrival, follows_gap } = transition;
        let dependents: Vec<_> = dependents.iter().filter(|key| key.policy == policy.name).collect();
        let is_checked = view.usage.is_checked() || view.surveys(new);
        if !is_checked && dependents.is_empty() || !self.environment.store.has_fields_for(&new.key.kind, &view.spec) {
            return;
        }
        let has_changed = follows_gap || old.is_none_or(|old| view.has_relevant_change(old, new));
        let judged_before = old.filter(|old| view.judges(old));
        if !view.judges(new) {
            if judged_before.is_some() {
                self.untrack(&EvalKey::new(policy, &new.key));
            }
        } else if has_changed || judged_before.is_none() {
            // A proposal is no part of the object's history, so it is seen rather than changed.
            let is_change = judged_before.is_some() && arrival != Arrival::Proposed;
            let trigger = Trigger {
                old: judged_before.cloned(),
                is_creation: arrival == Arrival::Added && judged_before.is_none_or(|old| old.uid != new.uid),
                follows_gap,
                ..Trigger::with_object(if is_change { Occasion::Changed } else { Occasion::Seen }, new)
            };
            self.scheduler.enqueue(EvalKey::new(policy, &new.key), trigger);
        }
        for key in dependents {
            // A selection goes by labels, whether or not they are among the policy's fields.
            if has_changed || old.is_some_and(|old| self.scheduler.dependencies().changes_selection(key, old, new)) {
                self.invalidate(key, follows_gap);
            }
        }
        self.start_survey(policy, view, new);
    }

    /// Removes an object, given its last state.
    pub fn delete(&mut self, last: &Arc<Object>, follows_gap: bool) {
        let Environment { policies, store } = self.environment;
        let Some(Removed { old, newly_listed }) = store.remove(&last.key) else { return };
        if newly_listed {
            self.invalidate_kind(&last.key.kind, last.key.namespace.as_deref());
        }
        for policy in &policies.enabled {
            if policy.judges(last) || old.as_ref().is_some_and(|old| policy.judges(old)) {
                let trigger =
                    Trigger { old: old.clone(), follows_gap, ..Trigger::with_object(Occasion::Deleted, last) };
                self.scheduler.replace(EvalKey::new(policy, &last.key), trigger);
            }
        }
        for key in self.dependents(last, old.as_deref()) {
            self.invalidate(&key, follows_gap);
        }
    }

    /// A proposed deletion is no part of the object's history, so its judges are not told: their findings only end.
    #[cfg(feature = "cli")]
    pub fn propose_deletion(&mut self, key: &ObjectKey) {
        let Some(old) = self.environment.store.propose_deletion(key) else { return };
        for policy in self.environment.policies.enabled.iter().filter(|policy| policy.judges(&old)) {
            self.untrack(&EvalKey::new(policy, key));
        }
        for dependent in self.dependents(&Object { proposal: true, ..(*old).clone() }, None) {
            self.invalidate(&dependent, false);
        }
    }

    pub fn mark_complete(&mut self, kind: &GroupKind) {
        if self.environment.store.mark_complete(kind) {
            self.invalidate_kind(kind, None);
        }
    }

    pub fn finish_list(&mut self, mut scope: Scope) {
        let Environment { policies, store } = self.environment;
        if policies.requirements.kinds.get(&scope.kind).is_some_and(|spec| !spec.api.namespaced) {
            scope.namespace = None;
        }
        let was_undecided = self.announced_undecided(&scope.kind);
        let Some(FinishedList { missing, newly_listed, has_more_fields }) = store.finish_list(&scope) else { return };
        for undecided in was_undecided {
            self.results.announce(Change::Decided(undecided));
        }
        for object in &missing {
            self.delete(object, true);
        }
        if has_more_fields {
            self.requeue_kind(&scope.kind, Occasion::Seen);
        }
        if newly_listed || has_more_fields {
            self.invalidate_kind(&scope.kind, scope.namespace.as_deref());
        }
    }

    pub fn mark_unavailable(&mut self, kind: &GroupKind, why: Unknown) {
        let was_undecided = self.announced_undecided(kind);
        let Some(loss) = self.environment.store.mark_unavailable(kind, why) else { return };
        for undecided in was_undecided {
            self.results.announce(Change::Decided(undecided));
        }
        for undecided in self.announced_undecided(kind) {
            self.results.announce(Change::Undecided(undecided));
        }
        if loss == Loss::ObjectsDropped {
            let keys = self.results.keys().chain(self.scheduler.due_keys());
            let of_kind: Vec<_> = keys.filter(|key| is_about(key, kind)).cloned().collect();
            for key in &of_kind {
                self.untrack(key);
            }
            self.invalidate_kind(kind, None);
        }
    }

    /// Flags the evaluations that missed events of a kind, or with `None` of any, may affect.
    pub fn mark_gap(&mut self, kind: Option<&GroupKind>) {
        if let Some(now) = self.now {
            self.environment.store.forget_times_before(kind, now);
        }
        let mut affected: HashSet<_> =
            self.results.keys().filter(|key| kind.is_none_or(|kind| is_about(key, kind))).cloned().collect();
        if let Some(kind) = kind {
            affected.extend(self.scheduler.dependencies().dependents_of_kind(kind, None));
        }
        for key in &affected {
            self.results.mark_gap(key);
        }
    }

    pub fn log_line(&mut self, line: &LogLine) {
        let Ok(json) = serde_json::to_string(line) else { return };
        let entry = LogEntry { json: json.into(), time: line.time, origin: line.origin.clone() };
        for policy in &self.environment.policies.enabled {
            for object in policy.views().filter_map(|view| subject_of_line(line, view)) {
                let trigger = Trigger { log_entry: Some(entry.clone()), ..Trigger::new(Occasion::Log) };
                self.scheduler.replace(EvalKey::new(policy, &object), trigger);
            }
        }
    }

    /// A log has thousands of such lines, so the surveys that collect them wait for the end of the input.
    pub fn collect_line(&mut self, line: TextLine) {
        for policy in self.environment.policies.enabled.iter().filter(|policy| policy.manifest.collects(&line.text)) {
            self.scheduler.requeue(&EvalKey::survey(policy), None, RequeueReason::DependencyChanged);
        }
        self.environment.store.add_line(line);
    }

    pub fn audit_entry(&mut self, AuditEntry { object, verb, json, time, origin }: AuditEntry) {
        let entry = LogEntry { json, time, origin };
        for policy in &self.environment.policies.enabled {
            let Some(view) = policy.view(&object.kind) else { continue };
            let namespace = view.spec.resolve_namespace(object.namespace.clone());
            let is_in_scope = view.spec.namespace.is_none() || view.spec.namespace == namespace;
            if is_in_scope && view.usage.audit_verbs.contains(&verb) {
                let trigger = Trigger { log_entry: Some(entry.clone()), ..Trigger::new(Occasion::Audit) };
                self.scheduler.replace(EvalKey::new(policy, &ObjectKey { namespace, ..object.clone() }), trigger);
            }
        }
    }

    /// Queues every stored object of a kind, though none has changed.
    pub fn requeue_kind(&mut self, kind: &GroupKind, occasion: Occasion) {
        for object in self.environment.store.all(kind) {
            self.requeue_object(&object, occasion);
        }
    }

    /// Queues an unchanged object for every policy that judges it.
    pub fn requeue_object(&mut self, object: &Object, occasion: Occasion) {
        let Environment { policies, store } = self.environment;
        for policy in &policies.enabled {
            let Some(view) =
                policy.view(&object.key.kind).filter(|view| store.has_fields_for(&object.key.kind, &view.spec))
            else {
                continue;
            };
            if view.judges(object) {
                self.scheduler.enqueue(EvalKey::new(policy, &object.key), Trigger::new(occasion));
            }
            self.start_survey(policy, view, object);
        }
    }

    /// Ends an evaluation whose policy no longer sees the object, which may well still exist.
    pub fn untrack(&mut self, key: &EvalKey) {
        self.scheduler.cancel(key);
        if self.results.contains(key) {
            self.results.record(key, Update::default());
            for expired in self.results.tombstone(key, self.now) {
                self.environment.store.forget(&expired);
            }
            self.results.mark_gap(key);
        }
    }

    /// A survey first runs when one of its kinds has an object. After that its own lookups keep it current.
    fn start_survey(&mut self, policy: &ConfiguredPolicy, view: &KindView, object: &Object) {
        if view.surveys(object) && !self.results.contains(&EvalKey::survey(policy)) {
            self.scheduler.enqueue(EvalKey::survey(policy), Trigger::new(Occasion::Seen));
        }
    }

    fn dependents(&self, new: &Object, old: Option<&Object>) -> Vec<EvalKey> {
        let states: Vec<&Object> = old.into_iter().chain([new]).collect();
        self.scheduler.dependencies().dependents(&new.key, &states).cloned().collect()
    }

    /// Queues an evaluation because the answer to one of its lookups has changed.
    fn invalidate(&mut self, key: &EvalKey, follows_gap: bool) {
        if follows_gap {
            self.results.mark_gap(key);
        }
        match self.environment.policies.get(&key.policy).and_then(|policy| policy.manifest.coalesce_milliseconds) {
            Some(window) => {
                let at = self.now.and_then(|now| now.checked_add(SignedDuration::from_millis(window.into())).ok());
                self.scheduler.requeue(key, at, RequeueReason::DependencyChanged);
            }
            None => self.scheduler.enqueue(key.clone(), Trigger::new(Occasion::DependencyChanged)),
        }
    }

    fn invalidate_kind(&mut self, kind: &GroupKind, namespace: Option<&str>) {
        for key in self.scheduler.dependencies().dependents_of_kind(kind, namespace) {
            self.invalidate(&key, false);
        }
    }

    /// What a watcher is told about an unavailable kind. A first list that is merely on its way is not news.
    fn announced_undecided(&self, kind: &GroupKind) -> Vec<Undecided> {
        match self.environment.store.why_unavailable(kind) {
            Some(why) if why.cause != Cause::NotSynced => undecided_while_unavailable(self.environment, kind),
            _ => Vec::new(),
        }
    }
}

fn is_about(key: &EvalKey, kind: &GroupKind) -> bool {
    key.object.as_ref().is_some_and(|object| object.kind == *kind)
}

/// The object that a log line is about, if the policy follows such lines.
fn subject_of_line(line: &LogLine, view: &KindView) -> Option<ObjectKey> {
    let followed = view.usage.logs.iter().find(|log| line.message.starts_with(&log.message))?;
    let (name, namespace) = match &followed.name {
        Some(name) => (name, None),
        None => (line.fields.get("name")?, line.fields.get("namespace")),
    };
    let namespace = view.spec.resolve_namespace(namespace.map(|namespace| namespace.as_str().into()));
    Some(ObjectKey { kind: view.usage.api.kind.clone(), namespace, name: name.as_str().into() })
}

/// Makes an object what it would be once applied: the API server keeps the stored status.
fn lay_over(object: &mut Object, stored: &Object) {
    let has_status = |object: &Object| !matches!(json::pointer(&object.json, "/status"), None | Some("null" | "{}"));
    if !has_status(object) && has_status(stored) {
        let own = json::members(&object.json).filter(|(key, _)| *key != "\"status\"");
        let kept = json::members(&stored.json).filter(|(key, _)| *key == "\"status\"");
        let members: Vec<_> = own.chain(kept).map(|(key, value)| format!("{key}:{value}")).collect();
        object.json = format!("{{{}}}", members.join(",")).into();
    }
    let differs = object.labels != stored.labels || !json::equal(&object.json, &stored.json);
    object.proposal = !object.excerpt && (stored.proposal || differs);
}
