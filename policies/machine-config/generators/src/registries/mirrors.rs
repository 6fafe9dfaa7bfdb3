//! The rules of the mirroring kinds: which are refused, and the order of a source's mirrors.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use plimsoll_sdk::Reference;

use super::scope;
use crate::{Objects, Refusal, kinds::MirrorRule};

/// A mirror rule, and where it is written.
#[derive(Clone, Copy)]
pub(super) struct Rule<'a> {
    object: &'a Reference,
    list: &'static str,
    index: usize,
    rule: &'a MirrorRule,
}

/// The rules of a cluster.
pub(super) struct Rules<'a> {
    pub by_digest: Vec<Rule<'a>>,
    pub by_tag: Vec<Rule<'a>>,
}

impl<'a> Rules<'a> {
    pub fn of(objects: &'a Objects) -> Self {
        let listed = |object: &'a Reference, list: &'static str, rules: &'a [MirrorRule]| {
            rules.iter().enumerate().map(move |(index, rule)| Rule { object, list, index, rule })
        };
        let (mut by_digest, mut by_tag) = (Vec::new(), Vec::new());
        for (object, set) in &objects.digest_mirror_sets {
            by_digest.extend(listed(object, "imageDigestMirrors", &set.spec.image_digest_mirrors));
        }
        for (object, policy) in &objects.content_source_policies {
            by_digest.extend(listed(object, "repositoryDigestMirrors", &policy.spec.repository_digest_mirrors));
        }
        for (object, set) in &objects.tag_mirror_sets {
            by_tag.extend(listed(object, "imageTagMirrors", &set.spec.image_tag_mirrors));
        }
        Self { by_digest, by_tag }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rule<'a>> {
        self.by_digest.iter().chain(&self.by_tag)
    }

    /// Of two rules that conflict, the one in a `changed` object takes the blame.
    pub fn check(&self, changed: &[Reference], checks_format: bool) -> Result<(), Refusal> {
        let mut first_by_source = BTreeMap::new();
        for rule in self.iter() {
            rule.check(checks_format)?;
            let first: &Rule = first_by_source.entry(rule.source()).or_insert(rule);
            if first.blocks_source() != rule.blocks_source() {
                let blames_first = changed.contains(first.object) && !changed.contains(rule.object);
                let (culprit, other) = if blames_first { (first, rule) } else { (rule, first) };
                let reason = format!("`{}` has another `mirrorSourcePolicy` in {}", rule.source(), other.object);
                let related = if other.object == culprit.object { vec![] } else { vec![other.object.clone()] };
                return Err(Refusal { related, ..culprit.refusal("mirrorSourcePolicy", reason) });
            }
        }
        Ok(())
    }
}

impl<'a> Rule<'a> {
    pub fn source(&self) -> &'a str {
        &self.rule.source
    }

    pub fn refusal(&self, field: &str, reason: String) -> Refusal {
        Refusal::new(self.object, format!("/spec/{}/{}/{field}", self.list, self.index), reason)
    }

    fn blocks_source(&self) -> bool {
        self.rule.mirror_source_policy == "NeverContactSource"
    }

    fn check(&self, checks_format: bool) -> Result<(), Refusal> {
        let source = self.source();
        if !scope::is_valid(source) || (checks_format && !scope::is_source(source)) {
            return Err(self.refusal("source", format!("`{source}` is neither `HOST[:PORT][/PATH]` nor `*.DOMAIN`")));
        }
        for (index, mirror) in self.rule.mirrors.iter().enumerate() {
            let refusal = |reason| Err(self.refusal(&format!("mirrors/{index}"), reason));
            if mirror.is_empty() || mirror.contains('*') || (checks_format && !scope::is_location(mirror)) {
                return refusal(format!("`{mirror}` is not of the form `HOST[:PORT][/PATH]`"));
            }
            if self.blocks_source() && mirror == source {
                return refusal(format!("`{source}` is never to be contacted, yet is one of its own mirrors"));
            }
        }
        Ok(())
    }
}

/// What all the rules for one source add up to.
pub(super) struct Mirrored<'a> {
    pub source: &'a str,
    pub mirrors: Vec<&'a str>,
    pub is_blocked: bool,
}

/// The sources that have a mirror other than themselves, sorted.
pub(super) fn merge<'a>(rules: &[Rule<'a>]) -> Vec<Mirrored<'a>> {
    let mut by_source: BTreeMap<&str, Vec<&Rule>> = BTreeMap::new();
    for rule in rules.iter().filter(|rule| rule.rule.mirrors.iter().any(|mirror| mirror != rule.source())) {
        by_source.entry(rule.source()).or_default().push(rule);
    }
    let mirrored = |(source, rules): (&'a str, Vec<&Rule<'a>>)| {
        let mut mirrors = consensus(rules.iter().map(|rule| preference(rule.rule)));
        // A pull falls back on the source anyway.
        mirrors.pop_if(|last| *last == source);
        Mirrored { source, mirrors, is_blocked: rules.iter().any(|rule| rule.blocks_source()) }
    };
    by_source.into_iter().map(mirrored).collect()
}

/// The places that a rule tries, in order. The source comes last, unless the rule gives it a place.
fn preference(rule: &MirrorRule) -> Vec<&str> {
    let source = Some(&rule.source).filter(|source| !rule.mirrors.contains(source));
    rule.mirrors.iter().chain(source).map(String::as_str).collect()
}

/// One order that agrees with all the lists, as far as they agree with each other: a breadth-first topological sort, in
/// which names break both ties and cycles.
fn consensus<'a>(lists: impl Iterator<Item = Vec<&'a str>>) -> Vec<&'a str> {
    let mut waiting_for: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for list in lists {
        let mut previous = None;
        for name in list {
            waiting_for.entry(name).or_default().extend(previous.replace(name));
        }
    }
    let mut order = Vec::new();
    let mut ready = VecDeque::new();
    loop {
        ready.extend(waiting_for.extract_if(.., |_, earlier| earlier.is_empty()).map(|(name, _)| name));
        let Some(next) = ready.pop_front().or_else(|| Some(waiting_for.pop_first()?.0)) else {
            return order;
        };
        order.push(next);
        for earlier in waiting_for.values_mut() {
            earlier.remove(next);
        }
    }
}
