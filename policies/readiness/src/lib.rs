//! Whether a cluster can update to a release. It runs only with `--target`.
//!
//! The [`checklist`] sums up the rules of every policy. Those here are the ones that mean nothing without a target.

mod checklist;
mod question;
mod rules;
#[cfg(test)]
mod tests;

use eviction::Topology;
use openshift::{
    cluster_operator::ClusterOperator,
    cluster_version::ClusterVersion,
    pool::Pool,
    release::OPENSHIFT_VERSION,
    update::{ADMIN_ACKS, UPDATE_TO},
};
use plimsoll_sdk::{Context, Filter, Policy, Result};

use question::Question;
use rules::{acknowledgement, alert, health_check, kubelet_skew, path, recommendation, removed_api};

plimsoll_sdk::export!(policy);

/// The `readiness` policy.
pub fn policy() -> Policy {
    let policy = Policy::new("readiness", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .answers(openshift::question::UPDATE)
        .rule(acknowledgement::RULE)
        .rule(alert::RULE)
        .rule(health_check::RULE)
        .rule(kubelet_skew::RULE)
        .rule(path::RULE)
        .rule(recommendation::RULE)
        .rule(removed_api::RULE)
        .only_with(UPDATE_TO)
        .parameter(OPENSHIFT_VERSION)
        .survey(survey)
        .over::<ClusterVersion>()
        .over::<ClusterOperator>()
        .over::<Pool>()
        .over::<kubelet_skew::Node>()
        .reads::<recommendation::Offers>()
        .reads::<health_check::HealthCheck>()
        .reads_fresh_named::<acknowledgement::ConfigMap>(acknowledgement::ADMIN_GATES.1)
        .reads_fresh_named::<acknowledgement::ConfigMap>(ADMIN_ACKS.1)
        .reads_fresh_named::<alert::AlertList>(alert::NAME)
        .judge_if([Filter::new().is_not("/status/removedInRelease", &[""])], removed_api::check);
    checklist::declare(Topology::declare(policy))
}

fn survey(cx: &mut Context) -> Result {
    if let Some(question) = Question::asked(cx)? {
        let checks = checklist::run(&question, cx);
        cx.ask(question.to_string(), checks);
    }
    Ok(())
}
