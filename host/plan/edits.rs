//! Works out what each manifest, patch and deletion would leave of its object.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::{
    merge::Strategy,
    proposal::{Patch, Proposal},
    stored::{Stored, StoredCopies},
    target::{PatchFile, Target},
};
use crate::{
    checker::Checker,
    cluster::Cluster,
    common::json,
    input::resolve_resource,
    model::{InputSummary, Object, ObjectKey, Origin, Problem, Reference, Source, Undecided},
    policy::Interest,
};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// The API server writes these, whatever a manifest says.
const SERVER_METADATA: [&str; 7] =
    ["creationTimestamp", "deletionTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];

/// What a change does to one object.
pub(super) struct Edit {
    pub reference: Reference,
    /// The whole stored copy, if there is one, or why that is not known.
    pub stored: Result<Option<Object>, String>,
    /// The fields that users write, before and after. `None` where the object does not exist.
    pub before: Option<Value>,
    pub after: Option<Value>,
    /// The manifest that `oc apply` last gave.
    applied: Value,
    /// Where the new state is written, unless a patch made it.
    pub origin: Option<Arc<dyn Origin>>,
}

/// Every edit of a plan.
#[derive(Default)]
pub(crate) struct Edits {
    pub(super) by_object: BTreeMap<ObjectKey, Edit>,
    /// The objects that each path or flag names.
    pub(super) by_source: BTreeMap<String, BTreeSet<ObjectKey>>,
    pub(super) diagnostics: InputSummary,
}

impl Edits {
    /// The checker has been given the cluster, and `copies` has seen its files.
    pub fn new(
        proposal: Proposal,
        checker: &Checker,
        copies: &StoredCopies,
        live: Option<(&Runtime, &Cluster)>,
    ) -> Self {
        let mut editor =
            Editor { stored: Stored { checker, copies, live }, proposal: &proposal, edits: Self::default() };
        editor.apply_manifests();
        for (file, patch) in &proposal.patches {
            let patched = editor.patch(file, patch);
            editor.edits.diagnostics.errors.extend(patched.err());
        }
        for target in &proposal.deletions {
            match editor.edit_target(&format!("--delete {target}"), target) {
                Ok(Some(edit)) => edit.after = None,
                Ok(None) => {}
                Err(problem) => editor.edits.diagnostics.errors.push(problem),
            }
        }
        let mut edits = editor.edits;
        for manifests in proposal.manifests {
            let mut diagnostics = manifests.diagnostics;
            // With `--previous`, an emptied folder means that everything is deleted.
            if manifests.objects.is_empty() && !proposal.previous.is_empty() {
                diagnostics.undecided.retain(|entry| !entry.reason.contains(": it is empty;"));
            }
            edits.diagnostics.merge(diagnostics);
        }
        edits.diagnostics.errors.extend(proposal.previous.into_iter().flat_map(|previous| previous.diagnostics.errors));
        edits
    }
}

struct Editor<'a> {
    stored: Stored<'a>,
    proposal: &'a Proposal,
    edits: Edits,
}

impl Editor<'_> {
    fn apply_manifests(&mut self) {
        let proposal = self.proposal;
        let mut previous = BTreeMap::new();
        for manifests in &proposal.previous {
            previous.extend(manifests.objects.iter().map(|object| (self.key_of(object), (&manifests.name, object))));
        }
        for manifests in &proposal.manifests {
            for object in &manifests.objects {
                let earlier = previous.remove(&self.key_of(object)).map(|(_, earlier)| user_fields(earlier));
                self.edit_manifest(&manifests.name, object).apply(object, earlier, proposal.replace);
            }
        }
        // An object in a file that cannot be read is not known to be gone.
        if proposal.manifests.iter().all(|manifests| manifests.diagnostics.errors.is_empty()) {
            for (source, object) in previous.into_values() {
                self.edit_manifest(source, object).after = None;
            }
        }
    }

    fn key_of(&self, manifest: &Object) -> ObjectKey {
        let ObjectKey { kind, namespace, name } = manifest.key.clone();
        let namespace = namespace.or_else(|| self.proposal.namespace.as_deref().map(Into::into));
        match self.stored.spec(&kind, &name) {
            Some(spec) => ObjectKey { namespace: spec.resolve_namespace(namespace), kind, name },
            None => ObjectKey { namespace, kind, name },
        }
    }

    fn edit_manifest(&mut self, source: &str, manifest: &Object) -> &mut Edit {
        let key = self.key_of(manifest);
        let namespace = key.namespace.clone().unwrap_or_else(|| "default".into());
        let stored = self.stored.find(&key.kind, Some(namespace), &key.name).map(|mut found| found.pop());
        let key = stored.as_ref().ok().and_then(Option::as_ref).map_or(key, |stored| stored.key.clone());
        self.edit(source, Reference::new(&manifest.api_version, &key), stored)
    }

    /// `None` if the target's kind is one that no policy reads, and the input does not show either.
    fn edit_target(&mut self, source: &str, target: &Target) -> Result<Option<&mut Edit>, Problem> {
        let problem = |message| Problem::input(None, format!("`{source}`: {message}"));
        let declared =
            resolve_resource(Interest::OnDemand, &target.resource, &self.stored.checker.policies().requirements);
        let Some(kind) =
            declared.map(|api| api.kind.clone()).or_else(|| self.stored.copies.kind_of(&target.resource, &target.name))
        else {
            let reason = format!(
                "no loaded policy reads the kind `{}`, so the effect of `{source}` is not known; \
                 `plimsoll explain` lists the rules",
                target.resource
            );
            self.edits.diagnostics.undecided.push(Undecided::by_input(reason));
            return Ok(None);
        };
        let namespace = target.namespace.as_deref().or(self.proposal.namespace.as_deref());
        let mut found = self.stored.find(&kind, namespace.map(Into::into), &target.name).map_err(problem)?;
        if found.len() > 1 {
            let namespaces: Vec<_> = found.iter().filter_map(|object| object.key.namespace.as_deref()).collect();
            let message = format!("there is such a {kind} in each of {}", namespaces.join(", "));
            return Err(problem(message).with_help("write KIND/NAMESPACE/NAME"));
        }
        let is_target = |key: &ObjectKey| {
            let is_here = key.namespace.as_deref().zip(namespace).is_none_or(|(own, wanted)| own == wanted);
            key.kind == kind && *key.name == *target.name && is_here
        };
        let created =
            self.edits.by_object.iter().find(|(key, _)| is_target(key)).map(|(_, edit)| edit.reference.clone());
        let stored = found.pop();
        let Some(reference) = stored.as_ref().map(Object::reference).or(created) else {
            let place = if self.stored.live.is_some() { "cluster" } else { "input" };
            return Err(problem(format!("the {place} holds no such {kind}")));
        };
        Ok(Some(self.edit(source, reference, Ok(stored))))
    }

    fn edit(&mut self, source: &str, reference: Reference, stored: Result<Option<Object>, String>) -> &mut Edit {
        self.edits.by_source.entry(source.into()).or_default().insert(reference.key());
        self.edits.by_object.entry(reference.key()).or_insert_with(|| Edit::new(reference, stored))
    }

    fn patch(&mut self, PatchFile { target, file }: &PatchFile, patch: &Patch) -> Result<(), Problem> {
        let problem = |message| Problem::input(Source::file(file.to_string_lossy()), message);
        let Some(edit) = self.edit_target(&format!("--patch {target}"), target)? else { return Ok(()) };
        let Some(mut patched) = edit.whole_after() else {
            return Err(problem(format!("{} is deleted", edit.reference)));
        };
        let identity = |object: &Value| {
            ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"].map(|path| object.pointer(path).cloned())
        };
        let before = identity(&patched);
        match patch {
            Patch::Merge(members) => json_patch::merge(&mut patched, members),
            Patch::Json(steps) => json_patch::patch(&mut patched, steps)
                .map_err(|error| problem(format!("the patch does not fit {}: {error}", edit.reference)))?,
        }
        if identity(&patched) != before {
            return Err(problem("a patch cannot change an object's kind, namespace or name".into()));
        }
        (edit.after, edit.origin) = (Some(without_server_fields(patched)), None);
        Ok(())
    }
}

