//! What the policy under test may see of one kind.

use std::sync::Arc;

use super::stored::StoredObject;
use crate::{
    common::{json::Projection, lookup::NamespaceScope, selector::Selector},
    declaration::Declaration,
    filter::{Filter, owned},
    resource::Api,
    usage::Role,
};

pub(super) struct View {
    pub api: Api,
    namespace: Option<Arc<str>>,
    labels: Selector,
    pub fields: Projection,
    /// The policy judges the objects that pass any of these.
    judged: Vec<Filter>,
    allows_cached_reads: bool,
    allows_fresh_reads: bool,
    fresh_names: Vec<&'static str>,
    pub indexes: Vec<&'static str>,
}

impl View {
    pub fn new(declaration: &Declaration) -> Self {
        let labels = declaration.labels().unwrap_or_default().parse();
        assert!(labels.is_ok(), "the policy declares an invalid label selector for {}", declaration.api.kind);
        let mut view = Self {
            api: *declaration.api,
            namespace: declaration.namespace().map(Into::into),
            labels: labels.unwrap_or_default(),
            fields: Projection::of(&owned(&declaration.fields())),
            judged: Vec::new(),
            allows_cached_reads: false,
            allows_fresh_reads: false,
            fresh_names: Vec::new(),
            indexes: Vec::new(),
        };
        for usage in &declaration.usages {
            match &usage.role {
                Role::ReadFresh => view.allows_fresh_reads = true,
                Role::ReadFreshNamed(name) => view.fresh_names.push(name),
                Role::Read | Role::Survey | Role::SurveyProposals => view.allows_cached_reads = true,
                Role::Index(path) => {
                    view.allows_cached_reads = true;
                    view.indexes.push(path);
                }
                Role::Judge(filters) => {
                    view.allows_cached_reads = true;
                    view.judged.extend_from_slice(filters);
                }
                _ => {}
            }
        }
        view
    }

    /// Whether the policy has declared a lookup. `name` is `None` for a selection.
    pub fn allows(&self, name: Option<&str>, fresh: bool) -> bool {
        if fresh {
            self.allows_fresh_reads || name.is_some_and(|name| self.fresh_names.contains(&name))
        } else {
            self.allows_cached_reads
        }
    }

    pub fn scope(&self) -> NamespaceScope<'_> {
        NamespaceScope {
            is_namespaced: (!self.api.is_any()).then_some(self.api.namespaced),
            declared: self.namespace.as_ref(),
        }
    }

    /// Whether the object has the declared namespace and labels.
    pub fn selects(&self, object: &StoredObject) -> bool {
        self.scope().includes(object.reference.namespace.as_deref()) && object.matches(&self.labels)
    }

    pub fn judges(&self, object: &StoredObject) -> bool {
        self.selects(object) && self.judged.iter().any(|filter| filter.0.passes(&object.json, None))
    }
}
