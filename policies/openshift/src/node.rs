//! The Node, as the machine config operator sees it.

use plimsoll_sdk::{
    Api, Resource, Time,
    meta::{Condition, Conditions},
};
use serde::Deserialize;

use crate::{
    mco::{self, Annotations},
    pool,
};

/// A Node.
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
    /// Those of the machine config operator.
    pub fn annotations(&self) -> &Annotations {
        &self.metadata.annotations
    }

    /// Their types, statuses and times.
    pub fn conditions(&self) -> &Conditions {
        &self.status.conditions
    }

    /// It takes no new Pods.
    pub fn is_cordoned(&self) -> bool {
        self.spec.unschedulable
    }

    /// When it was cordoned, if its taint says.
    pub fn cordoned_since(&self) -> Option<Time> {
        self.spec.taints.iter().find(|taint| taint.key == "node.kubernetes.io/unschedulable")?.time_added
    }

    /// The pool that manages it. Its labels may match several, but its config names one.
    pub fn pool(&self) -> Option<&str> {
        pool::of_config(&self.annotations().desired_config)
    }

    /// The first condition for which the machine config controller counts it as unavailable, with its index.
    pub fn unhealthy_condition(&self) -> Option<(usize, &Condition)> {
        let healthy = [("Ready", "True"), ("DiskPressure", "False"), ("NetworkUnavailable", "False")];
        healthy
            .into_iter()
            .find_map(|(name, status)| self.conditions().find(name).filter(|(_, it)| it.status != status))
    }
}
