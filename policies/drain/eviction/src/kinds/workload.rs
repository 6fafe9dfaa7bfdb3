use plimsoll_sdk::{Api, Resource};
use serde::Deserialize;

use super::OwnerReference;
use crate::selector::Labels;

/// What the kinds that own Pods have in common.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Workload {
    metadata: Metadata,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    uid: Option<String>,
    owner_references: Vec<OwnerReference>,
    labels: Labels,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    replicas: Option<u32>,
    template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Template {
    metadata: Metadata,
}

impl Workload {
    /// A manifest may leave the number to an autoscaler.
    pub(crate) fn replicas(&self) -> Option<u32> {
        self.spec.replicas
    }

    pub(crate) fn pod_labels(&self) -> &Labels {
        &self.spec.template.metadata.labels
    }

    pub(crate) fn controller(&self) -> Option<&OwnerReference> {
        self.metadata.owner_references.iter().find(|owner| owner.controller)
    }

    /// It is not a later namesake of the owner. A manifest has no uid, and will keep that of the stored object.
    pub(crate) fn has_uid_of(&self, owner: &OwnerReference) -> bool {
        self.metadata.uid.as_ref().is_none_or(|uid| *uid == owner.uid)
    }
}

macro_rules! workload {
    ($kind:ident, $group:literal, $plural:literal, $fields:expr) => {
        #[doc = concat!("A ", stringify!($kind), ".")]
        #[derive(Deserialize)]
        pub struct $kind(Workload);

        impl Resource for $kind {
            const API: Api = Api::namespaced($group, stringify!($kind), $plural).fields($fields);
        }

        impl From<$kind> for Workload {
            fn from(object: $kind) -> Self {
                object.0
            }
        }
    };
}

const REPLICAS: &str = "/spec/replicas";
const POD_LABELS: &str = "/spec/template/metadata/labels";

workload!(Deployment, "apps", "deployments", &[REPLICAS, POD_LABELS]);
workload!(ReplicaSet, "apps", "replicasets", &[REPLICAS, POD_LABELS, "/metadata/ownerReferences"]);
workload!(StatefulSet, "apps", "statefulsets", &[REPLICAS, POD_LABELS]);
workload!(ReplicationController, "", "replicationcontrollers", &[REPLICAS, POD_LABELS]);
workload!(DaemonSet, "apps", "daemonsets", &["/metadata/uid"]);
