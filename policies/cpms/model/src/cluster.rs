//! Gathering everything that a prediction depends on.

use plimsoll_sdk::{Cause, Context, Object, Result, Stop};
use serde_json::Value;

use crate::{
    Infrastructure, Json, Provider, Set, Site,
    kinds::{CONFIG, ClusterVersion, Count, MACHINE_CONFIG, Machine, MachineSet, ROLE_LABEL, Stored, TEMPLATE},
    masked,
    operator::generator,
    release::{self, Release},
    rules::OPENSHIFT_VERSION,
    selector::selects,
    words,
};

/// A set and what it acts on.
#[derive(Clone)]
pub(crate) struct Cluster<'p> {
    /// `None` where the operator compares bytes.
    pub provider: Option<&'p dyn Provider>,
    pub set: Stored<Set>,
    /// The copy that the set is laid over, if it is a proposal.
    pub stored: Option<Set>,
    /// By name: those that the set selects, and all others of the control plane.
    pub machines: Vec<Stored<Machine>>,
    /// The configs of the MachineSets, where the generator reads them and the input has them.
    pub machine_sets: Option<Vec<Value>>,
    pub site: Site,
    /// Neither the user nor the input said which release this is.
    pub release_is_assumed: bool,
}

impl<'p> Cluster<'p> {
    /// All but the Machines, which [`find_machines`](Self::find_machines) adds.
    pub fn around(set: &Object<Set>, provider: Option<&'p dyn Provider>, cx: &Context) -> Result<Self> {
        check_whole(set)?;
        let release = release(cx)?;
        let site = Site { release: release.clone().unwrap_or(Release::NEWEST), infrastructure: infrastructure(cx) };
        generator::check_spec(set, &site.release)
            .map_err(|cause| Stop::Failed(format!("cannot read {}: {cause}", set.reference())))?;
        Ok(Self {
            provider: provider.filter(|provider| site.release.has(provider.platform().decoded_since)),
            set: set.clone().into(),
            stored: None,
            machines: Vec::new(),
            machine_sets: None,
            site,
            release_is_assumed: release.is_none(),
        })
    }

    pub fn find_machines(&mut self, cx: &Context) -> Result {
        // Leaves thousands of workers unread, unless the selector could match them.
        let only_masters =
            self.set.at("/spec/selector/matchLabels").get(ROLE_LABEL).is_some_and(|role| role == "master");
        let labels = if only_masters { format!("{ROLE_LABEL} in (master,control-plane)") } else { String::new() };
        let found = cx.select::<Machine>(None, &labels).map_err(|unknown| self.lacking(&unknown.message))?;
        for machine in found {
            if machine.is_control_plane() || self.selects(&machine) {
                let owner = format!("Machine `{}`", machine.name());
                if machine.is_excerpt() {
                    return Err(Stop::Undecided(partly_known(&owner, Machine::FETCH)));
                }
                masked::check(machine.at(MACHINE_CONFIG), &owner, Machine::FETCH).map_err(Stop::Undecided)?;
                self.machines.push(machine.into());
            }
        }
        if self.selected().is_empty() {
            let fetch = Machine::FETCH;
            return Err(self.lacking(&format!("the selector matches no Machine: add the output of `{fetch}`")));
        }
        if self.generator_reads_machine_sets() && !self.set.is_active() {
            self.machine_sets = match cx.select::<MachineSet>(None, "") {
                Ok(found) => Some(found.iter().map(|set| set.at(MachineSet::CONFIG).clone()).collect()),
                Err(unknown) if matches!(unknown.cause, Cause::NotCollected | Cause::NotServed) => None,
                Err(unknown) => return Err(unknown.into()),
            };
        }
        Ok(())
    }

    /// The cluster with the stored set in place of a proposed one.
    pub fn before_proposal(&self) -> Option<Self> {
        let mut before = self.clone();
        *before.set = before.stored.take()?;
        before.set.is_proposal = false;
        Some(before)
    }

