//! Nodes hold a MachineConfigPool back.
//!
//! [`diagnose`] says what is wrong with one node, and [`pool`] what is wrong with a pool as a whole.

mod advice;
mod blocker;
pub mod diagnose;
mod finding;
mod holds;
pub mod pool;

use std::collections::BTreeMap;

use openshift::{cluster_operator::ClusterOperator, node::Node, pool::Pool, question};
use plimsoll_sdk::{Context, Object, Result, Rule, Severity, meta::escape};

use crate::{errors, nodes::PoolNode};
use blocker::Blocker;
use holds::Holds;

pub const RULE: Rule = Rule::new("pool/stuck", Severity::Error, "A MachineConfigPool cannot finish its update")
    .documented(include_str!("../stuck.md"))
    .answers(question::STUCK);

/// How many sorts of error get a finding each, for one pool and cause. The rest share one.
const MAX_GROUPS: usize = 5;

pub fn check(pools: &[Object<Pool>], nodes: &[PoolNode], cx: &mut Context) -> Result {
    let mut blockers = failed_or_slow_nodes(nodes, cx)?;
    for pool in pools {
        let members: Vec<_> = nodes.iter().filter(|node| node.pool == Some(pool.name())).collect();
        let has_blocker = blockers.iter().any(|blocker| blocker.node.pool == Some(pool.name()));
        blockers.extend(pool::check(pool, &members, has_blocker, cx)?);
    }
    report(pools, blockers, cx)
}

/// The machine config operator repeats the errors of each degraded pool, which counts where the input lacks the pool.
pub fn check_operator(operator: &Object<ClusterOperator>, cx: &mut Context) -> Result {
    let mut nodes = Vec::new();
    for (pool, text) in operator.degraded_pools() {
        if matches!(cx.get::<Pool>(None, pool), Ok(Some(_))) {
            continue;
        }
        let errors = errors::by_node(text).into_iter();
        for (name, error) in errors.filter(|(name, _)| !matches!(cx.get::<Node>(None, name), Ok(Some(_)))) {
            let error_in_operator = Some((operator.reference(), format!("/status/extension/{}", escape(pool))));
            nodes.push(PoolNode {
                name,
                pool: Some(pool),
                error_in_pool: Some(error),
                error_in_operator,
                ..PoolNode::default()
            });
        }
    }
    report(&[], nodes.iter().filter_map(diagnose::failure).collect(), cx)
}

fn report(pools: &[Object<Pool>], blockers: Vec<Blocker>, cx: &mut Context) -> Result {
    let holds = Holds::find(&blockers, cx)?;
    let mut groups = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for blocker in blockers {
        let by_error = groups.entry((blocker.node.pool, blocker.cause)).or_default();
        let key = Some(blocker.group_key()).filter(|key| by_error.len() < MAX_GROUPS || by_error.contains_key(key));
        by_error.entry(key.unwrap_or_default()).or_default().push(blocker);
    }
    for ((pool_name, _), by_error) in groups {
        let pool = pools.iter().find(|pool| Some(pool.name()) == pool_name);
        for finding in by_error.values().filter_map(|group| finding::build(pool, group, &holds)) {
            cx.report(finding);
        }
    }
    Ok(())
}

fn failed_or_slow_nodes<'a>(nodes: &'a [PoolNode<'a>], cx: &mut Context) -> Result<Vec<Blocker<'a>>> {
    let mut blockers = Vec::new();
    for node in nodes {
        if let Some(failure) = diagnose::failure(node) {
            blockers.push(failure);
        } else if let Some(failure) = diagnose::in_logs(node, cx)? {
            blockers.push(failure);
        } else if node.is_updating() {
            match diagnose::delay(node, cx)? {
                Some(delay) => blockers.push(delay),
                None if node.is_draining() && node.condition_with("Updated", "False").is_none() => {
                    pool::report_untimed_cordon(node, cx);
                }
                None => {}
            }
        } else {
            blockers.extend(diagnose::slow_prefetch(node, cx)?);
        }
    }
    Ok(blockers)
}
