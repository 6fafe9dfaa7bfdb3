//! What seems meant for a policy, and yet reaches none.

use strsim::damerau_levenshtein as typos;

use super::Place;
use crate::{
    common::json,
    model::{GroupKind, Object, Problem, Source},
    policy::Requirements,
};

/// Templates and policies hold their objects near the top.
const DEEPEST_WRAPPING: usize = 12;

/// It leaves the verdict open if its path gives nothing else, or if the input holds no other object of its kind.
#[derive(Debug)]
pub(super) struct Miss {
    pub kind: GroupKind,
    pub problem: Problem,
    /// It is worth a notice even where it leaves nothing open.
    pub notable: bool,
}

impl Miss {
    /// An object in a namespace that no policy looks at.
    pub fn elsewhere(object: &Object, namespace: &str) -> Self {
        let message = format!("{} is not judged: the policies look for its kind in `{namespace}`", object.reference());
        let problem = Problem::input(Place::source(object, "/metadata/namespace"), message);
        Self { kind: object.key.kind.clone(), problem: problem.with_help("correct its namespace"), notable: false }
    }

    pub fn wrapped(kind: GroupKind, wrapper: &str, place: Source) -> Self {
        let message = format!("the {kind} inside this `{wrapper}` is not judged");
        Self {
            kind,
            problem: Problem::input(place, message).with_help("render it, and check the result"),
            notable: false,
        }
    }
}

/// The wanted kind that an unwanted one is a slip for. Other groups may have kinds of the same name.
pub(super) fn meant<'a>(written: &GroupKind, wanted: &'a Requirements) -> Option<&'a GroupKind> {
    let name = written.name.to_ascii_lowercase();
    wanted.kinds.keys().find(|kind| {
        if kind.name.eq_ignore_ascii_case(&name) {
            written.group.is_empty() || typos(&written.group, &kind.group) <= 2
        } else {
            kind.group == written.group && typos(&name, &kind.name.to_ascii_lowercase()) == 1
        }
    })
}

/// The kind of a wanted object somewhere inside a value. A mere reference to one has no `metadata`.
pub(super) fn wrapped_in(json: &str, wanted: &Requirements) -> Option<GroupKind> {
    fn search(json: &str, wanted: &Requirements, depth: usize) -> Option<GroupKind> {
        json::members(json).filter(|(_, inner)| inner.starts_with(['{', '['])).find_map(|(_, inner)| {
            let field = |pointer| json::pointer(inner, pointer).map(json::text);
            let own =
                || json::pointer(inner, "/metadata").and(Some(GroupKind::of(&field("/apiVersion")?, &field("/kind")?)));
            own()
                .filter(|kind| wanted.kinds.contains_key(kind))
                .or_else(|| search(inner, wanted, depth.checked_sub(1)?))
        })
    }
    search(json, wanted, DEEPEST_WRAPPING)
}
