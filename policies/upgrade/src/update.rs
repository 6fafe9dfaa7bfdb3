//! The update that the user asks about.

use openshift::release::{OPENSHIFT_VERSION, Release};
use plimsoll_sdk::{Context, Parameter, Result};

use crate::kinds::ClusterVersion;

pub const TARGET: Parameter = Parameter::new("target", "The release to update to, such as 4.19; by default the next");

pub struct Update {
    /// The cluster's release, if the input or the user gives it.
    pub from: Option<Release>,
    /// The target, if the user named one.
    pub to: Option<Release>,
    /// The cluster is in the middle of another update.
    pub is_under_way: bool,
}

impl Update {
    /// From the parameters and the ClusterVersion.
    pub fn requested(cx: &Context) -> Result<Self> {
        let cluster = cx.get::<ClusterVersion>(None, "version").ok().flatten();
        let running = cluster.as_ref().and_then(|cluster| cluster.status.desired.version.parse().ok());
        Ok(Self {
            from: cx.parameter(&OPENSHIFT_VERSION)?.or(running),
            to: cx.parameter(&TARGET)?,
            is_under_way: cluster.is_some_and(|cluster| cluster.status.conditions.is_true("Progressing")),
        })
    }

    /// The user asks about a patch of the release that the cluster already runs.
    pub fn is_patch(&self) -> bool {
        self.from.zip(self.to).is_some_and(|(from, to)| !to.is_after(from))
    }

    /// The minor update, for a message: "the update to 4.19".
    pub fn describe_minor(&self) -> String {
        match self.to.or(self.from.map(Release::next)) {
            Some(release) => format!("the update to {release}"),
            None => "minor updates".into(),
        }
    }
}