impl Edit {
    fn new(reference: Reference, stored: Result<Option<Object>, String>) -> Self {
        let copy = stored.as_ref().ok().and_then(Option::as_ref);
        let before = copy.map(user_fields);
        let annotation = copy.and_then(|copy| {
            let pointer = format!("/metadata/annotations/{}", LAST_APPLIED.replace('/', "~1"));
            json::parse(&json::text(json::pointer(&copy.json, &pointer)?)).ok()
        });
        let applied = annotation.map(without_server_fields).unwrap_or_default();
        Self { reference, stored, after: before.clone(), before, applied, origin: None }
    }

    /// `previous` is the manifest before the change, if the user gave it.
    fn apply(&mut self, object: &Object, previous: Option<Value>, replace: bool) {
        let mut manifest = user_fields(object);
        if let Some(metadata) = manifest.get_mut("metadata").and_then(Value::as_object_mut) {
            metadata.shift_remove("namespace");
            metadata.extend(self.reference.namespace.clone().map(|namespace| ("namespace".into(), namespace.into())));
            // `oc` always sends an annotation of its own, so it never drops them all at once.
            let annotations = metadata.entry("annotations").or_insert(Value::Null);
            *annotations = Some(annotations.take()).filter(Value::is_object).unwrap_or_else(|| json!({}));
        }
        let mut after = self.after.take().filter(|_| !replace).unwrap_or_default();
        for applied in [Some(self.applied.take()), previous].iter().flatten() {
            Strategy::of(&object.key.kind).apply(&mut after, &manifest, applied);
        }
        self.after = Some(without_server_fields(after));
        self.applied = manifest;
        self.origin.clone_from(&object.origin);
    }

    /// The object as it would be stored, with the status and the metadata that the API server keeps.
    pub fn whole_after(&self) -> Option<Value> {
        let mut whole = self.after.clone()?;
        if let Ok(Some(stored)) = &self.stored {
            let kept = |pointer: &str| json::pointer(&stored.json, pointer).and_then(|text| json::parse(text).ok());
            let metadata = SERVER_METADATA.iter().filter(|field| **field != "managedFields");
            let metadata = metadata.filter_map(|field| Some(((*field).into(), kept(&format!("/metadata/{field}"))?)));
            whole.get_mut("metadata")?.as_object_mut()?.extend(metadata);
            whole.as_object_mut()?.extend(kept("/status").map(|status| ("status".into(), status)));
        }
        Some(whole)
    }
}

fn user_fields(object: &Object) -> Value {
    without_server_fields(json::parse(&object.json).unwrap_or_default())
}

/// Leaves what users write. Empty labels and annotations are not stored either.
fn without_server_fields(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.shift_remove("status");
    }
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        if let Some(annotations) = metadata.get_mut("annotations").and_then(Value::as_object_mut) {
            annotations.shift_remove(LAST_APPLIED);
        }
        let is_empty = |value: &Value| value.as_object().is_some_and(|members| members.is_empty());
        metadata.retain(|field, value| !SERVER_METADATA.contains(&field.as_str()) && !is_empty(value));
    }
    object
}
