//! An override still masks what the operator says.

use openshift::{
    gate::OperatorCondition,
    words::{because, oc},
};
use plimsoll_sdk::{Context, Object, Result, Rule, Severity, meta::quote};
use serde_json::json;

pub const RULE: Rule =
    Rule::new("upgrade/override-left", Severity::Note, "An override masks what an operator says about its upgrade")
        .documented(include_str!("override_left.md"));

pub fn check(gate: &Object<OperatorCondition>, cx: &mut Context) -> Result {
    let Some((forced, own)) = gate.overridden().zip(gate.declared().or(gate.acknowledged())) else { return Ok(()) };
    let (forced_open, own_open) = (forced.condition.is_true(), !own.condition.is_false());
    if forced_open == own_open {
        return Ok(());
    }
    let (effect, word) =
        (if forced_open { "lets it be upgraded" } else { "holds its upgrade back" }, &own.condition.status);
    let message = format!("an override on `{}` {effect}, although the operator says Upgradeable={word}", gate.name());
    let since = forced.condition.last_transition_time;
    let patch = json!([{"op": "remove", "path": forced.path()}]).to_string();
    cx.report(
        RULE.finding(because(message, &own.condition.message))
            .at(
                format!("{}/status", forced.path()),
                since.map_or("decides".into(), |t| format!("has decided since {t}")),
            )
            .related(gate.reference(), format!("{}/status", own.path()), "is ignored")
            .data(json!({"operator": word, "override": forced.condition.status, "since": since}))
            .help(format!(
                "once it has served, remove it: {} --type=json -p {}",
                oc("patch", gate.reference()),
                quote(&patch)
            )),
    );
    Ok(())
}
