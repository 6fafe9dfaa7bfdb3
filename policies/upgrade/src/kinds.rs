//! The kinds that only these rules read.

use openshift::csv;
use plimsoll_sdk::{
    Api, Resource,
    meta::{Conditions, Metadata},
};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ClusterVersion {
    pub spec: VersionSpec,
    pub status: VersionStatus,
}

impl Resource for ClusterVersion {
    const API: Api = Api::cluster("config.openshift.io", "ClusterVersion", "clusterversions").fields(&[
        "/spec/overrides",
        "/status/desired/version",
        "/status/conditions",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct VersionSpec {
    pub overrides: Vec<Override>,
}

/// An object that the cluster version operator may be told to leave alone.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Override {
    pub kind: String,
    pub name: String,
    pub unmanaged: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct VersionStatus {
    pub desired: Desired,
    pub conditions: Conditions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Desired {
    pub version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ClusterOperator {
    pub status: OperatorStatus,
}

impl Resource for ClusterOperator {
    const API: Api =
        Api::cluster("config.openshift.io", "ClusterOperator", "clusteroperators").fields(&["/status/conditions"]);
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct OperatorStatus {
    pub conditions: Conditions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Subscription {
    pub status: SubscriptionStatus,
}

impl Resource for Subscription {
    const API: Api = Api::namespaced(csv::GROUP, "Subscription", "subscriptions").fields(&[
        "/status/installedCSV",
        "/status/currentCSV",
        "/status/installPlanRef/name",
        "/status/conditions",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SubscriptionStatus {
    #[serde(rename = "installedCSV")]
    pub installed_csv: String,
    /// The newest CSV that OLM has resolved, installed or not.
    #[serde(rename = "currentCSV")]
    pub current_csv: String,
    pub install_plan_ref: PlanReference,
    pub conditions: Conditions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PlanReference {
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct InstallPlan {
    pub metadata: Metadata,
    pub spec: PlanSpec,
    status: PlanStatus,
}

impl Resource for InstallPlan {
    const API: Api = Api::namespaced(csv::GROUP, "InstallPlan", "installplans").fields(&[
        "/metadata/creationTimestamp",
        "/spec/approved",
        "/spec/clusterServiceVersionNames",
        "/status/phase",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PlanSpec {
    approved: bool,
    pub cluster_service_version_names: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PlanStatus {
    phase: String,
}

impl InstallPlan {
    /// The plan is not approved, and does not say whether OLM is waiting for that.
    pub fn lacks_phase(&self) -> bool {
        !self.spec.approved && self.status.phase.is_empty()
    }

    pub fn awaits_approval(&self) -> bool {
        !self.spec.approved && self.status.phase == "RequiresApproval"
    }
}
