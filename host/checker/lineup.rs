//! The loaded policies with the configuration applied. This is the one place where modes, rule selection, narrowing
//! and waivers take effect.

use std::{collections::BTreeMap, sync::Arc};

use super::Subject;
use crate::{
    config::{Config, Mode, OnFailure, Waiver, did_you_mean, matches_any},
    json::Projection,
    manifest::{Manifest, Usage, Wanted, WantedKind},
    model::{Finding, Key, Kind, Object, Problem, Severity},
    sandbox::{Policy, Seen},
};

pub(crate) struct Lineup {
    /// The policies that run, in order of name.
    pub members: Vec<Arc<Member>>,
    /// Those that are off, or have no rule that is on.
    pub benched: Vec<Policy>,
    pub wanted: Wanted,
    pub config: Config,
}

/// A policy and its settings.
pub(crate) struct Member {
    pub name: Arc<str>,
    pub policy: Policy,
    /// Its manifest, less the rules that are off and the kinds and denials that the configuration withholds.
    pub granted: Manifest,
    pub mode: Mode,
    pub on_failure: OnFailure,
    pub mutates: bool,
    pub parameters: Arc<BTreeMap<String, String>>,
    views: BTreeMap<Kind, View>,
}

/// A line of `policy list` and of `/policies`.
#[derive(Debug, serde::Serialize)]
pub(crate) struct Listed {
    pub name: String,
    pub version: String,
    pub digest: String,
    pub mode: Mode,
    pub origin: String,
    pub summary: String,
}

/// How one policy sees one kind.
pub(crate) struct View {
    pub usage: Usage,
    pub fields: Arc<Projection>,
    pub scope: WantedKind,
}

impl Lineup {
    pub fn new(policies: impl IntoIterator<Item = Policy>, config: Config) -> Self {
        let by_name: BTreeMap<_, _> = policies.into_iter().map(|policy| (policy.name().to_owned(), policy)).collect();
        let (members, benched): (Vec<_>, Vec<_>) = by_name
            .into_values()
            .map(|policy| Arc::new(Member::new(policy, &config)))
            .partition(|member| member.mode != Mode::Off && !member.granted.rules.is_empty());
        let wanted = Wanted::by(members.iter().map(|member| &member.granted));
        Self { members, benched: benched.iter().map(|member| member.policy.clone()).collect(), wanted, config }
    }

    pub fn member(&self, name: &str) -> Option<&Arc<Member>> {
        self.members.iter().find(|member| *member.name == *name)
    }

    /// Every loaded policy, whether it runs or not.
    pub fn policies(&self) -> impl Iterator<Item = &Policy> {
        self.members.iter().map(|member| &member.policy).chain(&self.benched)
    }

    /// What is loaded, by name.
    pub fn listing(&self) -> Vec<Listed> {
        let list = |policy: &Policy| Listed {
            name: policy.name().into(),
            version: policy.version().into(),
            digest: policy.digest().to_string(),
            mode: self.member(policy.name()).map_or(Mode::Off, |member| member.mode),
            origin: policy.origin().into(),
            summary: policy.manifest().summary.clone(),
        };
        let mut listed: Vec<_> = self.policies().map(list).collect();
        listed.sort_by(|a, b| a.name.cmp(&b.name));
        listed
    }

    /// The waiver that covers a finding today.
    pub fn waiver(&self, finding: &Finding) -> Option<&Waiver> {
        self.config.waivers.iter().find(|waiver| waiver.names(finding) && waiver.expired().is_none())
    }

    /// Says so on a finding that an expired waiver used to cover.
    pub fn mention_expiry(&self, finding: &mut Finding) {
        let expired = self.config.waivers.iter().filter(|waiver| waiver.names(finding)).find_map(Waiver::expired);
        finding.notes.extend(expired.map(|day| format!("the waiver for this finding expired on {day}")));
    }

