//! One of several uses of a component.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Match, Mode, OnFailure, ParameterValue, PolicySettings};
use crate::model::Source;

/// A policy run under a name and settings of its own. What it leaves out comes from the policy's settings.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "an instance, with a `name` and a `policy`")]
pub(crate) struct Instance {
    /// A DNS label, which its findings and metrics carry.
    pub name: String,
    /// The name of the policy to run. That then runs only as its instances.
    pub policy: String,
    /// Overrides the policy's mode.
    pub mode: Option<Mode>,
    /// Overrides the policy's setting.
    pub on_failure: Option<OnFailure>,
    /// Lets `/mutate` apply its verified fixes to the object under review.
    pub mutate: Option<bool>,
    /// Lets `/mutate` change the writes of service accounts too, but for the policy's own operator.
    pub mutate_service_accounts: Option<bool>,
    /// The objects that it judges and reviews.
    #[serde(rename = "match")]
    pub matching: Option<Match>,
    /// Override the policy's parameters.
    #[serde(default)]
    pub parameters: BTreeMap<String, ParameterValue>,
    /// Where it is written.
    #[serde(skip)]
    pub source: Option<Source>,
}

impl Instance {
    /// The policy's settings, with the instance's laid over them.
    pub fn settings(&self, mut inherited: PolicySettings) -> PolicySettings {
        inherited.parameters.extend(self.parameters.clone());
        PolicySettings {
            mode: self.mode.or(inherited.mode),
            on_failure: self.on_failure.or(inherited.on_failure),
            mutate: self.mutate.unwrap_or(inherited.mutate),
            mutate_service_accounts: self.mutate_service_accounts.unwrap_or(inherited.mutate_service_accounts),
            matching: self.matching.clone().unwrap_or(inherited.matching),
            ..inherited
        }
    }
}
