//! The kinds that the policies read. They stay JSON: configs must be seen exactly as written, and fixes edit them.

use std::ops::{Deref, DerefMut, RangeInclusive};

use plimsoll_sdk::{Api, Object, Reference, Resource, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Json, json::locate};

pub(crate) const NAMESPACE: &str = "openshift-machine-api";
pub(crate) const CLUSTER_LABEL: &str = "machine.openshift.io/cluster-api-cluster";
pub(crate) const ROLE_LABEL: &str = "machine.openshift.io/cluster-api-machine-role";
pub(crate) const TYPE_LABEL: &str = "machine.openshift.io/cluster-api-machine-type";
pub(crate) const MACHINE_TYPE: &str = "machines_v1beta1_machine_openshift_io";
pub(crate) const MACHINE_CONFIG: &str = "/spec/providerSpec/value";

macro_rules! in_template {
    ($path:literal) => {
        concat!("/spec/template/machines_v1beta1_machine_openshift_io", $path)
    };
}

pub(crate) const TEMPLATE: &str = in_template!("");
pub(crate) const TEMPLATE_LABELS: &str = in_template!("/metadata/labels");
pub(crate) const DOMAINS: &str = in_template!("/failureDomains");
pub(crate) const PLATFORM: &str = in_template!("/failureDomains/platform");
pub(crate) const CONFIG: &str = in_template!("/spec/providerSpec/value");
pub(crate) const CONFIG_KIND: &str = in_template!("/spec/providerSpec/value/kind");

