//! Which pool manages a Node.

use std::collections::BTreeMap;

use plimsoll_sdk::{Context, Object};

use crate::kinds::{MASTER, Node, Pool, WORKER};

/// The pools whose `nodeSelector` matches a Node.
#[derive(Default)]
pub struct Matches<'a> {
    pub master: Option<&'a Object<Pool>>,
    worker: Option<&'a Object<Pool>>,
    /// By name. `arbiter` is among them.
    pub custom: Vec<&'a Object<Pool>>,
}

impl<'a> Matches<'a> {
    pub fn of(node: &Node, pools: &[&'a Object<Pool>]) -> Self {
        let mut matches = Self::default();
        if node.label("kubernetes.io/os") == Some("windows") {
            return matches;
        }
        for &pool in pools.iter().filter(|pool| pool.spec.node_selector.matches(|key| node.label(key))) {
            match pool.name() {
                MASTER => matches.master = Some(pool),
                WORKER => matches.worker = Some(pool),
                name => matches.custom.insert(matches.custom.partition_point(|other| other.name() < name), pool),
            }
        }
        matches
    }

    pub fn names(&self) -> Vec<&'a str> {
        self.master.iter().chain(&self.worker).chain(&self.custom).map(|pool| pool.name()).collect()
    }

    /// The pool that updates the Node, if any does.
    pub fn owner(&self) -> Option<&'a Object<Pool>> {
        match self.custom[..] {
            [] => self.master.or(self.worker),
            [custom] => self.master.or(Some(custom)),
            _ => None,
        }
    }
}

/// The Nodes that each pool manages.
pub struct Members<'a>(BTreeMap<&'a str, Vec<&'a Object<Node>>>);

impl<'a> Members<'a> {
    pub fn new(pools: &[&'a Object<Pool>], nodes: impl Iterator<Item = &'a Object<Node>>) -> Self {
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for node in nodes {
            if let Some(pool) = Matches::of(node, pools).owner() {
                members.entry(pool.name()).or_default().push(node);
            }
        }
        Self(members)
    }

    pub fn of(&self, pool: &str) -> &[&'a Object<Node>] {
        self.0.get(pool).map_or(&[], Vec::as_slice)
    }
}

pub fn is_custom(pool: &Object<Pool>) -> bool {
    !matches!(pool.name(), MASTER | WORKER)
}

/// At least the Nodes that any of these pools matches, by name, as far as they can be read. The host leaves out most
/// of the others.
pub fn candidates<'a>(pools: impl Iterator<Item = &'a Object<Pool>>, cx: &Context) -> Vec<Object<Node>> {
    let mut asked = Vec::new();
    let mut nodes = BTreeMap::new();
    for labels in pools.filter_map(|pool| pool.spec.node_selector.superset()) {
        if !asked.contains(&labels) {
            asked.push(labels);
            let found = cx.select::<Node>(None, labels).unwrap_or_default();
            nodes.extend(found.into_iter().map(|node| (node.name().to_owned(), node)));
        }
    }
    nodes.into_values().collect()
}
