//! What blocks a cluster or operator update, and what one that is under way waits on.

mod blame;
mod install_plan;
mod rules;
#[cfg(test)]
mod tests;
mod update;

use openshift::{
    cluster_version::ClusterVersion,
    csv::{self, Csv},
    node::Node,
    pool::Pool,
    question,
    release::OPENSHIFT_VERSION,
    timeout::OPERATOR_STUCK_AFTER,
    undecided,
    update::UPDATE_TO,
};
use plimsoll_sdk::{Context, Object, Policy, Result};

use rules::{blocked, no_updates, operator_stuck, override_left, stuck, under_way};

plimsoll_sdk::export!(policy);

/// The `upgrade` policy.
pub fn policy() -> Policy {
    Policy::new("upgrade", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .answers(question::UPDATE)
        .rule(blocked::RULE)
        .rule(no_updates::RULE)
        .rule(override_left::RULE)
        .rule(operator_stuck::RULE.answers(question::STUCK))
        .rule(stuck::RULE.answers(question::STUCK))
        .rule(under_way::RULE.answers(question::STUCK))
        .parameter(update::TARGET)
        .parameter(UPDATE_TO)
        .parameter(OPENSHIFT_VERSION)
        .parameter(OPERATOR_STUCK_AFTER)
        .reads::<Pool>()
        .reads::<Node>()
        .judge(check_cluster)
        .judge(blocked::operator::check)
        .judge(check_csv)
        .judge(operator_stuck::subscription::check)
        .judge(operator_stuck::plan::check_alone)
        .judge(override_left::check)
}

fn check_cluster(cluster: &Object<ClusterVersion>, cx: &mut Context) -> Result {
    blocked::cluster::check(cluster, cx)?;
    no_updates::check(cluster, cx)?;
    let is_stuck = stuck::check(cluster, cx)?;
    under_way::check(cluster, is_stuck, cx)
}

fn check_csv(csv: &Object<Csv>, cx: &mut Context) -> Result {
    if csv::is_copy(csv) {
        return Ok(());
    }
    if csv.status.phase.is_empty() {
        undecided::missing(&operator_stuck::RULE, csv, "`status.phase`", cx);
    }
    blocked::max_version::check(csv, cx)?;
    operator_stuck::csv::check(csv, cx)
}
