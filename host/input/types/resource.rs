//! Finds the wanted kind that a word or a file's name stands for.

use crate::{model::ApiResource, policy::Requirements};

/// The wanted kind that `oc` would take a word for: `machines`, `machine.machine.openshift.io` or `mcn`.
pub(crate) fn resolve<'a>(resource: &str, requirements: &'a Requirements) -> Option<&'a ApiResource> {
    let (name, group) = resource.split_once('.').unwrap_or((resource, ""));
    requirements.kinds.values().map(|spec| &spec.api).find(|api| has_name(api, name) && has_group(api, group))
}

/// The wanted kind that a file is named after: `machines.txt` or `old-mcn.yaml`, but not `node-exporter.yaml`.
pub(crate) fn from_file_name<'a>(path: &str, requirements: &'a Requirements) -> Option<&'a ApiResource> {
    let stem = path.rsplit(['/', '\\']).next()?.split('.').next()?;
    // Two letters could stand for anything.
    let mut words = stem.split(['-', '_', ' ']).filter(|word| word.len() > 2);
    words.find_map(|word| {
        resolve(word, requirements).filter(|api| word == stem || initials(api).eq_ignore_ascii_case(word))
    })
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
