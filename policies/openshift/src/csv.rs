//! The ClusterServiceVersion: one version of an operator, as OLM installs it.

use plimsoll_sdk::{Api, Finding, Object, Resource, Table, Time, meta::Metadata};
use serde::Deserialize;

use crate::words::{because, short_list};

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

    /// It has failed, and has not succeeded since. OLM tries again every few minutes, so the phase may be any.
    pub fn is_failing(&self) -> bool {
        let is_retrying = matches!(&*self.phase, "Pending" | "InstallReady" | "Installing");
        self.phase == "Failed" || is_retrying && self.since_success().iter().any(|entry| entry.phase == "Failed")
    }

    /// When it first failed, since it last worked. Its latest transition is only the latest attempt.
    pub fn failing_since(&self) -> Option<Time> {
        let first_failure = self.since_success().iter().find(|entry| entry.phase == "Failed");
        first_failure.and_then(|entry| entry.last_transition_time).or(self.last_transition_time)
    }

    fn since_success(&self) -> &[PhaseTransition] {
        self.conditions.rsplit(|entry| entry.phase == "Succeeded").next().unwrap_or_default()
    }

    /// The requirements that are not met, each with its index.
    pub fn unmet_requirements(&self) -> impl Iterator<Item = (usize, &Requirement)> {
        self.requirement_status.iter().enumerate().filter(|(_, requirement)| requirement.status != "Present")
    }

    /// The phase is one of [`Self::INSTALLING`].
    pub fn is_installing(&self) -> bool {
        Self::INSTALLING.contains(&self.phase.as_str())
    }
}

/// Points a finding at the requirements that a CSV lacks, and lists them.
pub fn with_unmet_requirements(finding: Finding, status: &Status) -> Finding {
    let Some((first, _)) = status.unmet_requirements().next() else { return finding };
    let mut table = Table::new("Unmet requirements", &["Kind", "Name", "Status", "Message"]);
    for (_, unmet) in status.unmet_requirements() {
        table.push([&unmet.kind, &unmet.name, &unmet.status, &unmet.message].map(String::clone), false);
    }
    finding.at(format!("/status/requirementStatus/{first}/status"), "not met").table(table)
}

/// Completes a sentence about a Pending CSV: "waits on `Role/reader`".
pub fn unmet_requirements_predicate(status: &Status) -> String {
    let names: Vec<_> =
        status.unmet_requirements().map(|(_, unmet)| format!("{}/{}", unmet.kind, unmet.name)).collect();
    if names.is_empty() {
        because("has unmet requirements", &status.message)
    } else {
        format!("waits on {}", short_list(&names))
    }
}

/// What to do about them.
pub const REQUIREMENTS_ADVICE: &str =
    "provide what is missing; an InstallPlan that failed halfway is the usual cause: oc get installplans -A";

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
