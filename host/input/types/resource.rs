//! Finds the wanted kind that a word, a file's name or some unparsed text stands for.

use crate::{
    model::ApiResource,
    policy::{Interest, Requirements},
    yaml,
};

/// How far after its `kind` an object has its `metadata`, allowing for an `apiVersion` and a prefix on each line.
pub(crate) const HEADER_LEN: usize = 512;

/// The wanted kind that `oc` would take a word for: `machines`, `machine.machine.openshift.io` or `mcn`.
pub(crate) fn resolve<'a>(resource: &str, requirements: &'a Requirements) -> Option<&'a ApiResource> {
    resolve_among(Interest::Proposals, resource, requirements)
}

/// As [`resolve`], among the kinds of at least this interest.
pub(crate) fn resolve_among<'a>(
    least: Interest,
    resource: &str,
    requirements: &'a Requirements,
) -> Option<&'a ApiResource> {
    let (name, group) = resource.split_once('.').unwrap_or((resource, ""));
    requirements.resources(least).find(|api| has_name(api, name) && has_group(api, group))
}

/// The wanted kind that a file is named after: `all-machines.txt` or `old-mcn.yaml`, but not `node-exporter.yaml`.
pub(crate) fn from_file_name<'a>(name: &str, requirements: &'a Requirements) -> Option<&'a ApiResource> {
    let stem = name.split('.').next()?;
    let words = stem.split(['-', '_', ' ']);
    // Two letters could stand for anything, and a word in the middle is seldom what the file holds.
    [words.clone().next(), words.clone().next_back()].into_iter().flatten().filter(|word| word.len() > 2).find_map(
        |word| {
            let api = resolve_among(Interest::LookedUp, word, requirements)?;
            let is_everyday_word = initials(api).len() == 1 && word.eq_ignore_ascii_case(&api.kind.name);
            (word == stem || !is_everyday_word).then_some(api)
        },
    )
}

/// The wanted resource that an error from the API server names.
pub(crate) fn in_error_message<'a>(message: &str, requirements: &'a Requirements) -> Option<&'a ApiResource> {
    let mut words = message.split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '-');
    words.find_map(|word| resolve(word, requirements).filter(|api| word.starts_with(&api.plural)))
}

/// A wanted kind, or a list of one, that some text has after a `kind` key. It may be a mere reference.
pub(crate) fn named_in<'a>(text: &[u8], requirements: &'a Requirements) -> Option<&'a ApiResource> {
    yaml::kinds_named(text).find_map(|(name, _)| with_kind(name.strip_suffix(b"List").unwrap_or(name), requirements))
}

/// The wanted kind of an object whose header stands in some text, and the index after that kind. Unlike a reference, a
/// header goes on to `metadata` and not to a name.
pub(crate) fn header_in<'a>(text: &[u8], requirements: &'a Requirements) -> Option<(&'a ApiResource, usize)> {
    yaml::kinds_named(text).find_map(|(name, end)| {
        let api = with_kind(name, requirements)?;
        let rest = text.get(end..text.len().min(end + HEADER_LEN))?;
        let mut keys = rest.split_inclusive(|byte| *byte == b':').filter_map(last_word);
        let decisive = keys.find(|key| {
            ["metadata", "name", "uid", "kind"].iter().any(|known| key.eq_ignore_ascii_case(known.as_bytes()))
        })?;
        decisive.eq_ignore_ascii_case(b"metadata").then_some((api, end))
    })
}

fn last_word(text: &[u8]) -> Option<&[u8]> {
    text.rsplit(|byte| !byte.is_ascii_alphanumeric()).find(|word| !word.is_empty())
}

fn with_kind<'a>(name: &[u8], requirements: &'a Requirements) -> Option<&'a ApiResource> {
    requirements.resources(Interest::Proposals).find(|api| api.kind.name.as_bytes().eq_ignore_ascii_case(name))
}

/// Policies do not declare short names. Most are the kind's initials, or the first two letters of a single word.
fn has_name(api: &ApiResource, name: &str) -> bool {
    let initials = initials(api);
    let short_name = if initials.len() > 1 { &initials } else { api.kind.name.get(..2).unwrap_or_default() };
    [&*api.kind.name, &api.plural, short_name].iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// `oc` takes the start of a group, or a version and the whole group.
fn has_group(api: &ApiResource, group: &str) -> bool {
    api.kind.group.starts_with(group) || group.split_once('.').is_some_and(|(_version, rest)| *rest == *api.kind.group)
}

fn initials(api: &ApiResource) -> String {
    api.kind.name.chars().filter(char::is_ascii_uppercase).collect()
}
