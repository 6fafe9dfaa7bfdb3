//! Builds a [`Cluster`] from the host's lookups. Input that is missing, partial or masked is undecided.

use openshift::release::OPENSHIFT_VERSION;
use plimsoll_sdk::{Cause, Context, Object, Result, Stop};

use crate::{
    cluster::Cluster,
    json::{Json, join},
    kinds::{
        ClusterVersion, Cpms, Editable, Infrastructure, Machine, MachineSet,
        paths::{CLUSTER_LABEL, CONFIG, MACHINE_CONFIG, ROLE_LABEL, TEMPLATE, TEMPLATE_LABELS},
    },
    masked,
    operator::spec,
    provider::{Provider, ProviderContext},
    release::OperatorRelease,
};

/// A cluster without its Machines, which [`add_machines`] looks up. Some rules need only this much.
pub(crate) fn cluster<'p>(set: &Object<Cpms>, provider: Option<&'p dyn Provider>, cx: &Context) -> Result<Cluster<'p>> {
    require_complete(set)?;
    let known_release = release(cx)?;
    let release_is_assumed = known_release.is_none();
    let release = known_release.unwrap_or(OperatorRelease::NEWEST);
    let infrastructure = infrastructure(cx);
    if let Err(error) = spec::decode(set, &release) {
        return Err(Stop::Failed(format!("cannot read {}: {}", set.reference(), error.cause)));
    }
    Ok(Cluster {
        provider: provider.filter(|provider| release.has(provider.platform().decoded_since)),
        set: set.clone().into(),
        stored_set: None,
        machines: Vec::new(),
        machine_set_configs: None,
        context: ProviderContext { release, infrastructure },
        release_is_assumed,
    })
}

/// Adds the Machines, and the MachineSets if the generator reads them.
pub(crate) fn add_machines(cluster: &mut Cluster, cx: &Context) -> Result {
    // Leaves thousands of workers unread, unless the selector could match them.
    let selects_only_masters =
        cluster.set.at("/spec/selector/matchLabels").get(ROLE_LABEL).is_some_and(|role| role == "master");
    let labels = if selects_only_masters { format!("{ROLE_LABEL} in (master,control-plane)") } else { String::new() };
    let machines =
        cx.select::<Machine>(None, &labels).map_err(|unknown| without_machines(cluster, &unknown.message))?;
    for machine in machines {
        if !machine.is_control_plane() && !cluster.selects(&machine) {
            continue;
        }
        let description = format!("Machine `{}`", machine.name());
        if machine.is_excerpt() {
            return Err(Stop::Undecided(excerpt_reason(&description, Machine::GET_COMMAND)));
        }
        masked::check(machine.at(MACHINE_CONFIG), &description, Machine::GET_COMMAND).map_err(Stop::Undecided)?;
        cluster.machines.push(machine.into());
    }
    if let Some(reason) = unrelated_machines(cluster) {
        return Err(without_machines(cluster, &reason));
    }
    if cluster.generator_reads_machine_sets() && !cluster.set.is_active() {
        cluster.machine_set_configs = match cx.select::<MachineSet>(None, "") {
            Ok(machine_sets) => Some(machine_sets.iter().map(|set| set.at(MachineSet::CONFIG).clone()).collect()),
            Err(unknown) if matches!(unknown.cause, Cause::NotCollected | Cause::NotServed) => None,
            Err(unknown) => return Err(unknown.into()),
        };
    }
    Ok(())
}

/// The reason to be undecided if the selector matches no Machine, unless the set's own control plane is in the input.
/// Then the selector is at fault, which the rules report.
fn unrelated_machines(cluster: &Cluster) -> Option<String> {
    if !cluster.selected_machines().is_empty() {
        return None;
    }
    if cluster.machines.len() < cluster.set.replicas() {
        return Some(format!("the selector matches no Machine: add the output of `{}`", Machine::GET_COMMAND));
    }
    let cluster_id = cluster.set.at(TEMPLATE_LABELS).text(&join("", CLUSTER_LABEL));
    if cluster.machines.iter().any(|machine| machine.label(CLUSTER_LABEL) == cluster_id) {
        return None;
    }
    Some(format!(
        "the selector matches no Machine, and the input's control plane is not labelled `{cluster_id}` as the template \
         is: check that the set and the Machines are from one cluster"
    ))
}

/// Asks for Infrastructure in the same message when it is missing too, so that one more run is enough.
fn without_machines(cluster: &Cluster, reason: &str) -> Stop {
    let needs_infrastructure = cluster.provider.is_some_and(|provider| provider.platform().reads_infrastructure);
    Stop::Undecided(match &cluster.context.infrastructure {
        Err(infrastructure_reason) if needs_infrastructure => format!("{reason}; also, {infrastructure_reason}"),
        _ => reason.into(),
    })
}

fn require_complete(set: &Object<Cpms>) -> Result {
    let command = Cpms::GET_COMMAND;
    if set.is_excerpt() {
        return Err(Stop::Undecided(excerpt_reason("the set", command)));
    }
    masked::check(set.at("/spec"), "the set's spec", command).map_err(Stop::Undecided)?;
    let has_template = set.has(TEMPLATE) && (set.has(CONFIG) || set.has("/spec/template/machineType"));
    if !has_template || !set.has("/spec/selector") {
        return Err(Stop::Undecided(format!(
            "the set lacks its template or selector, as in an Insights archive or a patch: add the output of \
             `{command}`"
        )));
    }
    Ok(())
}

fn excerpt_reason(object: &str, command: &str) -> String {
    format!("only part of {object} is known: add the output of `{command}`")
}

fn release(cx: &Context) -> Result<Option<OperatorRelease>> {
    if let Some(release) = cx.parameter(&OPENSHIFT_VERSION)? {
        return Ok(Some(release));
    }
    let cluster_version = match cx.get::<ClusterVersion>(None, "version") {
        Ok(Some(cluster_version)) => cluster_version,
        Err(unknown) if unknown.cause == Cause::NotSynced => return Err(unknown.into()),
        Ok(None) | Err(_) => return Ok(None),
    };
    // The operator is among the first to be updated, so during an update it is already the target's.
    let paths = ["/status/desired/version", "/status/history/0/version"];
    Ok(paths.iter().find_map(|path| cluster_version.text(path).parse().ok()))
}

fn infrastructure(cx: &Context) -> Result<Editable<Infrastructure>, String> {
    let command = Infrastructure::GET_COMMAND;
    match cx.get::<Infrastructure>(None, "cluster") {
        Ok(Some(infrastructure)) if infrastructure.is_excerpt() => Err(excerpt_reason("Infrastructure", command)),
        Ok(Some(infrastructure)) => Ok(infrastructure.into()),
        Ok(None) => Err(format!("there is no Infrastructure `cluster`: add the output of `{command}`")),
        Err(unknown) => Err(unknown.message),
    }
}
