//! The disruption budgets that would hang a drain.
//!
//! Each budget is judged by itself: by its Pods where those can be read, and otherwise [`without_pods`].

mod blocked;
mod finding;
#[cfg(test)]
mod tests;
mod without_pods;

use std::time::Duration;

use eviction::Budget;
use plimsoll_sdk::{Filter, Operation, Policy, Requests};

plimsoll_sdk::export!(policy);

/// The `drain` policy.
pub fn policy() -> Policy {
    let writes =
        [Requests::to(&[Operation::Create]), Requests::to(&[Operation::Update]).only(Filter::new().changed("/spec"))];
    let policy = Policy::new("drain", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .rule(eviction::RULE.documented(include_str!("blocked.md")))
        .parameter(openshift::update::UPDATE_TO)
        .coalesce(Duration::from_secs(5))
        .judge(blocked::check)
        .admit::<Budget>(writes, |request, cx| blocked::check(&request.object, cx));
    eviction::declare_lookups(policy)
}
