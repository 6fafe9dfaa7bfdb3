//! The kinds that the rules read.

use openshift::mco::{self, Annotations, Name};
use plimsoll_sdk::{Api, Resource, Time, meta::Conditions};
use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Pool {
    pub spec: PoolSpec,
    pub status: PoolStatus,
}

impl Resource for Pool {
    const API: Api = Api::cluster(mco::GROUP, "MachineConfigPool", "machineconfigpools").fields(&[
        "/spec/paused",
        "/spec/maxUnavailable",
        "/spec/configuration/name",
        "/status/configuration/name",
        "/status/machineCount",
        "/status/updatedMachineCount",
        "/status/conditions",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PoolSpec {
    pub paused: bool,
    max_unavailable: Value,
    configuration: Named,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PoolStatus {
    configuration: Named,
    pub machine_count: Option<u64>,
    updated_machine_count: Option<u64>,
    pub conditions: Conditions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Named {
    pub name: Name,
}

impl Pool {
    /// How many nodes have yet to update. The counts lag a new config, and then it is all of them.
    pub fn outdated_count(&self) -> Option<u64> {
        let all = self.status.machine_count?;
        let updated = self.status.updated_machine_count.unwrap_or(0);
        Some(if updated >= all && self.has_new_config() { all } else { all.saturating_sub(updated) })
    }

    pub fn has_update_waiting(&self) -> bool {
        self.outdated_count().map_or(self.has_new_config(), |count| count > 0)
    }

    fn has_new_config(&self) -> bool {
        self.desired_config().zip(self.current_config()).is_some_and(|(desired, current)| desired != current)
    }

    /// The rendered config that the pool's nodes should move to.
    pub fn desired_config(&self) -> Option<&str> {
        self.spec.configuration.name.real()
    }

    /// The last rendered config that all the pool's nodes had.
    pub fn current_config(&self) -> Option<&str> {
        self.status.configuration.name.real()
    }

    /// Since when some node has lacked the pool's config.
    pub fn outdated_since(&self) -> Option<Time> {
        self.status.conditions.get("Updated").filter(|updated| updated.is_false())?.last_transition_time
    }

    /// How many nodes may be out of service at once: a number, or a percentage rounded down, and at least one.
    pub fn max_unavailable(&self) -> u64 {
        let limit = &self.spec.max_unavailable;
        let from_percentage = || {
            let percentage: u64 = limit.as_str()?.strip_suffix('%')?.parse().ok()?;
            Some(percentage.checked_mul(self.status.machine_count?)? / 100)
        };
        limit.as_u64().or_else(from_percentage).unwrap_or(1).max(1)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    metadata: NodeMetadata,
    spec: NodeSpec,
    status: NodeStatus,
}

impl Resource for Node {
    const API: Api = Api::cluster("", "Node", "nodes").fields(&[
        mco::DESIRED_CONFIG,
        mco::CURRENT_CONFIG,
        mco::STATE,
        mco::REASON,
        mco::DESIRED_IMAGE,
        mco::CURRENT_IMAGE,
        "/metadata/annotations/machineconfiguration.openshift.io~1desiredDrain",
        "/metadata/annotations/machineconfiguration.openshift.io~1lastAppliedDrain",
        "/spec/unschedulable",
        "/spec/taints/*/key",
        "/spec/taints/*/timeAdded",
        "/status/conditions/*/type",
        "/status/conditions/*/status",
        "/status/conditions/*/lastTransitionTime",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeMetadata {
    annotations: Annotations,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeSpec {
    unschedulable: bool,
    taints: Vec<Taint>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Taint {
    key: String,
    time_added: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeStatus {
    conditions: Conditions,
}

impl Node {
    pub fn annotations(&self) -> &Annotations {
        &self.metadata.annotations
    }

    pub fn conditions(&self) -> &Conditions {
        &self.status.conditions
    }

    pub fn is_cordoned(&self) -> bool {
        self.spec.unschedulable
    }

    pub fn cordoned_since(&self) -> Option<Time> {
        self.spec.taints.iter().find(|taint| taint.key == "node.kubernetes.io/unschedulable")?.time_added
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mcn {
    pub spec: McnSpec,
    pub status: McnStatus,
}

impl Resource for Mcn {
    const API: Api =
        Api::cluster(mco::GROUP, "MachineConfigNode", "machineconfignodes").versions(&["v1", "v1alpha1"]).fields(&[
            "/spec/pool/name",
            "/spec/configVersion/desired",
            "/status/conditions/*/type",
            "/status/conditions/*/status",
            "/status/conditions/*/message",
            "/status/conditions/*/lastTransitionTime",
            "/status/pinnedImageSets",
        ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct McnSpec {
    pub pool: Named,
    pub config_version: ConfigVersion,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConfigVersion {
    pub desired: Name,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct McnStatus {
    pub conditions: Conditions,
    /// A list, though `oc describe` prints a list of one as it does a map.
    pinned_image_sets: Value,
}

impl Mcn {
    /// The name and error of the first pinned image set that has failed.
    pub fn pinned_image_error(&self) -> Option<(&str, &str)> {
        let sets = &self.status.pinned_image_sets;
        sets.as_array().map_or(std::slice::from_ref(sets), Vec::as_slice).iter().find_map(|set| {
            let error = set.get("lastFailedGenerationError").or(set.pointer("/lastFailedGenerationErrors/0"))?;
            Some((set.get("name")?.as_str()?, error.as_str().filter(|error| !error.is_empty())?))
        })
    }
}

/// A PodDisruptionBudget.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Pdb {
    status: PdbStatus,
}

impl Resource for Pdb {
    const API: Api = Api::namespaced("policy", "PodDisruptionBudget", "poddisruptionbudgets")
        .fields(&["/status/disruptionsAllowed", "/status/expectedPods"]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PdbStatus {
    disruptions_allowed: Option<i64>,
    expected_pods: Option<i64>,
}

impl Pdb {
    /// The budget covers some pods, and lets none be evicted.
    pub fn is_exhausted(&self) -> bool {
        self.status.disruptions_allowed == Some(0) && self.status.expected_pods != Some(0)
    }
}
