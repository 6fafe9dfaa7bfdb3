//! The index of each Machine, and the failure domain of each index.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    domain::FailureDomain,
    mapping::{self, Placement},
};
use crate::{
    cluster::Cluster,
    kinds::{Editable, Machine},
    provider::{FieldError, ProviderError},
};

/// The failure domains of a set that lists some.
pub(super) struct Layout {
    /// The domain that the template lies in.
    template_domain: FailureDomain,
    /// In the set's order, with blanks filled.
    listed: Vec<FailureDomain>,
    /// By ascending index.
    assigned: Vec<(i32, FailureDomain)>,
}

impl Layout {
    /// `None` if the set lists no failure domains.
    pub fn new(cluster: &Cluster, template: &Value) -> Result<Option<Self>, ProviderError> {
        let written = cluster.listed_domains()?;
        let template_domain = match cluster.extract_domain(template) {
            // With no domains to assign, nothing depends on which one the template lies in.
            Ok(_) | Err(ProviderError::Undecided(_)) if written.is_empty() => return Ok(None),
            result => result?,
        };
        // The operator removes duplicates before it fills the blanks, so completed domains may repeat.
        let mut sorted = Vec::new();
        for domain in FailureDomain::sorted_distinct(written.clone()) {
            cluster.complete_domain(&domain, &template_domain)?.insert_sorted(&mut sorted);
        }
        let placements = placements(cluster)?;
        let assigned = mapping::assign(&sorted, &placements, cluster.set.replicas());
        Ok(Some(Self {
            assigned: assigned.into_iter().map(|(index, domain)| (index, domain.clone())).collect(),
            listed: cluster.complete_domains(&written, &template_domain)?,
            template_domain,
        }))
    }

    pub fn domain_at(&self, index: i32) -> Option<&FailureDomain> {
        self.assigned.iter().find(|(assigned_index, _)| *assigned_index == index).map(|(_, domain)| domain)
    }

    pub fn assigned_domains(&self) -> Vec<&FailureDomain> {
        self.assigned.iter().map(|(_, domain)| domain).collect()
    }

    /// The position of a domain in the set's list.
    pub fn position_of(&self, domain: &FailureDomain) -> Option<usize> {
        self.listed.iter().position(|listed| listed == domain)
    }

    fn index_of(&self, domain: &FailureDomain) -> Option<i32> {
        self.assigned.iter().find(|(_, assigned)| assigned == domain).map(|(index, _)| *index)
    }
}

/// Each index lies in the failure domain of its newest Machine.
fn placements(cluster: &Cluster) -> Result<BTreeMap<i32, Placement<FailureDomain>>, ProviderError> {
    let machines = cluster.selected_machines();
    let mut placements = BTreeMap::new();
    for machine in &machines {
        let domain = cluster.machine_domain(machine)?;
        let Some(index) = machine.name_index() else { continue };
        if is_newest_at_index(machine, &machines) {
            let mut at_index = machines.iter().filter(|other| other.name_index() == Some(index));
            placements.insert(index, Placement { domain, is_deleting: at_index.all(|other| other.is_deleting()) });
        }
    }
    Ok(placements)
}

/// The reason to be undecided if an index's newest Machines are equally new and in different failure domains. The
/// operator then goes by the one that it lists last.
pub(super) fn creation_time_tie(cluster: &Cluster) -> Option<String> {
    let machines = cluster.selected_machines();
    let newest: Vec<_> = machines.iter().filter(|machine| is_newest_at_index(machine, &machines)).collect();
    for (position, one) in newest.iter().enumerate() {
        let Some(index) = one.name_index() else { continue };
        for other in newest.iter().skip(position + 1).filter(|other| other.name_index() == Some(index)) {
            if cluster.machine_domain(one).ok() != cluster.machine_domain(other).ok() {
                return Some(format!(
                    "{} and {} share index {index} from different failure domains and neither is newer, so which of \
                     them is replaced depends on the order in which the operator lists them",
                    one.short_name(),
                    other.short_name()
                ));
            }
        }
    }
    None
}

fn is_newest_at_index(machine: &Machine, machines: &[&Editable<Machine>]) -> bool {
    let mut at_index = machines.iter().filter(|other| other.name_index() == machine.name_index());
    at_index.all(|other| other.created() <= machine.created())
}

/// The number that ends the Machine's name, or else an index that is assigned to its failure domain.
pub(super) fn machine_index(
    cluster: &Cluster,
    machine: &Editable<Machine>,
    layout: Option<&Layout>,
) -> Result<i32, ProviderError> {
    if let Some(index) = machine.name_index() {
        return Ok(index);
    }
    let name = machine.short_name();
    if let Some(layout) = layout {
        let domain = cluster.machine_domain(machine)?;
        let index_from = |base| cluster.complete_domain(&domain, base).map(|domain| layout.index_of(&domain));
        let index = index_from(&layout.template_domain)?;
        // Each dry run overwrites the operator's copy of the template, so the blanks may come from another Machine.
        for other_domain in layout.assigned_domains() {
            if index_from(other_domain)? != index {
                return Err(ProviderError::Undecided(format!(
                    "{name} has neither a number in its name nor a whole failure domain, so whether the operator \
                     replaces it or fails depends on the order in which it lists the Machines"
                )));
            }
        }
        if let Some(index) = index {
            return Ok(index);
        }
    }
    let cause = format!("{name} has no index: its name ends in no number, and no index has its failure domain");
    let help = "list the Machine's failure domain in the set, or follow the procedure for replacing an etcd member \
                and end the new Machine's name in `-<index>`";
    Err(FieldError::in_machine(machine, "/metadata/name", cause).help(help).into())
}
