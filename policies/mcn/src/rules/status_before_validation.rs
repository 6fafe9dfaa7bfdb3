//! Status names a target before the daemon has validated it.

use plimsoll_sdk::{Context, Object, Rule, Severity};
use serde_json::json;

use crate::{
    early_status::Changes,
    kinds::{Field, Mcn, Names},
};

pub const RULE: Rule = Rule::new(
    "mcn/status-before-validation",
    Severity::Warning,
    "A MachineConfigNode's status names a target before UpdatePrepared is True",
)
.documented(include_str!("status_before_validation.md"))
.off_by_default();

pub fn check(mcn: &Object<Mcn>, changes: &Changes, cx: &mut Context) {
    let Names { desired: Some(target), current: Some(current), .. } = mcn.names(Field::Config) else { return };
    let Some((index, prepared)) = mcn.status.conditions.find("UpdatePrepared") else { return };
    if !changes.retargeted || target == current || prepared.is_true() || prepared.status.is_empty() {
        return;
    }
    let state = &prepared.status;
    cx.report(
        RULE.finding(format!("status moved from `{current}` to `{target}` while UpdatePrepared was {state}"))
            .key(target)
            .happened()
            .at(Field::Config.status_path(), "not validated yet")
            .related(mcn.reference(), format!("/status/conditions/{index}/status"), "should have turned True first")
            .step("earlier", format!("the node runs `{current}`"))
            .faulty_step(&changes.label, format!("status moves to `{target}`, with UpdatePrepared {state}"))
            .data(json!({"current": current, "status": target, "updatePrepared": state}))
            .help("every release does this: take the target in status as validated only once UpdatePrepared is True"),
    );
}
