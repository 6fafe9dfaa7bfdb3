//! The ClusterServiceVersion: one version of an operator, as OLM installs it.

use plimsoll_sdk::{Api, Object, Resource, Time, meta::Metadata};
use serde::Deserialize;

/// The API group of OLM's kinds.
pub const GROUP: &str = "operators.coreos.com";

/// The `status.reason` of a CSV that OLM keeps Pending because its predecessor is not upgradeable.
pub const REASON_NOT_UPGRADEABLE: &str = "OperatorConditionNotUpgradeable";

/// A ClusterServiceVersion. Most of the copies that OLM puts in every namespace are left out by their label.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are OLM's own")]
pub struct Csv {
    pub metadata: Metadata,
    pub spec: Spec,
    pub status: Status,
}

impl Resource for Csv {
    const API: Api = Api::namespaced(GROUP, "ClusterServiceVersion", "clusterserviceversions")
        .versions(&["v1alpha1"])
        .labelled("!olm.copiedFrom")
        .fields(&[
            "/metadata/resourceVersion",
            "/metadata/labels/olm.copiedFrom",
            "/metadata/annotations/olm.operatorNamespace",
            "/metadata/annotations/operatorframework.io~1properties",
            "/spec/replaces",
            "/status/phase",
            "/status/reason",
            "/status/message",
            "/status/lastTransitionTime",
            "/status/conditions/*/phase",
            "/status/conditions/*/lastTransitionTime",
            "/status/requirementStatus/*/kind",
            "/status/requirementStatus/*/name",
            "/status/requirementStatus/*/status",
            "/status/requirementStatus/*/message",
        ]);
}

/// A CSV's spec.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Spec {
    replaces: String,
}

/// A CSV's status.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are OLM's own")]
pub struct Status {
    pub phase: String,
    pub reason: String,
    pub message: String,
    pub last_transition_time: Option<Time>,
    /// The last 20 phases, oldest first.
    pub conditions: Vec<PhaseTransition>,
    pub requirement_status: Vec<Requirement>,
}

/// An entry of a CSV's history.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are OLM's own")]
pub struct PhaseTransition {
    pub phase: String,
    pub last_transition_time: Option<Time>,
}

/// Something that a CSV needs before OLM installs it.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are OLM's own")]
pub struct Requirement {
    pub kind: String,
    pub name: String,
    pub status: String,
    pub message: String,
}

impl Status {
    /// The phases before OLM has passed the `Upgradeable` check.
    pub const WAITING: &[&str] = &["", "Pending"];
    /// The phases after OLM has passed the `Upgradeable` check.
    pub const INSTALLING: &[&str] = &["InstallReady", "Installing", "Succeeded"];

    /// The phase is one of [`Self::WAITING`].
    pub fn is_waiting(&self) -> bool {
        Self::WAITING.contains(&self.phase.as_str())
    }

    /// The phase is one of [`Self::INSTALLING`].
    pub fn is_installing(&self) -> bool {
        Self::INSTALLING.contains(&self.phase.as_str())
    }
}

/// Whether the CSV is a copy, which only advertises an operator that runs in another namespace.
pub fn is_copy(csv: &Object<Csv>) -> bool {
    let operator_namespace = csv.metadata.annotation("olm.operatorNamespace");
    csv.status.reason == "Copied"
        || csv.metadata.label("olm.copiedFrom").is_some()
        || operator_namespace.zip(csv.namespace()).is_some_and(|(operators, own)| operators != own)
}

/// The name of the CSV that this one replaces, in the same namespace. `skips` and `skipRange` play no part: the
/// resolver has already written its choice into `spec.replaces`.
pub fn predecessor(csv: &Object<Csv>) -> Option<&str> {
    let name = csv.spec.replaces.as_str();
    if name.is_empty() || name == csv.name() || is_copy(csv) { None } else { Some(name) }
}
