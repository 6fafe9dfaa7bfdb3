//! The loaded policies and their instances, with the configuration applied.

use std::{collections::BTreeMap, sync::Arc};

use jiff::civil::Date;

use super::{
    Config, ConfiguredPolicy, Policy, Requirements,
    config::Instance,
    names::{did_you_mean, is_dns_label, matches},
};
use crate::model::{Problem, ProblemKind, Source};

pub(crate) struct PolicySet {
    /// The policies and instances that run, in order of name.
    pub enabled: Vec<Arc<ConfiguredPolicy>>,
    /// Those that are off, or have no rule that is on.
    disabled: Vec<Arc<ConfiguredPolicy>>,
    components: BTreeMap<String, Policy>,
    /// Why each of the others cannot run with its settings.
    pub errors: Vec<Problem>,
    pub requirements: Requirements,
    pub config: Config,
}

/// A policy or an instance that the settings ask for.
pub(crate) struct Candidate {
    pub name: String,
    /// The policy that it takes the place of, as an instance does.
    #[cfg_attr(not(feature = "service"), expect(dead_code, reason = "only the service keeps earlier versions"))]
    pub replaces: Option<String>,
    pub configured: Result<Arc<ConfiguredPolicy>, Problem>,
}

impl Candidate {
    /// Each policy that has no instances, and then each instance.
    pub fn all(components: &BTreeMap<String, Policy>, config: &Config) -> Vec<Self> {
        let mut candidates = Vec::new();
        for (name, policy) in components {
            if config.instances.iter().all(|instance| instance.policy != *name) {
                let configured = ConfiguredPolicy::new(policy, None, config).map(Arc::new);
                let configured = configured.map_err(|cause| unusable_settings(name, &cause, config));
                candidates.push(Self { name: name.clone(), replaces: None, configured });
            }
        }
        let mut names: foldhash::HashSet<_> = candidates.iter().map(|candidate| candidate.name.clone()).collect();
        for instance in &config.instances {
            let Instance { name, policy, source, .. } = instance;
            let configured = if names.insert(name.clone()) {
                let component = components.get(policy).ok_or_else(|| no_such_policy(policy, components));
                component.and_then(|component| ConfiguredPolicy::instance(component, instance, config))
            } else {
                Err("another policy or instance has that name".into())
            };
            let problem =
                |cause| Problem::new(ProblemKind::Config, format!("the instance `{name}` cannot run: {cause}"));
            let configured = configured.map_err(|cause| problem(cause).at(source.clone()));
            candidates.push(Self { name: name.clone(), replaces: Some(policy.clone()), configured });
        }
        candidates
    }
}

impl ConfiguredPolicy {
    /// Fails with what is wrong with the instance.
    pub fn instance(policy: &Policy, instance: &Instance, config: &Config) -> Result<Arc<Self>, String> {
        if !is_dns_label(&instance.name) {
            return Err("its name must be at most 63 lower-case letters, digits and dashes".into());
        }
        Self::new(policy, Some(instance), config).map(Arc::new)
    }
}

pub(crate) fn unusable_settings(policy: &str, cause: &str, config: &Config) -> Problem {
    Problem::new(ProblemKind::Config, format!("the policy `{policy}` cannot use its settings: {cause}"))
        .at(config.file.as_ref().map(Source::file))
}

pub(crate) fn no_such_policy(name: &str, components: &BTreeMap<String, Policy>) -> String {
    let suggestion = did_you_mean(name, components.keys().map(String::as_str)).map(|text| format!("; {text}"));
    format!("no policy called `{name}` is loaded{}", suggestion.unwrap_or_default())
}

/// Of policies with one name, the last counts.
pub(crate) fn by_name(policies: impl IntoIterator<Item = Policy>) -> BTreeMap<String, Policy> {
    policies.into_iter().map(|policy| (policy.name().to_owned(), policy)).collect()
}

impl PolicySet {
    /// Of policies with one name, the last counts.
    pub fn new(policies: impl IntoIterator<Item = Policy>, config: Config) -> Self {
        let components = by_name(policies);
        let mut configured = Vec::new();
        let mut errors = Vec::new();
        for candidate in Candidate::all(&components, &config) {
            match candidate.configured {
                Ok(policy) => configured.push(policy),
                Err(problem) => errors.push(problem),
            }
        }
        Self { errors, ..Self::of(configured, components, config) }
    }

    /// The policies must have different names.
    pub fn of(
        configured: impl IntoIterator<Item = Arc<ConfiguredPolicy>>,
        components: BTreeMap<String, Policy>,
        config: Config,
    ) -> Self {
        let (mut enabled, disabled): (Vec<_>, Vec<_>) = configured.into_iter().partition(|policy| policy.is_enabled());
        enabled.sort_by(|a, b| a.name.cmp(&b.name));
        let mut requirements = Requirements::of(enabled.iter().map(|policy| &policy.manifest));
        for policy in &enabled {
            if let Some((view, kinds)) =
                policy.wildcard().zip(policy.any_kind.as_ref()).filter(|(view, _)| view.usage.is_checked())
            {
                requirements.add_wildcard(kinds, &view.spec);
            }
        }
        Self { enabled, disabled, components, errors: Vec::new(), requirements, config }
    }

    /// The enabled policy or instance of this name.
    pub fn get(&self, name: &str) -> Option<&Arc<ConfiguredPolicy>> {
        self.enabled.get(self.enabled.binary_search_by(|policy| (*policy.name).cmp(name)).ok()?)
    }

    /// Every policy and instance, whether it runs or not.
    pub fn all(&self) -> impl Iterator<Item = &Arc<ConfiguredPolicy>> {
        self.enabled.iter().chain(&self.disabled)
    }

    /// Every loaded component, as it describes itself.
    pub fn loaded(&self) -> impl Iterator<Item = &Policy> {
        self.components.values()
    }

    /// Compiles the enabled policies, so that no event or request waits for that. It fails if any cannot run.
    pub fn compile(&self) -> Result<(), Problem> {
        self.errors.first().cloned().map_or(Ok(()), Err)?;
        self.enabled.iter().try_for_each(|configured| configured.policy.compile())
    }

    /// Settings that have no effect. They are not errors, since a policy may be unloaded and its settings kept.
    pub fn notices(&self, today: Date) -> Vec<Problem> {
        let config = &self.config;
        let components = || self.loaded().chain(self.all().map(|configured| &configured.policy));
        let manifests = || components().map(Policy::manifest);
        let instantiated = self.all().filter_map(|configured| configured.instance_of.as_deref());
        let policies: Vec<&str> = self.loaded().map(Policy::name).chain(instantiated).collect();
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
        for name in config.parameters.keys() {
            check("parameter", name, &parameters);
        }
        for name in config.enable.iter().chain(&config.skip).chain(config.waivers.rules()) {
            check("rule", name, &rules);
        }
        for policy in self.all() {
            notices.extend(policy.ineffective.iter().map(|cause| unusable_settings(&policy.name, cause, config)));
        }
        notices.extend(self.disabled.iter().filter_map(|policy| lacks_parameter(policy)));
        notices.extend(config.waivers.expiry_notices(today));
        notices
    }
}

/// Whoever loads a policy expects it to run. A bundled one waits for its question.
fn lacks_parameter(policy: &ConfiguredPolicy) -> Option<Problem> {
    let needed = policy.manifest.only_with.as_ref().filter(|name| !policy.parameters.contains_key(*name))?;
    let message = format!("the policy `{}` does not run without the parameter `{needed}`", policy.name);
    (!policy.policy.is_bundled()).then(|| Problem::new(ProblemKind::Config, message).with_help("give it an instance"))
}
