//! Puts components, settings and `Policy` objects together. One that cannot run leaves its last good version in place,
//! and touches no other.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    objects::{Resolved, WantedObject},
    widening::{NarrowWatches, WatchRights},
};
use crate::{
    model::{Problem, ProblemKind, Source},
    policy::{
        Config, ConfiguredPolicy, Policy, PolicySet,
        set::{Candidate, by_name, no_such_policy, unusable_settings},
    },
    webhook::health::ObjectOutcome,
};

/// All that decides which policies run.
#[derive(Default, PartialEq)]
pub(super) struct Inputs {
    pub policies: Vec<Policy>,
    pub config: Config,
    pub objects: Vec<WantedObject>,
}

type Running = BTreeMap<String, Arc<ConfiguredPolicy>>;

pub(super) struct Assembly {
    pub policies: Arc<PolicySet>,
    pub refusals: Vec<Refusal>,
    pub objects: BTreeMap<String, ObjectOutcome>,
    /// What files and the configuration ask for.
    configured: Running,
    /// By UID, since an object that is deleted and made again has no last good version.
    of_objects: Running,
}

/// A policy or an instance whose latest version does not run.
pub(super) struct Refusal {
    pub name: String,
    pub problem: Problem,
    pub has_earlier_version: bool,
    pub is_object: bool,
}

impl Assembly {
    pub fn new(inputs: &Inputs, earlier: Option<&Self>, mut rights: Option<&mut WatchRights>) -> Self {
        let components = by_name(inputs.policies.iter().cloned());
        let none = Running::new();
        let mut refusals = Vec::new();
        let configured =
            configure(&components, &inputs.config, earlier.map_or(&none, |earlier| &earlier.configured), &mut refusals);

        let watches = NarrowWatches::of(configured.values().map(Arc::as_ref));
        let mut of_objects = Running::new();
        let mut objects = BTreeMap::new();
        for WantedObject { name, uid, generation, resolved } in &inputs.objects {
            let is_taken = configured.contains_key(name);
            let instance = instantiate(resolved, &components, &inputs.config).and_then(|(policy, outdated)| {
                rights.as_mut().map_or(Ok(()), |rights| rights.check(&policy, &watches))?;
                Ok((policy, outdated))
            });
            let (latest, refusal) = match instance {
                _ if is_taken => (None, Some("a policy or an instance from the gate's own files has that name".into())),
                Ok((policy, outdated)) => (Some(policy), outdated),
                Err(cause) => (None, Some(cause)),
            };
            let last_good = || earlier?.of_objects.get(uid).filter(|_| !is_taken).cloned();
            of_objects.extend(latest.or_else(last_good).map(|policy| (uid.clone(), policy)));
            let is_running = of_objects.contains_key(uid);
            if let Some(cause) = refusal.as_ref().filter(|_| *resolved != Resolved::Pulling) {
                let problem = Problem::new(ProblemKind::Config, cause).at(Source::file(format!("Policy/{name}")));
                refusals.push(Refusal {
                    name: name.clone(),
                    problem,
                    has_earlier_version: is_running,
                    is_object: true,
                });
            }
            objects.insert(name.clone(), ObjectOutcome { generation: *generation, is_running, refusal });
        }
        let running = configured.values().chain(of_objects.values()).cloned();
        let policies = PolicySet::of(running, components, inputs.config.clone()).into();
        Self { policies, refusals, objects, configured, of_objects }
    }
}

fn configure(
    components: &BTreeMap<String, Policy>,
    config: &Config,
    earlier: &Running,
    refusals: &mut Vec<Refusal>,
) -> Running {
    let mut running = Running::new();
    for Candidate { name, replaces, configured } in Candidate::all(components, config) {
        let configured = configured.and_then(|new| match earlier.get(&name) {
            // At the start such a setting gets a notice. Here it would take the place of one that works.
            Some(old) if let Some(cause) = new.ineffective.iter().find(|cause| !old.ineffective.contains(cause)) => {
                Err(unusable_settings(&name, cause, config))
            }
            _ => Ok(new),
        });
        match configured {
            Ok(policy) => drop(running.insert(name, policy)),
            Err(problem) => {
                let last_good = earlier.get(&name);
                // A policy goes on as it was until its first instance can run.
                if let Some(policy) = last_good.or_else(|| earlier.get(replaces.as_ref()?)) {
                    running.entry(policy.name.to_string()).or_insert_with(|| policy.clone());
                }
                refusals.push(Refusal { name, problem, has_earlier_version: last_good.is_some(), is_object: false });
            }
        }
    }
    running
}

/// The object's instance, and why its module is not the latest.
fn instantiate(
    resolved: &Resolved,
    components: &BTreeMap<String, Policy>,
    config: &Config,
) -> Result<(Arc<ConfiguredPolicy>, Option<String>), String> {
    match resolved {
        Resolved::Pulling => Err("its module is being pulled".into()),
        Resolved::Invalid(cause) => Err(cause.clone()),
        Resolved::Instance { instance, module, outdated } => {
            let policy = module.as_ref().or_else(|| components.get(&instance.policy));
            let policy = policy.ok_or_else(|| no_such_policy(&instance.policy, components))?;
            Ok((ConfiguredPolicy::instance(policy, instance, config)?, outdated.clone()))
        }
    }
}
