//! The test host's objects, and its answers to lookups.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{
    stored::{GroupKind, ObjectKey, StoredObject},
    view::View,
};
use crate::{
    common::{listed::ListedNamespaces, lookup, selector::Selector},
    declaration::Declaration,
    host::Host,
    line::Line,
    object::{RawChange, RawObject, Reference},
    policy::Policy,
    resource::Api,
    stop::{Cause, Unknown},
    time::Time,
};

#[derive(Default)]
pub(super) struct Cluster {
    views: BTreeMap<GroupKind, View>,
    objects: BTreeMap<ObjectKey, StoredObject>,
    listed: BTreeMap<GroupKind, ListedNamespaces>,
    complete: BTreeSet<GroupKind>,
    /// For each object with a proposed change, the copy that the cluster holds.
    stored_copies: BTreeMap<ObjectKey, Option<StoredObject>>,
    /// The stored and the proposed side of the request under review.
    pub request: Option<[Option<StoredObject>; 2]>,
    /// The kinds whose lookups fail, and why.
    pub unavailable: BTreeMap<GroupKind, Cause>,
    /// Every declared parameter, and its value or default.
    pub parameters: BTreeMap<String, Option<String>>,
    /// In the order in which each was last logged.
    pub lines: Vec<Line>,
    pub time: Option<Time>,
    /// The start of the clock, or the last gap.
    pub known_from: Option<Time>,
    /// When each indexed field of each object last changed.
    changed_at: BTreeMap<(ObjectKey, &'static str), Option<Time>>,
    pub has_excerpts: bool,
    pub is_live: bool,
    pub is_covered: bool,
}

/// The arguments that all lookups share.
struct Lookup<'a> {
    api: &'a Api,
    namespace: Option<&'a str>,
    name: Option<&'a str>,
    fresh: bool,
}

impl Cluster {
    pub fn new(policy: &Policy) -> Self {
        let declarations = Declaration::group(&policy.usages);
        let parameters = policy.parameters.iter();
        Self {
            views: declarations.iter().map(|declaration| (declaration.api.into(), View::new(declaration))).collect(),
            parameters: parameters.map(|declared| (declared.name.into(), declared.default.map(Into::into))).collect(),
            ..Self::default()
        }
    }

    pub fn view(&self, object: &StoredObject) -> Option<&View> {
        self.view_of(&object.reference)
    }

    fn view_of(&self, object: &Reference) -> Option<&View> {
        let wildcard = || self.views.values().find(|view| view.api.is_kind_of(object));
        self.views.get(&ObjectKey::from(object).kind).or_else(wildcard)
    }

    /// Reads an object, and puts it in the namespace where it would be stored.
    pub fn read(&self, object: &Value) -> StoredObject {
        let mut object = StoredObject::new(object);
        if let Some(view) = self.view(&object) {
            object.reference.namespace = view.scope().of_object(object.key().namespace).as_deref().map(Into::into);
        }
        object
    }

    pub fn stored(&self, key: &ObjectKey) -> Option<&StoredObject> {
        self.objects.get(key)
    }

    /// Returns the copy that it replaces. As in files, one object of a kind in a namespace stands for a list of them.
    pub fn insert(&mut self, object: StoredObject) -> Option<StoredObject> {
        let key = object.key();
        self.listed.entry(key.kind.clone()).or_default().insert(key.namespace.as_ref());
        let is_proposal = self.whole(&object).proposal;
        for path in self.view(&object).map(|view| view.indexes.clone()).unwrap_or_default() {
            let earlier = self.objects.get(&key).map(|old| lookup::field_values(&old.json, path));
            if earlier != Some(lookup::field_values(&object.json, path)) {
                self.changed_at.insert((key.clone(), path), self.time);
            }
        }
        let old = self.objects.insert(key.clone(), object);
        if is_proposal {
            self.stored_copies.entry(key).or_insert_with(|| old.clone());
        } else {
            self.stored_copies.remove(&key);
            if key.namespace.is_none() {
                self.complete.insert(key.kind);
            }
        }
        old
    }

    pub fn propose_deletion(&mut self, key: &ObjectKey) {
        if let Some(old) = self.objects.remove(key) {
            self.stored_copies.entry(key.clone()).or_insert(Some(old));
        }
    }

    pub fn remove(&mut self, key: &ObjectKey) -> Option<StoredObject> {
        self.listed.entry(key.kind.clone()).or_default().insert(key.namespace.as_ref());
        self.stored_copies.remove(key);
        self.objects.remove(key)
    }

    pub fn finish_list(&mut self, kind: GroupKind) {
        self.complete.insert(kind.clone());
        self.unavailable.remove(&kind);
        self.listed.entry(kind).or_default().insert(None);
    }

    /// The whole object, against which the host tests filters.
    pub fn whole(&self, object: &StoredObject) -> RawObject {
        RawObject {
            reference: object.reference.clone(),
            json: object.json.clone(),
            proposal: !self.has_excerpts && object.is_proposal,
            excerpt: self.has_excerpts,
            fresh: false,
        }
    }

    /// Leaves only the fields that the policy declares.
    pub fn project(&self, object: RawObject) -> RawObject {
        match self.view_of(&object.reference) {
            Some(view) => RawObject { json: view.fields.project(&object.json), ..object },
            None => object,
        }
    }

