//! The cluster-scoped kinds.

use plimsoll_sdk::Api;

use super::wrapper::json_kind;

json_kind! {
    /// The cluster's Infrastructure.
    pub Infrastructure = Api::cluster("config.openshift.io", "Infrastructure", "infrastructures")
        .versions(&["v1"])
        .fields(&[
            "/spec/platformSpec",
            "/status/infrastructureName",
            "/status/platformStatus/aws/region",
            "/status/platformStatus/azure/resourceGroupName",
            "/status/platformStatus/type",
        ])
}

impl Infrastructure {
    pub(crate) const GET_COMMAND: &str = "oc get infrastructure cluster -o yaml";
}

json_kind! {
    pub(crate) ClusterVersion = Api::cluster("config.openshift.io", "ClusterVersion", "clusterversions")
        .versions(&["v1"])
        .fields(&["/status/desired/version", "/status/history/*/version"])
}

json_kind! {
    pub(crate) Node = Api::cluster("", "Node", "nodes").versions(&["v1"]).fields(&[
        "/metadata/labels/node-role.kubernetes.io~1control-plane",
        "/metadata/labels/node-role.kubernetes.io~1master",
        "/status/conditions/*/lastTransitionTime",
        "/status/conditions/*/status",
        "/status/conditions/*/type",
    ])
}
