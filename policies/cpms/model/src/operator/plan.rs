//! The operator's pass: which Machines need an update, and why.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    configs::Domain,
    mapping::{self, Occupant},
};
use crate::{
    Draft, Fault, Halt, Infrastructure, Json, Origin,
    cluster::Cluster,
    config::{Decoded, Mismatch, UnknownKey},
    kinds::{CONFIG, MACHINE_CONFIG, Machine, Stored, kind_of},
    masked,
    release::Release,
    words,
};

/// The verdicts, in the order in which a rolling update takes the Machines.
pub(crate) struct Plan<'c> {
    pub verdicts: Vec<Verdict<'c>>,
    /// Why the operator may yet decide otherwise.
    pub doubt: Option<String>,
}

pub(crate) struct Verdict<'c> {
    pub machine: &'c Stored<Machine>,
    pub index: i32,
    /// Where the index belongs, if the set lists failure domains.
    pub domain: Option<Domain>,
    /// Which entry of the set's list that is.
    pub entry: Option<usize>,
    /// Where the Machine is, if the set lists failure domains.
    pub current_domain: Option<Domain>,
    pub desired: Draft,
    pub actual: Value,
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Difference {
    /// Within the config.
    pub path: String,
    pub desired: Value,
    pub actual: Value,
    pub origin: Origin,
    pub class: Class,
}

/// The most telling comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    /// The VM would be different, or we cannot be sure that it would not.
    Real,
    /// The Machine changes failure domain.
    Rebalance,
    /// Both sides describe the same VM.
    Cosmetic,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::Real => "real",
            Self::Rebalance => "rebalance",
            Self::Cosmetic => "cosmetic",
        }
    }
}

impl<'c> Plan<'c> {
    pub fn outdated(&self) -> Vec<&Verdict<'c>> {
        self.verdicts.iter().filter(|verdict| verdict.is_outdated()).collect()
    }

    pub fn differences(&self) -> impl Iterator<Item = (&Verdict<'c>, &Difference)> {
        self.verdicts.iter().flat_map(|verdict| verdict.differences.iter().map(move |found| (verdict, found)))
    }

    pub fn verdict_on(&self, machine: &Machine) -> Option<&Verdict<'c>> {
        self.verdicts.iter().find(|verdict| verdict.machine.name() == machine.name())
    }
}

impl Verdict<'_> {
    pub fn is_outdated(&self) -> bool {
        !self.differences.is_empty()
    }

    /// It would be replaced by the same VM.
    pub fn is_needless(&self) -> bool {
        self.is_outdated() && self.differences.iter().all(|difference| difference.class == Class::Cosmetic)
    }
}

/// The failure domains of a set that lists some.
struct Layout {
    /// The one that the template lies in.
    base: Domain,
    /// In the set's order, with blanks filled.
    listed: Vec<Domain>,
    /// By ascending index.
    assigned: Vec<(i32, Domain)>,
}

pub(crate) fn plan<'c>(cluster: &'c Cluster) -> Result<Plan<'c>, Halt> {
    let template = cluster.template()?;
    let layout = layout(cluster, &template.value)?;
    if !cluster.is_native(cluster.set.at(CONFIG)) {
        let (kind, platform) = (cluster.set.config_kind(), cluster.set.platform());
        return Err(
            Fault::in_config("/kind", format!("the template's kind `{kind}` is not that of `{platform}`")).into()
        );
    }
    let mut plan = Plan { verdicts: Vec::new(), doubt: None };
    for machine in cluster.selected() {
        let actual = cluster.config_of(machine)?.ok_or_else(|| other_platform(cluster, machine))?;
        if cluster.site.release.is_newer() && plan.doubt.is_none() {
            plan.doubt = differing_unknown_key(&template, &actual, machine, &cluster.site.release);
        }
        let verdict = verdict(cluster, machine, &template.value, actual.value, layout.as_ref())?;
        plan.verdicts.insert(plan.verdicts.partition_point(|other| other.index <= verdict.index), verdict);
    }
    let domains: Vec<_> = plan.verdicts.iter().filter_map(|verdict| Some(&verdict.domain.as_ref()?.entry)).collect();
    plan.doubt = plan.doubt.or_else(|| cluster.provider?.doubt(&template.value, &domains));
    Ok(plan)
}

fn layout(cluster: &Cluster, template: &Value) -> Result<Option<Layout>, Halt> {
    let written = cluster.listed_domains()?;
    let base = match cluster.extract(template) {
        // With no domains to place, nothing depends on which one the template lies in.
        Err(Halt::Unknown(_)) if written.is_empty() => return Ok(None),
        base => base?,
    };
    if written.is_empty() {
        return Ok(None);
    }
    let mut sorted = Vec::new();
    for domain in Domain::distinct(written.clone()) {
        cluster.complete(&domain, &base)?.insert_into(&mut sorted);
    }
    let occupants = occupants(cluster)?;
    let by_index = mapping::assign(&sorted, &occupants, cluster.set.replicas());
    Ok(Some(Layout {
        assigned: by_index.into_iter().map(|(index, domain)| (index, domain.clone())).collect(),
        listed: written.iter().map(|domain| cluster.complete(domain, &base)).collect::<Result<_, _>>()?,
        base,
    }))
}

