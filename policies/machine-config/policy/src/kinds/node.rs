//! Nodes.

use std::{collections::BTreeMap, fmt};

use openshift::mco::{self, Annotations};
use plimsoll_sdk::{Api, Resource, Time};
use serde::Deserialize;

use super::Condition;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    metadata: NodeMetadata,
    spec: NodeSpec,
    status: NodeStatus,
}

impl Resource for Node {
    const API: Api = Api::cluster("", "Node", "nodes").fields(&[
        "/metadata/labels",
        "/metadata/creationTimestamp",
        mco::DESIRED_CONFIG,
        mco::CURRENT_CONFIG,
        mco::STATE,
        mco::DESIRED_IMAGE,
        mco::CURRENT_IMAGE,
        "/metadata/annotations/machineconfiguration.openshift.io~1controlPlaneTopology",
        "/spec/unschedulable",
        "/status/conditions/*/type",
        "/status/conditions/*/status",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeMetadata {
    labels: BTreeMap<String, String>,
    annotations: Annotations,
    creation_timestamp: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeSpec {
    unschedulable: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeStatus {
    conditions: Vec<Condition>,
}

/// Why a Node is out of service.
#[derive(Clone, Copy, PartialEq)]
pub enum Trouble {
    Cordoned,
    NotReady,
    DiskPressure,
    NetworkUnavailable,
    Degraded,
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cordoned => "is cordoned",
            Self::NotReady => "is not ready",
            Self::DiskPressure => "has disk pressure",
            Self::NetworkUnavailable => "has no network",
            Self::Degraded => "is degraded",
        })
    }
}

impl Node {
    /// The labels by which pools usually select it.
    pub fn roles(&self) -> impl Iterator<Item = &str> {
        self.metadata.labels.keys().filter_map(|key| key.strip_prefix("node-role.kubernetes.io/"))
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.metadata.labels.get(key).map(String::as_str)
    }

    pub fn annotations(&self) -> &Annotations {
        &self.metadata.annotations
    }

    pub fn created(&self) -> Option<Time> {
        self.metadata.creation_timestamp
    }

    pub fn is_cordoned(&self) -> bool {
        self.spec.unschedulable
    }

    /// A kubelet or the daemon has written to it, so it is no mere manifest.
    pub fn has_run(&self) -> bool {
        !self.status.conditions.is_empty() || !self.annotations().current_config.is_empty()
    }

    /// It is in the middle of an update that has not failed.
    pub fn is_busy(&self) -> bool {
        self.annotations().is_updating() && !self.annotations().has_failed()
    }

    /// The rendered config from which its next update starts. A busy Node first finishes the one that it has begun.
    pub fn starting_config(&self) -> Option<&str> {
        let annotations = self.annotations();
        let config = if self.is_busy() { &annotations.desired_config } else { &annotations.current_config };
        if config.is_empty() { None } else { Some(config) }
    }

    /// What keeps it out of service. A busy Node has none, since its own update cordons and reboots it. Nor does a
    /// failed update count by itself, because the controller may give that Node another config.
    pub fn trouble(&self) -> Option<Trouble> {
        if self.is_busy() {
            return None;
        }
        let annotations = self.annotations();
        if annotations.has_failed() && annotations.current_config == annotations.desired_config {
            return Some(Trouble::Degraded);
        }
        let unwell = self.status.conditions.iter().find_map(|condition| match &*condition.r#type {
            "Ready" if condition.status != "True" => Some(Trouble::NotReady),
            "DiskPressure" if condition.status != "False" => Some(Trouble::DiskPressure),
            "NetworkUnavailable" if condition.status != "False" => Some(Trouble::NetworkUnavailable),
            _ => None,
        });
        unwell.or(self.is_cordoned().then_some(Trouble::Cordoned))
    }
}