    fn look_up(&self, request: Lookup, matches: impl Fn(&StoredObject) -> bool) -> Result<Vec<RawObject>, Unknown> {
        let Lookup { api, namespace, name, fresh } = request;
        let kind = GroupKind::from(api);
        let view = match self.views.get(&kind) {
            Some(view) if view.allows(name, fresh) => view,
            #[allow(clippy::panic, reason = "the real host ends the call, so the test should fail")]
            _ => panic!("the policy did not declare this lookup of {}", api.kind),
        };
        let namespace = view.scope().of_lookup(namespace.map(Into::into), name.is_some());
        if !view.scope().includes(namespace.as_deref()) {
            let message = format!("the policy sees {} objects in one namespace only", api.kind);
            return Err(Unknown { cause: Cause::Forbidden, message });
        }
        if let Some(&cause) = self.unavailable.get(&kind) {
            return Err(Unknown { cause, message: format!("{} is unknown: {cause:?}", api.kind) });
        }

        let is_asked_for = |key: &ObjectKey| {
            key.kind == kind
                && (namespace.is_none() || key.namespace == namespace)
                && name.is_none_or(|name| key.name == name)
        };
        let found = self.objects.iter().filter(|(key, object)| is_asked_for(key) && matches(object));
        let found: Vec<_> = found.map(|(_, object)| object).collect();
        let is_listed = self.listed.get(&kind).is_some_and(|listed| listed.covers(namespace.as_deref()));
        let found_by_name = name.is_some() && !found.is_empty();
        if !is_listed && !found_by_name {
            let resource =
                if api.group.is_empty() { api.plural.into() } else { format!("{}.{}", api.plural, api.group) };
            let message = lookup::not_collected_message(api.kind, &resource, api.namespaced, namespace.as_deref());
            return Err(Unknown { cause: Cause::NotCollected, message });
        }
        let visible = found.into_iter().filter(|object| view.selects(object));
        Ok(visible
            .map(|object| RawObject { fresh: fresh && self.is_live, ..self.project(self.whole(object)) })
            .collect())
    }
}

impl Host for Cluster {
    fn get(&self, api: &Api, namespace: Option<&str>, name: &str, fresh: bool) -> Result<Option<RawObject>, Unknown> {
        Ok(self.look_up(Lookup { api, namespace, name: Some(name), fresh }, |_| true)?.pop())
    }

    fn select(&self, api: &Api, namespace: Option<&str>, labels: &str, fresh: bool) -> Result<Vec<RawObject>, Unknown> {
        let selector: Selector = labels.parse().map_err(|message| Unknown { cause: Cause::Failed, message })?;
        self.look_up(Lookup { api, namespace, name: None, fresh }, |object| object.matches(&selector))
    }

    fn select_by_condition(
        &self,
        api: &Api,
        namespace: Option<&str>,
        any: &[(&str, &str)],
    ) -> Result<Vec<RawObject>, Unknown> {
        assert!(any.len() <= lookup::MAX_CONDITIONS, "the policy selected by too many conditions");
        let any: Vec<_> = any.iter().map(|&(r#type, status)| (r#type.into(), status.into())).collect();
        // The host stores only declared fields, so undeclared conditions match nothing.
        let has_condition = |object: &StoredObject| lookup::has_condition(&self.project(self.whole(object)).json, &any);
        self.look_up(Lookup { api, namespace, name: None, fresh: false }, has_condition)
    }

    fn select_by_field(
        &self,
        api: &Api,
        namespace: Option<&str>,
        path: &str,
        value: &str,
    ) -> Result<Vec<RawObject>, Unknown> {
        let is_indexed = self.views.get(&api.into()).is_some_and(|view| view.indexes.contains(&path));
        assert!(is_indexed, "the policy did not declare an index on {path} of {}", api.kind);
        let has_value = |object: &StoredObject| lookup::field_values(&object.json, path).iter().any(|own| own == value);
        self.look_up(Lookup { api, namespace, name: None, fresh: false }, has_value)
    }

    fn unchanged_since(&self, object: &Reference, path: &str) -> Option<Time> {
        let indexed = self.view_of(object).and_then(|view| view.indexes.iter().find(|indexed| **indexed == path));
        assert!(indexed.is_some(), "the policy did not declare an index on {path} of {}", object.kind);
        let key = ObjectKey::from(object);
        lookup::field_values(&self.objects.get(&key)?.json, path).first()?;
        (*self.changed_at.get(&(key, *indexed?))?).max(self.known_from)
    }

    fn changes(&self, api: &Api) -> Vec<RawChange> {
        let kind = GroupKind::from(api);
        assert!(self.views.contains_key(&kind), "the policy did not declare {}", api.kind);
        let sides: Vec<_> = match &self.request {
            Some([stored, proposed]) => vec![[stored.as_ref(), proposed.as_ref()]],
            None => self.stored_copies.iter().map(|(key, stored)| [stored.as_ref(), self.objects.get(key)]).collect(),
        };
        let is_visible = |object: &&StoredObject| {
            object.key().kind == kind && self.view(object).is_some_and(|view| view.selects(object))
        };
        sides
            .into_iter()
            .map(|sides| sides.map(|side| side.filter(is_visible).map(|object| self.project(self.whole(object)))))
            .filter(|sides| sides.iter().any(Option::is_some))
            .map(|[stored, proposed]| RawChange { stored, proposed })
            .collect()
    }

    fn is_complete(&self, api: &Api) -> bool {
        let kind = GroupKind::from(api);
        assert!(self.views.contains_key(&kind), "the policy did not declare {}", api.kind);
        self.complete.contains(&kind) && !self.unavailable.contains_key(&kind)
    }

    fn lines(&self) -> Vec<Line> {
        self.lines.clone()
    }

    fn parameter(&self, name: &str) -> Option<String> {
        let value = self.parameters.get(name);
        assert!(value.is_some(), "the policy did not declare the parameter {name}");
        value.cloned().flatten()
    }

    fn is_covered(&self, _rule: &str) -> bool {
        self.is_covered
    }

    fn log(&self, line: &str) {
        eprintln!("{line}");
    }
}
