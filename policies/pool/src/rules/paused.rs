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
    let (wanted, reached) = (pool.spec.configuration.name.real(), pool.status.configuration.name.real());
    let nodes = pool.outdated().zip(pool.status.machine_count).map(|(some, all)| format!("{some} of its {all} nodes"));
    let (nodes, update) =
        (nodes.unwrap_or("its nodes".into()), wanted.map_or("an update".into(), |c| format!("`{c}`")));
    let mut finding = RULE
        .finding(format!("pool `{}` is paused, which keeps {nodes} from {update}", pool.name()))
        .about(pool.reference())
        .at("/spec/paused", "no further node is updated")
        .data(
            json!({"current": reached, "desired": wanted, "since": pool.outdated_since(), "waiting": pool.outdated()}),
        )
        .help(format!(
            r#"when its nodes may be drained and rebooted, run: {} --type=merge -p '{{"spec":{{"paused":false}}}}'"#,
            oc("patch", pool.reference())
        ));
    if reached.is_some() && reached != wanted {
        finding = finding.related(pool.reference(), "/status/configuration/name", "the last config that all nodes had");
    }
    if let Some(since) = pool.outdated_since() {
        finding = finding.note(format!("the update has waited since {since}"));
    }
    cx.report(finding);
}
