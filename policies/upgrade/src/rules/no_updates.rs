//! The cluster cannot find out which updates there are.

use openshift::{
    cluster_version::ClusterVersion,
    update,
    words::{at_condition, because, explanation},
};
use plimsoll_sdk::{Context, Object, Result, Rule, Severity};
use serde_json::json;

pub const RULE: Rule = Rule::new("upgrade/no-updates", Severity::Note, "The cluster cannot retrieve its updates")
    .documented(include_str!("no_updates.md"));

pub fn check(cluster: &Object<ClusterVersion>, cx: &mut Context) -> Result {
    let Some((index, failure)) = cluster.status.conditions.find("RetrievedUpdates").filter(|(_, it)| it.is_false())
    else {
        return Ok(());
    };
    // Administrators clear the channel on purpose, and a nightly build is in none. With a target,
    // `readiness/recommendation` says what this means for it.
    let is_nightly = cluster.status.desired.version.contains("-0.");
    let is_expected = failure.reason == "NoChannel" || failure.reason == "VersionNotFound" && is_nightly;
    if is_expected || update::target(cx)?.is_some() {
        return Ok(());
    }
    let help = match failure.reason.as_str() {
        "VersionNotFound" => "choose a channel that has the cluster's release: oc adm upgrade channel CHANNEL",
        _ => "check that the cluster can reach its update service, which `spec.upstream` names, through its proxy",
    };
    let finding = RULE.finding(because("the cluster is offered no updates", explanation(failure)));
    cx.report(at_condition(finding, index, failure).data(json!({"reason": failure.reason})).help(help));
    Ok(())
}
