//! A Constraint's `match`.

use plimsoll_sdk::{Operation, Result, meta::LabelSelector, prepared::Refusal};
use serde::{Deserialize, Deserializer};

use crate::{
    review::{Metadata, Origin, Review},
    scope::{Scope, Target},
};

/// A request to a subresource: the group and kind that it carries, the parent's, and the subresource.
type Subresource = ((&'static str, &'static str), (&'static str, &'static str), &'static str);

/// Those that Gatekeeper's webhook is registered for, and that a policy can be shown.
const SUBRESOURCES: [Subresource; 10] = [
    (("", "Pod"), ("", "Pod"), "ephemeralcontainers"),
    (("", "Service"), ("", "Service"), "status"),
    (("", "PodAttachOptions"), ("", "Pod"), "attach"),
    (("", "PodExecOptions"), ("", "Pod"), "exec"),
    (("", "PodPortForwardOptions"), ("", "Pod"), "portforward"),
    (("policy", "Eviction"), ("", "Pod"), "eviction"),
    (("autoscaling", "Scale"), ("", "ReplicationController"), "scale"),
    (("autoscaling", "Scale"), ("apps", "Deployment"), "scale"),
    (("autoscaling", "Scale"), ("apps", "ReplicaSet"), "scale"),
    (("autoscaling", "Scale"), ("apps", "StatefulSet"), "scale"),
];

/// All its parts must hold. An empty list matches everything.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Match {
    #[serde(deserialize_with = "or_default")]
    kinds: Vec<Kinds>,
    scope: Option<ResourceScope>,
    #[serde(deserialize_with = "or_default")]
    namespaces: Vec<Glob>,
    #[serde(deserialize_with = "or_default")]
    excluded_namespaces: Vec<Glob>,
    label_selector: Option<LabelSelector>,
    namespace_selector: Option<LabelSelector>,
    name: Option<Glob>,
    source: Option<Source>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Kinds {
    #[serde(deserialize_with = "or_default")]
    api_groups: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    kinds: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
enum ResourceScope {
    #[serde(rename = "*")]
    Any,
    Cluster,
    Namespaced,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
enum Source {
    All,
    Original,
    Generated,
}

/// A name that may start or end with `*`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Glob {
    text: String,
    is_suffix: bool,
    is_prefix: bool,
}

/// A key with nothing after it is null in YAML.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

impl Match {
    pub fn add_kinds(&self, scope: &mut Scope, operations: &[Operation]) -> Result<(), Refusal> {
        if self.source == Some(Source::Generated) {
            let reason = "it matches only what an ExpansionTemplate generates, and Plimsoll does not run those";
            return Err(Refusal::new("/usage/spec/match/source", reason));
        }
        let everything = [Kinds::default()];
        for (index, entry) in (if self.kinds.is_empty() { &everything[..] } else { &self.kinds }).iter().enumerate() {
            let path = format!("/usage/spec/match/kinds/{index}/kinds");
            for (group, kind) in
                or_any(&entry.api_groups).flat_map(|group| or_any(&entry.kinds).map(move |kind| (group, kind)))
            {
                for target in Target::all_of(group, kind) {
                    scope.add(target, "", operations, &[], &path)?;
                }
            }
            for (carried, parent, subresource) in SUBRESOURCES {
                // A Constraint on every kind is not meant for evictions and shells.
                let is_meant = carried == parent || entry.kinds.iter().any(|kind| kind == carried.1);
                if is_meant && entry.includes(carried.0, carried.1) {
                    let operation =
                        if carried == parent || subresource == "scale" { Operation::Update } else { Operation::Create };
                    let own = Vec::from_iter(operations.iter().copied().filter(|own| *own == operation));
                    scope.add(Target::Kind(parent.0.into(), parent.1.into()), subresource, &own, &[], &path)?;
                }
            }
        }
        Ok(())
    }

    pub fn add_lookups(&self, scope: &mut Scope) {
        self.namespace_selector.iter().for_each(|selector| scope.select_namespaces(selector));
    }

    /// An update matches if the object does, before or after.
    pub fn matches(&self, review: &Review) -> Result<bool> {
        let kind = &review.request.kind;
        let has_kind = self.kinds.is_empty() || self.kinds.iter().any(|entry| entry.includes(&kind.group, &kind.name));
        if !has_kind || self.source == Some(Source::Generated) || !self.has_scope(review) || !self.has_namespace(review)
        {
            return Ok(false);
        }
        if self.label_selector.is_none() && self.namespace_selector.is_none() && self.name.is_none() {
            return Ok(true);
        }
        for metadata in review.metadata().iter().filter(|metadata| self.has_labels_and_name(metadata)) {
            if self.namespace_selector.as_ref().map_or(Ok(true), |selector| review.is_in(selector, metadata))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_scope(&self, review: &Review) -> bool {
        // A manifest that names no namespace still ends up in one.
        let is_placed = review.origin == Origin::Manifest && review.object.namespace().is_some();
        let is_namespaced = !review.is_namespace() && (is_placed || !review.request.namespace.is_empty());
        self.scope != Some(if is_namespaced { ResourceScope::Cluster } else { ResourceScope::Namespaced })
    }

    fn has_namespace(&self, review: &Review) -> bool {
        let namespace = if review.is_namespace() { review.object.name() } else { &review.request.namespace };
        let is_among = |globs: &[Glob]| globs.iter().any(|glob| glob.matches(namespace));
        namespace.is_empty()
            || (self.namespaces.is_empty() || is_among(&self.namespaces)) && !is_among(&self.excluded_namespaces)
    }

    fn has_labels_and_name(&self, own: &Metadata) -> bool {
        let has_name = |glob: &Glob| {
            glob.text.is_empty() || glob.matches(&own.name) || glob.is_prefix && glob.matches(&own.generate_name)
        };
        self.name.as_ref().is_none_or(has_name) && self.label_selector.as_ref().is_none_or(|it| it.matches(&own.labels))
    }
}

impl Kinds {
    fn includes(&self, group: &str, kind: &str) -> bool {
        let has = |list, wanted| or_any(list).any(|own| own == "*" || own == wanted);
        has(&self.api_groups, group) && has(&self.kinds, kind)
    }
}

fn or_any(list: &[String]) -> impl Iterator<Item = &str> {
    list.iter().map(String::as_str).chain(list.is_empty().then_some("*"))
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let (is_suffix, is_prefix) = (pattern.starts_with('*'), pattern.ends_with('*'));
        let text = pattern.strip_prefix('*').unwrap_or(&pattern);
        let text = text.strip_suffix('*').unwrap_or(text);
        if text.contains('*') {
            return Err(format!("`{pattern}` may have a `*` only at its start and its end"));
        }
        Ok(Self { text: text.into(), is_suffix, is_prefix })
    }
}

impl Glob {
    fn matches(&self, name: &str) -> bool {
        match (self.is_prefix, self.is_suffix) {
            (true, true) => name.contains(&self.text),
            (true, false) => name.starts_with(&self.text),
            (false, true) => name.ends_with(&self.text),
            (false, false) => name == self.text,
        }
    }
}
