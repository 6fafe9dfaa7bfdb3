//! The update that the user asks about.

use std::{fmt, iter};

use openshift::{
    cluster_version::ClusterVersion,
    release::{OPENSHIFT_VERSION, Release, Version},
    undecided::lookup_reason,
    update::UPDATE_TO,
};
use plimsoll_sdk::{Context, Object, Result};

/// What a check saw or, as an error, what it lacks and how to get that.
pub type Seen = Result<String, String>;

pub struct Question {
    /// As the user wrote it, without a `v`.
    pub target: String,
    /// The target names one release, and not only its minor.
    pub is_exact: bool,
    pub to: Release,
    /// The cluster's release, if the input or the user gives it.
    pub from: Option<Release>,
    pub cluster: Result<Object<ClusterVersion>, String>,
}

impl Question {
    pub fn asked(cx: &Context) -> Result<Option<Self>> {
        let (Some(version), Some(text)) = (cx.parameter::<Version>(&UPDATE_TO)?, cx.parameter::<String>(&UPDATE_TO)?)
        else {
            return Ok(None);
        };
        let cluster = match ClusterVersion::look_up(cx) {
            Ok(Some(cluster)) if !cluster.status.desired.version.is_empty() => Ok(cluster),
            Ok(_) => {
                Err("the input lacks the ClusterVersion's status; add it with `oc get clusterversion version -o yaml`"
                    .into())
            }
            Err(unknown) => Err(lookup_reason(&unknown, "clusterversions")),
        };
        let running = cluster.as_ref().ok().and_then(|cluster| cluster.status.desired.version.parse().ok());
        Ok(Some(Self {
            target: text.trim_start_matches('v').into(),
            is_exact: version.patch.is_some(),
            to: Release::from(&version),
            from: cx.parameter(&OPENSHIFT_VERSION)?.or(running),
            cluster,
        }))
    }

    /// The target is of no later minor release than the cluster runs.
    pub fn is_patch(&self) -> bool {
        self.from.is_some_and(|from| !self.to.is_after(from))
    }

    /// The minor releases on the way, the target's included. A target that is a typo may be any number away.
    pub fn hops(&self) -> impl Iterator<Item = Release> {
        const MAX_HOPS: usize = 16;
        let first = self.from.map_or(self.to, Release::next);
        iter::successors(Some(first), |hop| Some(hop.next())).take_while(|hop| !hop.is_after(self.to)).take(MAX_HOPS)
    }

    /// The ClusterVersion, for a check that cannot do without it.
    pub fn cluster(&self) -> Result<&Object<ClusterVersion>, String> {
        self.cluster.as_ref().map_err(String::clone)
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Can the cluster update to {}?", self.target)
    }
}
