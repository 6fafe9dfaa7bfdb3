//! Whether the daemon may apply a change to `registries.conf` without a drain.

use std::collections::BTreeMap;

use super::conf::{DIGEST_ONLY, Mirror, RegistriesConf, Registry};

/// The daemon's verdict on a change to `registries.conf`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Safety {
    /// CRI-O is reloaded with the Pods in place.
    Safe,
    /// The Node is drained first. The reason is a lower-case clause that names a registry from the file.
    Unsafe(String),
    /// The daemon cannot read one of the files, and degrades. The reason says which, and quotes nothing from it.
    NotToml(String),
}

/// Judges a change to `registries.conf`. Pass the bytes of the data URLs **without** gunzipping them, as the daemon
/// does, and nothing for a file that is absent.
pub fn registries_safety(old: &[u8], new: &[u8]) -> Safety {
    match (RegistriesConf::parse(old), RegistriesConf::parse(new)) {
        (Err(fault), _) => Safety::NotToml(format!("the current `registries.conf` {fault}")),
        (_, Err(fault)) => Safety::NotToml(format!("the new `registries.conf` {fault}")),
        (Ok(old), Ok(new)) => hazard(&old, &new).map_or(Safety::Safe, Safety::Unsafe),
    }
}

fn hazard(old: &RegistriesConf, new: &RegistriesConf) -> Option<String> {
    if !new.search.starts_with(&old.search) {
        return Some("`unqualified-search-registries` changes other than at its end".into());
    }
    let (old, new) = (by_scope(old), by_scope(new));
    if let Some(scope) = old.keys().find(|scope| !new.contains_key(*scope)) {
        return Some(format!("the entry for `{scope}` is removed"));
    }
    new.iter().find_map(|(scope, entry)| match old.get(scope) {
        Some(old_entry) => hazard_of_edit(old_entry, entry),
        None => hazard_of_addition(entry),
    })
}

/// Of several entries for a scope, the daemon looks at the last.
fn by_scope(conf: &RegistriesConf) -> BTreeMap<&str, &Registry> {
    conf.registries.iter().map(|registry| (registry.scope(), registry)).collect()
}

fn hazard_of_addition(entry: &Registry) -> Option<String> {
    let scope = entry.scope();
    if entry.mirrors.is_empty() && !entry.mirror_by_digest_only {
        return Some(match (entry.blocked, entry.insecure) {
            (true, _) => format!("`{scope}` becomes blocked"),
            (false, true) => format!("`{scope}` becomes insecure"),
            (false, false) => format!("an entry without mirrors is added for `{scope}`"),
        });
    }
    entry.mirrors.iter().find(|mirror| mirror.pull_from_mirror != DIGEST_ONLY).map(|mirror| serves_tags(mirror, scope))
}

fn hazard_of_edit(old: &Registry, new: &Registry) -> Option<String> {
    if old == new {
        return None;
    }
    let scope = new.scope();
    let fields = [
        ("prefix", old.prefix != new.prefix),
        ("location", old.location != new.location),
        ("blocked", old.blocked != new.blocked),
        ("insecure", old.insecure != new.insecure),
    ];
    if let Some((field, _)) = fields.iter().find(|(_, differs)| *differs) {
        return Some(format!("`{field}` changes for `{scope}`"));
    }
    if let Some(mirror) = old.mirrors.iter().find(|mirror| first_at(new, &mirror.location).is_none()) {
        return Some(format!("`{scope}` loses its mirror `{}`", mirror.location));
    }
    let is_harmless = |mirror: &Mirror| match first_at(old, &mirror.location) {
        _ if mirror.pull_from_mirror == DIGEST_ONLY => true,
        Some(earlier) => earlier.pull_from_mirror == mirror.pull_from_mirror,
        None => new.mirror_by_digest_only,
    };
    new.mirrors.iter().find(|mirror| !is_harmless(mirror)).map(|mirror| serves_tags(mirror, scope))
}

fn first_at<'a>(registry: &'a Registry, location: &str) -> Option<&'a Mirror> {
    registry.mirrors.iter().find(|mirror| mirror.location == location)
}

fn serves_tags(mirror: &Mirror, scope: &str) -> String {
    format!("the mirror `{}` of `{scope}` is not `digest-only`", mirror.location)
}
