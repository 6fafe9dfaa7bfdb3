//! The InstallPlan: the steps by which OLM installs or updates the operators of one namespace.

use openshift::{csv::GROUP, words::explanation};
use plimsoll_sdk::{
    Api, Resource,
    meta::{Condition, Conditions, Metadata},
};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct InstallPlan {
    pub metadata: Metadata,
    pub spec: Spec,
    pub status: Status,
}

impl Resource for InstallPlan {
    const API: Api = Api::namespaced(GROUP, "InstallPlan", "installplans").fields(&[
        "/metadata/creationTimestamp",
        "/spec/approved",
        "/spec/clusterServiceVersionNames",
        "/status/phase",
        "/status/conditions",
        "/status/bundleLookups/*/conditions",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    approved: bool,
    pub cluster_service_version_names: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub phase: String,
    conditions: Conditions,
    bundle_lookups: Vec<BundleLookup>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BundleLookup {
    conditions: Conditions,
}

impl InstallPlan {
    /// The plan is not approved, and does not say whether OLM is waiting for that.
    pub fn lacks_phase(&self) -> bool {
        !self.spec.approved && self.status.phase.is_empty()
    }

    pub fn awaits_approval(&self) -> bool {
        !self.spec.approved && self.status.phase == "RequiresApproval"
    }

    /// The condition that says why the plan has failed, or cannot go on.
    pub fn complaint(&self) -> Option<&Condition> {
        let lookups = self.status.bundle_lookups.iter().flat_map(|lookup| &lookup.conditions.0);
        let own = self.status.conditions.0.iter().filter(|condition| condition.is_false());
        own.chain(lookups.filter(|condition| condition.is_true())).find(|condition| !explanation(condition).is_empty())
    }
}
