//! The update that the user asks about.

use openshift::{
    cluster_version::ClusterVersion,
    release::{OPENSHIFT_VERSION, Release},
    update,
};
use plimsoll_sdk::{Context, Parameter, Result, Severity};

pub const TARGET: Parameter =
    Parameter::new("target", "The release to update to, such as 4.19; by default the next").parsed::<Release>();

pub struct Update {
    /// The cluster's release, if the input or the user gives it.
    pub from: Option<Release>,
    /// The target, if the user named one.
    pub to: Option<Release>,
    /// The user asks whether the cluster can update now, with `--target`.
    pub is_imminent: bool,
    /// The cluster is in the middle of another update.
    pub is_under_way: bool,
}

impl Update {
    /// From the parameters and the ClusterVersion.
    pub fn requested(cx: &Context) -> Result<Self> {
        let cluster = ClusterVersion::look_up(cx).ok().flatten();
        let running = cluster.as_ref().and_then(|cluster| cluster.status.desired.version.parse().ok());
        let imminent = update::target(cx)?;
        Ok(Self {
            from: cx.parameter(&OPENSHIFT_VERSION)?.or(running),
            to: imminent.or(cx.parameter(&TARGET)?),
            is_imminent: imminent.is_some(),
            is_under_way: cluster.is_some_and(|cluster| cluster.is_under_way()),
        })
    }

    /// The user asks about a patch of the release that the cluster already runs.
    pub fn is_patch(&self) -> bool {
        self.from.zip(self.to).is_some_and(|(from, to)| !to.is_after(from))
    }

    /// The severity of what refuses a minor update. In mid-update many operators do so for a while, and it is only the
    /// next one that they refuse.
    pub fn severity_of_refusal(&self) -> Severity {
        if self.is_under_way && self.to.is_none() { Severity::Note } else { self.severity_of_blocker() }
    }

    pub fn severity_of_blocker(&self) -> Severity {
        if self.is_imminent { Severity::Error } else { Severity::Warning }
    }

    /// The minor update, for a message: "the update to 4.19".
    pub fn describe_minor(&self) -> String {
        match self.to.or(self.from.map(Release::next)) {
            Some(release) => format!("the update to {release}"),
            None => "minor updates".into(),
        }
    }
}
