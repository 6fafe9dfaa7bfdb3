//! Writes the events that concern some objects as a case.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::{edit::to_tree, reads::ReadSet};
use crate::{
    common::json,
    model::{Cause, EventKind, LogLine, Object, ObjectKey},
    policy::{ConfiguredPolicy, Requirements},
};

/// A case with no `expect` yet. Its objects hold only the fields that the policies declare.
pub(super) fn to_case(
    name: &str,
    policies: &[Arc<ConfiguredPolicy>],
    kept: &ReadSet,
    events: Vec<EventKind>,
) -> Result<Map<String, Value>, String> {
    let requirements = Requirements::of(policies.iter().map(|policy| &policy.manifest));
    let mut transcript = Transcript { requirements, ..Transcript::default() };
    for event in events {
        transcript.add(event, policies, kept)?;
    }
    transcript.flush_time();

    let rules = policies.iter().flat_map(|policy| &policy.manifest.rules);
    let enable: BTreeSet<_> = rules.filter(|rule| rule.off_by_default).map(|rule| &rule.name).collect();
    let mut listed = Vec::new();
    let mut unknown = BTreeMap::new();
    for (kind, cause) in &kept.kinds {
        match cause {
            None => listed.push(&kind.name),
            // A kind that the case leaves out is unknown already.
            Some(Cause::NotCollected | Cause::NotSynced) => {}
            Some(cause) => _ = unknown.insert(&kind.name, cause),
        }
    }
    Ok(without_empty(json!({
        "name": name,
        "parameters": changed_parameters(policies),
        "enable": enable,
        "time": transcript.start_time,
        "time-reached": transcript.time_reached(),
        "order-guessed": transcript.order_guessed.then_some(true),
        "listed": listed,
        "unknown": unknown,
        "objects": transcript.objects,
        "excerpts": transcript.excerpts,
        "proposed": transcript.proposed,
        "steps": transcript.steps,
    })))
}

/// A map without its null and empty members.
pub(super) fn without_empty(value: Value) -> Map<String, Value> {
    let Value::Object(mut members) = value else { return Map::new() };
    members.retain(|_, member| ![json!(null), json!([]), json!({})].contains(member));
    members
}

/// The parameters that do not have their default values.
fn changed_parameters(policies: &[Arc<ConfiguredPolicy>]) -> Map<String, Value> {
    let mut changed = Map::new();
    for policy in policies {
        for parameter in &policy.manifest.parameters {
            let value = policy.parameters.get(&parameter.name);
            if value != parameter.default.as_ref() {
                changed.insert(parameter.name.clone(), json!(value));
            }
        }
    }
    changed
}

#[derive(Default)]
struct Transcript {
    requirements: Requirements,
    start_time: Option<Timestamp>,
    /// The newest status time in any object, in microseconds since the epoch.
    latest_status_time: Option<i64>,
    objects: Vec<Value>,
    excerpts: Vec<Value>,
    proposed: Vec<Value>,
    order_guessed: bool,
    steps: Vec<Value>,
    /// Where the clock has moved since the last step. A run of such moves becomes one step.
    pending_time: Option<Timestamp>,
    /// The last state written of each object.
    states: HashMap<ObjectKey, Value>,
}

