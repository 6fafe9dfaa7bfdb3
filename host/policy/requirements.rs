//! What the loaded policies need of an input, so that readers and watches can skip the rest.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, LazyLock},
};

use jiff::Timestamp;
use memchr::memmem::Finder;

use super::{
    kinds::AnyKind,
    manifest::{Manifest, Usage},
};
use crate::{
    common::{json::Projection, lookup::NamespaceScope, selector::Selector},
    model::{ApiResource, GroupKind, Object, Query, UncachedRead},
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Requirements {
    /// The kinds whose objects are stored.
    pub kinds: BTreeMap<GroupKind, WatchSpec>,
    /// How the log messages that policies follow start.
    pub log_messages: Vec<String>,
    /// The texts by which policies collect the lines of logs and pastes.
    pub collected_lines: Vec<String>,
    /// The kinds whose audit entries policies follow, each with a verb.
    pub audited: Vec<(ApiResource, String)>,
    /// The resources of `kinds`, those of the greatest interest first.
    by_interest: Vec<(Interest, ApiResource)>,
    /// The kinds that are read only by name, with those names.
    only_named: BTreeMap<GroupKind, Vec<String>>,
    /// What the policies that judge any kind need. Such objects are stored when they arrive, and never watched for.
    pub wildcard: Option<Wildcard>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wildcard {
    kinds: Vec<AnyKind>,
    spec: WatchSpec,
}

/// How much the policies depend on a kind, which decides what a mere sign of it in a file means. A template of a
/// Deployment must not make a whole repository undecided, only because a policy may ask for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Interest {
    /// It is read on demand, and whoever asks says so if it is missing.
    OnDemand,
    /// Its proposals are judged.
    Proposals,
    /// Its stored objects are looked up.
    LookedUp,
    /// Its stored objects are judged.
    Judged,
}

impl Interest {
    fn of(usage: &Usage) -> Self {
        if usage.is_checked() {
            Self::Judged
        } else if usage.survey_proposals {
            Self::Proposals
        } else if usage.is_listed() {
            Self::LookedUp
        } else {
            Self::OnDemand
        }
    }
}

impl Requirements {
    pub fn of<'a>(manifests: impl IntoIterator<Item = &'a Manifest>) -> Self {
        let mut requirements = Self::default();
        let mut interests = BTreeMap::new();
        let mut read_whole = Vec::new();
        let manifests = Vec::from_iter(manifests);
        requirements.collected_lines =
            manifests.iter().flat_map(|manifest| &manifest.collected_lines).cloned().collect();
        for usage in manifests.into_iter().flat_map(|manifest| &manifest.kinds).filter(|usage| !usage.api.kind.is_any())
        {
            requirements.log_messages.extend(usage.logs.iter().map(|log| log.message.clone()));
            requirements.audited.extend(usage.audit_verbs.iter().map(|verb| (usage.api.clone(), verb.clone())));
            let is_read_whole = usage.is_listed() || usage.read_fresh;
            if is_read_whole {
                read_whole.push(&usage.api.kind);
            } else {
                requirements
                    .only_named
                    .entry(usage.api.kind.clone())
                    .or_default()
                    .extend_from_slice(&usage.fresh_names);
            }
            if is_read_whole || !usage.fresh_names.is_empty() {
                let spec = WatchSpec::of(usage);
                requirements.kinds.entry(usage.api.kind.clone()).and_modify(|known| known.merge(&spec)).or_insert(spec);
                let interest = interests.entry(&usage.api.kind).or_insert(Interest::OnDemand);
                *interest = Interest::of(usage).max(*interest);
            }
        }
        requirements.only_named.retain(|kind, _| !read_whole.contains(&kind));
        let apis = requirements.kinds.values().map(|spec| spec.api.clone());
        requirements.by_interest = interests.into_values().zip(apis).collect();
        requirements.by_interest.sort_by_key(|(interest, _)| Reverse(*interest));
        requirements
    }

    /// Adds a policy that judges every kind of a sort.
    pub(super) fn add_wildcard(&mut self, kinds: &AnyKind, spec: &WatchSpec) {
        for (_, declared) in self.kinds.iter_mut().filter(|(kind, _)| kinds.includes(kind)) {
            declared.fields.merge(&spec.fields);
        }
        let wildcard = self.wildcard.get_or_insert_with(|| Wildcard { kinds: Vec::new(), spec: spec.clone() });
        wildcard.spec.merge(spec);
        if !wildcard.kinds.contains(kinds) {
            wildcard.kinds.push(kinds.clone());
        }
    }

    /// How the objects of a kind are stored, if they are.
    pub fn spec(&self, kind: &GroupKind) -> Option<&WatchSpec> {
        self.kinds.get(kind).or_else(|| self.wildcard_spec(kind))
    }

    /// The spec of the wildcards, if any stands for a kind.
    pub fn wildcard_spec(&self, kind: &GroupKind) -> Option<&WatchSpec> {
        let wildcard = self.wildcard.as_ref()?;
        wildcard.kinds.iter().any(|kinds| kinds.includes(kind)).then_some(&wildcard.spec)
    }

    /// The kinds that must be listed and watched.
    pub fn watches(&self) -> impl Iterator<Item = &WatchSpec> {
        self.kinds.values().filter(|spec| spec.needs_list)
    }

    /// Cuts an object down to the declared fields. `None` if no policy declares its kind.
    pub fn trim(&self, object: Object) -> Option<Object> {
        Some(self.spec(&object.key.kind)?.trim(object))
    }

    /// Describes a query to whoever answers it. `None` if no policy declares its kind.
    pub fn uncached_read(&self, query: Query) -> Option<UncachedRead> {
        Some(UncachedRead { resource: self.kinds.get(&query.kind)?.api.clone(), query })
    }
}

