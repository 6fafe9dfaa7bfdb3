//! CEL about a request's kind and namespace.

use super::filters::quoted;
use crate::{
    model::GroupKind,
    policy::kinds::{AnyKind, SPARED_ENDINGS, SPARED_GROUPS, SPARED_KINDS, qualified},
};

/// How a condition starts that is about one operation only.
pub(in crate::deploy) const UNLESS_OPERATION: &str = "request.operation != '";
pub(in crate::deploy) const IS_CLUSTER_SCOPED: &str = "!has(request.namespace) || request.namespace == ''";
const QUALIFIED_KIND: &str = "(request.kind.kind + '.' + request.kind.group)";

pub(in crate::deploy) fn has_kind(kind: &GroupKind) -> String {
    format!("request.kind.kind == {}", quoted(&kind.name))
}

/// Keeps Secrets, and the other kinds that no wildcard stands for, in the API server. `taken` are left out too.
pub(in crate::deploy) fn is_not_spared(taken: &[&GroupKind]) -> String {
    let kinds = SPARED_KINDS.map(quoted).into_iter().chain(taken.iter().map(|kind| quoted(&qualified(kind))));
    let (kinds, groups) = (Vec::from_iter(kinds).join(", "), SPARED_GROUPS.map(quoted).join(", "));
    let has_ending = matches("request.kind.kind", &SPARED_ENDINGS.map(|ending| format!("*{ending}")));
    format!("!({QUALIFIED_KIND} in [{kinds}]) && !(request.kind.group in [{groups}]) && !{has_ending}")
}

/// `None` if any of the wildcards stands for every kind.
pub(in crate::deploy) fn has_kind_among(wildcards: &[&AnyKind]) -> Option<String> {
    let lists = wildcards.iter().map(|kinds| kinds.patterns.clone()).collect::<Option<Vec<_>>>()?;
    let mut patterns = lists.concat();
    patterns.sort();
    patterns.dedup();
    Some(format!("{} || {}", matches("request.kind.kind", &patterns), matches(QUALIFIED_KIND, &patterns)))
}

/// `None` if there are no patterns.
pub(in crate::deploy) fn has_namespace(included: Option<&Vec<String>>, excluded: &[String]) -> Option<String> {
    let mut tests = Vec::from_iter(included.map(|patterns| matches("request.namespace", patterns)));
    tests.extend((!excluded.is_empty()).then(|| format!("!{}", matches("request.namespace", excluded))));
    (!tests.is_empty()).then(|| tests.join(" && "))
}

fn matches(value: &str, patterns: &[String]) -> String {
    let translate = |character: char| match character {
        '*' => ".*".into(),
        '?' => ".".into(),
        plain if plain.is_ascii_alphanumeric() || plain == '-' => plain.into(),
        other => format!("\\x{{{:x}}}", u32::from(other)),
    };
    let expressions: Vec<String> =
        patterns.iter().map(|pattern| pattern.chars().map(translate).collect::<Vec<String>>().concat()).collect();
    format!("{value}.matches({})", quoted(&format!("^({})$", expressions.join("|"))))
}
