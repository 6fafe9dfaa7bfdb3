//! Builds the `[[registry]]` entries from mirror rules, and from blocked and insecure scopes.

use std::collections::BTreeSet;

use super::{
    conf::{DIGEST_ONLY, Mirror, Registry, TAG_ONLY},
    mirrors::{self, Rule},
    scope,
};

/// An entry without mirrors inside a mirrored wildcard, whose mirrors cannot be extended to it.
pub(super) struct UnderWildcard {
    pub scope: String,
    pub wildcard: String,
}

/// A pull consults only the most specific entry, so each entry also gets what the scopes around it say.
pub(super) fn build(
    by_digest: &[Rule],
    by_tag: &[Rule],
    blocked: &[&str],
    insecure: &[&str],
) -> Result<Vec<Registry>, UnderWildcard> {
    let (by_digest, by_tag) = (mirrors::merge(by_digest), mirrors::merge(by_tag));
    let sources = by_digest.iter().chain(&by_tag).map(|mirrored| mirrored.source);
    let mut seen = BTreeSet::new();
    let scopes = sources.chain(blocked.iter().chain(insecure).copied()).filter(|scope| seen.insert(*scope));
    let is_listed = |scope: &str, list: &[&str]| list.iter().any(|outer| scope::is_within(scope, outer));

    let mut entries: Vec<Registry> = Vec::new();
    for scope in scopes {
        let mut entry = Registry {
            blocked: is_listed(scope, blocked),
            insecure: is_listed(scope, insecure),
            ..Registry::new(scope)
        };
        for (sets, pull_from_mirror) in [(&by_digest, DIGEST_ONLY), (&by_tag, TAG_ONLY)] {
            let index = sets.binary_search_by_key(&scope, |mirrored| mirrored.source).ok();
            let Some(mirrored) = index.and_then(|index| sets.get(index)) else { continue };
            entry.blocked |= mirrored.is_blocked;
            entry.mirrors.extend(mirrored.mirrors.iter().map(|location| Mirror {
                location: (*location).into(),
                insecure: is_listed(location, insecure),
                pull_from_mirror: pull_from_mirror.into(),
            }));
        }
        if entry.mirrors.is_empty() {
            entry.mirrors = inherited_mirrors(scope, &entries)?;
        }
        entries.push(entry);
    }
    Ok(entries)
}

/// The mirrors of the first mirrored entry around a scope, which need not be the closest.
fn inherited_mirrors(scope: &str, entries: &[Registry]) -> Result<Vec<Mirror>, UnderWildcard> {
    let Some(outer) = entries.iter().find(|outer| !outer.mirrors.is_empty() && scope::is_within(scope, outer.scope()))
    else {
        return Ok(Vec::new());
    };
    let Some(path) = scope.strip_prefix(outer.scope()) else {
        return Err(UnderWildcard { scope: scope.into(), wildcard: outer.scope().into() });
    };
    let extended = |mirror: &Mirror| Mirror { location: format!("{}{path}", mirror.location), ..mirror.clone() };
    Ok(outer.mirrors.iter().map(extended).collect())
}
