//! The ControlPlaneMachineSet, "the set" for short.

use std::ops::RangeInclusive;

use plimsoll_sdk::Api;
use serde::{Deserialize, Serialize};

use super::{
    paths::{self, ALLOW_ROLLOUT, CONFIG, NAMESPACE, PLATFORM},
    wrapper::{config_kind, json_kind},
};
use crate::{json::Json, release};

/// The config kinds that the operator decodes, each with the first release that does.
pub(crate) const DECODED_KINDS: [(&str, release::Change); 6] = [
    ("AWSMachineProviderConfig", release::FIRST),
    ("AzureMachineProviderSpec", release::FIRST),
    ("GCPMachineProviderSpec", release::FIRST),
    ("NutanixMachineProviderConfig", release::NUTANIX_AND_OPENSTACK),
    ("OpenstackProviderSpec", release::NUTANIX_AND_OPENSTACK),
    ("VSphereMachineProviderSpec", release::VSPHERE),
];

/// The CRD allows 5. The cap keeps an absurd number from costing memory before it is reported as refused.
const MAX_REPLICAS: i64 = 100;

json_kind! {
    /// A ControlPlaneMachineSet.
    pub Cpms = Api::namespaced("machine.openshift.io", "ControlPlaneMachineSet", "controlplanemachinesets")
        .versions(&["v1"])
        .in_namespace(NAMESPACE)
        .fields(&[
            ALLOW_ROLLOUT,
            "/metadata/creationTimestamp",
            "/metadata/deletionTimestamp",
            "/metadata/generation",
            "/metadata/labels/machine.openshift.io~1cluster-api-machine-role",
            "/metadata/labels/machine.openshift.io~1cluster-api-machine-type",
            "/spec",
            "/status",
        ])
}

impl Cpms {
    /// The only name that the operator accepts.
    pub const NAME: &str = "cluster";
    /// The field whose default causes the recreate loop.
    pub const AUTHORITATIVE_API: &str = paths::AUTHORITATIVE_API;
    /// The command that prints the operator's log.
    pub const LOGS_COMMAND: &str = "oc logs -n openshift-machine-api deployment/control-plane-machine-set-operator";
    pub(crate) const GET_COMMAND: &str = "oc get controlplanemachineset cluster -n openshift-machine-api -o yaml";

    /// Whether the operator acts on the set.
    pub fn is_active(&self) -> bool {
        self.text("/spec/state") == "Active"
    }

    /// Whether the set has a deletion timestamp.
    pub fn is_deleting(&self) -> bool {
        self.has("/metadata/deletionTimestamp")
    }

    /// The platform that `failureDomains` names; empty if there is none.
    pub fn platform(&self) -> &str {
        self.text(PLATFORM)
    }

    /// The `kind` of the template's config.
    pub fn config_kind(&self) -> &str {
        config_kind(self.at(CONFIG))
    }

    /// Whether the operator decodes the set's config, so that only a provider can predict it.
    pub fn needs_provider(&self) -> bool {
        match self.platform() {
            "" => DECODED_KINDS.iter().any(|(kind, _)| *kind == self.config_kind()),
            platform => ["AWS", "Azure", "GCP", "Nutanix", "OpenStack", "VSphere"].contains(&platform),
        }
    }

    /// Whether the status counts every replica as up to date.
    pub fn is_rolled_out(&self) -> bool {
        self.replica_counts().is_some_and(|counts| counts.updated == counts.total && counts.total == self.replicas())
    }

    pub(crate) fn is_on_delete(&self) -> bool {
        self.text("/spec/strategy/type") == "OnDelete"
    }

    pub(crate) fn replicas(&self) -> usize {
        let replicas = self.at("/spec/replicas").as_i64().unwrap_or(3);
        replicas.clamp(0, MAX_REPLICAS).try_into().unwrap_or_default()
    }

    /// `None` unless the status describes the current generation.
    pub(crate) fn replica_counts(&self) -> Option<ReplicaCounts> {
        let observed = self.at("/status/observedGeneration");
        if observed.is_null() || observed != self.at("/metadata/generation") {
            return None;
        }
        // The operator omits a count of zero.
        let count = |path| self.number(path).try_into().unwrap_or(0);
        Some(ReplicaCounts {
            total: count("/status/replicas"),
            ready: count("/status/readyReplicas"),
            updated: count("/status/updatedReplicas"),
        })
    }
}

/// The counts of Machines in the set's status.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub(crate) struct ReplicaCounts {
    pub total: usize,
    pub ready: usize,
    /// Ready and up to date.
    pub updated: usize,
}

impl ReplicaCounts {
    /// How many Machines can be outdated. It is a range because the status does not say so of unready ones.
    pub fn outdated(self) -> RangeInclusive<usize> {
        self.ready.saturating_sub(self.updated)..=self.total.saturating_sub(self.updated)
    }
}
