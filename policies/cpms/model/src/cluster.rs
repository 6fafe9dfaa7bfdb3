//! The objects that a prediction depends on.

use openshift::words;
use plimsoll_sdk::meta::selects;
use serde_json::Value;

use crate::{
    json::Json,
    kinds::{Cpms, Editable, Machine, ReplicaCounts},
    provider::{Provider, ProviderContext},
    release::{self, OperatorRelease},
};

/// A set and what it acts on.
#[derive(Clone)]
pub(crate) struct Cluster<'p> {
    /// `None` where the operator compares configs byte by byte.
    pub provider: Option<&'p dyn Provider>,
    pub set: Editable<Cpms>,
    /// The stored set, if `set` is a proposal that is laid over one.
    pub stored_set: Option<Cpms>,
    /// The Machines that the set selects and all others of the control plane, by name.
    pub machines: Vec<Editable<Machine>>,
    /// The configs of the MachineSets, if the generator reads them and the input has them.
    pub machine_set_configs: Option<Vec<Value>>,
    pub context: ProviderContext,
    /// Neither the user nor the input named the release.
    pub release_is_assumed: bool,
}

impl Cluster<'_> {
    pub fn release(&self) -> &OperatorRelease {
        &self.context.release
    }

    /// The cluster with the stored set in place of a proposed one.
    pub fn before_proposal(&self) -> Option<Self> {
        let stored_set = self.stored_set.clone()?;
        let mut before = Self { stored_set: None, ..self.clone() };
        *before.set = stored_set;
        before.set.is_proposal = false;
        Some(before)
    }

    /// The counts in the set's status, if the operator took them of these very objects.
    pub fn replica_counts(&self) -> Option<ReplicaCounts> {
        let has_proposal = self.set.is_proposal
            || self.machines.iter().any(|machine| machine.is_proposal)
            || self.context.infrastructure_is_proposal();
        if has_proposal {
            return None;
        }
        self.set.replica_counts().filter(|counts| counts.total == self.selected_machines().len())
    }

    pub fn selected_machines(&self) -> Vec<&Editable<Machine>> {
        self.machines.iter().filter(|machine| self.selects(machine)).collect()
    }

    pub fn selects(&self, machine: &Machine) -> bool {
        selects(self.set.at("/spec/selector"), machine.at("/metadata/labels"))
    }

    pub fn generator_reads_machine_sets(&self) -> bool {
        self.provider.is_some_and(|provider| provider.platform().reads_machine_sets)
            && !self.release().has(release::MACHINE_SETS_IGNORED)
    }

    /// The reason to be undecided, if Machines seem to be missing from the input rather than from the cluster.
    pub fn missing_machines(&self) -> Option<String> {
        let replicas = self.set.replicas();
        let counts = self.stored_set.as_ref().unwrap_or(&self.set).replica_counts();
        let status_agrees = counts.is_some_and(|counts| counts.total == self.selected_machines().len());
        if self.machines.len() >= replicas || status_agrees {
            return None;
        }
        let found = words::count(self.machines.len(), "Machine");
        let command = Machine::GET_COMMAND;
        Some(format!("the set has {replicas} replicas and the input only {found}: add the output of `{command}`"))
    }
}