#[cfg(feature = "input")]
impl Requirements {
    /// The kinds of at least this interest. Where a word could name two, the user most likely means the first.
    pub fn resources(&self, least: Interest) -> impl Iterator<Item = &ApiResource> {
        self.by_interest.iter().take_while(move |(interest, _)| *interest >= least).map(|(_, api)| api)
    }

    /// Whether a policy collects a line with this text.
    pub fn collects(&self, text: &str) -> bool {
        self.collected_lines.iter().any(|wanted| text.contains(wanted))
    }

    pub fn is_on_demand(&self, kind: &GroupKind) -> bool {
        self.kinds.get(kind).is_some_and(|spec| !spec.needs_list) && self.wildcard_spec(kind).is_none()
    }

    /// The spec of an object's kind, unless that is read only by names that the object does not have.
    pub fn spec_for(&self, kind: &GroupKind, has_name: impl Fn(&str) -> bool) -> Option<&WatchSpec> {
        let is_named = self.only_named.get(kind).is_none_or(|names| names.iter().any(|name| has_name(name)));
        self.wildcard_spec(kind).or_else(|| self.kinds.get(kind).filter(|_| is_named))
    }

    /// Whether any policy may see a trimmed object.
    pub fn selects(&self, object: &Object) -> bool {
        self.spec_for(&object.key.kind, |_| true).is_some_and(|spec| spec.selects(object))
    }
}

/// What to list and watch of one kind: the narrowest list that serves every policy.
///
/// After a swap, a kind whose `WatchSpec` is no longer equal must be relisted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WatchSpec {
    pub(crate) api: ApiResource,
    pub(crate) namespace: Option<Arc<str>>,
    /// A policy names a namespace, so the user's choice of another must not narrow the list.
    pub(crate) has_explicit_namespace: bool,
    pub(crate) labels: Selector,
    pub(crate) fields: Projection,
    /// The fields by which policies select.
    pub(crate) indexes: BTreeSet<Arc<str>>,
    /// False for a kind that has only uncached reads. Files must answer those too, so it is still stored.
    pub(crate) needs_list: bool,
}

impl WatchSpec {
    /// What to watch.
    pub fn resource(&self) -> &ApiResource {
        &self.api
    }

