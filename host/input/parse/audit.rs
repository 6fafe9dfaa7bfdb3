//! Reads an entry of the API server's audit log.

use std::sync::Arc;

use super::outcome::Outcome;
use crate::{
    common::json,
    input::types::{Diagnostic, InputFile, Record},
    model::{AuditEntry, ObjectKey, Problem, Source},
};

/// An entry may hold the body of a request, so its place is given with no snippet.
pub(super) fn read(json: &str, place: Source, file: &InputFile) -> Vec<Outcome> {
    match wanted_entry(json, place, file) {
        Some(entry) => vec![Diagnostic::Read.into(), Record::Audit(entry).into()],
        None => vec![Diagnostic::Recognized.into()],
    }
}

pub(super) fn without_snippet(mut problem: Problem) -> Problem {
    if let Some(source) = &mut problem.source {
        source.snippet = None;
    }
    problem
}

fn wanted_entry(json: &str, place: Source, file: &InputFile) -> Option<AuditEntry> {
    let text = |json, pointer| json::pointer(json, pointer).map(json::text).unwrap_or_default();
    let target = json::pointer(json, "/objectRef").filter(|_| text(json, "/stage") == "ResponseComplete")?;
    let (verb, group, resource) = (text(json, "/verb"), text(target, "/apiGroup"), text(target, "/resource"));
    let mut audited = file.options.requirements.audited.iter();
    let (api, _) =
        audited.find(|(api, followed)| *followed == verb && api.plural == resource && *api.kind.group == *group)?;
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
