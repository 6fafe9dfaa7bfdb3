//! What seems meant for a policy, and yet reaches none.

use strsim::damerau_levenshtein as typos;

use super::Place;
use crate::{
    json,
    manifest::Wanted,
    model::{Kind, Object, Problem, Source},
};

/// Templates and policies hold their objects near the top.
const DEEPEST_WRAPPING: usize = 12;

/// It leaves the verdict open if its path gives nothing else, or if the input holds no other object of its kind.
#[derive(Debug)]
pub(super) struct Miss {
    pub kind: Kind,
    pub problem: Problem,
    /// It is worth a notice even where it leaves nothing open.
    pub notable: bool,
}

impl Miss {
    /// An object in a namespace that no policy looks at.
    pub fn elsewhere(object: &Object, namespace: &str) -> Self {
        let message = format!("{} is not judged: the policies look for its kind in `{namespace}`", object.reference());
        let problem = Problem::new(Place::source(object, "/metadata/namespace"), message);
        Self { kind: object.key.kind.clone(), problem: problem.help("correct its namespace"), notable: false }
    }

    pub fn wrapped(kind: Kind, wrapper: &str, place: Source) -> Self {
        let message = format!("the {kind} inside this `{wrapper}` is not judged");
        Self { kind, problem: Problem::new(place, message).help("render it, and check the result"), notable: false }
    }
}

/// The wanted kind that an unwanted one is a slip for. Other groups may have kinds of the same name.
pub(super) fn meant<'a>(written: &Kind, wanted: &'a Wanted) -> Option<&'a Kind> {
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
pub(super) fn wrapped_in(json: &str, wanted: &Wanted) -> Option<Kind> {
    fn search(json: &str, wanted: &Wanted, depth: usize) -> Option<Kind> {
        json::members(json).filter(|(_, inner)| inner.starts_with(['{', '['])).find_map(|(_, inner)| {
            let field = |pointer| json::at(inner, pointer).map(json::text);
            let own = || json::at(inner, "/metadata").and(Some(Kind::of(&field("/apiVersion")?, &field("/kind")?)));
            own()
                .filter(|kind| wanted.kinds.contains_key(kind))
                .or_else(|| search(inner, wanted, depth.checked_sub(1)?))
        })
    }
    search(json, wanted, DEEPEST_WRAPPING)
}
