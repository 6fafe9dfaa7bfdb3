//! Joins what pools, Nodes and MachineConfigNodes each say about a node.

use std::collections::BTreeMap;

use plimsoll_sdk::{Object, meta::Condition};

use crate::kinds::{Mcn, Node, Pool};

/// One node, as far as the input shows it.
#[derive(Default)]
pub struct PoolNode<'a> {
    pub name: &'a str,
    pub pool: Option<&'a str>,
    pub node: Option<&'a Object<Node>>,
    pub mcn: Option<&'a Object<Mcn>>,
    /// The node's error as its pool's NodeDegraded condition quotes it.
    pub error_in_pool: Option<String>,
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

    /// The daemon acts on the Node, so the MachineConfigNode answers only if the input lacks the Node.
    pub fn is_updating(&self) -> bool {
        match self.node {
            Some(node) => node.annotations().is_updating(),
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
}

/// Every node that any of the objects names, in order of name.
pub fn join<'a>(pools: &'a [Object<Pool>], nodes: &'a [Object<Node>], mcns: &'a [Object<Mcn>]) -> Vec<PoolNode<'a>> {
    let mut joined = BTreeMap::<&str, PoolNode>::new();
    for node in nodes {
        let entry = joined.entry(node.name()).or_default();
        entry.node = Some(node);
        entry.pool = pool_of(&node.annotations().desired_config, pools);
    }
    for mcn in mcns {
        let entry = joined.entry(mcn.name()).or_default();
        entry.mcn = Some(mcn);
        entry.pool = entry.pool.or(mcn.spec.pool.name.real());
    }
    for pool in pools {
        let degraded = pool.status.conditions.get("NodeDegraded").filter(|condition| condition.is_true());
        for (name, error) in degraded.iter().flat_map(|condition| node_errors(&condition.message)) {
            let entry = joined.entry(name).or_default();
            entry.error_in_pool = Some(error);
            entry.pool = Some(pool.name());
        }
    }
    joined.into_iter().map(|(name, entry)| PoolNode { name, ..entry }).collect()
}

/// A Node's labels may match several pools, but its config, `rendered-POOL-HASH`, names the one that manages it.
fn pool_of<'a>(config: &'a str, pools: &'a [Object<Pool>]) -> Option<&'a str> {
    match pools.iter().find(|pool| [pool.desired_config(), pool.current_config()].contains(&Some(config))) {
        Some(pool) => Some(pool.name()),
        None => Some(config.strip_prefix("rendered-")?.rsplit_once('-')?.0),
    }
}

/// Parses `Node a is reporting: "...", Node b is reporting: "..."`.
fn node_errors(mut message: &str) -> Vec<(&str, String)> {
    let mut errors = Vec::new();
    while let Some((_, report)) = message.split_once("Node ")
        && let Some((name, rest)) = report.split_once(" is reporting: ")
    {
        let (quoted, next) = rest.split_at(rest.find("\", Node ").map_or(rest.len(), |end| end + 1));
        errors.push((name, serde_json::from_str(quoted).unwrap_or_else(|_| quoted.trim_matches('"').to_owned())));
        message = next;
    }
    errors
}
