//! Gives a checker the edits, and tells what they cause from what was there before.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    sync::Arc,
};

use super::{
    diff,
    edits::{Edit, Edits},
    fields::ChangedFields,
    result::{Action, ObjectChange, Plan},
};
use crate::{
    checker::Checker,
    common::json::Projection,
    model::{EventKind, Finding, Object, ObjectKey, Problem, Reference, Report, Undecided},
};

/// An evaluation: its policy, and its subject unless it is a survey.
type Reader = (Arc<str>, Option<ObjectKey>);

/// The checker has judged the cluster as it is. `settle` ends its input again, and answers its reads.
pub(crate) fn compare(checker: &mut Checker, mut edits: Edits, settle: impl FnOnce(&mut Checker)) -> Plan {
    let before = checker.report();
    let mut states = BTreeMap::new();
    for (key, edit) in &edits.by_object {
        match propose(checker, key, edit) {
            Ok(trimmed) => drop(states.insert(key, trimmed)),
            Err(Obstacle::Unknown(undecided)) => edits.diagnostics.undecided.push(undecided),
            Err(Obstacle::Malformed(problem)) => edits.diagnostics.errors.push(problem),
        }
    }
    checker.add_input_summary(mem::take(&mut edits.diagnostics));
    settle(checker);
    let mut report = checker.report();

    let mut readers = BTreeSet::new();
    let mut changes = BTreeMap::new();
    for (key, edit) in &edits.by_object {
        let own_readers = checker.readers_of(&Vec::from_iter(states.get(key).into_iter().flatten()));
        let declared = checker.policies().requirements.spec(&key.kind).map(|spec| &spec.fields);
        let change = describe(edit, declared.filter(|_| !own_readers.is_empty()));
        if change.action != Action::None {
            readers.extend(own_readers);
        }
        changes.insert(key, change);
    }
    keep_relevant_undecided(&mut report, &before, &readers);
    for (source, keys) in &edits.by_source {
        report.undecided.extend(unanswered(source, keys.iter().filter_map(|key| changes.get(key))));
    }
    let (cleared, unchanged) = keep_new_findings(&mut report, before);
    Plan { report, cleared, unchanged, changes: changes.into_values().collect() }
}

/// Why an edit cannot be judged.
enum Obstacle {
    Unknown(Undecided),
    Malformed(Problem),
}

/// Returns the trimmed states of the object, by which its readers are found.
fn propose(checker: &mut Checker, key: &ObjectKey, edit: &Edit) -> Result<Vec<Object>, Obstacle> {
    let policies = checker.policies().clone();
    let Some(spec) = policies.requirements.spec_for(&key.kind, |name| *name == *key.name) else {
        return Ok(Vec::new());
    };
    let unknown = |reason| {
        let reason = format!("what this change leaves of the object is not known: {reason}");
        Obstacle::Unknown(Undecided { object: Some(edit.reference.clone()), ..Undecided::by_input(reason) })
    };
    let stored = edit.stored.clone().map_err(unknown)?.map(|stored| spec.trim(stored));
    if edit.after.is_some() && stored.as_ref().is_some_and(|stored| stored.excerpt) {
        let resource = spec.api.qualified_name();
        return Err(unknown(format!("the input has only part of it; add it with `oc get {resource} -o yaml`")));
    }
    if edit.before == edit.after {
        return Ok(Vec::from_iter(stored));
    }
    // A kind that has only uncached reads was not listed from the cluster.
    if let Some(stored) = stored.clone().filter(|_| checker.stored(key).is_none()) {
        checker.handle_uncounted(EventKind::Snapshot(stored));
    }
    let mut states = Vec::from_iter(stored.map(|stored| Object { proposal: true, ..stored }));
    match edit.whole_after() {
        None => checker.propose_deletion(key),
        Some(after) => {
            let object = Object::from_json(&after.to_string()).map_err(|_| {
                Obstacle::Malformed(Problem::input(
                    None,
                    format!("the change breaks the metadata of {}", edit.reference),
                ))
            })?;
            let object = spec.trim(Object { key: key.clone(), proposal: true, origin: edit.origin.clone(), ..object });
            states.push(object.clone());
            checker.handle(EventKind::Proposed(object));
        }
    }
    Ok(states)
}

/// `declared` holds the fields that policies read of the object. It is `None` if none of them read it.
fn describe(edit: &Edit, declared: Option<&Projection>) -> ObjectChange {
    let unknown = edit.stored.as_ref().err().cloned();
    let action = match (&edit.before, &edit.after) {
        (_, None) if unknown.is_some() => Action::Delete,
        _ if unknown.is_some() => Action::Update,
        (before, after) if before == after => Action::None,
        (None, _) => Action::Create,
        (_, None) => Action::Delete,
        _ => Action::Update,
    };
    let diff = if unknown.is_none() { diff::lines(edit.before.as_ref(), edit.after.as_ref()) } else { Vec::new() };
    let fields = match (&edit.before, &edit.after, declared) {
        (Some(before), Some(after), Some(declared)) => ChangedFields::between(before, after, declared),
        _ => ChangedFields::default(),
    };
    let judged = declared.is_some() && !fields.are_all_undeclared();
    ObjectChange { object: edit.reference.clone(), action, judged, unjudged_fields: fields.undeclared, diff, unknown }
}

/// An old entry stays if its evaluation reads a changed object, or if it is a hole in the input itself.
fn keep_relevant_undecided(report: &mut Report, before: &Report, readers: &BTreeSet<Reader>) {
    let old: BTreeSet<_> = before.undecided.iter().collect();
    let policies: BTreeSet<&str> = readers.iter().map(|(policy, _)| &**policy).collect();
    report.undecided.retain(|entry| match entry.object.as_ref().map(Reference::key) {
        _ if entry.is_by_input() || !old.contains(entry) => true,
        None => policies.contains(entry.policy.as_str()),
        subject => readers.contains(&(entry.policy.as_str().into(), subject)),
    });
}

/// A path or flag that changes only what no policy reads must not pass for clean.
fn unanswered<'a>(source: &str, changes: impl Iterator<Item = &'a ObjectChange>) -> Option<Undecided> {
    let mut unread = BTreeSet::new();
    for change in changes.filter(|change| change.action != Action::None) {
        if change.judged {
            return None;
        }
        let kind = &change.object.kind;
        unread.insert(match change.unjudged_fields.as_slice() {
            [] => kind.clone(),
            fields => format!("{kind} `{}`", fields.join("`, `")),
        });
    }
    (!unread.is_empty()).then(|| Undecided::about_unread_change(source, unread.iter().map(String::as_str).collect()))
}

/// Returns the findings that were cleared, and those that are unchanged.
fn keep_new_findings(report: &mut Report, before: Report) -> (Vec<Finding>, Vec<Finding>) {
    let is_unchanged = |old: &Finding, new: &Finding| {
        (old.severity, &old.message, &old.data) == (new.severity, &new.message, &new.data)
    };
    report.waived.retain(|new| {
        !before
            .waived
            .iter()
            .any(|old| old.finding.is_same_as(&new.finding) && is_unchanged(&old.finding, &new.finding))
    });
    let mut old: BTreeMap<_, _> = before.findings.into_iter().map(|finding| (finding.id(), finding)).collect();
    let unchanged =
        report.findings.extract_if(.., |new| old.remove(&new.id()).is_some_and(|old| is_unchanged(&old, new)));
    let unchanged = unchanged.collect();
    (old.into_values().collect(), unchanged)
}
