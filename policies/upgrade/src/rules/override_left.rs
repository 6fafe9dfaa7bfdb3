//! An override still masks what the operator says.

use openshift::{
    operator_condition::OperatorCondition,
    words::{because, oc},
};
use plimsoll_sdk::{Context, Object, Result, Rule, Severity, meta::quote};
use serde_json::json;

pub const RULE: Rule =
    Rule::new("upgrade/override-left", Severity::Note, "An override masks what an operator says about its upgrade")
        .documented(include_str!("override_left.md"));

pub fn check(gate: &Object<OperatorCondition>, cx: &mut Context) -> Result {
    let Some(override_entry) = gate.override_entry() else { return Ok(()) };
    let Some(operator_entry) = gate.spec_entry().or(gate.status_entry()) else { return Ok(()) };
    let override_allows = override_entry.condition.is_true();
    let operator_allows = !operator_entry.condition.is_false();
    if override_allows == operator_allows {
        return Ok(());
    }
    let effect = if override_allows { "lets it be upgraded" } else { "holds its upgrade back" };
    let status = &operator_entry.condition.status;
    let message = format!("an override on `{}` {effect}, although the operator says Upgradeable={status}", gate.name());
    let since = override_entry.condition.last_transition_time;
    let label = since.map_or("decides".into(), |since| format!("has decided since {since}"));
    let patch = json!([{"op": "remove", "path": override_entry.path()}]).to_string();
    let remove = format!("{} --type=json -p {}", oc("patch", gate.reference()), quote(&patch));
    cx.report(
        RULE.finding(because(message, &operator_entry.condition.message))
            .at(format!("{}/status", override_entry.path()), label)
            .related(gate.reference(), format!("{}/status", operator_entry.path()), "is ignored")
            .data(json!({"operator": status, "override": override_entry.condition.status, "since": since}))
            .help(format!("once it has served, remove it: {remove}")),
    );
    Ok(())
}
