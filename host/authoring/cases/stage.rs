//! The small cluster that a case acts on: it keeps the objects and the clock, and tells the checker.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value};

use super::format::{self, Admit, Target};
use crate::{
    checker::{Checker, Trace, admission::Write},
    common::json,
    model::{AdmissionInfo, AuditEntry, EventKind, GroupKind, Object, ObjectKey, Operation, Reference},
    policy::{WatchSpec, manifest::Usage, names::did_you_mean},
};

/// Past this many, a wait jumps to its end.
const MAX_RECHECKS: usize = 10_000;

pub(super) struct Stage {
    pub checker: Checker,
    pub traces: std::sync::mpsc::Receiver<Trace>,
    pub clock: Option<Timestamp>,
    /// By the names that cases use, such as `Deployment shop/web`.
    objects: BTreeMap<String, Object>,
}

impl Stage {
    pub fn new(mut checker: Checker) -> Self {
        Self { traces: checker.collect_traces(), checker, clock: None, objects: BTreeMap::new() }
    }

    pub fn happen(&mut self, event: EventKind) {
        use EventKind::*;
        match &event {
            Snapshot(object) | Proposed(object) | Added(object) | Modified(object) => {
                self.objects.insert(object.reference().to_string(), object.clone());
            }
            Deleted(object) => drop(self.objects.remove(&object.reference().to_string())),
            Time(time) => self.clock = self.clock.max(Some(*time)),
            _ => {}
        }
        self.checker.handle(event);
    }

    fn usages(&self) -> impl Iterator<Item = &Usage> {
        self.checker.policies().enabled.iter().flat_map(|member| &member.manifest.kinds)
    }

    /// The declared kind that has a name.
    pub fn kind(&self, name: &str) -> Result<GroupKind, String> {
        let declared = self.usages().map(|usage| &usage.api.kind).find(|kind| *kind.name == *name);
        declared.cloned().ok_or_else(|| format!("no policy under test declares the kind `{name}`"))
    }

    /// A stored object, resourceVersion or not. A kind that nobody declares is a slip that would pass for clean.
    pub fn written(&self, fields: &Map<String, Value>) -> Result<Object, String> {
        let text = Value::Object(fields.clone()).to_string();
        let mut object = Object::from_compact_json(&text).map_err(|error| error.to_string())?;
        let Some(usage) = self.usages().find(|usage| usage.api.kind == object.key.kind) else {
            return Err(format!(
                "no policy under test declares the kind `{}` in `{}`",
                object.key.kind, object.api_version
            ));
        };
        object.key.namespace = WatchSpec::of(usage).resolve_namespace(object.key.namespace.take());
        Ok(Object { proposal: false, ..object })
    }

    pub fn target(&self, target: &Target) -> Result<Object, String> {
        match target {
            Target::Written(fields) => self.written(fields),
            Target::Stored(name) => self.stored(name),
        }
    }

    pub fn stored(&self, name: &str) -> Result<Object, String> {
        self.objects.get(name).cloned().ok_or_else(|| {
            let nearest = did_you_mean(name, self.objects.keys().map(String::as_str));
            format!(
                "the case holds no `{name}` at this point{}",
                nearest.map(|it| format!("; {it}")).unwrap_or_default()
            )
        })
    }

    pub fn write(&mut self, object: Object) {
        let exists = self.objects.contains_key(&object.reference().to_string());
        self.happen(if exists { EventKind::Modified(object) } else { EventKind::Added(object) });
    }

    /// Each recheck on the way runs at its own time, as it would on a cluster.
    pub fn wait(&mut self, delay: SignedDuration) -> Result<(), String> {
        let start = self.clock.ok_or("`wait` needs a clock; give the case a `time`")?;
        let end = start.checked_add(delay).ok().filter(|end| *end >= start).ok_or("the clock cannot move that way")?;
        for _ in 0..MAX_RECHECKS {
            let Some(due) = self.checker.next_recheck().filter(|due| *due < end) else { break };
            self.happen(EventKind::Time(due));
            self.checker.report();
        }
        self.happen(EventKind::Time(end));
        Ok(())
    }

    pub fn request(&self, admit: &Admit) -> Result<Write, String> {
        let mut object = self.target(&admit.object)?;
        let (operation, old) = match admit.operation {
            format::Operation::Create => (Operation::Create, None),
            format::Operation::Update => (Operation::Update, Some(self.stored(&object.reference().to_string())?)),
            format::Operation::Delete => (Operation::Delete, None),
        };
        if let Some(merge) = &admit.merge {
            object = merged(&object, merge)?;
        }
        let caller = AdmissionInfo {
            operation,
            subresource: admit.subresource.clone(),
            user: admit.user.clone().unwrap_or("tester".into()),
            groups: admit.groups.clone(),
            dry_run: admit.dry_run,
        };
        Ok(Write::new(caller, object, old))
    }

    pub fn audit_entry(&self, event: &Map<String, Value>) -> Result<AuditEntry, String> {
        let json = Value::Object(event.clone()).to_string();
        let text = |pointer| json::pointer(&json, pointer).map(json::text).filter(|text| !text.is_empty());
        let resource = text("/objectRef/resource").unwrap_or_default();
        let usage = self.usages().find(|usage| usage.api.plural == resource && !usage.audit_verbs.is_empty());
        let usage = usage.ok_or_else(|| format!("no policy under test follows the audit entries of `{resource}`"))?;
        let name =
            text("/objectRef/name").or(text("/responseObject/metadata/name")).ok_or("the entry names no object")?;
        let namespace = text("/objectRef/namespace").map(Into::into);
        Ok(AuditEntry {
            object: ObjectKey { kind: usage.api.kind.clone(), namespace, name: name.into() },
            verb: text("/verb").ok_or("the entry has no `verb`")?.into(),
            time: text("/stageTimestamp").and_then(|time| time.parse().ok()).or(self.clock),
            json: json.as_str().into(),
            origin: None,
        })
    }

    /// Applies one step of a fix.
    pub fn patch(&mut self, target: &Reference, patch: &Value) -> Result<(), String> {
        let patch: json_patch::Patch = serde_json::from_value(patch.clone()).map_err(|error| error.to_string())?;
        let object = self.stored(&target.to_string())?;
        self.write(edited(&object, |tree| json_patch::patch(tree, &patch).map_err(|error| error.to_string()))?);
        Ok(())
    }
}

pub(super) fn merged(object: &Object, merge: &Value) -> Result<Object, String> {
    edited(object, |tree| {
        json_patch::merge(tree, merge);
        Ok(())
    })
}

fn edited(object: &Object, edit: impl FnOnce(&mut Value) -> Result<(), String>) -> Result<Object, String> {
    let mut tree = whole(object)?;
    edit(&mut tree)?;
    let new = Object::from_compact_json(&tree.to_string()).map_err(|error| error.to_string())?;
    let key = ObjectKey { namespace: new.key.namespace.or(object.key.namespace.clone()), ..new.key };
    Ok(Object {
        key,
        proposal: object.proposal,
        excerpt: object.excerpt,
        latest_status_time: object.latest_status_time,
        ..new
    })
}

/// An object as a tree. One that was trimmed gets its labels back, since selectors match on them.
pub(super) fn whole(object: &Object) -> Result<Value, String> {
    let mut tree = json::parse(&object.json)?;
    if !object.labels.is_empty() {
        let labels: Map<_, _> =
            object.labels.iter().map(|(key, value)| (key.to_string(), Value::from(&**value))).collect();
        json_patch::merge(&mut tree, &serde_json::json!({"metadata": {"labels": labels}}));
    }
    Ok(tree)
}
