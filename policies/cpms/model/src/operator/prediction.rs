//! The operator's pass: which Machines need an update, and why.

use openshift::words;
use serde_json::Value;

use super::{
    domain::FailureDomain,
    layout::{Layout, creation_time_tie, machine_index},
    leak::Leaks,
};
use crate::{
    cluster::Cluster,
    config::{Decoded, DesiredConfig, Origin, UnknownKey},
    json::Json,
    kinds::{
        Cpms, Editable, Infrastructure, Machine, config_kind,
        paths::{CONFIG, MACHINE_CONFIG},
    },
    masked,
    provider::{FieldError, ProviderError},
    release::OperatorRelease,
};

pub(crate) struct Prediction<'c> {
    /// In the order in which a rolling update takes them.
    pub machines: Vec<MachineInfo<'c>>,
    /// Why the operator may decide otherwise, if it may.
    pub undecided: Option<String>,
}

/// What the operator concludes about one Machine.
pub(crate) struct MachineInfo<'c> {
    pub machine: &'c Editable<Machine>,
    pub index: i32,
    /// Where the index belongs, if the set lists failure domains.
    pub domain: Option<FailureDomain>,
    /// The position of `domain` in the set's list.
    pub domain_position: Option<usize>,
    /// Where the Machine is, if the set lists failure domains.
    pub current_domain: Option<FailureDomain>,
    pub desired: DesiredConfig,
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

/// In order of importance: a finding leads with the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    /// The VM would be different, or may be.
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

impl<'c> Prediction<'c> {
    pub fn outdated(&self) -> Vec<&MachineInfo<'c>> {
        self.machines.iter().filter(|info| info.is_outdated()).collect()
    }

    pub fn differences(&self) -> impl Iterator<Item = (&MachineInfo<'c>, &Difference)> {
        self.machines.iter().flat_map(|info| info.differences.iter().map(move |difference| (info, difference)))
    }

    pub fn is_all_cosmetic(&self) -> bool {
        self.differences().all(|(_, difference)| difference.class == Class::Cosmetic)
    }

    pub fn info_for(&self, machine: &Machine) -> Option<&MachineInfo<'c>> {
        self.machines.iter().find(|info| info.machine.name() == machine.name())
    }

    /// The indexes that have Machines, ascending, each with its Machines.
    pub fn by_index(&self) -> Vec<(i32, &[MachineInfo<'c>])> {
        let groups = self.machines.chunk_by(|one, next| one.index == next.index);
        groups.filter_map(|group| Some((group.first()?.index, group))).collect()
    }
}

impl MachineInfo<'_> {
    pub fn is_outdated(&self) -> bool {
        !self.differences.is_empty()
    }

    /// Whether the Machine would be replaced by an identical VM.
    pub fn differs_only_cosmetically(&self) -> bool {
        self.is_outdated() && self.differences.iter().all(|difference| difference.class == Class::Cosmetic)
    }
}

pub(crate) fn predict<'c>(cluster: &'c Cluster) -> Result<Prediction<'c>, ProviderError> {
    let template = cluster.template_config()?;
    let layout = Layout::new(cluster, &template.value)?;
    if !cluster.is_same_platform(cluster.set.at(CONFIG)) {
        let set = &cluster.set;
        let cause = format!("the template's kind `{}` is not that of `{}`", set.config_kind(), set.platform());
        return Err(FieldError::in_config("/kind", cause).into());
    }
    let domains = layout.as_ref().map(Layout::assigned_domains).unwrap_or_default();
    let leaks = Leaks::new(cluster, &template.value, &domains);
    let mut undecided = if layout.is_some() { creation_time_tie(cluster) } else { None };
    let mut machines: Vec<MachineInfo> = Vec::new();
    for machine in cluster.selected_machines() {
        let actual = cluster.machine_config(machine)?.ok_or_else(|| platform_mismatch(cluster, machine))?;
        if cluster.release().is_newer() && undecided.is_none() {
            undecided = differing_unknown_key(&template, &actual, machine, cluster.release());
        }
        let index = machine_index(cluster, machine, layout.as_ref())?;
        let domain = layout.as_ref().and_then(|layout| layout.domain_at(index));
        let leak = leaks.why_undecided(cluster, domain, &actual.value);
        let info = match machine_info(cluster, machine, index, &template.value, actual.value, layout.as_ref()) {
            Ok(info) => info,
            // In another order the pass may not fail.
            Err(error) => return Err(leak.map_or(error, ProviderError::Undecided)),
        };
        undecided = undecided.or(leak);
        machines.insert(machines.partition_point(|other| other.index <= info.index), info);
    }
    Ok(Prediction { machines, undecided })
}

