//! Refuses a manifest whose names could do harm, or that asks for what no policy may have.

use std::collections::HashSet;

use super::{
    manifest::{Manifest, Usage},
    names::{is_dns_label, is_dns_subdomain},
};
use crate::model::carries_other_kind;

const MAX_VERSION_LEN: usize = 64;
const MAX_POINTER_DEPTH: usize = 64;
/// Requests to these hold credentials, or no object that a policy could judge.
const UNREVIEWABLE_SUBRESOURCES: [&str; 3] = ["binding", "proxy", "token"];

impl Manifest {
    /// Names from a manifest end up in URLs, RBAC rules, metrics and file names, so each is held to its form.
    pub fn validate(&self) -> Result<(), String> {
        if !is_dns_label(&self.name) {
            return Err(format!("its name `{}` is not a DNS label", self.name));
        }
        if self.version.len() > MAX_VERSION_LEN || !is_alphanumeric_or(&self.version, ".+-_") {
            return Err(format!("its version `{}` is not like `1.2.3`", self.version));
        }
        let mut rule_names = HashSet::new();
        for rule in &self.rules {
            if !rule.name.split_once('/').is_some_and(|(family, name)| is_dns_label(family) && is_dns_subdomain(name)) {
                return Err(format!("its rule `{}` is not named like `family/rule`", rule.name));
            }
            if !rule_names.insert(&rule.name) {
                return Err(format!("it declares the rule `{}` twice", rule.name));
            }
        }
        if let Some(parameter) = self.parameters.iter().find(|parameter| !is_dns_label(&parameter.name)) {
            return Err(format!("its parameter `{}` is not a DNS label", parameter.name));
        }
        if let Some(name) = self.only_with.as_ref().filter(|name| self.parameter_names().all(|known| known != *name)) {
            return Err(format!("it runs only with the parameter `{name}`, which it does not declare"));
        }
        if let Some(name) = self.validated.iter().find(|name| self.parameter_names().all(|known| known != *name)) {
            return Err(format!("it validates the parameter `{name}`, which it does not declare"));
        }
        if self.collected_lines.iter().any(|text| text.trim().is_empty() || text.contains('\n')) {
            return Err("a text by which it collects lines is blank, or longer than a line".into());
        }
        let mut kinds = HashSet::new();
        for usage in &self.kinds {
            if !kinds.insert(&usage.api.kind) {
                return Err(format!("it declares the kind `{}` twice", usage.api.kind));
            }
            usage.validate()?;
        }
        Ok(())
    }
}

impl Usage {
    fn validate(&self) -> Result<(), String> {
        let api = &self.api;
        if api.kind.is_secret() || api.kind.group.is_empty() && api.plural == "secrets" {
            return Err("it asks for Secrets, which no policy may read".into());
        }
        if api.kind.is_any() && !self.only_judges_and_reviews() {
            return Err("it does more with the kind `*` than to judge and review its objects".into());
        }
        if !self.has_valid_names() {
            return Err(format!("a name in its declaration of `{}` is not one that Kubernetes allows", api.kind));
        }
        let mut subresources = self.admit.iter().map(|admit| admit.subresource.as_str());
        if let Some(subresource) = subresources.find(|subresource| UNREVIEWABLE_SUBRESOURCES.contains(subresource)) {
            return Err(format!(
                "it reviews `{}/{subresource}`, whose requests do not carry a {}",
                api.plural, api.kind
            ));
        }
        if !self.labels.0.is_empty() && self.admit.iter().any(|admit| carries_other_kind(&admit.subresource)) {
            return Err(format!("it selects {} objects by label, and reviews requests that carry none", api.kind));
        }
        if !self.admit.is_empty() {
            self.labels.validate()?;
        }
        let filters = self.judge.iter().chain(self.admit.iter().map(|admit| &admit.filter));
        let filtered_paths = filters.flat_map(|filter| &filter.0).map(|condition| condition.path.as_str());
        let indexed_paths = self.indexes.iter().map(|path| &**path);
        for path in self.fields.iter().map(String::as_str).chain(filtered_paths).chain(indexed_paths) {
            if !path.starts_with('/') || path.matches('/').count() > MAX_POINTER_DEPTH {
                return Err(format!("`{path}` is not a JSON Pointer such as `/spec/replicas`"));
            }
        }
        Ok(())
    }

    fn only_judges_and_reviews(&self) -> bool {
        let Self { api, fields, judge, admit, only_kinds, .. } = self.clone();
        let plain = Self { fields, judge, admit, only_kinds, ..Self::new(api) };
        plain == *self && self.admit.iter().all(|admit| admit.subresource.is_empty())
    }

    fn has_valid_names(&self) -> bool {
        let api = &self.api;
        let is_named = is_alphanumeric_or(&api.kind.name, "")
            && (api.kind.group.is_empty() || api.kind.group.split('.').all(is_dns_label))
            && is_dns_label(&api.plural);
        (is_named || api.kind.is_any())
            && self.only_kinds.iter().all(|pattern| pattern.contains('*') && is_alphanumeric_or(pattern, "*.-"))
            && api.versions.iter().all(|version| is_dns_label(version))
            && self.namespace.as_deref().is_none_or(is_dns_label)
            && self.admit.iter().all(|admit| admit.subresource.is_empty() || is_dns_label(&admit.subresource))
    }
}

pub(super) fn is_alphanumeric_or(word: &str, punctuation: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}
