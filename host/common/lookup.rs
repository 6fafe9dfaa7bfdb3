//! The rules of lookups: which namespace one means, what a policy may see, and what matches.

use std::{borrow::Cow, sync::Arc};

use super::{json, text::quote_for_shell};

/// The most conditions that one lookup may select by. The search is not interrupted, so its size is bounded instead.
pub(crate) const MAX_CONDITIONS: usize = 64;

/// The namespaces in which a policy sees one kind.
#[derive(Clone, Copy)]
pub(crate) struct NamespaceScope<'a> {
    /// `None` where that is not known, as for a wildcard.
    pub is_namespaced: Option<bool>,
    /// The only namespace that the policy sees, if it declares one.
    pub declared: Option<&'a Arc<str>>,
}

impl NamespaceScope<'_> {
    /// The namespace that an object would be stored in, given the one that its file names.
    pub fn of_object(self, written: Option<Arc<str>>) -> Option<Arc<str>> {
        match self.is_namespaced {
            Some(true) => Some(written.or_else(|| self.declared.cloned()).unwrap_or_else(|| "default".into())),
            Some(false) => None,
            None => written,
        }
    }

    /// The namespace that a lookup searches. `None` means all, which only a list can.
    pub fn of_lookup(self, requested: Option<Arc<str>>, by_name: bool) -> Option<Arc<str>> {
        if !by_name && requested.is_none() && self.declared.is_none() { None } else { self.of_object(requested) }
    }

    /// Whether the policy may see this namespace.
    pub fn includes(self, namespace: Option<&str>) -> bool {
        self.declared.is_none_or(|declared| Some(&**declared) == namespace)
    }
}

/// Whether an object's `status.conditions` has any of these pairs of a type and a status.
pub(crate) fn has_condition(object: &str, any: &[(String, String)]) -> bool {
    json::members(json::pointer(object, "/status/conditions").unwrap_or_default()).any(|(_, condition)| {
        let (mut own_type, mut own_status) = Default::default();
        for (key, value) in json::members(condition) {
            match key {
                "\"type\"" => own_type = json::text(value),
                "\"status\"" => own_status = json::text(value),
                _ => {}
            }
        }
        any.iter().any(|(r#type, status)| *r#type == own_type && *status == own_status)
    })
}

/// The text of each value at a JSON Pointer, in which a `*` step stands for every item or key. Nulls are left out.
pub(crate) fn field_values<'a>(object: &'a str, path: &str) -> Vec<Cow<'a, str>> {
    let mut found = vec![object];
    for step in path.split('/').skip(1) {
        found = match step {
            "*" => found.into_iter().flat_map(json::members).map(|(_, value)| value).collect(),
            key => found.into_iter().filter_map(|parent| json::pointer(parent, &format!("/{key}"))).collect(),
        };
    }
    found.into_iter().filter(|value| *value != "null").map(json::text).collect()
}

/// Says that the input lacks a kind, and how to collect it. `resource` is the kind as `oc get` takes it.
pub(crate) fn not_collected_message(
    kind: &str,
    resource: &str,
    is_namespaced: bool,
    namespace: Option<&str>,
) -> String {
    let (place, flag) = match namespace {
        Some(namespace) => (format!(" in `{namespace}`"), format!(" -n {}", quote_for_shell(namespace))),
        None if is_namespaced => (String::new(), " -A".into()),
        None => (String::new(), String::new()),
    };
    format!("the input holds no {kind}{place}; add it with `oc get {resource}{flag} -o yaml`")
}
