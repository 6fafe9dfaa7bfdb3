//! Whether there is a cluster, and whether it drains its Nodes.

use plimsoll_sdk::{Api, Context, Policy, Resource};
use serde::Deserialize;

/// What the input says of the control plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topology {
    /// The machine config operator reboots such a cluster's Nodes without a drain.
    SingleReplica,
    /// Any other cluster.
    Drains,
    /// The input has no Infrastructure and no Nodes.
    Unknown,
}

impl Topology {
    /// Declares what [`Self::look_up`] reads.
    pub fn declare(policy: Policy) -> Policy {
        policy.reads::<Infrastructure>().reads::<Node>()
    }

    /// Asks the Infrastructure or, failing that, the control plane's Nodes, which repeat it.
    pub fn look_up(cx: &Context) -> Self {
        let of = |name: &str| if name == "SingleReplica" { Self::SingleReplica } else { Self::Drains };
        if let Ok(Some(infrastructure)) = cx.get::<Infrastructure>(None, "cluster") {
            return of(&infrastructure.status.control_plane_topology);
        }
        match cx.select::<Node>(None, "node-role.kubernetes.io/master") {
            Ok(masters) => masters.first().map_or(Self::Drains, |master| of(&master.metadata.annotations.topology)),
            Err(_) => Self::Unknown,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Infrastructure {
    status: InfrastructureStatus,
}

impl Resource for Infrastructure {
    const API: Api = Api::cluster("config.openshift.io", "Infrastructure", "infrastructures")
        .fields(&["/status/controlPlaneTopology"]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct InfrastructureStatus {
    control_plane_topology: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    metadata: NodeMetadata,
}

impl Resource for Node {
    const API: Api = Api::cluster("", "Node", "nodes")
        .fields(&["/metadata/annotations/machineconfiguration.openshift.io~1controlPlaneTopology"]);
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeMetadata {
    annotations: NodeAnnotations,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeAnnotations {
    #[serde(rename = "machineconfiguration.openshift.io/controlPlaneTopology")]
    topology: String,
}
