//! Failure domains: those that the set lists, and the one that a config lies in.

use serde_json::{Value, json};

use crate::{
    cluster::Cluster,
    config,
    json::{Json, sorted_entries, visit_leaves},
    kinds::{
        Editable, Machine,
        paths::{DOMAINS, PLATFORM},
    },
    provider::{FieldError, Provider, ProviderError},
    release,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FailureDomain {
    /// The decoded entry of `failureDomains`.
    pub entry: Value,
    /// How the operator prints the domain. Empty for the empty domain, which sorts first.
    sort_key: String,
}

impl FailureDomain {
    /// The domain of a config with no placement in it.
    pub fn empty() -> Self {
        Self { entry: json!({}), sort_key: String::new() }
    }

    /// The domain of another platform's config. It has no fields, yet it does not equal the empty domain.
    pub fn other_platform() -> Self {
        Self { entry: json!({}), sort_key: "FailureDomain{}".into() }
    }

    pub fn is_empty(&self) -> bool {
        self.entry == json!({})
    }

    /// The values alone, for a message: `us-east-1a/subnet-0a1b`.
    pub fn label(&self) -> String {
        let mut values = Vec::new();
        visit_leaves(&self.entry, "", &mut |path, value| {
            let is_discriminator = path.ends_with("/type") || path.contains("/filters/") && path.ends_with("/name");
            if let Some(text) = value.as_str()
                && !is_discriminator
            {
                values.push(text.to_owned());
            }
        });
        if values.is_empty() { "(none)".into() } else { values.join("/") }
    }

    pub fn insert_sorted(self, sorted: &mut Vec<Self>) {
        sorted.insert(sorted.partition_point(|other| other.sort_key <= self.sort_key), self);
    }

    /// Removes duplicates, and sorts as the operator does.
    pub fn sorted_distinct(domains: Vec<Self>) -> Vec<Self> {
        let mut sorted = Vec::new();
        for domain in domains {
            if !sorted.contains(&domain) {
                domain.insert_sorted(&mut sorted);
            }
        }
        sorted
    }
}

impl Cluster<'_> {
    pub fn machine_domain(&self, machine: &Editable<Machine>) -> Result<FailureDomain, ProviderError> {
        let Some(config) = self.machine_config(machine)? else { return Ok(FailureDomain::other_platform()) };
        match self.extract_domain(&config.value) {
            Err(ProviderError::Invalid(error)) => Err(error.moved_to(machine).into()),
            result => result,
        }
    }

    pub fn extract_domain(&self, config: &Value) -> Result<FailureDomain, ProviderError> {
        let Some(provider) = self.provider else { return Ok(FailureDomain::empty()) };
        let entry = provider.extract_domain(config, &self.context)?;
        Ok(self.parse_domain(provider, &entry)?)
    }

    pub fn parse_domain(&self, provider: &dyn Provider, entry: &Value) -> Result<FailureDomain, FieldError> {
        let platform = provider.platform();
        let decoded = config::decode(entry, platform.domain_fields, self.release())
            .map_err(|error| FieldError::in_set(DOMAINS, format!("in a failure domain, {}", error.cause)))?;
        let mut domain = FailureDomain { entry: decoded.value, sort_key: String::new() };
        if !domain.is_empty() {
            domain.sort_key = format!("{}FailureDomain{{{}}}", platform.name, provider.domain_sort_key(&domain.entry));
        }
        Ok(domain)
    }

    /// The path of the set's list of failure domains.
    pub fn domains_path(&self) -> String {
        let platform = self.provider.map_or("", |provider| provider.platform().name);
        format!("{DOMAINS}/{}", platform.to_ascii_lowercase())
    }

    /// The failure domains that the set lists, in its order.
    pub fn listed_domains(&self) -> Result<Vec<FailureDomain>, FieldError> {
        let platform = self.set.platform();
        if platform.is_empty() {
            return Ok(Vec::new());
        }
        let release = self.release();
        let Some(provider) = self.provider.filter(|provider| release.has(provider.platform().domains_since)) else {
            let cause = format!("OpenShift {release} has no failure domains on `{platform}`");
            return Err(FieldError::in_set(PLATFORM, cause).help("remove `failureDomains`"));
        };
        let path = self.domains_path();
        // On these platforms an empty list means the same as no `failureDomains`.
        let may_be_empty = ["AWS", "Azure", "GCP"].contains(&platform) && self.set.has(&path);
        if self.set.items(&path).is_empty() && !may_be_empty {
            let cause = format!("`failureDomains` names `{platform}` and lists no domain");
            return Err(
                FieldError::in_set(PLATFORM, cause).help("list the failure domains, or remove `failureDomains`")
            );
        }
        self.set.items(&path).iter().map(|entry| self.parse_domain(provider, entry)).collect()
    }

    /// Fills a failure domain's blanks from the domain that the template lies in.
    pub fn complete_domain(
        &self,
        domain: &FailureDomain,
        template_domain: &FailureDomain,
    ) -> Result<FailureDomain, FieldError> {
        match self.provider {
            Some(provider) if self.release().has(release::PARTIAL_DOMAINS) => {
                let mut entry = template_domain.entry.clone();
                merge(&mut entry, &domain.entry);
                self.parse_domain(provider, &entry)
            }
            _ => Ok(domain.clone()),
        }
    }

    /// [`complete_domain`](Self::complete_domain) for each of several.
    pub fn complete_domains(
        &self,
        domains: &[FailureDomain],
        template_domain: &FailureDomain,
    ) -> Result<Vec<FailureDomain>, FieldError> {
        domains.iter().map(|domain| self.complete_domain(domain, template_domain)).collect()
    }
}

/// Writes the fields of `overrides` over those of `base`. A union, which has a `type`, is taken whole.
fn merge(base: &mut Value, overrides: &Value) {
    match base {
        Value::Object(fields) if overrides.is_object() && !overrides.has("/type") => {
            for (key, value) in sorted_entries(overrides) {
                merge(fields.entry(key).or_insert(Value::Null), value);
            }
        }
        _ => *base = overrides.clone(),
    }
}
