use plimsoll_sdk::{Api, Resource};
use serde::{Deserialize, de::IgnoredAny};

use crate::selector::Labels;

/// A Pod.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Pod {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

impl Resource for Pod {
    const API: Api = Api::namespaced("", "Pod", "pods").fields(&[
        "/metadata/labels",
        "/metadata/annotations/kubernetes.io~1config.mirror",
        "/metadata/deletionTimestamp",
        "/metadata/ownerReferences",
        "/spec/nodeName",
        "/status/phase",
        "/status/conditions/*/type",
        "/status/conditions/*/status",
    ]);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: Labels,
    annotations: Annotations,
    deletion_timestamp: Option<IgnoredAny>,
    owner_references: Vec<OwnerReference>,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "kubernetes.io/config.mirror")]
    mirror: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    node_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    phase: Option<String>,
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Condition {
    r#type: String,
    status: String,
}

impl Pod {
    pub(crate) fn labels(&self) -> &Labels {
        &self.metadata.labels
    }

    pub(crate) fn node(&self) -> Option<&str> {
        Some(self.spec.node_name.as_str()).filter(|name| !name.is_empty())
    }

    pub(crate) fn controller(&self) -> Option<&OwnerReference> {
        self.metadata.owner_references.iter().find(|owner| owner.controller)
    }

    pub(crate) fn is_mirror(&self) -> bool {
        self.metadata.annotations.mirror.is_some()
    }

    pub(crate) fn has_phase(&self) -> bool {
        self.status.phase.is_some()
    }

    /// A manifest has no phase, and starts out Pending.
    pub(crate) fn is_pending(&self) -> bool {
        self.status.phase.as_deref().is_none_or(|phase| phase == "Pending")
    }

    pub(crate) fn is_finished(&self) -> bool {
        matches!(self.status.phase.as_deref(), Some("Succeeded" | "Failed"))
    }

    pub(crate) fn is_terminating(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.status.conditions.iter().any(|condition| condition.r#type == "Ready" && condition.status == "True")
    }
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnerReference {
    api_version: String,
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub controller: bool,
}

impl OwnerReference {
    /// The owner's kind, unless it is of a group in which a namesake could be anything.
    pub fn built_in_kind(&self) -> Option<&str> {
        let group = self.api_version.rsplit_once('/').map_or("", |(group, _)| group);
        matches!(group, "" | "apps" | "batch" | "extensions").then_some(&self.kind)
    }
}
