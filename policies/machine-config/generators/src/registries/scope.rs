//! Scopes: a registry, a namespace or repository in one, or the hosts under `*.DOMAIN`.

/// Whether `scope` is `outer` or lies inside it.
pub(super) fn is_within(scope: &str, outer: &str) -> bool {
    match domain(outer) {
        Some(domain) => host(scope).ends_with(domain),
        None => scope.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
    }
}

/// What follows `prefix` in an image's name, if an entry with that prefix applies to the image.
pub(super) fn remainder<'a>(image: &'a str, prefix: &str) -> Option<&'a str> {
    match domain(prefix) {
        Some(domain) => image.strip_prefix(host(image)).filter(|_| host(image).ends_with(domain)),
        None => image.strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with(['/', ':', '@'])),
    }
}

/// An image's name without its tag or digest.
pub(super) fn repository(image: &str) -> &str {
    let name = image.split_once('@').map_or(image, |(name, _)| name);
    match name.rsplit_once(':') {
        Some((repository, tag)) if repository.contains('/') && !tag.contains('/') => repository,
        _ => name,
    }
}

pub(super) fn is_wildcard(scope: &str) -> bool {
    domain(scope).is_some()
}

/// Whether `image.config` may list it: a `*` may only stand for the first labels of a bare host.
pub(super) fn is_valid(scope: &str) -> bool {
    match domain(scope) {
        Some(domain) => !domain.contains(['*', '/', ':', '@']),
        None => !scope.is_empty() && !scope.contains('*'),
    }
}

/// Whether it can be the source of a mirror rule.
pub(super) fn is_source(scope: &str) -> bool {
    scope.strip_prefix("*.").map_or_else(|| is_location(scope), is_host_name)
}

/// Whether it has the form `HOST[:PORT][/PATH]`, with no scheme, tag or digest.
pub(super) fn is_location(scope: &str) -> bool {
    let mut parts = scope.split('/');
    let authority = parts.next().unwrap_or_default();
    let (name, port) = authority.split_once(':').unwrap_or((authority, "0"));
    is_host_name(name) && !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit()) && parts.all(is_component)
}

fn is_host_name(name: &str) -> bool {
    name.split('.').all(|label| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    })
}

fn is_component(component: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_separator = |run: &str| matches!(run, "." | "_" | "__") || run.bytes().all(|byte| byte == b'-');
    component.starts_with(is_plain) && component.ends_with(is_plain) && component.split(is_plain).all(is_separator)
}

/// The `.DOMAIN` of a wildcard.
fn domain(scope: &str) -> Option<&str> {
    scope.strip_prefix('*').filter(|domain| domain.starts_with('.'))
}

fn host(scope: &str) -> &str {
    scope.split(['/', ':']).next().unwrap_or(scope)
}
