//! Hands log lines and audit entries to the policies that follow them. They are not stored.

use super::{
    Checker,
    judge::{Entry, Job},
};
use crate::{
    model::{AuditEntry, Key, LogLine},
    sandbox::Occasion,
};

impl Checker {
    pub(super) fn read_log(&mut self, line: LogLine) {
        let Ok(json) = serde_json::to_string(&line) else { return };
        let entry = Entry { json: json.into(), time: line.time, origin: line.origin.clone() };
        for member in &self.judge.lineup.clone().members {
            for view in member.granted.kinds.iter().filter_map(|usage| member.view(&usage.api.kind)) {
                let Some(log) = view.usage.logs.iter().find(|log| line.message.starts_with(&log.message)) else {
                    continue;
                };
                let Some(name) = log.name.as_ref().or(line.fields.get("name")) else { continue };
                let written = line.fields.get("namespace").filter(|_| log.name.is_none()).map(|it| it.as_str().into());
                let key = Key {
                    kind: view.usage.api.kind.clone(),
                    namespace: view.scope.place(written),
                    name: name.as_str().into(),
                };
                self.queue
                    .insert(member.subject(Some(&key)), Job { entry: Some(entry.clone()), ..Job::new(Occasion::Log) });
            }
        }
    }

    pub(super) fn read_audit(&mut self, AuditEntry { mut object, verb, json, time, origin }: AuditEntry) {
        let entry = Entry { json, time, origin };
        for member in &self.judge.lineup.clone().members {
            let Some(view) = member.view(&object.kind).filter(|view| view.usage.audit_verbs.contains(&verb)) else {
                continue;
            };
            object.namespace = view.scope.place(object.namespace);
            if view.scope.namespace.is_none() || view.scope.namespace == object.namespace {
                self.queue.insert(
                    member.subject(Some(&object)),
                    Job { entry: Some(entry.clone()), ..Job::new(Occasion::Audit) },
                );
            }
        }
    }
}
