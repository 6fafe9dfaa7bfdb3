use std::{collections::BTreeMap, sync::Arc, sync::LazyLock};

use jiff::Timestamp;
use memchr::memmem::Finder;

use super::{Api, Manifest, Selector, Usage};
use crate::{
    json::Projection,
    model::{Kind, Object},
};

/// All that the loaded policies want of an input, so that sources can skip the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wanted {
    /// The kinds whose objects are kept.
    pub kinds: BTreeMap<Kind, WantedKind>,
    /// How the log messages that somebody reads start.
    pub log_messages: Vec<String>,
    /// The kinds whose audit entries somebody reads, each with a verb.
    pub audited: Vec<(Api, String)>,
}

/// The narrowest list that serves every policy.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WantedKind {
    pub api: Api,
    pub namespace: Option<Arc<str>>,
    /// Somebody names a namespace, so the user's choice of another must not narrow the list.
    pub pinned: bool,
    pub labels: Selector,
    pub fields: Projection,
    /// Somebody needs it listed. Otherwise it is only read fresh, which files must answer too.
    pub listed: bool,
}

impl Wanted {
    pub fn by<'a>(manifests: impl IntoIterator<Item = &'a Manifest>) -> Self {
        let mut wanted = Self::default();
        for usage in manifests.into_iter().flat_map(|manifest| &manifest.kinds) {
            wanted.log_messages.extend(usage.logs.iter().map(|log| log.message.clone()));
            wanted.audited.extend(usage.audit_verbs.iter().map(|verb| (usage.api.clone(), verb.clone())));
            if usage.is_listed() || usage.read_fresh {
                let own = WantedKind::by(usage);
                wanted.kinds.entry(usage.api.kind.clone()).and_modify(|kind| kind.widen(&own)).or_insert(own);
            }
        }
        wanted
    }

    /// Cuts an object down to what is wanted of it, if its kind is wanted at all.
    pub fn trim(&self, object: Object) -> Option<Object> {
        self.kinds.get(&object.key.kind).map(|kind| kind.trim(object))
    }
}

impl WantedKind {
    pub fn by(usage: &Usage) -> Self {
        let mut fields = Projection::of(&usage.fields);
        let tested: Vec<_> = usage.judge.iter().flat_map(|filter| &filter.0).map(|test| test.path.clone()).collect();
        if !tested.is_empty() {
            fields.merge(&Projection::of(&tested));
        }
        let (api, namespace, labels) = (usage.api.clone(), usage.namespace.clone(), usage.labels.clone());
        Self { api, pinned: namespace.is_some(), namespace, labels, fields, listed: usage.is_listed() }
    }

    pub fn widen(&mut self, other: &Self) {
        self.namespace.take_if(|own| Some(&*own) != other.namespace.as_ref());
        self.labels.0.retain(|requirement| other.labels.0.contains(requirement));
        self.fields.merge(&other.fields);
        self.listed |= other.listed;
        self.pinned |= other.pinned;
        let shared: Vec<_> = self.api.versions.iter().filter(|it| other.api.versions.contains(it)).cloned().collect();
        if self.api.versions.is_empty() {
            self.api.versions.clone_from(&other.api.versions);
        } else if !shared.is_empty() {
            self.api.versions = shared;
        }
    }

    /// Whether a list made for this also serves another.
    pub fn covers(&self, other: &Self) -> bool {
        let mut both = self.clone();
        both.widen(other);
        both == *self
    }

    /// Whether a trimmed object is in the namespace and has the labels that somebody wants.
    pub fn selects(&self, object: &Object) -> bool {
        self.namespace.as_ref().is_none_or(|own| object.key.namespace.as_ref() == Some(own))
            && self.labels.matches(object)
    }

    /// The namespace that an object would be stored in, whatever its file says.
    pub fn place(&self, written: Option<Arc<str>>) -> Option<Arc<str>> {
        self.api.namespaced.then(|| written.or_else(|| self.namespace.clone()).unwrap_or_else(|| "default".into()))
    }

    /// Cuts an object down to the wanted fields, and settles its namespace.
    pub fn trim(&self, mut object: Object) -> Object {
        if !object.trimmed {
            object.key.namespace = self.place(object.key.namespace.take());
            object.key.kind = self.api.kind.clone();
            object.written = object.written.or_else(|| newest_status_time(&object.json));
            object.json = self.fields.apply(&object.json);
            object.trimmed = true;
        }
        object
    }
}

/// Controllers stamp these fields as they write, so the input is no older than any of them.
fn newest_status_time(json: &str) -> Option<i64> {
    static TIME: LazyLock<Finder> = LazyLock::new(|| Finder::new("Time\":\""));
    let stamps = TIME.find_iter(json.as_bytes()).filter_map(|at| {
        let (key, value) = (json.get(..at)?, json.get(at + TIME.needle().len()..)?);
        let stamped = ["\"lastHeartbeat", "\"lastTransition", "\"lastUpdate"].iter().any(|name| key.ends_with(name));
        value.split_once('"').filter(|_| stamped).map(|(time, _)| time)
    });
    stamps.max()?.parse().ok().map(Timestamp::as_microsecond)
}
