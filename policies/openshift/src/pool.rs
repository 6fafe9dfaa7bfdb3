//! The MachineConfigPool, as far as its progress goes.

use plimsoll_sdk::{Api, Resource, Time, meta::Conditions};
use serde::Deserialize;
use serde_json::Value;

use crate::mco::{self, Name};

/// Whether a pool holds the control plane. An update of the cluster waits for these pools, and for no other healthy one.
pub fn is_control_plane(pool: &str) -> bool {
    matches!(pool, "master" | "arbiter")
}

/// The pool in the name of a rendered config, `rendered-POOL-HASH`.
pub fn of_config(config: &str) -> Option<&str> {
    Some(config.strip_prefix("rendered-")?.rsplit_once('-')?.0)
}

/// A MachineConfigPool.
#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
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

/// A pool's spec.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
pub struct PoolSpec {
    pub paused: bool,
    max_unavailable: Value,
    configuration: Named,
}

/// A pool's status.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
pub struct PoolStatus {
    configuration: Named,
    pub machine_count: Option<u64>,
    updated_machine_count: Option<u64>,
    pub conditions: Conditions,
}

/// A reference to a config or a pool.
#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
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

    /// Some of its nodes lack the config that it asks for.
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

    /// How many nodes have the config that the pool asks for.
    pub fn updated_count(&self) -> Option<u64> {
        Some(self.status.machine_count? - self.outdated_count()?)
    }

    /// Since when the controller has been free to update its nodes, which a pause resets.
    pub fn updating_since(&self) -> Option<Time> {
        let updating = self.status.conditions.get("Updating").filter(|updating| updating.is_true());
        self.outdated_since().max(updating.and_then(|updating| updating.last_transition_time))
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
