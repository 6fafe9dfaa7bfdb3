//! Why an operator will not install or run, in OLM v0 and v1.
//!
//! What a Subscription or an InstallPlan waits on is the `upgrade` policy's to report. This one judges what they rest
//! on, and what they leave behind.

mod kinds;
mod rules;
#[cfg(test)]
mod tests;

use openshift::{csv::Csv, question, subscription::Subscription, timeout::OPERATOR_STUCK_AFTER};
use plimsoll_sdk::{Context, Filter, Object, Policy, Result};

use kinds::ClusterExtension;
use rules::{catalog_unhealthy, deprecated, extension_stuck, failed, group};

plimsoll_sdk::export!(policy);

/// The `operators` policy.
pub fn policy() -> Policy {
    let unsettled = Filter::new().is_not("/status/phase", &["", "Succeeded", "Replacing", "Deleting"]);
    Policy::new("operators", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .answers(question::STUCK)
        .rule(catalog_unhealthy::RULE)
        .rule(deprecated::RULE.answers(question::UPDATE))
        .rule(extension_stuck::RULE)
        .rule(failed::RULE)
        .rule(group::RULE)
        .parameter(OPERATOR_STUCK_AFTER)
        .judge_if::<Csv>([unsettled], failed::check)
        .judge(check_subscription)
        .judge(catalog_unhealthy::check_source)
        .judge(group::check)
        .judge(check_extension)
        .judge(catalog_unhealthy::check_cluster_catalog)
}

fn check_subscription(subscription: &Object<Subscription>, cx: &mut Context) -> Result {
    deprecated::check(subscription.name(), &subscription.status.conditions, cx);
    catalog_unhealthy::check_subscription(subscription, cx)?;
    group::check_subscription(subscription, cx)
}

fn check_extension(extension: &Object<ClusterExtension>, cx: &mut Context) -> Result {
    deprecated::check(extension.name(), &extension.status.conditions, cx);
    extension_stuck::check(extension, cx)
}
