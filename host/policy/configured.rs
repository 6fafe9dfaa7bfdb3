//! One policy with the configuration applied: its mode, its parameters, and the rules and kinds left to it.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    Policy, WatchSpec,
    call::{Outcome, ProjectedObject},
    config::{Config, Mode, OnFailure},
    manifest::{Manifest, Usage},
    names::matches_any,
};
use crate::{
    common::json::Projection,
    model::{GroupKind, Object, Severity},
};

pub(crate) struct ConfiguredPolicy {
    pub name: Arc<str>,
    pub policy: Policy,
    /// The policy's own manifest, less the rules that are off and the kinds and denials that the configuration withholds.
    pub manifest: Manifest,
    pub mode: Mode,
    pub on_failure: OnFailure,
    /// Its verified fixes may be applied to admission requests.
    pub mutates: bool,
    pub parameters: Arc<BTreeMap<String, String>>,
    views: BTreeMap<GroupKind, KindView>,
}

impl ConfiguredPolicy {
    pub(super) fn new(policy: Policy, config: &Config) -> Self {
        let settings = config.policies.get(policy.name()).cloned().unwrap_or_default();
        let mode = config.mode_of(policy.name());

        let mut manifest = policy.manifest().clone();
        manifest.rules.retain(|rule| config.is_on(rule));
        for rule in &mut manifest.rules {
            let is_allowed = settings.deny.as_ref().is_none_or(|allowed| matches_any(allowed, &rule.name));
            rule.may_deny &= mode == Mode::Enforce && is_allowed;
        }
        if let Some(allowed) = &settings.kinds {
            manifest.kinds.retain(|usage| matches_any(allowed, &usage.api.kind.name));
        }

        let mut parameters = BTreeMap::new();
        for parameter in &manifest.parameters {
            if let Some(value) = config.parameter(policy.name(), &parameter.name).or_else(|| parameter.default.clone())
            {
                parameters.insert(parameter.name.clone(), value);
            }
        }
        Self {
            name: policy.name().into(),
            mode,
            on_failure: settings.on_failure.unwrap_or(config.on_failure),
            mutates: settings.mutate && mode == Mode::Enforce,
            parameters: parameters.into(),
            views: manifest.kinds.iter().map(|usage| (usage.api.kind.clone(), KindView::new(usage))).collect(),
            manifest,
            policy,
        }
    }

    /// Whether it has anything to do.
    pub(super) fn is_enabled(&self) -> bool {
        let has_work = match &self.manifest.only_with {
            // Its checklist may rest on the rules of other policies.
            Some(parameter) => self.parameters.contains_key(parameter),
            None => !self.manifest.rules.is_empty() || self.manifest.identifies_cluster,
        };
        self.mode != Mode::Off && has_work
    }

    /// `None` if the policy does not declare the kind, or the configuration withholds it.
    pub fn view(&self, kind: &GroupKind) -> Option<&KindView> {
        self.views.get(kind)
    }

    pub fn views(&self) -> impl Iterator<Item = &KindView> {
        self.views.values()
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
    pub fn apply_mode(&self, outcome: &mut Outcome) {
        outcome.findings.retain_mut(|unverified| {
            let finding = &mut unverified.finding;
            let Some(rule) = self.manifest.rule(&finding.rule) else { return false };
            finding.denies &= rule.may_deny;
            if self.mode == Mode::Warn {
                finding.severity = finding.severity.min(Severity::Warning);
            }
            true
        });
        outcome.undecided.retain(|entry| entry.rule.as_ref().is_none_or(|rule| self.manifest.rule(rule).is_some()));
    }

    /// Whether it would give the same results as another.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        self.policy == other.policy
            && self.manifest == other.manifest
            && self.mode == other.mode
            && self.parameters == other.parameters
    }
}

/// How one policy sees one kind.
pub(crate) struct KindView {
    pub usage: Usage,
    /// The fields that the policy is shown.
    pub fields: Arc<Projection>,
    /// What the store must hold for this policy alone.
    pub spec: WatchSpec,
}

impl KindView {
    fn new(usage: &Usage) -> Self {
        Self { usage: usage.clone(), fields: Projection::of(&usage.fields).into(), spec: WatchSpec::of(usage) }
    }

    pub fn judges(&self, object: &Object) -> bool {
        self.spec.selects(object) && self.usage.judge.iter().any(|filter| filter.passes(&object.json, None))
    }

    pub fn surveys(&self, object: &Object) -> bool {
        (self.usage.survey || self.usage.survey_proposals && object.proposal) && self.spec.selects(object)
    }

    pub fn project(&self, object: &Arc<Object>) -> ProjectedObject {
        ProjectedObject { object: object.clone(), fields: self.fields.clone(), uncached: false }
    }

    /// Whether two states of an object differ in anything that the policy is shown.
    pub fn has_relevant_change(&self, old: &Object, new: &Object) -> bool {
        old.proposal != new.proposal
            || old.excerpt != new.excerpt
            || self.spec.selects(old) != self.spec.selects(new)
            || old.json != new.json && self.fields.project(&old.json) != self.fields.project(&new.json)
    }
}
