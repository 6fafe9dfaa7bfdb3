//! The ClusterVersion: the release that a cluster runs, and the update that it has been asked for.

use plimsoll_sdk::{Api, Context, Object, Resource, Time, Unknown, meta::Conditions};
use serde::Deserialize;

/// The API group of the cluster's own configuration.
pub const GROUP: &str = "config.openshift.io";

/// The ClusterVersion, without the updates that it offers.
#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
pub struct ClusterVersion {
    pub spec: Spec,
    pub status: Status,
}

impl Resource for ClusterVersion {
    const API: Api = Api::cluster(GROUP, "ClusterVersion", "clusterversions").fields(&[
        "/spec/overrides",
        "/spec/desiredUpdate/version",
        "/spec/desiredUpdate/image",
        "/status/desired/version",
        "/status/desired/image",
        "/status/history/*/state",
        "/status/history/*/version",
        "/status/history/*/startedTime",
        "/status/conditions",
    ]);
}

/// A ClusterVersion's spec.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
pub struct Spec {
    pub overrides: Vec<Override>,
    pub desired_update: Payload,
}

/// An object that the cluster version operator may be told to leave alone.
#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
pub struct Override {
    pub kind: String,
    pub name: String,
    pub unmanaged: bool,
}

/// A ClusterVersion's status.
#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
pub struct Status {
    pub desired: Payload,
    /// The newest first.
    pub history: Vec<HistoryEntry>,
    pub conditions: Conditions,
}

/// A release, by its version or its image. Either may be empty.
#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
pub struct Payload {
    pub version: String,
    pub image: String,
}

/// The installation, or one update.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are OpenShift's own")]
pub struct HistoryEntry {
    state: String,
    pub version: String,
    pub started_time: Option<Time>,
}

impl HistoryEntry {
    /// It has not ended or, unless it is the newest, never did.
    pub fn is_partial(&self) -> bool {
        self.state == "Partial"
    }
}

impl ClusterVersion {
    /// The name of the only one.
    pub const NAME: &str = "version";

    /// The cluster's own.
    pub fn look_up(cx: &Context) -> Result<Option<Object<Self>>, Unknown> {
        cx.get(None, Self::NAME)
    }

    /// The installation or an update has begun and not ended.
    pub fn is_under_way(&self) -> bool {
        self.status.history.first().is_some_and(HistoryEntry::is_partial)
            || self.status.conditions.is_true("Progressing")
    }

    /// When that began.
    pub fn started(&self) -> Option<Time> {
        let started = self.status.history.first().and_then(|entry| entry.started_time);
        started.or(self.status.conditions.get("Progressing").and_then(|condition| condition.last_transition_time))
    }

    /// The version or image that the spec asks for, if the operator has not taken it up.
    pub fn unstarted_update(&self) -> Option<&str> {
        let (asked, running) = (&self.spec.desired_update, &self.status.desired);
        if !asked.image.is_empty() && asked.image == running.image {
            None
        } else if !asked.version.is_empty() {
            (asked.version != running.version).then_some(&asked.version)
        } else {
            (!asked.image.is_empty()).then_some(&asked.image)
        }
    }

    /// The last release that the cluster ran whole or, failing that, the one that it is heading for.
    pub fn completed_version(&self) -> &str {
        let completed = self.status.history.iter().find(|entry| entry.state == "Completed");
        completed.map_or(&self.status.desired.version, |entry| &entry.version)
    }
}
