//! `plimsoll.yaml`: parameters, modes and waivers.

mod file;
mod waiver;

use std::collections::BTreeMap;

#[cfg(feature = "cli")]
pub(crate) use file::typed;
use serde::Deserialize;
pub(crate) use waiver::Waiver;
use wildmatch::WildMatch;

use crate::manifest::Rule;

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
    pub(crate) waivers: Vec<Waiver>,
    /// From `--only`. Naming a rule in full also turns it on.
    #[serde(skip)]
    pub(crate) only: Vec<String>,
    /// From `--set`, which outranks the file.
    #[serde(skip)]
    pub(crate) overrides: BTreeMap<String, String>,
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
        self.overrides.insert(name.into(), value.into());
        self
    }

    pub(crate) fn mode_of(&self, policy: &str) -> Mode {
        self.policies.get(policy).and_then(|settings| settings.mode).unwrap_or(self.mode)
    }

    pub(crate) fn parameter(&self, policy: &str, name: &str) -> Option<String> {
        let own = self.policies.get(policy).and_then(|settings| settings.parameters.get(name));
        self.overrides.get(name).cloned().or_else(|| own.or(self.parameters.get(name)).map(Scalar::text))
    }

    pub(crate) fn is_on(&self, rule: &Rule) -> bool {
        let asked_for = matches_any(&self.enable, &rule.name) || self.only.contains(&rule.name);
        (asked_for || !rule.off_by_default)
            && (self.only.is_empty() || matches_any(&self.only, &rule.name))
            && !matches_any(&self.skip, &rule.name)
    }
}

pub(crate) fn matches_any(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| WildMatch::new(pattern).matches(name))
}

/// Says which of the known words an unknown one is nearest to, if any is near.
pub(crate) fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let scored = known.into_iter().map(|known| (strsim::jaro_winkler(word, known), known));
    let nearest = scored.filter(|(score, _)| *score > 0.7).max_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map(|(_, known)| format!("did you mean `{known}`?"))
}
