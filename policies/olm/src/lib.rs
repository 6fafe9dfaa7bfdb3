//! The gate that an OperatorCondition puts before an operator's upgrade.
//!
//! OLM checks the gate once, as the new CSV leaves Pending, and from a cache. [`upgradeable_history`] works out
//! what the gate said at that moment, and [`admission`] checks it again, uncached, before the write is stored.

mod admission;
mod install_start;
mod rules;
#[cfg(test)]
mod tests;
mod upgradeable_history;

use openshift::{csv::Csv, operator_condition::OperatorCondition, question};
use plimsoll_sdk::Policy;

use rules::{gate_bypassed, gate_closed};

plimsoll_sdk::export!(policy);

/// The `olm` policy.
pub fn policy() -> Policy {
    Policy::new("olm", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .rule(gate_bypassed::RULE.answers(question::FAULT))
        .rule(gate_closed::RULE.answers(question::STUCK))
        .parameter(gate_bypassed::SKEW)
        .index::<Csv>(gate_closed::REPLACES)
        .reads_fresh::<Csv>()
        .reads_fresh::<OperatorCondition>()
        .judge(gate_bypassed::check)
        .on_delete(gate_bypassed::forget)
        .judge(gate_closed::check)
        .admit([admission::requests()], admission::review)
}
