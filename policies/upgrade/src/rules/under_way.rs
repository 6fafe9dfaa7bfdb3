//! An update of the cluster is under way.

use openshift::{
    cluster_operator::{ClusterOperator, MACHINE_CONFIG},
    cluster_version::ClusterVersion,
    trouble, update,
    words::{at_condition, short_list},
};
use plimsoll_sdk::{Context, Object, Result, Rule, Severity};
use serde_json::json;

use crate::blame::{Suspects, named_operators};

pub const RULE: Rule = Rule::new("upgrade/under-way", Severity::Note, "An update of the cluster is under way")
    .documented(include_str!("under_way.md"));

/// If the update `is_stuck`, that finding says all but what is unusual about its start.
pub fn check(cluster: &Object<ClusterVersion>, is_stuck: bool, cx: &mut Context) -> Result {
    let [current, earlier @ ..] = cluster.status.history.as_slice() else { return Ok(()) };
    if !current.is_partial() {
        return Ok(());
    }
    if let Some(previous) = earlier.first().filter(|previous| previous.is_partial()) {
        let message =
            format!("the update to {} began before the one to {} had ended", current.version, previous.version);
        cx.report(
            RULE.finding(message)
                .key("previous")
                .severity(Severity::Warning)
                .at("/status/history/1/state", "never completed")
                .data(json!({"previous": previous.version, "version": current.version}))
                .note(format!("the last release that the cluster ran whole is {}", cluster.completed_version()))
                .help("let this update end before you ask for another: such a path has not been tested"),
        );
    }
    if !is_stuck {
        report_progress(cluster, cx)?;
    }
    Ok(())
}

fn report_progress(cluster: &Object<ClusterVersion>, cx: &mut Context) -> Result {
    let update = describe(cluster);
    let progressing = cluster.status.conditions.find("Progressing");
    let awaited = progressing.map(|(_, condition)| named_operators(&condition.message)).unwrap_or_default();
    let waits = if awaited.is_empty() { String::new() } else { format!(", and waits on {}", short_list(&awaited)) };
    let mut finding = RULE
        .finding(format!("{update} is under way{waits}"))
        .explains(cluster.reference(), trouble::UNDER_WAY)
        .data(json!({"operators": awaited, "since": cluster.started(), "version": cluster.status.desired.version}));
    if let Some((index, condition)) = progressing {
        finding = at_condition(finding, index, condition);
    }
    if update::target(cx)?.is_some() {
        finding = finding.severity(Severity::Error).help("let it end before you ask for another");
    }

    // The cluster version operator complains only after 90 minutes, and by then a pool may long have been stuck.
    let machine_config = cx.get::<ClusterOperator>(None, MACHINE_CONFIG).ok().flatten();
    let is_rolling_out = machine_config.as_ref().is_some_and(|it| it.status.conditions.is_true("Progressing"));
    if is_rolling_out || awaited.contains(&MACHINE_CONFIG) {
        let suspects = Suspects::of(MACHINE_CONFIG, machine_config.as_deref(), None, cx);
        if !suspects.is_empty() {
            finding = finding.link(format!("{update} waits on operator `{MACHINE_CONFIG}`"));
            finding = suspects.link(suspects.blame(finding), MACHINE_CONFIG);
        }
    }
    cx.report(finding);
    Ok(())
}

/// "the update to 4.19.2", or "the installation of 4.19.2".
pub fn describe(cluster: &ClusterVersion) -> String {
    let version = &cluster.status.desired.version;
    match cluster.status.history.as_slice() {
        _ if version.is_empty() => "the update".into(),
        [only] if only.is_partial() && !cluster.status.conditions.is_true("Available") => {
            format!("the installation of {version}")
        }
        _ => format!("the update to {version}"),
    }
}
