//! A paused pool has an update waiting.

use openshift::{
    cluster_version::ClusterVersion,
    pool::{Pool, is_control_plane},
    trouble, update,
    words::oc,
};
use plimsoll_sdk::{Context, Object, Result, Rule, Severity};
use serde_json::json;

pub const RULE: Rule = Rule::new("pool/paused", Severity::Warning, "A paused MachineConfigPool has an update waiting")
    .documented(include_str!("paused.md"));

pub fn check(pool: &Object<Pool>, cx: &mut Context) -> Result {
    let target = if pool.spec.paused && pool.status.machine_count != Some(0) { coming_release(cx)? } else { None };
    if !pool.spec.paused || !pool.has_update_waiting() && target.is_none() {
        return Ok(());
    }
    let desired = pool.desired_config();
    let current = pool.current_config();
    let waiting = pool.outdated_count();
    let nodes = match (waiting, pool.status.machine_count) {
        (Some(waiting), Some(all)) => format!("{waiting} of its {all} nodes"),
        _ => "its nodes".into(),
    };
    let update = desired.map_or("an update".into(), |config| format!("`{config}`"));
    let name = pool.name();
    let effect = match target {
        Some(target) if is_control_plane(name) => format!("would stall the update to {target}"),
        Some(target) => format!("would leave its nodes out of the update to {target}"),
        None => format!("keeps {nodes} from {update}"),
    };
    let mut finding = RULE
        .finding(format!("pool `{name}` is paused, which {effect}"))
        .about(pool.reference())
        .at("/spec/paused", "no further node is updated")
        .data(json!({"current": current, "desired": desired, "since": pool.outdated_since(), "waiting": waiting}))
        .help(format!(
            r#"when its nodes may be drained and rebooted, run: {} --type=merge -p '{{"spec":{{"paused":false}}}}'"#,
            oc("patch", pool.reference())
        ));
    if current.is_some() && current != desired {
        finding = finding.related(pool.reference(), "/status/configuration/name", "the last config that all nodes had");
    }
    if let Some(since) = pool.outdated_since().filter(|_| pool.has_update_waiting()) {
        finding = finding.note(format!("the update has waited since {since}"));
    }
    if is_control_plane(name) {
        finding = finding.severity(update::severity_of_blocker(cx)?).explains(pool.reference(), trouble::HEALTH);
        finding = finding.link(format!("pool `{name}` is paused"));
    }
    cx.report(finding);
    Ok(())
}

/// The target of the update that is asked about, or else of the one under way. Until late in that, a pool has no new
/// config to wait for.
fn coming_release(cx: &Context) -> Result<Option<String>> {
    let under_way = ClusterVersion::look_up(cx).ok().flatten().filter(|cluster| cluster.is_under_way());
    let under_way = under_way.map(|cluster| cluster.into_inner().status.desired.version);
    Ok(update::target(cx)?.map(|target| target.to_string()).or(under_way))
}
