//! The loaded policies with the configuration applied.

use std::{collections::BTreeMap, sync::Arc};

use jiff::civil::Date;

use super::{
    Config, ConfiguredPolicy, Policy, Requirements,
    names::{did_you_mean, matches},
};
use crate::model::{Problem, ProblemKind};

pub(crate) struct PolicySet {
    /// The policies that run, in order of name.
    pub enabled: Vec<Arc<ConfiguredPolicy>>,
    /// Those that are off, or have no rule that is on.
    disabled: Vec<Policy>,
    pub requirements: Requirements,
    pub config: Config,
}

impl PolicySet {
    /// Of policies with one name, the last counts.
    pub fn new(policies: impl IntoIterator<Item = Policy>, config: Config) -> Self {
        let by_name: BTreeMap<_, _> = policies.into_iter().map(|policy| (policy.name().to_owned(), policy)).collect();
        let mut enabled = Vec::new();
        let mut disabled = Vec::new();
        for policy in by_name.into_values() {
            let configured = ConfiguredPolicy::new(policy, &config);
            if configured.is_enabled() { enabled.push(Arc::new(configured)) } else { disabled.push(configured.policy) }
        }
        let requirements = Requirements::of(enabled.iter().map(|policy| &policy.manifest));
        Self { enabled, disabled, requirements, config }
    }

    /// The enabled policy of this name.
    pub fn get(&self, name: &str) -> Option<&Arc<ConfiguredPolicy>> {
        self.enabled.iter().find(|policy| *policy.name == *name)
    }

    /// Every loaded policy, whether it runs or not.
    pub fn loaded(&self) -> impl Iterator<Item = &Policy> {
        self.enabled.iter().map(|configured| &configured.policy).chain(&self.disabled)
    }

    /// Compiles the enabled policies, so that no event or request waits for that.
    pub fn compile(&self) -> Result<(), Problem> {
        self.enabled.iter().try_for_each(|configured| configured.policy.compile())
    }

    /// Settings that have no effect. They are not errors, since a policy may be unloaded and its settings kept.
    pub fn notices(&self, today: Date) -> Vec<Problem> {
        let config = &self.config;
        let manifests = || self.loaded().map(Policy::manifest);
        let policies: Vec<&str> = self.loaded().map(Policy::name).collect();
        let rules: Vec<&str> = manifests().flat_map(|manifest| manifest.rule_names()).collect();
        let parameters: Vec<&str> = manifests().flat_map(|manifest| manifest.parameter_names()).collect();

        let mut notices = Vec::new();
        let mut check = |what: &str, name: &str, known: &[&str]| {
            if !known.iter().any(|known| matches(name, known)) {
                let message = format!("the settings name the {what} `{name}`, which is not among those loaded");
                let help = did_you_mean(name, known.iter().copied());
                notices.push(Problem { help, ..Problem::new(ProblemKind::Config, message) });
            }
        };
        for name in config.policies.keys() {
            check("policy", name, &policies);
        }
        let parameters_of_policies = config.policies.values().flat_map(|settings| settings.parameters.keys());
        for name in config.parameters.keys().chain(parameters_of_policies) {
            check("parameter", name, &parameters);
        }
        for name in config.enable.iter().chain(&config.skip).chain(config.waivers.rules()) {
            check("rule", name, &rules);
        }
        notices.extend(config.waivers.expiry_notices(today));
        notices
    }
}

/// A line of `policy list` and of `/policies`.
#[cfg(feature = "server")]
#[derive(Debug, serde::Serialize)]
pub(crate) struct PolicyStatus {
    pub name: String,
    pub version: String,
    pub digest: String,
    pub mode: super::config::Mode,
    pub origin: String,
    pub summary: String,
}

#[cfg(feature = "server")]
impl PolicySet {
    /// Every loaded policy, in order of name.
    pub fn statuses(&self) -> Vec<PolicyStatus> {
        let status = |policy: &Policy| PolicyStatus {
            name: policy.name().into(),
            version: policy.version().into(),
            digest: policy.digest().to_string(),
            mode: self.get(policy.name()).map_or(super::config::Mode::Off, |configured| configured.mode),
            origin: policy.origin().into(),
            summary: policy.manifest().summary.clone(),
        };
        let mut statuses: Vec<_> = self.loaded().map(status).collect();
        statuses.sort_by(|a, b| a.name.cmp(&b.name));
        statuses
    }
}
