//! No update leads from the cluster's release to the target.

use openshift::{cluster_version::ClusterVersion, release::Release, words::list};
use plimsoll_sdk::{Context, Finding, Resource, Rule, Severity};
use semver::Version;
use serde_json::json;

use crate::question::{Question, Seen};

pub const RULE: Rule =
    Rule::new("readiness/path", Severity::Error, "No update leads from the cluster's release to the target")
        .documented(include_str!("path.md"));

/// The first release that lets a patch be taken back.
const FIRST_WITH_ROLLBACK: Release = Release::new(4, 14);

pub fn check(question: &Question, cx: &mut Context) -> Seen {
    let Question { target, to, .. } = question;
    let Some(from) = question.from else {
        return Err(format!("`{}` is not a release", question.cluster()?.status.desired.version));
    };
    let cluster = question.cluster.as_deref().ok();
    let running = cluster.map_or(from.to_string(), |cluster| cluster.status.desired.version.clone());
    let versions = Version::parse(target).ok().zip(Version::parse(&running).ok());
    let is_lower =
        from.is_after(*to) || versions.as_ref().is_some_and(|(target, running)| target.cmp_precedence(running).is_lt());

    let finding = if to.is_after(from.next()) {
        let hops: Vec<_> = question.hops().filter(|hop| to.is_after(*hop)).map(|hop| hop.to_string()).collect();
        start("too-far", format!("{target} is more than one minor release beyond {running}")).help(format!(
            "go by way of {}, and ask about {} first",
            list(&hops),
            from.next()
        ))
    } else if is_lower && from == *to && from >= FIRST_WITH_ROLLBACK && cluster.and_then(previous) == Some(target) {
        start("rollback", format!("{target} is the release before {running}, and going back to it is not supported"))
            .severity(Severity::Warning)
            .help("the cluster allows it, but a later patch is the tested way out of a bad one")
    } else if is_lower {
        start("lower", format!("{target} is lower than {running}, and the cluster refuses to go back"))
            .help("choose a later release")
    } else if running == *target {
        return Ok(format!("the cluster is already on {running}"));
    } else {
        return Ok(format!("a {} update from {running}", if question.is_patch() { "patch" } else { "minor" }));
    };
    let cluster = ClusterVersion::API.reference(None, ClusterVersion::NAME);
    cx.report(finding.about(&cluster).at("/status/desired/version", "the cluster's release"));
    Ok(String::new())
}

fn start(cause: &str, message: String) -> Finding {
    RULE.finding(message).data(json!({"cause": cause}))
}

fn previous(cluster: &ClusterVersion) -> Option<&String> {
    cluster
        .status
        .history
        .iter()
        .map(|entry| &entry.version)
        .find(|version| **version != cluster.status.desired.version)
}
