//! The MachineConfigNode, as far as it tells of a node's progress.

use openshift::{
    mco::{self, Name},
    pool::Named,
};
use plimsoll_sdk::{Api, Resource, meta::Conditions};
use serde::Deserialize;
use serde_json::Value;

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