fn machine_info<'c>(
    cluster: &Cluster,
    machine: &'c Editable<Machine>,
    index: i32,
    template: &Value,
    actual: Value,
    layout: Option<&Layout>,
) -> Result<MachineInfo<'c>, ProviderError> {
    let domain = layout.and_then(|layout| layout.domain_at(index));
    let domain_position = layout.zip(domain).and_then(|(layout, domain)| layout.position_of(domain));
    let current_domain = if layout.is_some() { Some(cluster.machine_domain(machine)?) } else { None };
    // The operator gives this dry run's Machine the set's own labels, not the template's.
    let desired = cluster.dry_run(cluster.inject(template, domain)?, &actual, cluster.set.at("/metadata/labels"))?;
    // The set and the Machines were checked as they were read, so a mask here came from Infrastructure.
    masked::check(desired.config(), "the config derived from Infrastructure", Infrastructure::GET_COMMAND)
        .map_err(ProviderError::Undecided)?;

    let changes_domain = current_domain.as_ref().is_some_and(|current| !current.is_empty() && Some(current) != domain);
    let mismatches = cluster.compare(desired.config(), &actual).map_err(|error| error.moved_to(machine))?;
    let mut differences = Vec::new();
    for mismatch in mismatches {
        let origin = desired.origin(&mismatch.path);
        let class = match origin {
            _ if mismatch.is_cosmetic => Class::Cosmetic,
            Origin::Domain | Origin::Infrastructure(_) if changes_domain => Class::Rebalance,
            _ => Class::Real,
        };
        differences.push(Difference {
            path: mismatch.path,
            desired: mismatch.left,
            actual: mismatch.right,
            origin,
            class,
        });
    }
    let domain = domain.cloned();
    Ok(MachineInfo { machine, index, domain, domain_position, current_domain, desired, actual, differences })
}

fn platform_mismatch(cluster: &Cluster, machine: &Editable<Machine>) -> FieldError {
    let describe = |kind: &str| if kind.is_empty() { "no kind".into() } else { format!("the kind `{kind}`") };
    let cause = format!(
        "the config of {} has {} and the template's has {}",
        machine.short_name(),
        describe(config_kind(machine.at(MACHINE_CONFIG))),
        describe(cluster.set.config_kind()),
    );
    FieldError::in_machine(machine, &format!("{MACHINE_CONFIG}/kind"), cause).help("give both the same `kind`")
}

/// A newer operator may know a key that the field tables lack, and compare it.
fn differing_unknown_key(
    template: &Decoded,
    actual: &Decoded,
    machine: &Machine,
    release: &OperatorRelease,
) -> Option<String> {
    let key = first_unshared_key(template, actual).or_else(|| first_unshared_key(actual, template))?;
    Some(format!(
        "`{}` differs between the template and {}, and OpenShift {release} may compare it though {} does not: \
         see `status.updatedReplicas` in `{}`",
        words::field(&key.path),
        machine.short_name(),
        OperatorRelease::NEWEST,
        Cpms::GET_COMMAND
    ))
}

fn first_unshared_key<'a>(config: &'a Decoded, other: &Decoded) -> Option<&'a UnknownKey> {
    let is_shared =
        |key: &UnknownKey| other.unknown_keys.iter().any(|theirs| theirs.path == key.path && theirs.value == key.value);
    config.unknown_keys.iter().find(|key| !key.value.is_null() && !is_shared(key))
}
