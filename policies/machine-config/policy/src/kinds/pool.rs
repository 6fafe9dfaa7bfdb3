//! MachineConfigPools.

use openshift::mco;
use plimsoll_sdk::{Api, Resource, meta::Metadata};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Condition,
    config::{Config, ROLE},
    selector::Selector,
};

pub const MASTER: &str = "master";
pub const WORKER: &str = "worker";
pub const ARBITER: &str = "arbiter";

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Pool {
    pub metadata: Metadata,
    pub spec: PoolSpec,
    pub status: PoolStatus,
}

impl Resource for Pool {
    const API: Api = Api::cluster(mco::GROUP, "MachineConfigPool", "machineconfigpools").fields(&[
        "/metadata/labels",
        "/spec/machineConfigSelector",
        "/spec/nodeSelector",
        "/spec/paused",
        "/spec/maxUnavailable",
        "/spec/osImageStream/name",
        "/spec/configuration/name",
        "/spec/configuration/source/*/name",
        "/status/configuration/name",
        "/status/machineCount",
        "/status/conditions/*/type",
        "/status/conditions/*/status",
    ]);
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PoolSpec {
    pub machine_config_selector: Selector,
    pub node_selector: Selector,
    pub paused: bool,
    pub max_unavailable: Value,
    pub os_image_stream: Named,
    configuration: Configuration,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PoolStatus {
    configuration: Configuration,
    pub machine_count: Option<usize>,
    conditions: Vec<Condition>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Configuration {
    name: String,
    source: Vec<Named>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Named {
    pub name: String,
}

impl Configuration {
    fn name(&self) -> Option<&str> {
        if self.name.is_empty() { None } else { Some(&self.name) }
    }
}

impl Pool {
    /// The rendered config that the pool's Nodes should move to.
    pub fn target(&self) -> Option<&str> {
        self.spec.configuration.name()
    }

    /// The MachineConfigs that were merged into the target.
    pub fn target_sources(&self) -> impl Iterator<Item = &str> {
        self.spec.configuration.source.iter().map(|source| source.name.as_str())
    }

    /// The last rendered config that all the pool's Nodes had.
    pub fn completed(&self) -> Option<&str> {
        self.status.configuration.name()
    }

    /// A controller has written to it, so it is no mere manifest.
    pub fn has_status(&self) -> bool {
        self.completed().is_some()
    }

    pub fn is_render_degraded(&self) -> bool {
        self.status
            .conditions
            .iter()
            .any(|condition| condition.r#type == "RenderDegraded" && condition.status == "True")
    }

    pub fn selects(&self, config: &Config) -> bool {
        self.spec.machine_config_selector.matches(|key| config.label(key))
    }

    /// Whether it takes the MachineConfigs whose only label is this role, as the operator's own are labelled.
    pub fn selects_role(&self, role: &str) -> bool {
        self.spec.machine_config_selector.matches(|key| (key == ROLE).then_some(role))
    }

    /// How many of `size` Nodes may be out of service at once. `None` if the value is neither a number nor a
    /// percentage.
    pub fn max_unavailable(&self, size: usize) -> Option<usize> {
        let limit = match &self.spec.max_unavailable {
            Value::Null => 1,
            Value::String(text) => text.strip_suffix('%')?.parse::<usize>().ok()?.checked_mul(size)? / 100,
            number => number.as_u64()?.try_into().ok()?,
        };
        Some(limit.max(1))
    }
}

/// The pool in a name of the form `rendered-POOL-HASH`.
pub fn pool_named_by(rendered: &str) -> Option<&str> {
    Some(rendered.strip_prefix("rendered-")?.rsplit_once('-')?.0)
}
