//! A paused pool has an update waiting.

use openshift::words::oc;
use plimsoll_sdk::{Context, Object, Rule, Severity};
use serde_json::json;

use crate::kinds::Pool;

pub const RULE: Rule = Rule::new("pool/paused", Severity::Warning, "A paused MachineConfigPool has an update waiting")
    .documented(include_str!("paused.md"));

pub fn check(pool: &Object<Pool>, cx: &mut Context) {
    if !pool.spec.paused || !pool.has_update_waiting() {
        return;
    }
    let desired = pool.desired_config();
    let current = pool.current_config();
    let waiting = pool.outdated_count();
    let nodes = match (waiting, pool.status.machine_count) {
        (Some(waiting), Some(all)) => format!("{waiting} of its {all} nodes"),
        _ => "its nodes".into(),
    };
    let update = desired.map_or("an update".into(), |config| format!("`{config}`"));
    let mut finding = RULE
        .finding(format!("pool `{}` is paused, which keeps {nodes} from {update}", pool.name()))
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
    if let Some(since) = pool.outdated_since() {
        finding = finding.note(format!("the update has waited since {since}"));
    }
    cx.report(finding);
}
