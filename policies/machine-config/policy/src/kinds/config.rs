//! MachineConfigs.

use openshift::mco;
use plimsoll_sdk::{Api, Reference, Resource};
use serde::Deserialize;
use serde_json::Value;

/// The label by which pools select MachineConfigs.
pub const ROLE: &str = "machineconfiguration.openshift.io/role";

const GENERATED: &str = "/metadata/annotations/machineconfiguration.openshift.io~1generated-by-controller-version";
const RELEASE: &str = "/metadata/annotations/machineconfiguration.openshift.io~1release-image-version";

/// A MachineConfig as JSON, because one that fits no type is a finding and not a failure.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Config(pub Value);

impl Resource for Config {
    const API: Api = Api::cluster(mco::GROUP, "MachineConfig", "machineconfigs").fields(&[
        "/metadata/name",
        "/metadata/labels",
        GENERATED,
        RELEASE,
        "/spec",
    ]);
}

impl Config {
    pub fn named(name: &str) -> Reference {
        Self::API.reference(None, name)
    }

    pub fn name(&self) -> &str {
        self.text("/metadata/name").unwrap_or_default()
    }

    pub fn spec(&self) -> &Value {
        self.0.get("spec").unwrap_or(&Value::Null)
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.0.get("metadata")?.get("labels")?.get(key)?.as_str()
    }

    pub fn has_labels(&self) -> bool {
        self.0.pointer("/metadata/labels").and_then(Value::as_object).is_some_and(|labels| !labels.is_empty())
    }

    /// One of the operator's controllers wrote it, and will write it again.
    pub fn is_generated(&self) -> bool {
        self.text(GENERATED).is_some()
    }

    /// It is the result of a merge, and no pool's source.
    pub fn is_rendered(&self) -> bool {
        self.name().starts_with("rendered-") && self.label(ROLE).is_none()
    }

    /// The version of the cluster that rendered it.
    pub fn release(&self) -> Option<&str> {
        self.text(RELEASE)
    }

    fn text(&self, pointer: &str) -> Option<&str> {
        self.0.pointer(pointer)?.as_str()
    }
}
