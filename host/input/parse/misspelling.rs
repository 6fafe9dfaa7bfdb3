//! Finds the slips that make an object, or a part of one, pass every policy by.

use std::sync::LazyLock;

use strsim::damerau_levenshtein as typos;

use crate::{
    common::json::{self, Projection},
    model::GroupKind,
    policy::{Interest, Requirements},
};

/// The wanted kind that an unwanted one is a slip for. Other groups may have kinds of the same name.
pub(super) fn intended_kind<'a>(written: &GroupKind, requirements: &'a Requirements) -> Option<&'a GroupKind> {
    let name = written.name.to_ascii_lowercase();
    let group = written.group.to_ascii_lowercase();
    requirements.resources(Interest::Proposals).map(|api| &api.kind).find(|kind| {
        if kind.name.eq_ignore_ascii_case(&name) {
            group.is_empty() || typos(&group, &kind.group) <= 2
        } else {
            *kind.group == *group && typos(&name, &kind.name.to_ascii_lowercase()) == 1
        }
    })
}

/// A key that differs from a known one only in case.
pub(super) struct MiscasedKey {
    /// The JSON Pointer of the key as it is written.
    pub pointer: String,
    pub intended: String,
}

/// Looks among the keys that every object has, and those that policies declare for this one's kind.
pub(super) fn miscased_key(json: &str, declared: Option<&Projection>) -> Option<MiscasedKey> {
    static COMMON: LazyLock<Projection> = LazyLock::new(|| {
        let fields = ["/metadata/annotations", "/metadata/labels", "/metadata/resourceVersion", "/spec", "/status"];
        Projection::of(&fields.map(String::from))
    });
    search(json, &COMMON).or_else(|| search(json, declared?))
}

fn search(json: &str, known: &Projection) -> Option<MiscasedKey> {
    let has_keys_below = known.keys().next().is_some() || known.below("*").is_some_and(|any| any != known);
    if !has_keys_below {
        return None;
    }
    json::members(json).enumerate().find_map(|(index, (quoted, value))| {
        let key = if quoted.is_empty() { index.to_string().into() } else { json::text(quoted) };
        let found = match known.keys().find(|intended| intended.eq_ignore_ascii_case(&key)) {
            Some(intended) if !known.keys().any(|exact| exact == key) => {
                MiscasedKey { pointer: String::new(), intended: intended.into() }
            }
            _ => search(value, known.below(&key)?)?,
        };
        let segment = key.replace('~', "~0").replace('/', "~1");
        Some(MiscasedKey { pointer: format!("/{segment}{}", found.pointer), ..found })
    })
}