/// Each index lies where its newest Machine does.
fn occupants(cluster: &Cluster) -> Result<BTreeMap<i32, Occupant<Domain>>, Halt> {
    let machines = cluster.selected();
    let mut occupants = BTreeMap::new();
    for machine in &machines {
        let domain = cluster.domain_of(machine)?;
        let Some(index) = machine.name_index() else { continue };
        let mut peers = machines.iter().filter(|other| other.name_index() == Some(index));
        if peers.clone().all(|other| other.created() <= machine.created()) {
            occupants.insert(index, Occupant { domain, is_deleting: peers.all(|other| other.is_deleting()) });
        }
    }
    Ok(occupants)
}

fn verdict<'c>(
    cluster: &Cluster,
    machine: &'c Stored<Machine>,
    template: &Value,
    actual: Value,
    layout: Option<&Layout>,
) -> Result<Verdict<'c>, Halt> {
    let index = index(cluster, machine, layout)?;
    let domain =
        layout.and_then(|layout| layout.assigned.iter().find(|(at, _)| *at == index)).map(|(_, domain)| domain);
    let current_domain = layout.map(|_| cluster.domain_of(machine)).transpose()?;
    let desired = cluster.desired(template, domain, &actual)?;
    // The set and the Machines were checked as they were read, so a mask here came from Infrastructure.
    masked::check(desired.config(), "the config derived from Infrastructure", Infrastructure::FETCH)
        .map_err(Halt::Unknown)?;

    let moves = current_domain.as_ref().is_some_and(|current| !current.is_empty() && Some(current) != domain);
    let classify = |Mismatch { path, left, right, same_vm }| {
        let origin = desired.origin(&path);
        let class = match origin {
            _ if same_vm => Class::Cosmetic,
            Origin::Domain | Origin::Infrastructure(_) if moves => Class::Rebalance,
            _ => Class::Real,
        };
        Difference { path, desired: left, actual: right, origin, class }
    };
    let differences = cluster.compare(desired.config(), &actual).into_iter().map(classify).collect();
    let entry = layout.and_then(|layout| layout.listed.iter().position(|listed| Some(listed) == domain));
    Ok(Verdict { machine, index, domain: domain.cloned(), entry, current_domain, desired, actual, differences })
}

fn index(cluster: &Cluster, machine: &Stored<Machine>, layout: Option<&Layout>) -> Result<i32, Halt> {
    if let Some(index) = machine.name_index() {
        return Ok(index);
    }
    if let Some(layout) = layout {
        let domain = cluster.complete(&cluster.domain_of(machine)?, &layout.base)?;
        if let Some((index, _)) = layout.assigned.iter().find(|(_, mapped)| *mapped == domain) {
            return Ok(*index);
        }
    }
    let name = machine.short_name();
    let cause = format!("{name} has no index: its name ends in no number, and no index has its failure domain");
    let help = "list the Machine's failure domain in the set, or replace it with one whose name ends in `-<index>`";
    Err(Fault::of(machine, "/metadata/name", cause).help(help).into())
}

fn other_platform(cluster: &Cluster, machine: &Stored<Machine>) -> Fault {
    let kind = |kind: &str| if kind.is_empty() { "no kind".into() } else { format!("the kind `{kind}`") };
    let (own, wanted) = (kind(kind_of(machine.at(MACHINE_CONFIG))), kind(cluster.set.config_kind()));
    let cause = format!("the config of {} has {own} and the template's has {wanted}", machine.short_name());
    Fault::of(machine, &format!("{MACHINE_CONFIG}/kind"), cause).help("give both the same `kind`")
}

/// A newer operator may know a key that we do not, and compare it.
fn differing_unknown_key(template: &Decoded, actual: &Decoded, machine: &Machine, release: &Release) -> Option<String> {
    let lacks = |keys: &[UnknownKey], key: &UnknownKey| {
        !key.value.is_null() && !keys.iter().any(|other| other.path == key.path && other.value == key.value)
    };
    let only_template = template.unknown.iter().find(|key| lacks(&actual.unknown, key));
    let key = only_template.or_else(|| actual.unknown.iter().find(|key| lacks(&template.unknown, key)))?;
    Some(format!(
        "`{}` differs between the template and {}, and OpenShift {release} may compare it though {} does not: \
         see `status.updatedReplicas` in `{}`",
        words::field(&key.path),
        machine.short_name(),
        Release::NEWEST,
        crate::Set::FETCH
    ))
}
