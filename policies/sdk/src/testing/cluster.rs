//! The test host's objects, and its answers to lookups.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    stored::{GroupKind, ObjectKey, StoredObject},
    view::View,
};
use crate::{
    common::{listed::ListedNamespaces, lookup, selector::Selector},
    declaration::Declaration,
    host::Host,
    object::RawObject,
    policy::Policy,
    resource::Api,
    stop::{Cause, Unknown},
};

#[derive(Default)]
pub(super) struct Cluster {
    views: BTreeMap<GroupKind, View>,
    objects: BTreeMap<ObjectKey, StoredObject>,
    listed: BTreeMap<GroupKind, ListedNamespaces>,
    /// The kinds whose lookups fail, and why.
    pub unavailable: BTreeMap<GroupKind, Cause>,
    /// Every declared parameter, and its value or default.
    pub parameters: BTreeMap<String, Option<String>>,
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
        self.views.get(&object.key().kind)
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
        self.objects.insert(key, object)
    }

    pub fn remove(&mut self, key: &ObjectKey) -> Option<StoredObject> {
        self.listed.entry(key.kind.clone()).or_default().insert(key.namespace.as_ref());
        self.objects.remove(key)
    }

    pub fn finish_list(&mut self, kind: GroupKind) {
        self.unavailable.remove(&kind);
        self.listed.entry(kind).or_default().insert(None);
    }

    /// The whole object, against which the host tests filters.
    pub fn whole(&self, object: &StoredObject) -> RawObject {
        RawObject {
            reference: object.reference.clone(),
            json: object.json.clone(),
            proposal: !self.has_excerpts && !object.has_resource_version,
            excerpt: self.has_excerpts,
            fresh: false,
        }
    }

    /// Leaves only the fields that the policy declares.
    pub fn project(&self, object: RawObject) -> RawObject {
        match self.views.get(&ObjectKey::from(&object.reference).kind) {
            Some(view) => RawObject { json: view.fields.project(&object.json), ..object },
            None => object,
        }
    }

    fn look_up(&self, request: Lookup, matches: impl Fn(&StoredObject) -> bool) -> Result<Vec<RawObject>, Unknown> {
        let Lookup { api, namespace, name, fresh } = request;
        let kind = GroupKind::from(api);
        let view = match self.views.get(&kind) {
            Some(view) if (fresh && view.allows_fresh_reads) || (!fresh && view.allows_cached_reads) => view,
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
