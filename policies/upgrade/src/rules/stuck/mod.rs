//! An update of the cluster has stopped, or never began.

mod never_began;
mod waiting;

use openshift::cluster_version::ClusterVersion;
use plimsoll_sdk::{Context, Object, Result, Rule, Severity};

pub const RULE: Rule =
    Rule::new("upgrade/stuck", Severity::Error, "An update of the cluster has stopped, or never began")
        .documented(include_str!("../stuck.md"));

/// Returns whether an update that is under way was reported as stuck.
pub fn check(cluster: &Object<ClusterVersion>, cx: &mut Context) -> Result<bool> {
    never_began::check(cluster, cx)?;
    if cluster.is_under_way() { waiting::check(cluster, cx) } else { Ok(false) }
}
