//! Fits a manifest's kinds to the user's settings.

use super::{
    config::{Match, PolicySettings},
    kinds::{self, AnyKind, names_kind},
    manifest::{Manifest, Usage},
    names::matches_any,
};
use crate::model::{ApiResource, GroupKind, carries_other_kind};

/// Drops what the settings withhold, puts the kinds that they name in a wildcard's place, and adds what the host must
/// read to test the match. Returns the kinds that are left to the wildcard.
pub(super) fn narrow(manifest: &mut Manifest, settings: &PolicySettings) -> Result<Option<AnyKind>, String> {
    let matching = &settings.matching;
    matching.validate()?;
    let wildcard = manifest.kinds.extract_if(.., |usage| usage.api.kind.is_any()).next();
    if let Some(allowed) = &settings.kinds {
        manifest.kinds.retain(|usage| matches_any(allowed, &usage.api.kind.name));
    }
    let any_kind = match wildcard {
        Some(wildcard) => expand(manifest, wildcard, matching.kinds.as_ref().or(settings.kinds.as_ref()))?,
        None => None,
    };
    if let Some(patterns) = &matching.kinds {
        keep_subjects(manifest, patterns)?;
    }
    add_reads(manifest, matching)?;
    Ok(any_kind)
}

fn expand(manifest: &mut Manifest, wildcard: Usage, named: Option<&Vec<String>>) -> Result<Option<AnyKind>, String> {
    let declared = Some(&wildcard.only_kinds).filter(|patterns| !patterns.is_empty());
    let (resources, any_kind) = match named.or(declared) {
        Some(names) => kinds::resolve(names)?,
        None => (Vec::new(), Some(AnyKind { patterns: None })),
    };
    for usage in &mut manifest.kinds {
        let kind = &usage.api.kind;
        if resources.iter().any(|api| api.kind == *kind) || any_kind.as_ref().is_some_and(|any| any.includes(kind)) {
            usage.absorb(&wildcard);
        }
    }
    for api in resources {
        if manifest.usage(&api.kind).is_none() {
            manifest.kinds.push(Usage {
                may_be_mistyped: api.is_guessed,
                api,
                only_kinds: Vec::new(),
                ..wildcard.clone()
            });
        }
    }
    manifest.spares_system_namespaces = true;
    manifest.kinds.extend(any_kind.is_some().then_some(wildcard));
    Ok(any_kind)
}

/// The other kinds are no longer judged or reviewed. Those that the policy says it reads can still be looked up.
fn keep_subjects(manifest: &mut Manifest, patterns: &[String]) -> Result<(), String> {
    let is_subject = |usage: &&Usage| usage.is_checked() || usage.is_surveyed() || !usage.admit.is_empty();
    let is_named = |pattern: &str, usage: &Usage| usage.api.kind.is_any() || names_kind(pattern, &usage.api.kind);
    let subjects: Vec<_> = manifest.kinds.iter().filter(is_subject).collect();
    if let Some(stray) = patterns.iter().find(|pattern| !subjects.iter().any(|usage| is_named(pattern, usage))) {
        let known: Vec<_> = subjects.iter().map(|usage| &*usage.api.kind.name).collect();
        return Err(format!("its match names the kind `{stray}`, and the policy judges only {}", known.join(", ")));
    }
    for usage in manifest.kinds.iter_mut().filter(|usage| !patterns.iter().any(|pattern| is_named(pattern, usage))) {
        usage.judge.clear();
        usage.admit.clear();
    }
    Ok(())
}

/// A namespace selector needs the Namespaces. A label selector needs the object behind a request that carries none.
fn add_reads(manifest: &mut Manifest, matching: &Match) -> Result<(), String> {
    if !matching.label_selector.0.is_empty() {
        for usage in &mut manifest.kinds {
            usage.read_fresh |= usage.admit.iter().any(|admit| carries_other_kind(&admit.subresource));
        }
    }
    if matching.namespace_selector.0.is_empty() {
        return Ok(());
    }
    let fields = vec!["/metadata/labels".to_owned()];
    match manifest.kinds.iter_mut().find(|usage| usage.api.kind.is_namespace()) {
        Some(usage) if !usage.labels.0.is_empty() => {
            return Err("the policy sees only some Namespaces, so its match cannot select among all".into());
        }
        Some(usage) => {
            usage.read = true;
            usage.add_fields(&fields);
        }
        None => {
            let api = ApiResource::new(GroupKind::namespace(), "namespaces", false);
            let mut usage = Usage { read: true, fields, ..Usage::new(api) };
            // The wildcard's view would otherwise be hidden by this one.
            if let Some(wildcard) = manifest.kinds.iter().find(|usage| usage.api.kind.is_any())
                && matching.includes_kind(&usage.api.kind)
            {
                usage.absorb(wildcard);
            }
            manifest.kinds.push(usage);
        }
    }
    Ok(())
}
