//! What seems meant for a policy, and yet reaches none.

use strsim::damerau_levenshtein as typos;

use crate::input::types::{FileOrigin, NearMiss};
use crate::{
    common::json,
    model::{GroupKind, Object, Problem, Source},
    policy::Requirements,
};

/// Templates and policies hold their objects near the top.
const MAX_WRAPPING_DEPTH: usize = 12;

/// An object in a namespace that no policy looks at.
pub(crate) fn in_other_namespace(object: &Object, namespace: &str) -> NearMiss {
    let message = format!("{} is not judged: the policies look for its kind in `{namespace}`", object.reference());
    let problem = Problem::input(FileOrigin::source(object, "/metadata/namespace"), message);
    NearMiss { kind: object.key.kind.clone(), problem: problem.with_help("correct its namespace"), is_notable: false }
}

pub(super) fn wrapped(kind: GroupKind, wrapper: &str, place: Source) -> NearMiss {
    let message = format!("the {kind} inside this `{wrapper}` is not judged");
    NearMiss {
        kind,
        problem: Problem::input(place, message).with_help("render it, and check the result"),
        is_notable: false,
    }
}

/// The wanted kind that an unwanted one is a slip for. Other groups may have kinds of the same name.
pub(super) fn suggest_kind<'a>(written: &GroupKind, requirements: &'a Requirements) -> Option<&'a GroupKind> {
    let name = written.name.to_ascii_lowercase();
    requirements.kinds.keys().find(|kind| {
        if kind.name.eq_ignore_ascii_case(&name) {
            written.group.is_empty() || typos(&written.group, &kind.group) <= 2
        } else {
            kind.group == written.group && typos(&name, &kind.name.to_ascii_lowercase()) == 1
        }
    })
}

/// The kind of a wanted object somewhere inside a value. A mere reference to one has no `metadata`.
pub(super) fn wrapped_in(json: &str, requirements: &Requirements) -> Option<GroupKind> {
    fn search(json: &str, requirements: &Requirements, depth: usize) -> Option<GroupKind> {
        json::members(json).filter(|(_, inner)| inner.starts_with(['{', '['])).find_map(|(_, inner)| {
            let field = |pointer| json::pointer(inner, pointer).map(json::text);
            let own =
                || json::pointer(inner, "/metadata").and(Some(GroupKind::of(&field("/apiVersion")?, &field("/kind")?)));
            own()
                .filter(|kind| requirements.kinds.contains_key(kind))
                .or_else(|| search(inner, requirements, depth.checked_sub(1)?))
        })
    }
    search(json, requirements, MAX_WRAPPING_DEPTH)
}
