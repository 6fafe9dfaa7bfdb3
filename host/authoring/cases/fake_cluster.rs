//! The cluster that a case acts on. It keeps the objects and the clock, and passes every event to a checker.

use std::{collections::BTreeMap, sync::mpsc::Receiver};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value, json};

use super::{
    edit::merge_patched,
    format::{self, Admit, Target},
    request::request_about,
};
use crate::{
    checker::{Checker, Trace, admission::Write},
    common::json,
    model::{AdmissionInfo, AuditEntry, EventKind, GroupKind, Object, ObjectKey, Operation, carries_other_kind},
    policy::{WatchSpec, manifest::Usage, names::did_you_mean},
};

/// After this many rechecks, a `wait` jumps to its end.
const MAX_RECHECKS: usize = 10_000;

pub(super) struct FakeCluster {
    pub checker: Checker,
    traces: Receiver<Trace>,
    clock: Option<Timestamp>,
    /// By the names that cases use, such as `Deployment shop/web`.
    objects: BTreeMap<String, Object>,
}

impl FakeCluster {
    pub fn new(mut checker: Checker) -> Self {
        Self { traces: checker.collect_traces(), checker, clock: None, objects: BTreeMap::new() }
    }

    pub fn handle(&mut self, event: EventKind) {
        use EventKind::*;
        match &event {
            Snapshot(object) | Proposed(object) | Added(object) | Modified(object) => {
                self.objects.insert(object.reference().to_string(), object.clone());
            }
            Deleted(object) => {
                self.objects.remove(&object.reference().to_string());
            }
            Time(time) => self.clock = self.clock.max(Some(*time)),
            _ => {}
        }
        self.checker.handle(event);
    }

    pub fn now(&self) -> Option<Timestamp> {
        self.clock
    }

    /// What the policies have logged since the last call.
    pub fn take_log(&self) -> Vec<String> {
        self.traces.try_iter().flat_map(|trace| trace.log).collect()
    }

    fn usages(&self) -> impl Iterator<Item = &Usage> {
        self.checker.policies().enabled.iter().flat_map(|policy| &policy.manifest.kinds)
    }

    pub fn declared_kind(&self, name: &str) -> Result<GroupKind, String> {
        let declared = self.usages().map(|usage| &usage.api.kind).find(|kind| *kind.name == *name);
        declared.cloned().ok_or_else(|| format!("no policy under test declares the kind `{name}`"))
    }

    /// An object that counts as stored, with or without a resourceVersion. An undeclared kind is an error, since a
    /// misspelt one would otherwise pass as clean.
    pub fn parse_object(&self, fields: &Map<String, Value>) -> Result<Object, String> {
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

    pub fn resolve(&self, target: &Target) -> Result<Object, String> {
        match target {
            Target::Inline(fields) => self.parse_object(fields),
            Target::Name(name) => self.get(name),
        }
    }

    pub fn get(&self, name: &str) -> Result<Object, String> {
        self.objects.get(name).cloned().ok_or_else(|| {
            let message = format!("the case holds no `{name}` at this point");
            match did_you_mean(name, self.objects.keys().map(String::as_str)) {
                Some(suggestion) => format!("{message}; {suggestion}"),
                None => message,
            }
        })
    }

    /// Creates or replaces an object.
    pub fn write(&mut self, object: Object) {
        let exists = self.objects.contains_key(&object.reference().to_string());
        self.handle(if exists { EventKind::Modified(object) } else { EventKind::Added(object) });
    }

    /// Moves the clock on. Each recheck on the way runs at its own time, as it would on a cluster.
    pub fn wait(&mut self, delay: SignedDuration) -> Result<(), String> {
        let start = self.clock.ok_or("`wait` needs a clock; give the case a `time`")?;
        let end = start.checked_add(delay).ok().filter(|end| *end >= start).ok_or("the clock cannot move that way")?;
        for _ in 0..MAX_RECHECKS {
            let Some(due) = self.checker.next_recheck().filter(|due| *due < end) else { break };
            self.handle(EventKind::Time(due));
            self.checker.report();
        }
        self.handle(EventKind::Time(end));
        Ok(())
    }

    pub fn admission_write(&self, admit: &Admit) -> Result<Write, String> {
        let mut object = self.resolve(&admit.object)?;
        let (operation, old) = match admit.operation {
            format::Operation::Create => (Operation::Create, None),
            format::Operation::Update => (Operation::Update, Some(self.get(&object.reference().to_string())?)),
            format::Operation::Delete => (Operation::Delete, None),
        };
        if let Some(merge) = &admit.merge {
            object = merge_patched(&object, merge)?;
        }
        let user = admit.user.clone().unwrap_or("tester".into());
        let mut request = request_about(&object);
        request.extend([
            ("operation".into(), json!(operation)),
            ("userInfo".into(), json!({"username": user, "groups": admit.groups})),
            ("dryRun".into(), json!(admit.dry_run)),
        ]);
        request.extend((!admit.subresource.is_empty()).then(|| ("subResource".into(), json!(admit.subresource))));
        let info = AdmissionInfo {
            operation,
            subresource: admit.subresource.clone(),
            user,
            groups: admit.groups.clone(),
            dry_run: admit.dry_run,
            json: Value::Object(request).to_string(),
        };
        let carried = |json: &Map<String, Value>| {
            Object::carried(object.key.clone(), &object.api_version, &Value::Object(json.clone()).to_string())
        };
        match (carries_other_kind(&admit.subresource), &admit.carries) {
            (false, None) => Ok(Write::new(info, object, old)),
            (true, Some(json)) => Ok(Write::new(info, carried(json), admit.carried_before.as_ref().map(carried))),
            (true, None) => Err(format!("a request to `{}` needs `carries`", admit.subresource)),
            (false, Some(_)) => {
                Err("only a request to `scale`, `eviction` and their like `carries` another object".into())
            }
        }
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
}
