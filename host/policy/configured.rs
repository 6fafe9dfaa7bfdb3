//! One policy or instance with the configuration applied: its mode, its parameters, and the rules and kinds left to it.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    KindView, Policy,
    call::{Outcome, Parameters},
    config::{Config, Instance, Match, Mode, OnFailure, PolicySettings},
    kinds::AnyKind,
    manifest::Manifest,
    names::{did_you_mean, matches, matches_any},
    narrowing::narrow,
};
use crate::model::{GroupKind, Object, Severity};

/// Kubernetes' own. A policy that blocks writes here or in the gate's namespace can keep either from recovering.
const SYSTEM_NAMESPACE: &str = "kube-system";
/// The user names of nodes and Kubernetes' controllers start with these.
const CONTROLLERS: [&str; 2] = ["system:node:", "system:kube-"];
const SERVICE_ACCOUNTS: &str = "system:serviceaccount:";

pub(crate) struct ConfiguredPolicy {
    pub name: Arc<str>,
    /// The name of the policy that it is an instance of.
    pub instance_of: Option<String>,
    pub policy: Policy,
    /// The policy's own manifest, less the rules that are off and the kinds and denials that the configuration withholds.
    pub manifest: Manifest,
    pub mode: Mode,
    pub on_failure: OnFailure,
    /// Its verified fixes may be applied to admission requests.
    pub mutates: bool,
    mutates_service_accounts: bool,
    pub parameters: Arc<Parameters>,
    pub matching: Arc<Match>,
    /// It reviews no request in these, though it judges their stored objects.
    pub spared_namespaces: Vec<String>,
    /// The kinds that its wildcard stands for, if it has one.
    pub any_kind: Option<AnyKind>,
    /// Settings that name nothing in the policy.
    pub ineffective: Vec<String>,
    views: BTreeMap<GroupKind, KindView>,
    wildcard: Option<KindView>,
}

impl ConfiguredPolicy {
    /// Fails with what is wrong with the settings.
    pub(super) fn new(policy: &Policy, instance: Option<&Instance>, config: &Config) -> Result<Self, String> {
        let own = config.settings_of(policy.name());
        let settings = match instance {
            Some(instance) => instance.settings(own),
            None => own,
        };
        let mode = config.mode_with(&settings);
        let parameters = Arc::new(parameters(policy.manifest(), &settings, config));
        // A command leaves a bundled policy uncompiled until it is needed, and its evaluation then refuses a bad value.
        let is_lazy = policy.is_bundled() && instance.is_none() && config.gate_namespace.is_none();
        let mut described = if mode != Mode::Off && !is_lazy && has_values_to_validate(policy.manifest(), &parameters) {
            policy.with_parameters(&parameters).map_err(|refusal| refusal.reason)?
        } else {
            policy.clone()
        };
        let ineffective = ineffective(described.manifest(), &settings);
        if let Some(instance) = instance {
            check_instance(described.manifest(), &parameters, &ineffective)?;
            described = described.renamed(&instance.name);
        }

        let mut manifest = described.manifest().clone();
        manifest.rules.retain(|rule| config.is_on(rule));
        for rule in &mut manifest.rules {
            rule.may_deny &= settings.deny.as_ref().is_none_or(|allowed| matches_any(allowed, &rule.name));
        }
        let any_kind = narrow(&mut manifest, &settings)?;
        let is_wide = instance.is_some() || manifest.spares_system_namespaces;
        let matching = Arc::new(settings.matching);
        let view = |usage| KindView::new(usage, matching.clone());
        let (wildcard, declared): (Vec<_>, Vec<_>) = manifest.kinds.iter().partition(|usage| usage.api.kind.is_any());
        Ok(Self {
            name: described.name().into(),
            instance_of: instance.map(|_| policy.name().into()),
            mode,
            on_failure: settings.on_failure.unwrap_or(if manifest.fails_closed {
                OnFailure::Deny
            } else {
                config.on_failure
            }),
            mutates: settings.mutate && mode == Mode::Enforce,
            mutates_service_accounts: settings.mutate_service_accounts,
            parameters,
            spared_namespaces: if is_wide { spared_namespaces(&manifest, &matching, config) } else { Vec::new() },
            views: declared.into_iter().map(|usage| (usage.api.kind.clone(), view(usage))).collect(),
            wildcard: wildcard.into_iter().map(view).next(),
            any_kind,
            ineffective,
            matching,
            manifest,
            policy: described,
        })
    }

    /// Whether it has anything to do.
    pub fn is_enabled(&self) -> bool {
        let has_work = match &self.manifest.only_with {
            // Its checklist may rest on the rules of other policies.
            Some(parameter) => self.parameters.contains_key(parameter),
            None => !self.manifest.rules.is_empty() || self.manifest.identifies_cluster,
        };
        self.mode != Mode::Off && has_work
    }

    /// Whether any of its findings can refuse a request.
    pub fn may_deny(&self) -> bool {
        self.mode == Mode::Enforce && self.manifest.rules.iter().any(|rule| rule.may_deny)
    }

    /// Whether it may change what a user writes. A controller could undo that, and be mutated again, for ever.
    pub fn may_mutate(&self, user: &str) -> bool {
        let mut never = CONTROLLERS.into_iter().chain(self.manifest.operators.iter().map(String::as_str));
        self.mutates
            && (self.mutates_service_accounts || !user.starts_with(SERVICE_ACCOUNTS))
            && !never.any(|prefix| user.starts_with(prefix))
    }

