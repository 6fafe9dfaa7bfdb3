//! The settings, and which of them applies to a policy.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Waivers;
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
    /// The mode of each policy that does not have its own.
    pub(crate) mode: Mode,
    /// What admission answers when a policy fails or cannot decide, unless the policy has its own setting.
    pub(crate) on_failure: OnFailure,
    /// Values for whichever policies declare these parameters.
    pub(crate) parameters: BTreeMap<String, Scalar>,
    /// Rules to turn on that are off by default. `*` matches anything.
    pub(crate) enable: Vec<String>,
    /// Rules to turn off. `*` matches anything.
    pub(crate) skip: Vec<String>,
    /// Settings by policy name.
    pub(crate) policies: BTreeMap<String, PolicySettings>,
    /// Findings that are known and accepted.
    #[cfg_attr(feature = "cli", schemars(with = "Vec<super::waiver::Waiver>"))]
    pub(crate) waivers: Waivers,
    /// What the program added to the file's settings.
    #[serde(skip)]
    pub(crate) overrides: Overrides,
}

/// Settings from flags or builder methods. They outrank the file, and unlike its names theirs must exist.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Overrides {
    parameters: BTreeMap<String, String>,
    only: Vec<String>,
    enable: Vec<String>,
}

/// The settings of one policy.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a map of a policy's settings")]
pub(crate) struct PolicySettings {
    /// Overrides the general mode.
    pub mode: Option<Mode>,
    /// Overrides the general setting.
    pub on_failure: Option<OnFailure>,
    /// Lets `/mutate` apply the policy's verified fixes to the object under review.
    pub mutate: bool,
    /// Overrides the general parameters.
    pub parameters: BTreeMap<String, Scalar>,
    /// The only kinds that it may judge, review or read. The default is all that it declares.
    pub kinds: Option<Vec<String>>,
    /// The only rules by which it may deny; the others warn. `*` matches anything. The default is all that it declares.
    pub deny: Option<Vec<String>>,
}

/// How much a policy's findings count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// As the policy says.
    #[default]
    Enforce,
    /// Errors become warnings, and nothing is denied or mutated.
    Warn,
    /// The policy does not run.
    Off,
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Enforce => "enforce",
            Self::Warn => "warn",
            Self::Off => "off",
        })
    }
}

/// What admission answers when a policy fails or cannot decide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum OnFailure {
    /// Allow, with a warning.
    #[default]
    Allow,
    /// Deny, if the policy could have denied.
    Deny,
}

/// A parameter's value. Quote a version, or YAML reads 4.20 as 4.2.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected text, a whole number or a boolean; put a version such as \"4.20\" in quotes")]
pub(crate) enum Scalar {
    Text(String),
    Integer(i64),
    Boolean(bool),
}

impl Scalar {
    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Integer(number) => number.to_string(),
            Self::Boolean(flag) => flag.to_string(),
        }
    }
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

    pub(crate) fn mode_of(&self, policy: &str) -> Mode {
        self.policies.get(policy).and_then(|settings| settings.mode).unwrap_or(self.mode)
    }

    pub(crate) fn parameter(&self, policy: &str, name: &str) -> Option<String> {
        if let Some(value) = self.overrides.parameters.get(name) {
            return Some(value.clone());
        }
        let of_policy = self.policies.get(policy).and_then(|settings| settings.parameters.get(name));
        of_policy.or(self.parameters.get(name)).map(Scalar::text)
    }

    pub(crate) fn is_on(&self, rule: &Rule) -> bool {
        let only = &self.overrides.only;
        let is_asked_for = matches_any(&self.enable, &rule.name) || only.contains(&rule.name);
        (is_asked_for || !rule.off_by_default)
            && (only.is_empty() || matches_any(only, &rule.name))
            && !matches_any(&self.skip, &rule.name)
    }
}
