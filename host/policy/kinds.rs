//! The kinds that a user names in a match: `Deployment`, `Route.route.openshift.io`, or a pattern such as `*.apps`.

use super::{
    names::{did_you_mean, is_dns_label, is_pattern, matches},
    validate::is_alphanumeric_or,
};
use crate::{
    common::kinds::{self, plural},
    model::{ApiResource, GroupKind},
};

/// The group of `Policy` objects.
pub(crate) const OWN_GROUP: &str = "plimsoll.dev";
/// A wildcard never stands for the kinds of these groups. Reviews hold tokens and are not stored, and a policy must not
/// be able to block its own removal.
pub(crate) const SPARED_GROUPS: [&str; 3] = ["authentication.k8s.io", "authorization.k8s.io", OWN_GROUP];
/// Nor for these, as `Kind.group`. Events and Leases are written all the time, and count only where they are named.
pub(crate) const SPARED_KINDS: [&str; 4] = ["Secret.", "Event.", "Event.events.k8s.io", "Lease.coordination.k8s.io"];
/// Nor for kinds whose names end like this. In any group, such as OpenShift's OAuth server's, they hold tokens.
pub(crate) const SPARED_ENDINGS: [&str; 2] = ["Review", "Token"];

/// `Kind.group`, which for the core group ends in a dot.
pub(crate) fn qualified(kind: &GroupKind) -> String {
    format!("{}.{}", kind.name, kind.group)
}

/// Whether a name or a pattern stands for a kind, with or without its group.
pub(super) fn names_kind(pattern: &str, kind: &GroupKind) -> bool {
    matches(pattern, &kind.name) || matches(pattern, &qualified(kind))
}

/// The kinds that a wildcard stands for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AnyKind {
    /// `None` for every kind.
    pub patterns: Option<Vec<String>>,
}

impl AnyKind {
    pub fn includes(&self, kind: &GroupKind) -> bool {
        let is_spared = kind.is_secret()
            || SPARED_GROUPS.contains(&&*kind.group)
            || SPARED_KINDS.contains(&&*qualified(kind))
            || SPARED_ENDINGS.iter().any(|ending| kind.name.ends_with(ending));
        !is_spared
            && self.patterns.as_ref().is_none_or(|patterns| patterns.iter().any(|pattern| names_kind(pattern, kind)))
    }
}

/// Sorts what a match names into resources, which can be watched, and what is left to a wildcard.
pub(super) fn resolve(names: &[String]) -> Result<(Vec<ApiResource>, Option<AnyKind>), String> {
    let (patterns, names): (Vec<_>, Vec<_>) = names.iter().cloned().partition(|name| is_pattern(name));
    let resources = names.iter().map(|name| resource(name)).collect::<Result<_, _>>()?;
    Ok((resources, (!patterns.is_empty()).then_some(AnyKind { patterns: Some(patterns) })))
}

fn resource(name: &str) -> Result<ApiResource, String> {
    let api = match (built_in().find(|api| names_kind(name, &api.kind)), name.split_once('.')) {
        (Some(api), _) => api,
        (None, Some((_, group))) if starts_with_version(group) => {
            return Err(format!("`{name}` has a version; write the kind and its group alone, as in `Deployment.apps`"));
        }
        (None, _) if name.starts_with(|c: char| c.is_ascii_lowercase()) => {
            return Err(format!("`{name}` is not a kind; write it as an object's `kind` has it, as in `Deployment`"));
        }
        (None, Some((kind, group)))
            if is_kind_name(kind) && group.contains('.') && group.split('.').all(is_dns_label) =>
        {
            resource_of(GroupKind::new(group, kind))
        }
        (None, _) => {
            let known: Vec<_> = built_in().map(|api| api.kind.name).collect();
            let suggestion = did_you_mean(name, known.iter().map(|name| &**name));
            return Err(format!(
                "`{name}` is not one of Kubernetes' own kinds; write any other with its group, as in \
                 `Certificate.cert-manager.io`{}",
                suggestion.map(|suggestion| format!(", or {suggestion}")).unwrap_or_default()
            ));
        }
    };
    if api.kind.is_secret() || SPARED_GROUPS.contains(&api.group()) {
        return Err(format!("no policy may be shown `{name}` objects"));
    }
    Ok(api)
}

/// As `kubectl` takes `Deployment.v1.apps`.
fn starts_with_version(group: &str) -> bool {
    group.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_kind_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase()) && is_alphanumeric_or(name, "")
}

/// Kubernetes' own kinds, which need no group.
fn built_in() -> impl Iterator<Item = ApiResource> {
    kinds::built_in()
        .map(|kind| ApiResource::new(GroupKind::new(kind.group, kind.name), plural(kind.name), kind.is_namespaced))
}

/// The resource of a kind of which nothing else is known.
pub(crate) fn resource_of(kind: GroupKind) -> ApiResource {
    let guess =
        |kind: GroupKind| ApiResource { is_guessed: true, ..ApiResource::new(kind.clone(), plural(&kind.name), true) };
    built_in().find(|api| api.kind == kind).unwrap_or_else(|| guess(kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_becomes_a_resource_or_is_refused() {
        let name = |name| resource(name).map(|api| (api.qualified_name(), api.known_scope()));
        assert_eq!(name("Ingress"), Ok(("ingresses.networking.k8s.io".into(), Some(true))));
        assert_eq!(name("Deployment.apps"), Ok(("deployments.apps".into(), Some(true))));
        assert_eq!(name("Namespace"), Ok(("namespaces".into(), Some(false))));
        assert_eq!(name("Gateway.gateway.networking.k8s.io"), Ok(("gateways.gateway.networking.k8s.io".into(), None)));
        assert!(name("Deploymnet").unwrap_err().ends_with("did you mean `Deployment`?"));
        for refused in [
            "Secret",
            "TokenReview.authentication.k8s.io",
            "Deployment.aps",
            "Deployment.v1.apps",
            "routes.route.openshift.io",
        ] {
            assert!(name(refused).is_err(), "{refused}");
        }
    }

    #[test]
    fn no_wildcard_stands_for_secrets() {
        for patterns in [None, Some(vec!["S*".into()])] {
            let any = AnyKind { patterns };
            assert!(any.includes(&GroupKind::new("", "Service")) && !any.includes(&GroupKind::new("", "Secret")));
        }
        assert!(!AnyKind { patterns: None }.includes(&GroupKind::new("oauth.openshift.io", "OAuthAccessToken")));
    }
}