impl Transcript {
    fn add(&mut self, event: EventKind, policies: &[Arc<ConfiguredPolicy>], kept: &ReadSet) -> Result<(), String> {
        use EventKind::*;
        match &event {
            Time(time) if self.start_time.is_none() && self.is_at_start() => self.start_time = Some(*time),
            Time(time) => self.pending_time = Some(*time),
            OrderGuessed => self.order_guessed = true,
            Gap(kind) if kind.as_ref().is_none_or(|kind| self.states.keys().any(|key| key.kind == *kind)) => {
                self.push_step(json!({"gap": true}));
            }
            Log(line) if is_about_kept_object(line, policies, kept) => {
                let log = without_empty(json!({"message": line.message, "fields": line.fields, "time": line.time}));
                self.push_step(json!({"log": log}));
            }
            Audit(entry) if kept.objects.contains(&entry.object) => {
                self.push_step(json!({"audit": redact_audit_entry(&entry.json)?}));
            }
            Snapshot(object) | Proposed(object) | Added(object) | Modified(object) | Deleted(object) => {
                self.latest_status_time = self.latest_status_time.max(object.latest_status_time);
                // The input was trimmed for every loaded policy, and the case needs only some of them.
                if let Some(object) = self.requirements.trim(Object { trimmed: false, ..object.clone() })
                    && kept.objects.contains(&object.key)
                {
                    self.add_object(&event, &object)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn add_object(&mut self, event: &EventKind, object: &Object) -> Result<(), String> {
        use EventKind::{Deleted, Proposed, Snapshot};
        let name = object.reference().to_string();
        let tree = to_tree(object)?;
        let previous = self.states.insert(object.key.clone(), tree.clone());
        match event {
            Deleted(_) => {
                self.states.remove(&object.key);
                let target = if previous.as_ref() == Some(&tree) { name.into() } else { tree };
                self.push_step(json!({"delete": target}));
            }
            Snapshot(_) | Proposed(_) if object.excerpt => self.excerpts.push(tree),
            Proposed(_) => self.proposed.push(tree),
            Snapshot(_) if object.proposal => self.proposed.push(tree),
            Snapshot(_) if self.is_at_start() => self.objects.push(tree),
            _ => match previous.and_then(|previous| merge_patch_between(&previous, &tree)) {
                Some(merge) if merge == json!({}) => {}
                Some(merge) => self.push_step(json!({"patch": {"object": name, "merge": merge}})),
                None => self.push_step(json!({"apply": tree})),
            },
        }
        Ok(())
    }

    fn is_at_start(&self) -> bool {
        self.steps.is_empty() && self.pending_time.is_none()
    }

    fn push_step(&mut self, step: Value) {
        self.flush_time();
        self.steps.push(step);
    }

    fn flush_time(&mut self) {
        if let Some(time) = self.pending_time.take() {
            self.steps.push(json!({"time": time}));
        }
    }

    /// For a snapshot with no clock, the time that its objects show to have been reached.
    fn time_reached(&self) -> Option<Timestamp> {
        if self.start_time.is_some() || !self.steps.is_empty() {
            return None;
        }
        Timestamp::from_microsecond(self.latest_status_time?).ok()
    }
}

fn is_about_kept_object(line: &LogLine, policies: &[Arc<ConfiguredPolicy>], kept: &ReadSet) -> bool {
    policies.iter().flat_map(|policy| &policy.manifest.kinds).any(|usage| {
        let followed = usage.logs.iter().find(|log| line.message.starts_with(&log.message));
        let name = followed.and_then(|log| log.name.as_ref().or(line.fields.get("name")));
        name.is_some_and(|name| kept.objects.iter().any(|key| key.kind == usage.api.kind && *key.name == **name))
    })
}

/// Cases get shared, so an audit entry loses the fields that say where its request came from.
fn redact_audit_entry(entry: &str) -> Result<Value, String> {
    let mut entry = json::parse(entry)?;
    json_patch::merge(&mut entry, &json!({"sourceIPs": null, "annotations": null, "user": {"extra": null}}));
    Ok(entry)
}

/// The merge patch from one state to the next. There is none if the next gains a null, which a merge patch cannot write.
fn merge_patch_between(before: &Value, after: &Value) -> Option<Value> {
    let patch = changed_members(before, after);
    let mut patched = before.clone();
    json_patch::merge(&mut patched, &patch);
    if patched == *after { Some(patch) } else { None }
}

fn changed_members(before: &Value, after: &Value) -> Value {
    let (Value::Object(before), Value::Object(after)) = (before, after) else { return after.clone() };
    let mut changes = Map::new();
    for (key, new) in after {
        let old = before.get(key);
        if old != Some(new) {
            changes.insert(key.clone(), changed_members(old.unwrap_or(&Value::Null), new));
        }
    }
    for removed in before.keys().filter(|key| !after.contains_key(*key)) {
        changes.insert(removed.clone(), Value::Null);
    }
    changes.into()
}
