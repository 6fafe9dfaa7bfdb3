//! What blocks a cluster or operator update.

mod kinds;
mod rules;
#[cfg(test)]
mod tests;
mod update;

use openshift::{
    csv::{self, Csv},
    release::OPENSHIFT_VERSION,
    undecided,
};
use plimsoll_sdk::{Context, Object, Policy, Result};

use rules::{blocked, max_version, operator_stuck, override_left, plan_waiting};

plimsoll_sdk::export!(policy);

/// The `upgrade` policy.
pub fn policy() -> Policy {
    Policy::new("upgrade", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .rule(blocked::RULE)
        .rule(operator_stuck::RULE)
        .rule(override_left::RULE)
        .parameter(update::TARGET)
        .parameter(OPENSHIFT_VERSION)
        .parameter(operator_stuck::STUCK_AFTER)
        .judge(blocked::check_cluster)
        .judge(blocked::check_operator)
        .judge(check_csv)
        .judge(plan_waiting::check_subscription)
        .judge(plan_waiting::check_plan)
        .judge(override_left::check)
}

fn check_csv(csv: &Object<Csv>, cx: &mut Context) -> Result {
    if csv::is_copy(csv) {
        return Ok(());
    }
    if csv.status.phase.is_empty() {
        undecided::missing(&operator_stuck::RULE, csv, "`status.phase`", cx);
    }
    max_version::check(csv, cx)?;
    operator_stuck::check(csv, cx)
}
