//! Joins what pools, Nodes and MachineConfigNodes each say of a node.

use std::collections::BTreeMap;

use plimsoll_sdk::{Object, meta::Condition};

use crate::kinds::{Mcn, Node, Pool};

/// One node, as far as the input shows it.
#[derive(Default)]
pub struct Member<'a> {
    pub name: &'a str,
    pub pool: Option<&'a str>,
    pub node: Option<&'a Object<Node>>,
    pub mcn: Option<&'a Object<Mcn>>,
    /// The error that its pool quotes from it.
    pub quoted: Option<String>,
}

impl<'a> Member<'a> {
    /// A condition of its MachineConfigNode, with its index.
    pub fn condition(&self, name: &str) -> Option<(usize, &'a Condition)> {
        self.mcn?.status.conditions.find(name)
    }

    /// It is among those that make its pool NodeDegraded.
    pub fn is_degraded(&self) -> bool {
        self.quoted.is_some() || self.node.is_some_and(|node| node.daemon().has_failed())
    }

    /// The Node is what the daemon acts on, so a MachineConfigNode answers only in its absence.
    pub fn is_updating(&self) -> bool {
        match self.node {
            Some(node) => node.daemon().is_updating(),
            None => self.condition("Updated").is_some_and(|(_, updated)| updated.is_false()),
        }
    }
}

/// Every node that any of the objects names, in order.
pub fn join<'a>(pools: &'a [Object<Pool>], nodes: &'a [Object<Node>], mcns: &'a [Object<Mcn>]) -> Vec<Member<'a>> {
    let mut members = BTreeMap::<&str, Member>::new();
    for node in nodes {
        let member = members.entry(node.name()).or_default();
        (member.node, member.pool) = (Some(node), pool_of(&node.daemon().desired_config, pools));
    }
    for mcn in mcns {
        let member = members.entry(mcn.name()).or_default();
        (member.mcn, member.pool) = (Some(mcn), member.pool.or(mcn.spec.pool.name.real()));
    }
    for pool in pools {
        let degraded = pool.status.conditions.get("NodeDegraded").filter(|condition| condition.is_true());
        for (name, error) in degraded.iter().flat_map(|condition| quotations(&condition.message)) {
            let member = members.entry(name).or_default();
            (member.quoted, member.pool) = (Some(error), Some(pool.name()));
        }
    }
    members.into_iter().map(|(name, member)| Member { name, ..member }).collect()
}

/// A Node's labels may match several pools, but its config, `rendered-POOL-HASH`, names the one that manages it.
fn pool_of<'a>(config: &'a str, pools: &'a [Object<Pool>]) -> Option<&'a str> {
    let has_it = |pool: &&Object<Pool>| {
        [&pool.spec.configuration, &pool.status.configuration].iter().any(|own| own.name.real() == Some(config))
    };
    pools.iter().find(has_it).map(Object::name).or_else(|| Some(config.strip_prefix("rendered-")?.rsplit_once('-')?.0))
}

/// Reads `Node a is reporting: "...", Node b is reporting: "..."`.
fn quotations(mut message: &str) -> Vec<(&str, String)> {
    let mut found = Vec::new();
    while let Some((name, rest)) = message.split_once("Node ").and_then(|(_, rest)| rest.split_once(" is reporting: "))
    {
        let (quoted, next) = rest.split_at(rest.find("\", Node ").map_or(rest.len(), |end| end + 1));
        found.push((name, serde_json::from_str(quoted).unwrap_or_else(|_| quoted.trim_matches('"').to_owned())));
        message = next;
    }
    found
}
