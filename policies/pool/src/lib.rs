//! What holds a MachineConfigPool back.
//!
//! [`fleet`] joins whichever of the pools, Nodes and MachineConfigNodes are at hand, [`trouble`] says what is wrong
//! with one node, and the [`rules`] report by pool.

mod fleet;
mod kinds;
mod rules;
#[cfg(test)]
mod tests;
mod trouble;

use std::time::Duration;

use plimsoll_sdk::{Cause, Context, Object, Policy, Resource, Result};

use kinds::{Budget, Mcn, Node, Pool};
use rules::{paused, stuck};

/// How many MachineConfigNodes a survey reads beside their Nodes. They are large, and mostly repeat what those say.
const MOST_MCNS: usize = 500;

plimsoll_sdk::export!(policy);

/// The `pool` policy.
pub fn policy() -> Policy {
    Policy::new("pool", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .rule(stuck::RULE)
        .rule(paused::RULE)
        .parameter(trouble::STUCK_AFTER)
        .parameter(trouble::REBOOT_TIMEOUT)
        .over::<Pool>()
        .over::<Node>()
        .over::<Mcn>()
        .reads::<Budget>()
        .coalesce(Duration::from_secs(5))
        .survey(survey)
}

fn survey(cx: &mut Context) -> Result {
    let pools = at_hand::<Pool>(true, cx);
    // A pool repeats what its failed Nodes say, and a Node what its MachineConfigNode does.
    let nodes = at_hand::<Node>(pools.is_empty(), cx);
    let mcns = if nodes.len() > MOST_MCNS { mcns_of_busy(&nodes, cx) } else { at_hand::<Mcn>(false, cx) };
    pools.iter().for_each(|pool| paused::check(pool, cx));
    stuck::check(&pools, &fleet::join(&pools, &nodes, &mcns), cx)
}

/// The rules make do with the kinds that the input holds. A read that failed is another matter, and so is one that
/// was refused, if the kind is `needed`.
fn at_hand<T: Resource>(needed: bool, cx: &mut Context) -> Vec<Object<T>> {
    cx.select(None, "").unwrap_or_else(|unknown| {
        if matches!(unknown.cause, Cause::Failed | Cause::NotSynced) || (needed && unknown.cause == Cause::Forbidden) {
            cx.undecided(&stuck::RULE, unknown);
        }
        Vec::new()
    })
}

fn mcns_of_busy(nodes: &[Object<Node>], cx: &Context) -> Vec<Object<Mcn>> {
    let failed = nodes.iter().filter(|node| node.daemon().has_failed());
    let updating = nodes.iter().filter(|node| node.daemon().is_updating() && !node.daemon().has_failed());
    failed.chain(updating).take(MOST_MCNS).filter_map(|node| cx.get(None, node.name()).ok().flatten()).collect()
}
