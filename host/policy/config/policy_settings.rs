//! What can be set for each policy.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Match;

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
    /// Lets `/mutate` change the writes of service accounts too, but for the policy's own operator.
    pub mutate_service_accounts: bool,
    /// The objects that it judges and reviews.
    #[serde(rename = "match")]
    pub matching: Match,
    /// Overrides the general parameters.
    pub parameters: BTreeMap<String, ParameterValue>,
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
#[serde(
    untagged,
    expecting = "expected text, a whole number, a boolean, a list or a map; put a version such as \"4.20\" in quotes"
)]
pub(crate) enum ParameterValue {
    Text(String),
    Integer(i64),
    Boolean(bool),
    List(Vec<Value>),
    Map(Map<String, Value>),
}

impl ParameterValue {
    /// As a policy is given it.
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Integer(number) => number.to_string(),
            Self::Boolean(flag) => flag.to_string(),
            Self::List(items) => json!(items).to_string(),
            Self::Map(entries) => json!(entries).to_string(),
        }
    }
}
