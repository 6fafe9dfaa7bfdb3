//! Writes the events that concern some objects as a case.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::stage::whole;
use crate::{
    common::json,
    model::{Cause, EventKind, GroupKind, LogLine, Object, ObjectKey},
    policy::{ConfiguredPolicy, Requirements},
};

/// The part of an input to keep.
#[derive(Default)]
pub(super) struct Extract {
    pub objects: BTreeSet<ObjectKey>,
    /// The kinds that were looked up, each with the cause if a lookup had no answer.
    pub kinds: BTreeMap<GroupKind, Option<Cause>>,
}

/// A case with nothing yet to expect. Its objects hold only the fields that the policies declare.
pub(super) fn case(
    name: &str,
    members: &[Arc<ConfiguredPolicy>],
    extract: &Extract,
    events: Vec<EventKind>,
) -> Result<Map<String, Value>, String> {
    let mut transcript =
        Transcript { wanted: Requirements::of(members.iter().map(|it| &it.manifest)), ..Transcript::default() };
    for event in events {
        transcript.add(event, members, extract)?;
    }
    let Transcript { time, written, objects, proposed, excerpts, order_guessed, mut steps, later, .. } = transcript;
    steps.extend(later.map(|time| json!({"time": time})));
    let reached =
        written.filter(|_| time.is_none() && steps.is_empty()).and_then(|it| Timestamp::from_microsecond(it).ok());

    let parameters: Map<_, _> = (members.iter())
        .flat_map(|member| member.manifest.parameters.iter().map(|it| (it, member.parameters.get(&it.name))))
        .filter(|(parameter, value)| *value != parameter.default.as_ref())
        .map(|(parameter, value)| (parameter.name.clone(), json!(value)))
        .collect();
    let rules = members.iter().flat_map(|member| &member.manifest.rules);
    let enable: BTreeSet<_> = rules.filter(|rule| rule.off_by_default).map(|rule| &rule.name).collect();
    let listed: Vec<_> =
        extract.kinds.iter().filter(|(_, cause)| cause.is_none()).map(|(kind, _)| &kind.name).collect();
    let unknown: BTreeMap<_, _> = (extract.kinds.iter())
        .filter_map(|(kind, cause)| {
            Some((&kind.name, cause.filter(|it| !matches!(it, Cause::NotCollected | Cause::NotSynced))?))
        })
        .collect();
    Ok(sparse(json!({
        "name": name, "parameters": parameters, "enable": enable, "time": time, "time-reached": reached,
        "order-guessed": order_guessed.then_some(true), "listed": listed, "unknown": unknown,
        "objects": objects, "excerpts": excerpts, "proposed": proposed, "steps": steps,
    })))
}

/// A map without its null and empty members.
pub(super) fn sparse(value: Value) -> Map<String, Value> {
    let Value::Object(mut members) = value else { return Map::new() };
    members.retain(|_, member| ![json!(null), json!([]), json!({})].contains(member));
    members
}

#[derive(Default)]
struct Transcript {
    wanted: Requirements,
    time: Option<Timestamp>,
    written: Option<i64>,
    objects: Vec<Value>,
    excerpts: Vec<Value>,
    proposed: Vec<Value>,
    order_guessed: bool,
    steps: Vec<Value>,
    /// A time that has passed since the last step.
    later: Option<Timestamp>,
    /// The last state written of each object.
    states: HashMap<ObjectKey, Value>,
}

impl Transcript {
    fn add(&mut self, event: EventKind, members: &[Arc<ConfiguredPolicy>], extract: &Extract) -> Result<(), String> {
        use EventKind::*;
        let at_start = self.steps.is_empty() && self.later.is_none();
        match event {
            Time(time) if self.time.is_none() && at_start => self.time = Some(time),
            Time(time) => self.later = Some(time),
            OrderGuessed => self.order_guessed = true,
            Gap(kind) if kind.as_ref().is_none_or(|kind| self.states.keys().any(|key| key.kind == *kind)) => {
                self.step(json!({"gap": true}));
            }
            Log(line) if is_about(&line, members, extract) => {
                let log = sparse(json!({"message": line.message, "fields": line.fields, "time": line.time}));
                self.step(json!({"log": log}));
            }
            Audit(entry) if extract.objects.contains(&entry.object) => self.step(json!({"audit": audit(&entry.json)?})),
            Snapshot(ref object) | Proposed(ref object) | Added(ref object) | Modified(ref object)
            | Deleted(ref object) => {
                self.written = self.written.max(object.latest_status_time);
                let Some(object) = self.wanted.trim(Object { trimmed: false, ..object.clone() }) else { return Ok(()) };
                if !extract.objects.contains(&object.key) {
                    return Ok(());
                }
                let tree = whole(&object)?;
                let before = self.states.insert(object.key.clone(), tree.clone());
                match event {
                    Deleted(_) => {
                        self.states.remove(&object.key);
                        let known = before.as_ref() == Some(&tree);
                        self.step(json!({"delete": if known { object.reference().to_string().into() } else { tree }}));
                    }
                    Snapshot(_) | Proposed(_) if object.excerpt => self.excerpts.push(tree),
                    Proposed(_) => self.proposed.push(tree),
                    Snapshot(_) if object.proposal => self.proposed.push(tree),
                    Snapshot(_) if at_start => self.objects.push(tree),
                    _ => match before.map(|before| difference(&before, &tree)) {
                        Some(Some(merge)) if merge == json!({}) => {}
                        Some(Some(merge)) => {
                            self.step(json!({"patch": {"object": object.reference().to_string(), "merge": merge}}))
                        }
                        _ => self.step(json!({"apply": tree})),
                    },
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn step(&mut self, step: Value) {
        self.steps.extend(self.later.take().map(|time| json!({"time": time})));
        self.steps.push(step);
    }
}

fn is_about(line: &LogLine, members: &[Arc<ConfiguredPolicy>], extract: &Extract) -> bool {
    members.iter().flat_map(|member| &member.manifest.kinds).any(|usage| {
        let followed = usage.logs.iter().find(|log| line.message.starts_with(&log.message));
        let name = followed.and_then(|log| log.name.as_ref().or(line.fields.get("name")));
        name.is_some_and(|name| extract.objects.iter().any(|key| key.kind == usage.api.kind && *key.name == **name))
    })
}

/// An audit entry without where the request came from, which a case that is shared should not tell.
fn audit(entry: &str) -> Result<Value, String> {
    let mut entry = json::parse(entry)?;
    json_patch::merge(&mut entry, &json!({"sourceIPs": null, "annotations": null, "user": {"extra": null}}));
    Ok(entry)
}

/// The merge patch from one state to the next, unless it would have to write a null.
fn difference(before: &Value, after: &Value) -> Option<Value> {
    fn changes(before: &Value, after: &Value) -> Value {
        let (Value::Object(before), Value::Object(after)) = (before, after) else { return after.clone() };
        let gone = before.keys().filter(|key| !after.contains_key(*key)).map(|key| (key, Value::Null));
        let changed = after.iter().filter(|(key, value)| before.get(*key) != Some(value));
        changed.map(|(key, value)| (key, changes(before.get(key).unwrap_or(&Value::Null), value))).chain(gone).collect()
    }
    let (merge, mut result) = (changes(before, after), before.clone());
    json_patch::merge(&mut result, &merge);
    (result == *after).then_some(merge)
}
