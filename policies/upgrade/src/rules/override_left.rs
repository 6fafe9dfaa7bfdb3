//! An override still masks what the operator says.

use openshift::{
    operator_condition::OperatorCondition,
    undecided,
    words::{because, oc},
};
use plimsoll_sdk::{Context, Object, Result, Rule, Severity, meta::quote};
use serde_json::json;

pub const RULE: Rule =
    Rule::new("upgrade/override-left", Severity::Note, "An override masks what an operator says about its upgrade")
        .documented(include_str!("override_left.md"));

pub fn check(gate: &Object<OperatorCondition>, cx: &mut Context) -> Result {
    let Some(override_entry) = gate.override_entry() else { return Ok(()) };
    let Some(operator_entry) = gate.spec_entry().or(gate.status_entry()) else {
        if gate.is_excerpt() {
            undecided::missing(&RULE, gate, "the operator's Upgradeable condition", cx);
        }
        return Ok(());
    };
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
    let path = override_entry.path();
    // The list may change before the command is run, and the index would then name another entry.
    let patch = json!([
        {"op": "test", "path": format!("{path}/type"), "value": "Upgradeable"},
        {"op": "test", "path": format!("{path}/status"), "value": override_entry.condition.status},
        {"op": "remove", "path": path},
    ])
    .to_string();
    let when = if override_allows {
        "once it has served"
    } else {
        "once a waiting upgrade may start, which OLM does not roll back"
    };
    let remove = format!("{} --type=json -p {}", oc("patch", gate.reference()), quote(&patch));
    cx.report(
        RULE.finding(because(message, &operator_entry.condition.message))
            .at(format!("{path}/status"), label)
            .related(gate.reference(), format!("{}/status", operator_entry.path()), "is ignored")
            .data(json!({"operator": status, "override": override_entry.condition.status, "since": since}))
            .help(format!("{when}, remove it: {remove}")),
    );
    Ok(())
}
