//! Joins what pools, Nodes, MachineConfigNodes and logs each say about a node.

use std::collections::BTreeMap;

use openshift::{
    node::Node,
    pool::{self, Pool},
};
use plimsoll_sdk::{Object, Reference, meta::Condition};

use crate::{
    errors,
    logs::{Drain, NodeLog, Subject},
    mcn::Mcn,
};

/// One node, as far as the input shows it.
#[derive(Default)]
pub struct PoolNode<'a> {
    /// Empty if all there is of it is a log that does not say.
    pub name: String,
    pub pool: Option<&'a str>,
    pub node: Option<&'a Object<Node>>,
    pub mcn: Option<&'a Object<Mcn>>,
    /// The node's error as its pool's NodeDegraded condition, or the operator's copy of that, quotes it.
    pub error_in_pool: Option<String>,
    /// Where that copy is.
    pub error_in_operator: Option<(&'a Reference, String)>,
    pub log: NodeLog<'a>,
}

impl<'a> PoolNode<'a> {
    /// A condition of the node's MachineConfigNode, with its index.
    pub fn condition(&self, name: &str) -> Option<(usize, &'a Condition)> {
        self.mcn?.status.conditions.find(name)
    }

    /// As [`Self::condition`], if it has this status.
    pub fn condition_with(&self, name: &str, status: &str) -> Option<(usize, &'a Condition)> {
        self.condition(name).filter(|(_, condition)| condition.status == status)
    }

    /// The node is among those that make its pool NodeDegraded.
    pub fn is_degraded(&self) -> bool {
        self.error_in_pool.is_some() || self.node.is_some_and(|node| node.annotations().has_failed())
    }

    /// The daemon refused one config and has been given another. It keeps its error until it has applied that.
    pub fn is_recovering(&self) -> bool {
        if let Some(annotations) = self.node.map(|node| node.annotations()) {
            let refused = errors::refused_config(&annotations.reason).filter(|_| annotations.has_failed());
            return refused.is_some_and(|config| config != annotations.desired_config);
        }
        let conditions = self.condition_with("NodeDegraded", "True").zip(self.condition_with("UpdatePrepared", "True"));
        conditions.is_some_and(|((_, degraded), (_, prepared))| {
            errors::refused_config(&degraded.message).is_some()
                && prepared.last_transition_time > degraded.last_transition_time
        })
    }

    /// The daemon acts on the Node, so the MachineConfigNode answers only if the input lacks the Node.
    pub fn is_updating(&self) -> bool {
        match self.node {
            Some(node) => node.annotations().is_updating() || self.is_recovering(),
            None => self.condition_with("Updated", "False").is_some(),
        }
    }

    /// The daemon is waiting for the drain controller.
    pub fn is_draining(&self) -> bool {
        match self.node {
            Some(node) => node.annotations().is_draining(),
            None => self.condition_with("Drained", "Unknown").is_some(),
        }
    }

    /// What the logs show of its drain, unless its Node shows that they are of an earlier one.
    pub fn logged_drain(&self) -> Option<&Drain<'a>> {
        let is_over = self.node.is_some_and(|node| node.annotations().settled_on().is_some());
        self.log.drain.as_ref().filter(|_| !is_over)
    }

    /// "node `a`", or "a node".
    pub fn describe(&self) -> String {
        if self.name.is_empty() { "a node".into() } else { format!("node `{}`", self.name) }
    }

    /// Whether a log that does not name its node tells of this one's trouble.
    fn matches(&self, log: &NodeLog) -> bool {
        let reason = self.node.map(|node| node.annotations().reason.trim()).or(self.error_in_pool.as_deref());
        match &log.failure {
            Some(failure) => reason.is_some_and(|reason| !reason.is_empty() && failure.error.starts_with(reason)),
            None => self.is_draining(),
        }
    }
}

/// Every node that any of the objects or logs tells of, in order of name.
pub fn join<'a>(
    pools: &'a [Object<Pool>],
    nodes: &'a [Object<Node>],
    mcns: &'a [Object<Mcn>],
    logs: BTreeMap<Subject, NodeLog<'a>>,
    has_clock: bool,
) -> Vec<PoolNode<'a>> {
    let mut joined = BTreeMap::<String, PoolNode>::new();
    for node in nodes {
        let entry = joined.entry(node.name().into()).or_default();
        entry.node = Some(node);
        entry.pool = pool_of(&node.annotations().desired_config, pools);
    }
    for mcn in mcns {
        let entry = joined.entry(mcn.name().into()).or_default();
        entry.mcn = Some(mcn);
        entry.pool = entry.pool.or(mcn.spec.pool.name.real());
    }
    for pool in pools {
        let degraded = pool.status.conditions.get("NodeDegraded").filter(|condition| condition.is_true());
        for (name, error) in degraded.iter().flat_map(|condition| errors::by_node(&condition.message)) {
            let entry = joined.entry(name).or_default();
            entry.error_in_pool = Some(error);
            entry.pool = Some(pool.name());
        }
    }

    // An archive has all the Nodes as they were in the end, so a log of any other is of one that is gone.
    let has_all_nodes = has_clock && !nodes.is_empty();
    let mut unnamed = Vec::new();
    for (subject, log) in logs {
        let pool = log.config.and_then(|config| pool_of(config, pools));
        let entry = match subject {
            Subject::Node(name) if has_all_nodes => joined.get_mut(&name),
            Subject::Node(name) => Some(joined.entry(name).or_default()),
            Subject::Unnamed(_) => joined.values_mut().find(|node| node.log.is_empty() && node.matches(&log)),
        };
        match entry {
            Some(entry) => (entry.pool, entry.log) = (entry.pool.or(pool), log),
            None if has_all_nodes => {}
            None => unnamed.push(PoolNode { pool, log, ..PoolNode::default() }),
        }
    }
    joined.into_iter().map(|(name, entry)| PoolNode { name, ..entry }).chain(unnamed).collect()
}

/// A Node's labels may match several pools, but its config, `rendered-POOL-HASH`, names the one that manages it.
fn pool_of<'a>(config: &'a str, pools: &'a [Object<Pool>]) -> Option<&'a str> {
    let pool = pools.iter().find(|pool| [pool.desired_config(), pool.current_config()].contains(&Some(config)));
    pool.map(Object::name).or(pool::of_config(config))
}
