//! What holds up an Active set: the states in which the operator refuses to act, and the waits that last too long.

use std::time::Duration;

use plimsoll_sdk::{Object, Time};

use super::prediction::{MachineInfo, Prediction};
use crate::{
    cluster::Cluster,
    json::Json,
    kinds::{Machine, Node, find_condition},
};

/// How long a Running Machine counts as ready after its Node stops being Ready.
const UNREADY_NODE_GRACE: Duration = Duration::from_secs(20 * 60);

pub(crate) enum Blocker<'a> {
    NoReadyMachines,
    UnmanagedNodes(Vec<String>),
    ExcessIndexes(Vec<i32>),
    /// OnDelete leaves it to the administrator to choose between the Machines of this index.
    ExcessUpdatedReplicas(i32, Vec<&'a MachineInfo<'a>>),
    FailedReplacement(&'a MachineInfo<'a>),
    /// A Machine that has had no Node for this long.
    NotReady(&'a MachineInfo<'a>, Duration),
    /// A Machine that has been deleting for this long.
    NotGone(&'a MachineInfo<'a>, Duration),
}

impl Blocker<'_> {
    /// Whether the operator acts on no Machine at all, as opposed to waiting in the middle of a replacement.
    pub fn stops_the_operator(&self) -> bool {
        !matches!(self, Self::NotReady(..) | Self::NotGone(..))
    }
}

pub(crate) struct Progress<'a> {
    pub cluster: &'a Cluster<'a>,
    pub prediction: &'a Prediction<'a>,
    /// The control-plane Nodes that the input has.
    pub nodes: &'a [Object<Node>],
    pub now: Option<Time>,
    /// How long one step of a replacement may take.
    pub timeout: Duration,
}

impl<'a> Progress<'a> {
    /// The first blocker, in the order in which the operator looks.
    pub fn blocker(&self) -> Option<Blocker<'a>> {
        let indexes = self.prediction.by_index();
        let replicas = self.cluster.set.replicas();
        if indexes.len() >= replicas && !self.prediction.machines.iter().any(|info| self.is_ready(info.machine)) {
            return Some(Blocker::NoReadyMachines);
        }
        let unmanaged = self.unmanaged_nodes();
        if !unmanaged.is_empty() {
            return Some(Blocker::UnmanagedNodes(unmanaged));
        }
        if indexes.len() > replicas {
            return Some(Blocker::ExcessIndexes(indexes.iter().map(|(index, _)| *index).collect()));
        }
        if let Some(blocker) = indexes.iter().find_map(|(index, machines)| self.excess_updated(*index, machines)) {
            return Some(blocker);
        }
        if let Some(blocker) = indexes.iter().find_map(|(_, machines)| self.failed_replacement(machines)) {
            return Some(blocker);
        }
        let (_, overdue) = self.waits().into_iter().find(|(age, _)| *age >= self.timeout)?;
        Some(overdue)
    }

    /// How long until the first wait times out.
    pub fn next_timeout(&self) -> Option<Duration> {
        self.waits().iter().filter_map(|(age, _)| self.timeout.checked_sub(*age)).min()
    }

    /// A Node that the input lacks is taken to be Ready.
    fn is_ready(&self, machine: &Machine) -> bool {
        if machine.node_name().is_empty() || !["Running", "Deleting"].contains(&machine.phase()) {
            return false;
        }
        let node = self.nodes.iter().find(|node| node.name() == machine.node_name());
        let Some((_, ready)) = node.and_then(|node| find_condition(node, "Ready")) else { return true };
        if ready.text("/status") == "True" {
            return true;
        }
        machine.phase() == "Running"
            && self.age(ready.time("/lastTransitionTime")).is_none_or(|age| age < UNREADY_NODE_GRACE)
    }

    fn is_pending(&self, info: &MachineInfo) -> bool {
        !self.is_ready(info.machine) && !needs_replacement(info)
    }

    fn unmanaged_nodes(&self) -> Vec<String> {
        let selected = || self.prediction.machines.iter().map(|info| info.machine);
        // A new Node joins a moment before its Machine refers to it.
        if selected().any(|machine| machine.node_name().is_empty() && machine.phase() == "Provisioned") {
            return Vec::new();
        }
        // The Machines' references name the control-plane Nodes when the input has no Nodes.
        let referenced = self.cluster.machines.iter().map(|machine| machine.node_name());
        let mut unmanaged: Vec<String> = Vec::new();
        for name in self.nodes.iter().map(|node| node.name()).chain(referenced) {
            let is_managed = selected().any(|machine| machine.node_name() == name);
            if !is_managed && !name.is_empty() && !unmanaged.iter().any(|known| known == name) {
                unmanaged.push(name.into());
            }
        }
        unmanaged
    }

    /// The operator counts a deleting Machine too. This does not, as every OnDelete replacement ends that way.
    fn excess_updated(&self, index: i32, machines: &'a [MachineInfo<'a>]) -> Option<Blocker<'a>> {
        let updated: Vec<_> =
            machines.iter().filter(|info| self.is_ready(info.machine) && !needs_replacement(info)).collect();
        if self.cluster.set.is_on_delete() && updated.len() > 1 {
            return Some(Blocker::ExcessUpdatedReplicas(index, updated));
        }
        None
    }

    fn failed_replacement(&self, machines: &'a [MachineInfo<'a>]) -> Option<Blocker<'a>> {
        if !machines.iter().any(needs_replacement) {
            return None;
        }
        let failed = machines.iter().find(|info| self.is_pending(info) && !info.machine.error_message().is_empty())?;
        Some(Blocker::FailedReplacement(failed))
    }

    /// Each wait with its age. An old Machine waits for its replacement, so a late replacement comes first.
    fn waits(&self) -> Vec<(Duration, Blocker<'a>)> {
        let mut waits = Vec::new();
        for info in &self.prediction.machines {
            if self.is_pending(info)
                && !info.machine.has("/status/nodeRef")
                && let Some(age) = self.age(info.machine.created())
            {
                waits.push((age, Blocker::NotReady(info, age)));
            }
        }
        for info in &self.prediction.machines {
            if let Some(age) = self.age(info.machine.time("/metadata/deletionTimestamp")) {
                waits.push((age, Blocker::NotGone(info, age)));
            }
        }
        waits
    }

    fn age(&self, since: Option<Time>) -> Option<Duration> {
        Some(self.now?.since(since?))
    }
}

fn needs_replacement(info: &MachineInfo) -> bool {
    info.is_outdated() || info.machine.is_deleting()
}
