//! One module for each rule.

pub mod alone;
pub mod decimal_mode;
pub mod generated;
mod masters_at_once;
pub mod membership;
pub mod no_effect;
pub mod refused;
pub mod rollout;
mod without_worker_configs;

use plimsoll_sdk::{Context, Object, Occasion, Result, Rule};

use crate::kinds::Pool;

pub const ALL: [Rule; 8] = [
    rollout::RULE,
    refused::RULE,
    membership::RULE,
    without_worker_configs::RULE,
    masters_at_once::RULE,
    no_effect::RULE,
    decimal_mode::RULE,
    generated::RULE,
];

/// The rules that need only the pool itself.
pub fn check_pool(pool: &Object<Pool>, cx: &mut Context) -> Result {
    without_worker_configs::check(pool, cx);
    masters_at_once::check(pool, cx);
    Ok(())
}

/// Says that the effect of a proposal, on one pool or on all, is not known.
pub fn cannot_tell(pool: Option<&str>, reason: &str, cx: &mut Context) -> Result {
    let nodes = pool.map_or("the Nodes".into(), |pool| format!("pool `{pool}`"));
    let message = format!("what this change does to {nodes} is not known: {reason}");
    // With `on-failure: deny` an undecided verdict denies, which must not happen for what is only ever a warning.
    if cx.occasion() == Occasion::Admission && !refused::denies(cx)? {
        cx.report(rollout::RULE.finding(message).key(pool.unwrap_or_default()));
    } else {
        cx.undecided(&rollout::RULE, message);
    }
    Ok(())
}
