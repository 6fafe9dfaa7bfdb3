//! A custom pool does not select the workers' MachineConfigs.

use plimsoll_sdk::{Context, Object, Rule, Severity};

use crate::{
    kinds::{ARBITER, MASTER, Pool, ROLE, WORKER},
    membership::is_custom,
};

pub const RULE: Rule = Rule::new(
    "pool/without-worker-configs",
    Severity::Warning,
    "A custom pool does not select the workers' MachineConfigs",
)
.documented(include_str!("without_worker_configs.md"));

pub fn check(pool: &Object<Pool>, cx: &mut Context) {
    // A manifest with no selector may be a patch, and an excerpt may have lost part of one.
    let is_whole = !pool.spec.machine_config_selector.is_empty() && !pool.is_excerpt();
    let has_base = pool.name() == ARBITER || pool.selects_role(WORKER) || pool.selects_role(MASTER);
    let was_given_base = !pool.is_proposal() && pool.target_sources().any(|name| name == "00-worker");
    if !is_custom(pool) || !is_whole || has_base || was_given_base {
        return;
    }
    let name = pool.name();
    let finding = RULE
        .finding(format!(
            "pool `{name}` does not select the workers' MachineConfigs, so its config lacks the kubelet and CRI-O"
        ))
        .at("/spec/machineConfigSelector", "leaves out the role `worker`")
        .note("a Node that joins it has those files removed, and degrades or does not come back");
    let expression = format!("{{key: {ROLE}, operator: In, values: [worker, {name}]}}");
    cx.report(finding.help(format!("select with `matchExpressions: [{expression}]`")));
}