    /// `None` for all namespaces, and for a cluster-scoped kind.
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref().filter(|_| self.api.namespaced)
    }

    /// The label selector, as `kubectl -l` takes it. It may be empty.
    pub fn label_selector(&self) -> String {
        self.labels.to_string()
    }

    pub(crate) fn of(usage: &Usage) -> Self {
        let mut fields = Projection::of(&usage.fields);
        // The host tests these fields itself, so they are stored even where the policy is not shown them.
        let conditions = usage.judge.iter().flat_map(|filter| &filter.0);
        let indexed = usage.indexes.iter().map(ToString::to_string);
        let filtered_fields: Vec<String> = conditions.map(|condition| condition.path.clone()).chain(indexed).collect();
        if !filtered_fields.is_empty() {
            fields.merge(&Projection::of(&filtered_fields));
        }
        Self {
            api: usage.api.clone(),
            namespace: usage.namespace.clone(),
            has_explicit_namespace: usage.namespace.is_some(),
            labels: usage.labels.clone(),
            fields,
            indexes: usage.indexes.iter().cloned().collect(),
            needs_list: usage.is_listed(),
        }
    }

    /// Widens the list so that it serves another policy too.
    pub(crate) fn merge(&mut self, other: &Self) {
        if self.namespace != other.namespace {
            self.namespace = None;
        }
        self.labels.0.retain(|requirement| other.labels.0.contains(requirement));
        self.fields.merge(&other.fields);
        self.indexes.extend(other.indexes.iter().cloned());
        if self.api.is_guessed && !other.api.is_guessed {
            self.api = other.api.clone();
        }
        self.needs_list |= other.needs_list;
        self.has_explicit_namespace |= other.has_explicit_namespace;
        let versions = &mut self.api.versions;
        if versions.is_empty() {
            versions.clone_from(&other.api.versions);
        } else if versions.iter().any(|version| other.api.versions.contains(version)) {
            versions.retain(|version| other.api.versions.contains(version));
        }
    }

    /// Whether a list made for this also serves another.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let mut merged = self.clone();
        merged.merge(other);
        merged == *self
    }

    /// Whether a trimmed object is in the namespace and has the labels.
    pub(crate) fn selects(&self, object: &Object) -> bool {
        self.namespaces().includes(object.key.namespace.as_deref()) && object.has_labels(&self.labels)
    }

    /// The namespace in which an object would be stored, given the one that its file names.
    pub(crate) fn resolve_namespace(&self, named: Option<Arc<str>>) -> Option<Arc<str>> {
        self.namespaces().of_object(named)
    }

    pub(crate) fn namespaces(&self) -> NamespaceScope<'_> {
        NamespaceScope { is_namespaced: self.api.known_scope(), declared: self.namespace.as_ref() }
    }

    /// Cuts an object down to the declared fields, and resolves its namespace.
    pub(crate) fn trim(&self, mut object: Object) -> Object {
        if !object.trimmed {
            object.key.namespace = self.resolve_namespace(object.key.namespace.take());
            // The objects of a kind share one copy of its name.
            if !self.api.kind.is_any() {
                object.key.kind = self.api.kind.clone();
            }
            object.latest_status_time = object.latest_status_time.or_else(|| latest_status_time(&object.json));
            object.json = self.fields.apply(&object.json);
            object.trimmed = true;
        }
        object
    }
}

/// Controllers stamp these fields as they write, so the input is no older than any of them.
fn latest_status_time(json: &str) -> Option<i64> {
    const KEY_STARTS: [&str; 3] = ["\"lastHeartbeat", "\"lastTransition", "\"lastUpdate"];
    static KEY_END: LazyLock<Finder> = LazyLock::new(|| Finder::new("Time\":\""));

    let times = KEY_END.find_iter(json.as_bytes()).filter_map(|index| {
        let (before, after) = json.split_at_checked(index)?;
        let (time, _) = after.get(KEY_END.needle().len()..)?.split_once('"')?;
        KEY_STARTS.iter().any(|start| before.ends_with(start)).then_some(time)
    });
    times.max()?.parse().ok().map(Timestamp::as_microsecond)
}
