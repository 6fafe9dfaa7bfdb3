//! What a service does beside its cluster.

use std::{env, time::Duration};

/// Where the chart and `plimsoll manifests` put the gate, unless they are told otherwise.
pub(super) const DEFAULT_NAMESPACE: &str = "plimsoll";

/// What a [`Service`](crate::Service) writes to its cluster, and compares there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditOptions {
    /// Whether to stand for election, and as the leader write the report and Events.
    pub enabled: bool,
    /// The namespace of the Lease; by default the context's or the pod's. Instances leave its requests unreviewed.
    pub lease_namespace: Option<String>,
    /// How long the audit waits for a leader that has died.
    pub lease_duration: Duration,
    /// The webhook configurations to compare with what the policies review. Empty if there are none.
    pub registration: String,
    /// Whether the leader keeps those configurations current.
    pub manages_registration: bool,
}

impl Default for AuditOptions {
    fn default() -> Self {
        Self {
            enabled: true,
            lease_namespace: None,
            lease_duration: Duration::from_secs(15),
            registration: "plimsoll".into(),
            manages_registration: false,
        }
    }
}

impl AuditOptions {
    pub(super) fn own_namespace(&self) -> &str {
        self.lease_namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE)
    }
}

pub(super) fn replica_name() -> String {
    env::var("POD_NAME")
        .unwrap_or_else(|_| format!("{}-{}", env::var("HOSTNAME").unwrap_or("plimsoll".into()), std::process::id()))
}
