//! The ClusterOperator: what one of the platform's own operators says of itself.

use plimsoll_sdk::{
    Api, Resource,
    meta::{Condition, Conditions},
};
use serde::Deserialize;
use serde_json::Value;

use crate::cluster_version::GROUP;

/// The operator that updates the Nodes.
pub const MACHINE_CONFIG: &str = "machine-config";

/// A ClusterOperator.
#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
pub struct ClusterOperator {
    pub status: Status,
}

impl Resource for ClusterOperator {
    const API: Api = Api::cluster(GROUP, "ClusterOperator", "clusteroperators").fields(&[
        "/status/conditions",
        "/status/extension",
        "/status/versions/*/name",
        "/status/versions/*/version",
    ]);
}

/// A ClusterOperator's status.
#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
pub struct Status {
    pub conditions: Conditions,
    extension: Value,
    versions: Vec<OperandVersion>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OperandVersion {
    name: String,
    version: String,
}

/// A condition for which an update would wait.
#[derive(Clone, Copy)]
pub struct Fault<'a> {
    /// Its place among the conditions.
    pub index: usize,
    /// Available or Degraded.
    pub condition: &'a Condition,
}

impl Fault<'_> {
    /// It is the worse of the two.
    pub fn is_unavailable(&self) -> bool {
        self.condition.r#type == "Available"
    }

    /// `unavailable` or `degraded`.
    pub fn state(&self) -> &'static str {
        if self.is_unavailable() { "unavailable" } else { "degraded" }
    }
}

impl ClusterOperator {
    /// What the cluster version operator would wait for first. To it, Unknown is as bad as the bad status.
    pub fn fault(&self) -> Option<Fault<'_>> {
        let unavailable = self.status.conditions.find("Available").filter(|(_, condition)| !condition.is_true());
        let degraded = self.status.conditions.find("Degraded").filter(|(_, condition)| !condition.is_false());
        unavailable.or(degraded).map(|(index, condition)| Fault { index, condition })
    }

    /// The release that the operator has finished rolling out.
    pub fn version(&self) -> Option<&str> {
        self.status.versions.iter().find(|entry| entry.name == "operator").map(|entry| entry.version.as_str())
    }

    /// The name of each pool that the machine config operator calls degraded, and its words.
    pub fn degraded_pools(&self) -> impl Iterator<Item = (&str, &str)> {
        let entries = self.status.extension.as_object().into_iter().flatten();
        entries
            .filter_map(|(pool, text)| Some((pool.as_str(), text.as_str()?.strip_prefix("pool is degraded because ")?)))
    }
}
