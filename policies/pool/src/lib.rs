//! What holds a MachineConfigPool or a Node back.
//!
//! [`nodes`] joins whichever pools, Nodes, MachineConfigNodes and [`logs`] the input has, and the [`rules`] judge that.

mod errors;
mod incomplete;
mod logs;
mod mcn;
mod nodes;
mod rules;
#[cfg(test)]
mod tests;

use std::{collections::BTreeSet, time::Duration};

use openshift::{
    cluster_operator::MACHINE_CONFIG, cluster_version::ClusterVersion, node::Node, pool::Pool, question,
    undecided::lookup_reason, update::UPDATE_TO,
};
use plimsoll_sdk::{Cause, Context, Filter, Object, Policy, Result, Unknown};

use mcn::Mcn;
use rules::{
    paused,
    pending_csr::{self, Csr},
    stuck::{self, diagnose},
    unhealthy,
};

/// How many MachineConfigNodes a survey looks up one by one. They only add detail to what their Nodes say.
const MAX_MCN_LOOKUPS: usize = 500;

plimsoll_sdk::export!(policy);

/// The `pool` policy.
pub fn policy() -> Policy {
    let policy = Policy::new("pool", env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"))
        .answers(question::UPDATE)
        .rule(stuck::RULE)
        .rule(paused::RULE)
        .rule(unhealthy::RULE)
        .rule(pending_csr::RULE)
        .parameter(UPDATE_TO)
        .parameter(diagnose::STUCK_AFTER)
        .parameter(diagnose::REBOOT_TIMEOUT)
        .over::<Pool>()
        .over::<Node>()
        .over::<Mcn>()
        .over_if_allowed::<Csr>()
        .reads::<ClusterVersion>()
        .collect_lines(logs::PHRASES)
        .coalesce(Duration::from_secs(5))
        .survey(survey)
        .stateless_survey()
        .judge(incomplete::check_pool)
        .judge_if([incomplete::without_conditions(), incomplete::without_daemon_state()], incomplete::check_node)
        .judge_if([incomplete::without_conditions()], incomplete::check_mcn)
        .judge_if([Filter::new().is("/metadata/name", &[MACHINE_CONFIG])], stuck::check_operator);
    eviction::declare_lookups(diagnose::TIMED_FIELDS.into_iter().fold(policy, Policy::index::<Node>))
}

fn survey(cx: &mut Context) -> Result {
    let pools = or_empty::<Pool>(cx.select(None, ""), "machineconfigpools", true, cx);
    // A pool repeats the errors of its Nodes, and a Node those of its MachineConfigNode, so the rules can do without.
    let nodes = or_empty::<Node>(cx.select(None, ""), "nodes", pools.is_empty(), cx);
    let mcns = busy_mcns(&nodes, cx);
    for pool in &pools {
        paused::check(pool, cx)?;
    }
    unhealthy::check(&nodes, cx)?;
    match cx.select(None, "") {
        Ok(csrs) => pending_csr::check(&csrs, cx),
        // An earlier release's RBAC does not allow the list, which only the question of an update cannot do without.
        Err(unknown) if unknown.cause == Cause::Forbidden && cx.parameter::<String>(&UPDATE_TO)?.is_some() => {
            cx.undecided(&pending_csr::RULE, unknown);
        }
        Err(_) => {}
    }
    let lines = cx.lines();
    stuck::check(&pools, &nodes::join(&pools, &nodes, &mcns, logs::read(&lines), cx.time().is_some()), cx)
}

/// The rules work with whichever kinds the input holds, so an unknown kind counts as empty. But a read that failed
/// makes the verdict undecided, and so does one that was refused, if the kind `is_required`.
fn or_empty<T>(
    lookup: Result<Vec<Object<T>>, Unknown>,
    resource: &str,
    is_required: bool,
    cx: &mut Context,
) -> Vec<Object<T>> {
    lookup.unwrap_or_else(|unknown| {
        let matters = match unknown.cause {
            Cause::Failed | Cause::NotSynced => true,
            Cause::Forbidden => is_required,
            Cause::NotCollected | Cause::NotServed => false,
        };
        if matters {
            cx.undecided(&stuck::RULE, lookup_reason(&unknown, resource));
        }
        Vec::new()
    })
}

/// The MachineConfigNodes that report a failure or an update, and those whose Nodes do. The rest are large, and only
/// say that all is well.
fn busy_mcns(nodes: &[Object<Node>], cx: &mut Context) -> Vec<Object<Mcn>> {
    let conditions = [("NodeDegraded", "True"), ("PinnedImageSetsDegraded", "True"), ("Updated", "False")];
    let mut mcns = or_empty::<Mcn>(cx.select_by_condition(None, &conditions), "machineconfignodes", false, cx);
    let selected: BTreeSet<_> = mcns.iter().map(|mcn| mcn.name().to_owned()).collect();
    let busy_nodes = nodes.iter().filter(|node| node.annotations().has_failed() || node.annotations().is_updating());
    let others = busy_nodes.filter(|node| !selected.contains(node.name())).take(MAX_MCN_LOOKUPS);
    mcns.extend(others.filter_map(|node| cx.get(None, node.name()).ok().flatten()));
    mcns
}
