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

use std::{collections::BTreeSet, time::Duration};

use plimsoll_sdk::{Cause, Context, Object, Policy, Result, Unknown};

use kinds::{Budget, Mcn, Node, Pool};
use rules::{paused, stuck};

/// How many MachineConfigNodes a survey looks up one by one. They only add detail to what their Nodes say.
const MOST_LOOKUPS: usize = 500;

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
    let pools = at_hand::<Pool>(cx.select(None, ""), true, cx);
    // A pool repeats what its failed Nodes say, and a Node what its MachineConfigNode does.
    let nodes = at_hand::<Node>(cx.select(None, ""), pools.is_empty(), cx);
    let mcns = mcns_of_note(&nodes, cx);
    for pool in &pools {
        paused::check(pool, cx);
    }
    stuck::check(&pools, &fleet::join(&pools, &nodes, &mcns), cx)
}

/// The rules make do with the kinds that the input holds. A read that failed is another matter, and so is one that
/// was refused, if the kind is `needed`.
fn at_hand<T>(read: Result<Vec<Object<T>>, Unknown>, needed: bool, cx: &mut Context) -> Vec<Object<T>> {
    read.unwrap_or_else(|unknown| {
        if matches!(unknown.cause, Cause::Failed | Cause::NotSynced) || (needed && unknown.cause == Cause::Forbidden) {
            cx.undecided(&stuck::RULE, unknown);
        }
        Vec::new()
    })
}

/// Those that report trouble or an update, and those whose Nodes do. The rest are large, and say that all is well.
fn mcns_of_note(nodes: &[Object<Node>], cx: &mut Context) -> Vec<Object<Mcn>> {
    let signs = [("NodeDegraded", "True"), ("PinnedImageSetsDegraded", "True"), ("Updated", "False")];
    let mut mcns = at_hand::<Mcn>(cx.select_by_condition(None, &signs), false, cx);
    let known: BTreeSet<_> = mcns.iter().map(|mcn| mcn.name().to_owned()).collect();
    let busy = nodes.iter().filter(|node| node.daemon().has_failed() || node.daemon().is_updating());
    let others = busy.filter(|node| !known.contains(node.name())).take(MOST_LOOKUPS);
    mcns.extend(others.filter_map(|node| cx.get(None, node.name()).ok().flatten()));
    mcns
}
