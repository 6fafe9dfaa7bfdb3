//! Machines and MachineSets.

use plimsoll_sdk::{Api, Time};
use serde_json::Value;

use super::{
    paths::{CLUSTER_LABEL, MACHINE_CONFIG, NAMESPACE, ROLE_LABEL},
    wrapper::json_kind,
};
use crate::json::Json;

json_kind! {
    pub(crate) Machine = Api::namespaced("machine.openshift.io", "Machine", "machines")
        .versions(&["v1beta1"])
        .in_namespace(NAMESPACE)
        .fields(&[
            "/metadata/creationTimestamp",
            "/metadata/deletionTimestamp",
            "/metadata/labels",
            "/metadata/ownerReferences",
            "/spec/lifecycleHooks",
            MACHINE_CONFIG,
            "/status/conditions",
            "/status/errorMessage",
            "/status/nodeRef/name",
            "/status/phase",
        ])
}

impl Machine {
    pub const GET_COMMAND: &str = "oc get machines.machine.openshift.io -n openshift-machine-api -o yaml";

    pub fn name(&self) -> &str {
        self.text("/metadata/name")
    }

    /// The name without the cluster's prefix, which every Machine repeats.
    pub fn short_name(&self) -> &str {
        let unprefixed = self.name().strip_prefix(self.label(CLUSTER_LABEL)).and_then(|rest| rest.strip_prefix('-'));
        match unprefixed {
            Some(rest) if rest.contains('-') => rest,
            _ => self.name(),
        }
    }

    /// The index that the name ends in.
    pub fn name_index(&self) -> Option<i32> {
        self.name().rsplit('-').next()?.parse().ok()
    }

    pub fn label(&self, key: &str) -> &str {
        self.at("/metadata/labels").get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn is_control_plane(&self) -> bool {
        ["master", "control-plane"].contains(&self.label(ROLE_LABEL))
    }

    pub fn is_deleting(&self) -> bool {
        self.has("/metadata/deletionTimestamp")
    }

    pub fn created(&self) -> Option<Time> {
        self.time("/metadata/creationTimestamp")
    }

    /// The machine controller sets the phase before anything else.
    pub fn has_status(&self) -> bool {
        !self.phase().is_empty()
    }

    pub fn phase(&self) -> &str {
        self.text("/status/phase")
    }

    /// Empty until the Machine has a Node.
    pub fn node_name(&self) -> &str {
        self.text("/status/nodeRef/name")
    }

    pub fn error_message(&self) -> &str {
        self.text("/status/errorMessage")
    }
}

json_kind! {
    pub(crate) MachineSet = Api::namespaced("machine.openshift.io", "MachineSet", "machinesets")
        .versions(&["v1beta1"])
        .in_namespace(NAMESPACE)
        .fields(&[MachineSet::CONFIG])
}

impl MachineSet {
    pub const CONFIG: &str = "/spec/template/spec/providerSpec/value";
}
