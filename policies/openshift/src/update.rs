//! The update that the user asks about.

use plimsoll_sdk::{Context, Parameter, Result, Severity};

use crate::release::Release;

/// What `--target` sets.
pub const UPDATE_TO: Parameter = Parameter::new(
    "update-to",
    "What `check --target` sets: the release of which to ask whether the cluster can update to it",
)
.parsed::<Release>();

/// The release that `--target` names, if it was given.
pub fn target(cx: &Context) -> Result<Option<Release>> {
    cx.parameter(&UPDATE_TO)
}

/// The severity of something that would refuse or stall an update: an error if the user asks about one.
pub fn severity_of_blocker(cx: &Context) -> Result<Severity> {
    Ok(if target(cx)?.is_some() { Severity::Error } else { Severity::Warning })
}

/// The names of the checks that several findings of one rule, `upgrade/blocked`, are shared out among.
#[allow(missing_docs, reason = "the `readiness` policy gives each its title")]
pub mod check {
    pub const IDLE: &str = "no-update-under-way";
    pub const CLUSTER_VERSION: &str = "cluster-version";
    pub const UPGRADEABLE: &str = "upgradeable";
    pub const OPERATOR_HEALTH: &str = "operator-health";
    pub const MAX_VERSIONS: &str = "max-versions";
    pub const ACKNOWLEDGEMENTS: &str = "acknowledgements";
}

/// The namespace and name of the ConfigMap in which an administrator acknowledges what an update needs.
pub const ADMIN_ACKS: (&str, &str) = ("openshift-config", "admin-acks");
