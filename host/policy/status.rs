//! What is loaded, as `policy list` and `/policies` show it.

use serde::Serialize;

use super::{ConfiguredPolicy, PolicySet, config::Mode};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PolicyStatus {
    pub name: String,
    /// The policy that it is an instance of.
    pub instance_of: Option<String>,
    pub version: String,
    pub digest: String,
    pub mode: Mode,
    pub origin: String,
    pub summary: String,
}

impl PolicySet {
    /// Every policy and instance, in order of name.
    pub fn statuses(&self) -> Vec<PolicyStatus> {
        let status = |configured: &ConfiguredPolicy| PolicyStatus {
            name: configured.name.to_string(),
            instance_of: configured.instance_of.clone(),
            version: configured.policy.version().into(),
            digest: configured.policy.digest().to_string(),
            mode: if configured.is_enabled() { configured.mode } else { Mode::Off },
            origin: configured.policy.origin().into(),
            summary: configured.manifest.summary.clone(),
        };
        let mut statuses: Vec<_> = self.all().map(|configured| status(configured)).collect();
        statuses.sort_by(|a, b| a.name.cmp(&b.name));
        statuses
    }
}