    /// The operator's count, if it was taken of these very objects.
    pub fn count(&self) -> Option<Count> {
        let is_what_if = self.set.is_proposal
            || self.machines.iter().any(|machine| machine.is_proposal)
            || self.site.infrastructure.as_ref().is_ok_and(|infrastructure| infrastructure.is_proposal);
        self.set.count().filter(|count| !is_what_if && count.total == self.selected().len())
    }

    /// The Machines that the set manages.
    pub fn selected(&self) -> Vec<&Stored<Machine>> {
        self.machines.iter().filter(|machine| self.selects(machine)).collect()
    }

    pub fn selects(&self, machine: &Machine) -> bool {
        selects(self.set.at("/spec/selector"), machine.at("/metadata/labels"))
    }

    pub fn generator_reads_machine_sets(&self) -> bool {
        self.provider.is_some_and(|provider| provider.platform().reads_machine_sets)
            && !self.site.release.has(release::MACHINE_SETS_IGNORED)
    }

    /// Says so if Machines seem to be missing from the input, rather than from the cluster.
    pub fn missing_machines(&self) -> Option<String> {
        let (found, replicas) = (self.machines.len(), self.set.replicas());
        let counted = self.stored.as_ref().unwrap_or(&self.set).counted("/replicas");
        (found < replicas && counted != Some(self.selected().len())).then(|| {
            let (found, fetch) = (words::count(found, "Machine"), Machine::FETCH);
            format!("the set has {replicas} replicas and the input only {found}: add the output of `{fetch}`")
        })
    }

    /// Names Infrastructure along with the Machines when both are needed, so that one more run is enough.
    fn lacking(&self, machines: &str) -> Stop {
        let is_needed = self.provider.is_some_and(|provider| provider.platform().reads_infrastructure);
        Stop::Undecided(match &self.site.infrastructure {
            Err(infrastructure) if is_needed => format!("{machines}; also, {infrastructure}"),
            _ => machines.into(),
        })
    }
}

fn check_whole(set: &Object<Set>) -> Result {
    let fetch = Set::FETCH;
    if set.is_excerpt() {
        return Err(Stop::Undecided(partly_known("the set", fetch)));
    }
    masked::check(set.at("/spec"), "the set's spec", fetch).map_err(Stop::Undecided)?;
    if !set.has(TEMPLATE) || !set.has("/spec/selector") || !set.has(CONFIG) && !set.has("/spec/template/machineType") {
        return Err(Stop::Undecided(format!(
            "the set lacks its template or selector, as in an Insights archive or a patch: add the output of `{fetch}`"
        )));
    }
    Ok(())
}

fn partly_known(owner: &str, fetch: &str) -> String {
    format!("only part of {owner} is known: add the output of `{fetch}`")
}

fn release(cx: &Context) -> Result<Option<Release>> {
    if let Some(release) = cx.parameter(&OPENSHIFT_VERSION)? {
        return Ok(Some(release));
    }
    let version = match cx.get::<ClusterVersion>(None, "version") {
        Err(unknown) if unknown.cause == Cause::NotSynced => return Err(unknown.into()),
        answer => answer.ok().flatten(),
    };
    // The operator is among the first to be updated, so during an update it is already the target's.
    let paths = ["/status/desired/version", "/status/history/0/version"];
    Ok(version.and_then(|version| paths.iter().find_map(|path| version.text(path).parse().ok())))
}

fn infrastructure(cx: &Context) -> Result<Stored<Infrastructure>, String> {
    let fetch = Infrastructure::FETCH;
    let found = cx.get::<Infrastructure>(None, "cluster").map_err(|unknown| unknown.message)?;
    let found = found.ok_or_else(|| format!("there is no Infrastructure `cluster`: add the output of `{fetch}`"))?;
    if found.is_excerpt() {
        return Err(partly_known("Infrastructure", fetch));
    }
    Ok(found.into())
}