    /// Settings that have no effect. They are no errors, since a policy may be unloaded and its settings kept.
    pub fn notices(&self) -> Vec<Problem> {
        let config = &self.config;
        let manifests = || self.policies().map(Policy::manifest);
        let policies: Vec<_> = self.policies().map(Policy::name).collect();
        let rules: Vec<_> = manifests().flat_map(|it| &it.rules).map(|rule| rule.name.as_str()).collect();
        let parameters: Vec<_> = manifests().flat_map(|it| &it.parameters).map(|it| it.name.as_str()).collect();
        let own_parameters = config.policies.values().flat_map(|settings| settings.parameters.keys());
        let waived_rules = config.waivers.iter().map(|waiver| &waiver.rule);
        let named = (config.policies.keys().map(|name| ("policy", name, &policies)))
            .chain(config.parameters.keys().chain(own_parameters).map(|name| ("parameter", name, &parameters)))
            .chain(config.enable.iter().chain(&config.skip).chain(waived_rules).map(|name| ("rule", name, &rules)));
        let unknown = named.filter(|(_, name, known)| !known.iter().any(|it| matches_any(&[(*name).clone()], it)));
        let unknown = unknown.map(|(what, name, known)| Problem {
            help: did_you_mean(name, known.iter().copied()),
            ..Problem::new(None, format!("the settings name the {what} `{name}`, which is not among those loaded"))
        });
        let expired = config.waivers.iter().filter_map(|waiver| {
            let message =
                format!("the waiver of `{}` expired on {}, and no longer waives", waiver.rule, waiver.expired()?);
            Some(Problem::new(None, message).help("renew it or remove it"))
        });
        unknown.chain(expired).collect()
    }
}

impl Member {
    fn new(policy: Policy, config: &Config) -> Self {
        let settings = config.policies.get(policy.name()).cloned().unwrap_or_default();
        let mode = config.mode_of(policy.name());
        let mut granted = policy.manifest().clone();
        granted.rules.retain(|rule| config.is_on(rule));
        for rule in &mut granted.rules {
            rule.may_deny &=
                mode == Mode::Enforce && settings.deny.as_ref().is_none_or(|it| matches_any(it, &rule.name));
        }
        granted.kinds.retain(|usage| settings.kinds.as_ref().is_none_or(|it| matches_any(it, &usage.api.kind.name)));
        let parameters = granted.parameters.iter().filter_map(|parameter| {
            let value = config.parameter(policy.name(), &parameter.name).or_else(|| parameter.default.clone());
            Some((parameter.name.clone(), value?))
        });
        let view = |usage: &Usage| View {
            usage: usage.clone(),
            fields: Projection::of(&usage.fields).into(),
            scope: WantedKind::by(usage),
        };
        Self {
            name: policy.name().into(),
            mode,
            on_failure: settings.on_failure.unwrap_or(config.on_failure),
            mutates: settings.mutate && mode == Mode::Enforce,
            parameters: Arc::new(parameters.collect()),
            views: granted.kinds.iter().map(|usage| (usage.api.kind.clone(), view(usage))).collect(),
            granted,
            policy,
        }
    }

    pub(super) fn view(&self, kind: &Kind) -> Option<&View> {
        self.views.get(kind)
    }

    pub(super) fn subject(&self, key: Option<&Key>) -> Subject {
        Subject { policy: self.name.clone(), key: key.cloned() }
    }

    /// Applies the mode to a finding, or drops it if its rule is off.
    pub(super) fn keeps(&self, finding: &mut Finding) -> bool {
        let Some(rule) = self.granted.rule(&finding.rule) else { return false };
        finding.denies &= rule.may_deny;
        if self.mode == Mode::Warn {
            finding.severity = finding.severity.min(Severity::Warning);
        }
        true
    }

    /// Whether it would give the same verdicts as another.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.policy.digest() == other.policy.digest()
            && (&self.granted, self.mode, &self.parameters) == (&other.granted, other.mode, &other.parameters)
    }
}

impl View {
    pub fn judges(&self, object: &Object) -> bool {
        self.scope.selects(object) && self.usage.judge.iter().any(|filter| filter.passes(&object.json, None))
    }

    pub fn see(&self, object: &Arc<Object>) -> Seen {
        Seen { object: object.clone(), fields: self.fields.clone(), fresh: false }
    }

    /// Whether the policy could tell two states of an object apart.
    pub fn tells_apart(&self, old: &Object, new: &Object) -> bool {
        (old.proposal, old.excerpt) != (new.proposal, new.excerpt)
            || self.scope.selects(old) != self.scope.selects(new)
            || old.json != new.json && self.fields.cut(&old.json) != self.fields.cut(&new.json)
    }
}