macro_rules! kind {
    ($(#[$doc:meta])* $visibility:vis $name:ident = $api:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Deserialize, Serialize)]
        #[serde(transparent)]
        $visibility struct $name(Value);

        impl Resource for $name {
            const API: Api = $api;
        }

        impl Deref for $name {
            type Target = Value;

            fn deref(&self) -> &Value {
                &self.0
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Value {
                &mut self.0
            }
        }
    };
}

kind! {
    /// A ControlPlaneMachineSet.
    pub Set = Api::namespaced("machine.openshift.io", "ControlPlaneMachineSet", "controlplanemachinesets")
        .versions(&["v1"])
        .in_namespace(NAMESPACE)
        .fields(&[
            "/metadata/annotations/plimsoll~1allow-rollout",
            "/metadata/creationTimestamp",
            "/metadata/deletionTimestamp",
            "/metadata/generation",
            "/spec",
            "/status",
        ])
}

kind! {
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

kind! {
    pub(crate) MachineSet = Api::namespaced("machine.openshift.io", "MachineSet", "machinesets")
        .versions(&["v1beta1"])
        .in_namespace(NAMESPACE)
        .fields(&[MachineSet::CONFIG])
}

kind! {
    /// The cluster's Infrastructure.
    pub Infrastructure = Api::cluster("config.openshift.io", "Infrastructure", "infrastructures")
        .versions(&["v1"])
        .fields(&[
            "/spec/platformSpec",
            "/status/infrastructureName",
            "/status/platformStatus/aws/region",
            "/status/platformStatus/type",
        ])
}

kind! {
    pub(crate) ClusterVersion = Api::cluster("config.openshift.io", "ClusterVersion", "clusterversions")
        .versions(&["v1"])
        .fields(&["/status/desired/version", "/status/history/*/version"])
}

kind! {
    pub(crate) Node = Api::cluster("", "Node", "nodes").versions(&["v1"]).fields(&[
        "/metadata/labels/node-role.kubernetes.io~1control-plane",
        "/metadata/labels/node-role.kubernetes.io~1master",
        "/status/conditions/*/lastTransitionTime",
        "/status/conditions/*/status",
        "/status/conditions/*/type",
    ])
}

impl Set {
    /// The one name that the operator accepts.
    pub const NAME: &str = "cluster";
    /// The field whose default causes the recreate loop.
    pub const AUTHORITATIVE_API: &str = in_template!("/spec/authoritativeAPI");
    pub(crate) const FETCH: &str = "oc get controlplanemachineset cluster -n openshift-machine-api -o yaml";

    /// The operator acts on it.
    pub fn is_active(&self) -> bool {
        self.text("/spec/state") == "Active"
    }

    /// The platform that `failureDomains` names; empty if it lists none.
    pub fn platform(&self) -> &str {
        self.text(PLATFORM)
    }

    /// The `kind` of the template's config.
    pub fn config_kind(&self) -> &str {
        kind_of(self.at(CONFIG))
    }

    /// It has a deletion timestamp.
    pub fn is_deleting(&self) -> bool {
        self.has("/metadata/deletionTimestamp")
    }

    pub(crate) fn is_on_delete(&self) -> bool {
        self.text("/spec/strategy/type") == "OnDelete"
    }

    /// A set with more replicas than any control plane is refused, and must not cost us memory first.
    pub(crate) fn replicas(&self) -> usize {
        self.at("/spec/replicas").as_i64().map_or(3, |replicas| replicas.clamp(0, 100).unsigned_abs() as usize)
    }

    /// A count in the status, if that describes this generation. The operator leaves out a zero.
    pub(crate) fn counted(&self, field: &str) -> Option<usize> {
        let observed = self.at("/status/observedGeneration");
        let is_current = !observed.is_null() && observed == self.at("/metadata/generation");
        is_current.then(|| self.at("/status").number(field).try_into().unwrap_or(0))
    }

    pub(crate) fn count(&self) -> Option<Count> {
        let [total, ready, updated] = ["/replicas", "/readyReplicas", "/updatedReplicas"].map(|at| self.counted(at));
        Some(Count { total: total?, ready: ready?, updated: updated? })
    }

    /// By the operator's count, there is nothing left to replace.
    pub fn is_rolled_out(&self) -> bool {
        self.count().is_some_and(|count| count.updated == count.total && count.total == self.replicas())
    }
}

/// The Machines that the operator counted.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub(crate) struct Count {
    pub total: usize,
    pub ready: usize,
    /// Ready, and in no need of an update.
    pub updated: usize,
}

impl Count {
    /// How many of them can be outdated: those that are not ready may or may not be.
    pub fn outdated(self) -> RangeInclusive<usize> {
        self.ready.saturating_sub(self.updated)..=self.total.saturating_sub(self.updated)
    }
}

impl Machine {
    pub const FETCH: &str = "oc get machines.machine.openshift.io -n openshift-machine-api -o yaml";

    pub fn name(&self) -> &str {
        self.text("/metadata/name")
    }

    /// The name without the cluster's, which every Machine repeats.
    pub fn short_name(&self) -> &str {
        let rest = self.name().strip_prefix(self.label(CLUSTER_LABEL)).and_then(|rest| rest.strip_prefix('-'));
        rest.filter(|rest| rest.contains('-')).unwrap_or(self.name())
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

    /// The index that its name ends in.
    pub fn name_index(&self) -> Option<i32> {
        self.name().rsplit('-').next()?.parse().ok()
    }
}

impl MachineSet {
    pub const CONFIG: &str = "/spec/template/spec/providerSpec/value";
}

impl Infrastructure {
    pub(crate) const FETCH: &str = "oc get infrastructure cluster -o yaml";
}

/// A raw config's `kind`. The key may be in any case; the value may not.
pub(crate) fn kind_of(config: &Value) -> &str {
    config.text(&locate(config, "/kind").0)
}

/// The first of an object's `status.conditions` with this type, and its path.
pub(crate) fn condition<'a>(object: &'a Value, name: &str) -> Option<(String, &'a Value)> {
    let mut conditions = object.items("/status/conditions").iter().enumerate();
    let (index, found) = conditions.find(|(_, condition)| condition.text("/type") == name)?;
    Some((format!("/status/conditions/{index}"), found))
}

/// A copy of an object that a trial of a fix may edit.
#[derive(Clone, Debug)]
pub(crate) struct Stored<T> {
    pub reference: Reference,
    pub is_proposal: bool,
    value: T,
}

impl<T> From<Object<T>> for Stored<T> {
    fn from(object: Object<T>) -> Self {
        Self { reference: object.reference().clone(), is_proposal: object.is_proposal(), value: object.into_inner() }
    }
}

impl<T> Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Stored<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
