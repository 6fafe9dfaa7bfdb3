//! The kinds that only this policy reads.

use openshift::csv::GROUP;
use plimsoll_sdk::{Api, Resource, Time, meta::Conditions};
use serde::Deserialize;

const V1_GROUP: &str = "olm.operatorframework.io";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CatalogSource {
    pub status: SourceStatus,
}

impl Resource for CatalogSource {
    const API: Api = Api::namespaced(GROUP, "CatalogSource", "catalogsources").versions(&["v1alpha1"]).fields(&[
        "/status/reason",
        "/status/message",
        "/status/connectionState/lastObservedState",
        "/status/connectionState/lastConnect",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SourceStatus {
    pub reason: String,
    pub message: String,
    pub connection_state: Connection,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Connection {
    pub last_observed_state: String,
    /// When the state last changed, whatever its name suggests.
    pub last_connect: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Status {
    pub conditions: Conditions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct OperatorGroup {
    pub status: Status,
}

impl Resource for OperatorGroup {
    const API: Api = Api::namespaced(GROUP, "OperatorGroup", "operatorgroups").fields(&["/status/conditions"]);
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ClusterExtension {
    pub status: Status,
}

impl Resource for ClusterExtension {
    const API: Api = Api::cluster(V1_GROUP, "ClusterExtension", "clusterextensions").fields(&["/status/conditions"]);
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ClusterCatalog {
    pub status: Status,
}

impl Resource for ClusterCatalog {
    const API: Api = Api::cluster(V1_GROUP, "ClusterCatalog", "clustercatalogs").fields(&["/status/conditions"]);
}
