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
        let at_index = || machines.iter().filter(|other| other.name_index() == Some(index));
        if at_index().all(|other| other.created() <= machine.created()) {
            placements.insert(index, Placement { domain, is_deleting: at_index().all(|other| other.is_deleting()) });
        }
    }
    Ok(placements)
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
    if let Some(layout) = layout {
        let domain = cluster.complete_domain(&cluster.machine_domain(machine)?, &layout.template_domain)?;
        if let Some(index) = layout.index_of(&domain) {
            return Ok(index);
        }
    }
    let name = machine.short_name();
    let cause = format!("{name} has no index: its name ends in no number, and no index has its failure domain");
    let help = "list the Machine's failure domain in the set, or replace it with one whose name ends in `-<index>`";
    Err(FieldError::in_machine(machine, "/metadata/name", cause).help(help).into())
}
