//! Reads an entry of the API server's audit log.

use std::sync::Arc;

use crate::{
    common::json,
    input::{
        intake::Remark,
        records::{File, Outcome, Record},
    },
    model::{AuditEntry, ObjectKey, Source},
};

/// An entry may hold the body of a request, so its place is given with no snippet.
pub(super) fn read(json: &str, place: Source, file: &File) -> Vec<Outcome> {
    match wanted_entry(json, place, file) {
        Some(entry) => vec![Remark::Read.into(), Record::Audit(entry).into()],
        None => vec![Remark::Understood.into()],
    }
}

fn wanted_entry(json: &str, place: Source, file: &File) -> Option<AuditEntry> {
    let text = |json, pointer| json::pointer(json, pointer).map(json::text).unwrap_or_default();
    let target = json::pointer(json, "/objectRef").filter(|_| text(json, "/stage") == "ResponseComplete")?;
    let (verb, group, resource) = (text(json, "/verb"), text(target, "/apiGroup"), text(target, "/resource"));
    let mut audited = file.options.wanted.audited.iter();
    let (api, _) =
        audited.find(|(api, wanted)| *wanted == verb && api.plural == resource && *api.kind.group == *group)?;
    let names = [text(target, "/name"), text(json, "/responseObject/metadata/name")];
    let name = names.into_iter().find(|name| !name.is_empty())?;
    let namespace = Some(text(target, "/namespace")).filter(|namespace| api.namespaced && !namespace.is_empty());
    Some(AuditEntry {
        object: ObjectKey { kind: api.kind.clone(), namespace: namespace.map(Into::into), name: name.into() },
        verb: verb.into(),
        json: json.into(),
        time: ["/stageTimestamp", "/requestReceivedTimestamp"].iter().find_map(|field| text(json, field).parse().ok()),
        origin: Some(Arc::new(place)),
    })
}
