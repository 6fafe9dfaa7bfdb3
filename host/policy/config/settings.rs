//! The settings, and which of them applies to a policy.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Instance, Mode, OnFailure, ParameterValue, PolicySettings, Waivers};
use crate::{
    model::{Problem, ProblemKind},
    policy::{
        Policy,
        manifest::Rule,
        names::{did_you_mean, matches, matches_any},
    },
};

/// Parameters, each policy's mode, and waivers. The default enforces every policy and waives nothing.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a map of settings")]
pub struct Config {
    /// The format of this file: 1.
    pub(crate) version: Option<u32>,
    /// The mode of each policy that does not have its own. The default is `enforce`.
    pub(crate) mode: Option<Mode>,
    /// What admission answers when a policy fails or cannot decide, unless the policy has its own setting.
    pub(crate) on_failure: OnFailure,
    /// Values for whichever policies declare these parameters.
    pub(crate) parameters: BTreeMap<String, ParameterValue>,
    /// Rules to turn on that are off by default. `*` matches anything.
    pub(crate) enable: Vec<String>,
    /// Rules to turn off. `*` matches anything.
    pub(crate) skip: Vec<String>,
    /// Settings by policy name.
    pub(crate) policies: BTreeMap<String, PolicySettings>,
    /// Policies run under names and settings of their own.
    pub(crate) instances: Vec<Instance>,
    /// Cosign public keys, each a file or its PEM text. A pulled policy runs only with a signature by one of them.
    pub(crate) verify_keys: Vec<String>,
    /// Findings that are known and accepted.
    #[cfg_attr(feature = "cli", schemars(with = "Vec<super::waiver::Waiver>"))]
    pub(crate) waivers: Waivers,
    /// What the program added to the file's settings.
    #[serde(skip)]
    pub(crate) overrides: Overrides,
    /// The file that it was read from.
    #[serde(skip)]
    pub(crate) file: Option<String>,
    /// That file holds no settings at all.
    #[serde(skip)]
    pub(crate) is_blank: bool,
    /// The namespace of the gate that it configures, if it configures one.
    #[serde(skip)]
    pub(crate) gate_namespace: Option<String>,
}

/// Settings from flags or builder methods. They outrank the file, and unlike its names theirs must exist.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Overrides {
    parameters: BTreeMap<String, String>,
    only: Vec<String>,
    enable: Vec<String>,
}

impl Config {
    /// Sets a parameter for whichever policies declare it.
    #[must_use]
    pub fn set(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.overrides.parameters.insert(name.into(), value.into());
        self
    }

    /// Runs only the rules that match this or another such pattern, in which `*` matches anything. Naming a rule in
    /// full also turns it on.
    #[must_use]
    pub fn only(mut self, rules: impl Into<String>) -> Self {
        self.overrides.only.push(rules.into());
        self
    }

    /// Turns on the matching rules that are off by default.
    #[must_use]
    pub fn enable(mut self, rules: impl Into<String>) -> Self {
        let rules = rules.into();
        self.overrides.enable.push(rules.clone());
        self.enable.push(rules);
        self
    }

    /// Turns off the matching rules.
    #[must_use]
    pub fn skip(mut self, rules: impl Into<String>) -> Self {
        self.skip.push(rules.into());
        self
    }

    /// Adds a cosign public key, as a file or its PEM text. A [`Loader`](crate::Loader) that is given this
    /// configuration then runs a pulled policy only with a signature by one of its keys.
    #[must_use]
    pub fn verify_key(mut self, key: impl Into<String>) -> Self {
        self.verify_keys.push(key.into());
        self
    }

    /// Checks that the policies know each name given to [`set`](Self::set), [`only`](Self::only) and
    /// [`enable`](Self::enable). A misspelt one would change the verdict without a word.
    pub fn check_names(&self, policies: &[Policy]) -> Result<(), Problem> {
        let rules = || policies.iter().flat_map(|policy| policy.manifest().rule_names());
        for pattern in self.overrides.only.iter().chain(&self.overrides.enable) {
            if !rules().any(|rule| matches(pattern, rule)) {
                let help = did_you_mean(pattern, rules()).unwrap_or("`plimsoll explain` lists the rules".into());
                let message = format!("no loaded rule matches `{pattern}`");
                return Err(Problem::new(ProblemKind::Config, message).with_help(help));
            }
        }
        let parameters = || policies.iter().flat_map(|policy| policy.manifest().parameter_names());
        for name in self.overrides.parameters.keys() {
            if !parameters().any(|known| known == name) {
                let help =
                    did_you_mean(name, parameters()).unwrap_or("`plimsoll policy inspect` lists a policy's".into());
                let message = format!("no loaded policy has the parameter `{name}`");
                return Err(Problem::new(ProblemKind::Config, message).with_help(help));
            }
        }
        Ok(())
    }

    pub(crate) fn settings_of(&self, policy: &str) -> PolicySettings {
        self.policies.get(policy).cloned().unwrap_or_default()
    }

    #[cfg(any(test, feature = "service"))]
    pub(crate) fn mode_of(&self, policy: &str) -> Mode {
        self.mode_with(&self.settings_of(policy))
    }

    pub(crate) fn mode_with(&self, settings: &PolicySettings) -> Mode {
        settings.mode.or(self.mode).unwrap_or_default()
    }

    pub(crate) fn parameter(&self, settings: &PolicySettings, name: &str) -> Option<String> {
        if let Some(value) = self.overrides.parameters.get(name) {
            return Some(value.clone());
        }
        settings.parameters.get(name).or(self.parameters.get(name)).map(ParameterValue::text)
    }

    pub(crate) fn is_on(&self, rule: &Rule) -> bool {
        let only = &self.overrides.only;
        let is_asked_for = matches_any(&self.enable, &rule.name) || only.contains(&rule.name);
        (is_asked_for || !rule.off_by_default)
            && (only.is_empty() || matches_any(only, &rule.name))
            && !matches_any(&self.skip, &rule.name)
    }
}
