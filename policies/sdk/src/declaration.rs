//! What a policy declares of one kind, for its manifest and for the test host.

use std::mem::discriminant;

use crate::{
    resource::Api,
    usage::{Role, Usage},
};

/// All the usages of one kind. A policy has one view of each kind, wide enough for all of them.
pub(crate) struct Declaration<'a> {
    /// The first usage's.
    pub api: &'a Api,
    pub usages: Vec<&'a Usage>,
}

impl<'a> Declaration<'a> {
    /// One for each kind, in order of first use.
    pub fn group(usages: &'a [Usage]) -> Vec<Self> {
        let mut declarations: Vec<Self> = Vec::new();
        for usage in usages {
            match declarations.iter_mut().find(|declaration| declaration.api.same_kind(&usage.api)) {
                Some(declaration) => declaration.usages.push(usage),
                None => declarations.push(Self { api: &usage.api, usages: vec![usage] }),
            }
        }
        declarations
    }

    /// The only namespace that the policy sees, if every usage names it.
    pub fn namespace(&self) -> Option<&'static str> {
        if self.usages.iter().all(|usage| usage.api.namespace == self.api.namespace) {
            self.api.namespace
        } else {
            None
        }
    }

    /// The selector of the objects that the policy sees, if every usage names it.
    pub fn labels(&self) -> Option<&'static str> {
        if self.usages.iter().all(|usage| usage.api.labels == self.api.labels) { self.api.labels } else { None }
    }

    /// The fields that the policy sees. Empty means all.
    pub fn fields(&self) -> Vec<&'a str> {
        let mut fields = Vec::new();
        for usage in &self.usages {
            if usage.api.fields.is_empty() {
                return Vec::new();
            }
            let mut paths = usage.api.fields.to_vec();
            if let Role::Index(path) = usage.role {
                paths.push(path);
            }
            // The host does not say whose filter passed. So where several handlers have one role, the SDK tests their
            // filters again, and needs those fields too.
            let same_role = self.usages.iter().filter(|other| discriminant(&other.role) == discriminant(&usage.role));
            if same_role.count() > 1 {
                paths.extend(usage.filtered_paths());
            }
            for path in paths {
                if !fields.contains(&path) {
                    fields.push(path);
                }
            }
        }
        fields
    }
}
