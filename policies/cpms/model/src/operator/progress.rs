//! What holds up an Active set: the states in which the operator refuses to act, and the waits that go on too long.

use std::time::Duration;

use plimsoll_sdk::{Object, Time};

use super::plan::{Plan, Verdict};
use crate::{
    Json,
    cluster::Cluster,
    kinds::{Node, condition},
};

/// How long a Running Machine counts as ready after its Node stops being so.
const GRACE: Duration = Duration::from_secs(20 * 60);

pub(crate) enum Obstacle<'p, 'c> {
    NoReadyMachines,
    UnmanagedNodes(Vec<String>),
    ExcessIndexes(Vec<i32>),
    /// OnDelete leaves it to the administrator to choose between these.
    ExcessUpdatedReplicas(Vec<&'p Verdict<'c>>),
    FailedReplacement(&'p Verdict<'c>),
    /// A Machine that should have become ready by now.
    NotReady(&'p Verdict<'c>, Duration),
    /// A Machine that should have gone by now.
    NotGone(&'p Verdict<'c>, Duration),
}

pub(crate) struct Progress<'p, 'c> {
    pub cluster: &'p Cluster<'p>,
    pub plan: &'p Plan<'c>,
    /// The control plane's Nodes, as far as they are at hand.
    pub nodes: &'p [Object<Node>],
    pub now: Option<Time>,
    /// How long one step of a replacement may take.
    pub patience: Duration,
}

impl<'p, 'c> Progress<'p, 'c> {
    /// The first obstacle, in the order in which the operator looks.
    pub fn obstacle(&self) -> Option<Obstacle<'p, 'c>> {
        let indexes: Vec<_> = self.plan.verdicts.chunk_by(|a, b| a.index == b.index).collect();
        let replicas = self.cluster.set.replicas();
        if indexes.len() >= replicas && !self.plan.verdicts.iter().any(|verdict| self.is_ready(verdict)) {
            return Some(Obstacle::NoReadyMachines);
        }
        let unmanaged = self.unmanaged_nodes();
        if !unmanaged.is_empty() {
            return Some(Obstacle::UnmanagedNodes(unmanaged));
        }
        if indexes.len() > replicas {
            return Some(Obstacle::ExcessIndexes(
                indexes.iter().filter_map(|peers| Some(peers.first()?.index)).collect(),
            ));
        }
        let first =
            |find: &dyn Fn(&'p [Verdict<'c>]) -> Option<Obstacle<'p, 'c>>| indexes.iter().copied().find_map(find);
        first(&|peers| self.excess_updated(peers))
            .or_else(|| first(&|peers| self.failed_replacement(peers)))
            .or_else(|| self.waits().into_iter().find(|(age, _)| *age >= self.patience).map(|(_, wait)| wait))
    }

    /// How long until the first wait becomes too long.
    pub fn next_deadline(&self) -> Option<Duration> {
        self.waits().iter().filter_map(|(age, _)| self.patience.checked_sub(*age)).min()
    }

    fn is_ready(&self, verdict: &Verdict) -> bool {
        let (name, phase) = (verdict.machine.text("/status/nodeRef/name"), verdict.machine.text("/status/phase"));
        let ready = self.nodes.iter().find(|node| node.name() == name).and_then(|node| condition(node, "Ready"));
        let is_unready = ready.as_ref().is_some_and(|(_, ready)| ready.text("/status") != "True");
        let unready_for = ready.and_then(|(_, ready)| self.age(ready.time("/lastTransitionTime")));
        match phase {
            _ if name.is_empty() => false,
            "Running" => !is_unready || unready_for.is_none_or(|age| age < GRACE),
            "Deleting" => !is_unready,
            _ => false,
        }
    }

    fn is_pending(&self, verdict: &Verdict) -> bool {
        !self.is_ready(verdict) && !is_to_be_replaced(verdict)
    }

    fn unmanaged_nodes(&self) -> Vec<String> {
        let node_of = |machine: &serde_json::Value| machine.text("/status/nodeRef/name").to_owned();
        // A new Node joins a moment before its Machine points to it.
        let is_joining = |verdict: &Verdict| {
            node_of(verdict.machine).is_empty() && verdict.machine.text("/status/phase") == "Provisioned"
        };
        if self.plan.verdicts.iter().any(is_joining) {
            return Vec::new();
        }
        let unselected = self.cluster.machines.iter().map(|machine| node_of(machine));
        let mut unmanaged = Vec::new();
        for name in self.nodes.iter().map(|node| node.name().to_owned()).chain(unselected) {
            let is_managed = self.plan.verdicts.iter().any(|verdict| node_of(verdict.machine) == name);
            if !is_managed && !name.is_empty() && !unmanaged.contains(&name) {
                unmanaged.push(name);
            }
        }
        unmanaged
    }

    /// The operator counts a deleting Machine too, but that is how every OnDelete replacement ends.
    fn excess_updated(&self, peers: &'p [Verdict<'c>]) -> Option<Obstacle<'p, 'c>> {
        let current: Vec<_> = peers.iter().filter(|peer| self.is_ready(peer) && !is_to_be_replaced(peer)).collect();
        (self.cluster.set.is_on_delete() && current.len() > 1).then_some(Obstacle::ExcessUpdatedReplicas(current))
    }

    fn failed_replacement(&self, peers: &'p [Verdict<'c>]) -> Option<Obstacle<'p, 'c>> {
        let has_failed =
            |peer: &&Verdict| self.is_pending(peer) && !peer.machine.text("/status/errorMessage").is_empty();
        peers.iter().find(has_failed).filter(|_| peers.iter().any(is_to_be_replaced)).map(Obstacle::FailedReplacement)
    }

    /// An old Machine waits for its replacement, so a replacement that is late comes first.
    fn waits(&self) -> Vec<(Duration, Obstacle<'p, 'c>)> {
        let verdicts = self.plan.verdicts.iter();
        let is_new = |verdict: &&Verdict| self.is_pending(verdict) && !verdict.machine.has("/status/nodeRef");
        let coming = verdicts.clone().filter(is_new).filter_map(|verdict| {
            self.age(verdict.machine.created()).map(|age| (age, Obstacle::NotReady(verdict, age)))
        });
        let going = verdicts.filter_map(|verdict| {
            self.age(verdict.machine.time("/metadata/deletionTimestamp"))
                .map(|age| (age, Obstacle::NotGone(verdict, age)))
        });
        coming.chain(going).collect()
    }

    fn age(&self, since: Option<Time>) -> Option<Duration> {
        Some(self.now?.since(since?))
    }
}

fn is_to_be_replaced(verdict: &Verdict) -> bool {
    verdict.is_outdated() || verdict.machine.is_deleting()
}
