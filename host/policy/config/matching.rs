//! Which objects a policy judges and reviews. Its lookups see the others too.

use serde::Deserialize;

use crate::{
    common::selector::Selector,
    model::{GroupKind, Object, ObjectKey},
    policy::{
        kinds::names_kind,
        names::{is_dns_label, matches_any},
    },
};

/// The objects that a policy judges and reviews. All parts must hold. Those about namespaces let a cluster-scoped object
/// pass, and take a Namespace to be in itself.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a map that says which objects match")]
pub(crate) struct Match {
    /// Only these kinds, such as `Deployment` or `Certificate.cert-manager.io`. `*` matches anything.
    pub kinds: Option<Vec<String>>,
    /// Only these namespaces. `*` matches anything.
    pub namespaces: Option<Vec<String>>,
    /// Not these namespaces. `*` matches anything.
    pub excluded_namespaces: Vec<String>,
    /// Only namespaces with these labels, as `kubectl -l` takes them.
    #[cfg_attr(feature = "cli", schemars(with = "String"))]
    pub namespace_selector: Selector,
    /// Only objects with these labels, as `kubectl -l` takes them.
    #[cfg_attr(feature = "cli", schemars(with = "String"))]
    pub label_selector: Selector,
    /// Also review requests in `kube-system` and in the gate's own namespace, as naming them in `namespaces` does.
    pub include_system_namespaces: bool,
}

impl Match {
    /// Refuses what could only be a mistake, since a match that nothing meets would turn a policy off unseen.
    pub fn validate(&self) -> Result<(), String> {
        for (key, list) in [("kinds", &self.kinds), ("namespaces", &self.namespaces)] {
            if list.as_ref().is_some_and(Vec::is_empty) {
                return Err(format!("its match has an empty list of `{key}`, so nothing would match"));
            }
        }
        let mut namespaces = self.namespaces.iter().flatten().chain(&self.excluded_namespaces);
        if let Some(pattern) = namespaces.find(|pattern| !is_dns_label(&pattern.replace('*', "x"))) {
            return Err(format!(
                "its match has `{pattern}`, which is neither a namespace nor a pattern such as `shop-*`"
            ));
        }
        let is_excluded = |name: &String| matches_any(&self.excluded_namespaces, name);
        if self.namespaces.as_ref().is_some_and(|names| names.iter().all(is_excluded)) {
            return Err("its match excludes all the `namespaces` that it names, so nothing would match".into());
        }
        self.namespace_selector.validate().and_then(|()| self.label_selector.validate())
    }

    pub fn includes_kind(&self, kind: &GroupKind) -> bool {
        self.kinds.as_ref().is_none_or(|kinds| kinds.iter().any(|pattern| names_kind(pattern, kind)))
    }

    /// Whether an object's kind and namespace match. Labels are tested apart.
    pub fn includes(&self, object: &ObjectKey) -> bool {
        self.includes_kind(&object.kind)
            && namespace_of(object).is_none_or(|namespace| {
                self.namespaces.as_ref().is_none_or(|patterns| matches_any(patterns, namespace))
                    && !matches_any(&self.excluded_namespaces, namespace)
            })
    }

    /// Whether an object's own labels match. Those of its namespace take a lookup.
    pub fn includes_labels(&self, object: &Object) -> bool {
        object.has_labels(&self.label_selector)
            && (!object.key.kind.is_namespace() || object.has_labels(&self.namespace_selector))
    }
}

/// The namespace that an object counts as being in.
pub(crate) fn namespace_of(object: &ObjectKey) -> Option<&str> {
    if object.kind.is_namespace() { Some(&object.name) } else { object.namespace.as_deref() }
}

impl Selector {
    /// Holds the selector to the API server's rules. One that it refuses would fail a whole webhook configuration.
    pub(in crate::policy) fn validate(&self) -> Result<(), String> {
        let is_name = |name: &str| {
            let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
            name.len() <= 63
                && name.starts_with(is_alphanumeric)
                && name.ends_with(is_alphanumeric)
                && !name.contains('/')
        };
        let is_key = |key: &str| match key.split_once('/') {
            Some((prefix, name)) => prefix.len() <= 253 && prefix.split('.').all(is_dns_label) && is_name(name),
            None => is_name(key),
        };
        for requirement in &self.0 {
            let mut values = requirement.values.iter().flatten();
            if !is_key(&requirement.key) || !values.all(|value| value.is_empty() || is_name(value)) {
                return Err(format!("its selector `{self}` has a key or a value that no label can have"));
            }
        }
        Ok(())
    }
}