    /// `None` if the policy does not declare the kind, or the configuration withholds it.
    pub fn view(&self, kind: &GroupKind) -> Option<&KindView> {
        let is_wild = |_: &&KindView| self.any_kind.as_ref().is_some_and(|any| any.includes(kind));
        self.views.get(kind).or_else(|| self.wildcard.as_ref().filter(is_wild))
    }

    /// Those of the kinds that it names.
    pub fn views(&self) -> impl Iterator<Item = &KindView> {
        self.views.values()
    }

    pub fn wildcard(&self) -> Option<&KindView> {
        self.wildcard.as_ref()
    }

    /// Whether the policy gives this object an evaluation of its own.
    pub fn judges(&self, object: &Object) -> bool {
        self.view(&object.key.kind).is_some_and(|view| view.judges(object))
    }

    /// Whether the policy judges or surveys a kind.
    pub fn checks(&self, kind: &GroupKind) -> bool {
        self.view(kind).is_some_and(|view| view.usage.is_checked())
    }

    /// Drops what the policy said under rules that are off, and in warn mode turns errors and denials into warnings.
    /// An instance's findings get keys of their own, or those of two instances would count as one.
    pub fn apply_settings(&self, outcome: &mut Outcome) {
        outcome.findings.retain_mut(|unverified| {
            let finding = &mut unverified.finding;
            let Some(rule) = self.manifest.rule(&finding.rule) else { return false };
            finding.denies &= rule.may_deny;
            if self.mode == Mode::Warn {
                finding.would_deny = std::mem::take(&mut finding.denies);
                finding.would_be_error = finding.severity == Severity::Error;
                finding.severity = finding.severity.min(Severity::Warning);
            }
            true
        });
        outcome.undecided.retain(|entry| entry.rule.as_ref().is_none_or(|rule| self.manifest.rule(rule).is_some()));
        if let Some(policy) = &self.instance_of {
            let own_key =
                |key: &str| if key.is_empty() { self.name.to_string() } else { format!("{}/{key}", self.name) };
            for unverified in &mut outcome.findings {
                unverified.finding.key = own_key(&unverified.finding.key);
                unverified.finding.notes.push(format!("found by `{}`, an instance of `{policy}`", self.name));
            }
            for withdrawal in &mut outcome.withdrawn {
                withdrawal.key = own_key(&withdrawal.key);
            }
        }
    }

    /// Whether a registration that serves another version also serves this.
    #[cfg(feature = "server")]
    pub fn needs_same_requests(&self, other: &Self) -> bool {
        self.manifest.kinds == other.manifest.kinds
            && self.matching == other.matching
            && self.any_kind == other.any_kind
            && self.spared_namespaces == other.spared_namespaces
            && self.mutates == other.mutates
    }

    /// Whether it would give the same results as another.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        self.policy == other.policy
            && self.instance_of == other.instance_of
            && self.manifest == other.manifest
            && self.mode == other.mode
            && self.parameters == other.parameters
            && self.matching == other.matching
            && self.any_kind == other.any_kind
    }
}

fn parameters(manifest: &Manifest, settings: &PolicySettings, config: &Config) -> Parameters {
    let values = manifest.parameters.iter().filter_map(|parameter| {
        let value = config.parameter(settings, &parameter.name).or_else(|| parameter.default.clone())?;
        Some((parameter.name.clone(), value))
    });
    values.collect()
}

fn has_values_to_validate(manifest: &Manifest, parameters: &Parameters) -> bool {
    let mut validated = manifest.parameters.iter().filter(|parameter| manifest.validated.contains(&parameter.name));
    validated.any(|parameter| parameters.get(&parameter.name) != parameter.default.as_ref())
}

/// An instance is written for one policy, so a setting that does nothing there is a mistake.
fn check_instance(manifest: &Manifest, parameters: &Parameters, ineffective: &[String]) -> Result<(), String> {
    if let Some(setting) = ineffective.first() {
        return Err(setting.clone());
    }
    match manifest.only_with.as_ref().filter(|name| !parameters.contains_key(*name)) {
        Some(name) => Err(format!("it needs the parameter `{name}`")),
        None => Ok(()),
    }
}

fn ineffective(manifest: &Manifest, settings: &PolicySettings) -> Vec<String> {
    let mut found = Vec::new();
    let mut check = |what: &str, name: &str, known: &[&str]| {
        if !known.iter().any(|known| matches(name, known) || *known == "*") {
            let suggestion = did_you_mean(name, known.iter().copied()).map(|suggestion| format!("; {suggestion}"));
            found.push(format!("it has no {what} `{name}`{}", suggestion.unwrap_or_default()));
        }
    };
    for name in settings.parameters.keys() {
        check("parameter", name, &Vec::from_iter(manifest.parameter_names()));
    }
    for name in settings.kinds.iter().flatten() {
        check("kind", name, &Vec::from_iter(manifest.kinds.iter().map(|usage| &*usage.api.kind.name)));
    }
    for name in settings.deny.iter().flatten() {
        check("rule", name, &Vec::from_iter(manifest.rule_names()));
    }
    found
}

fn spared_namespaces(manifest: &Manifest, matching: &Match, config: &Config) -> Vec<String> {
    let mut spared = Vec::from_iter((!manifest.reviews_kube_system).then(|| SYSTEM_NAMESPACE.to_owned()));
    spared.extend(config.gate_namespace.clone());
    spared.dedup();
    spared.retain(|name| {
        !matching.include_system_namespaces && !matching.namespaces.iter().flatten().any(|named| named == name)
    });
    spared
}
