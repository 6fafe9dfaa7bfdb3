//! Turns the cluster's `Policy` objects into instances, and pulls their modules.

use std::{collections::BTreeMap, mem};

use tokio::sync::watch;

use super::{spec, status::Status};
use crate::{
    cluster::Mirrored,
    loader::{Loaded, Loader, RegistryOptions, TrackedSource},
    model::Problem,
    policy::{
        Policy,
        config::{Instance, MAX_INSTANCES},
    },
};

pub(in crate::service) struct ObjectSource {
    mirror: watch::Receiver<Mirrored>,
    registry: RegistryOptions,
    /// As of the mirror's last change.
    parsed: Vec<ParsedObject>,
    modules: BTreeMap<String, TrackedSource>,
    /// The objects had been listed by the last poll.
    pub is_listed: bool,
    /// Why they could not be listed then.
    pub list_error: Option<String>,
}

struct ParsedObject {
    name: String,
    uid: String,
    generation: i64,
    spec: Result<(Instance, Option<String>), String>,
}

/// What one object asks for.
#[derive(PartialEq)]
pub(in crate::service) struct WantedObject {
    pub name: String,
    pub uid: String,
    pub generation: i64,
    pub resolved: Resolved,
}

#[derive(PartialEq)]
pub(in crate::service) enum Resolved {
    /// Its module's first pull has not ended.
    Pulling,
    Invalid(String),
    Instance {
        instance: Box<Instance>,
        /// `None` if it names a policy that is loaded from elsewhere.
        module: Option<Policy>,
        /// Why the module is not the one that its reference names now.
        outdated: Option<String>,
    },
}

impl ObjectSource {
    pub fn new(mut mirror: watch::Receiver<Mirrored>, registry: RegistryOptions) -> Self {
        mirror.mark_changed();
        Self { mirror, registry, parsed: Vec::new(), modules: BTreeMap::new(), is_listed: false, list_error: None }
    }

    /// Whether an object's status says that a replica other than this one runs it.
    pub fn runs_elsewhere(&self, name: &str, replica: &str) -> bool {
        let mirrored = self.mirror.borrow();
        let status =
            mirrored.objects.as_ref().and_then(|objects| objects.get(name)).map(Status::of).unwrap_or_default();
        status.others(replica).any(|other| other.conditions.loaded)
    }

    /// It never waits for a registry.
    pub fn poll(&mut self, loader: &Loader) -> Vec<WantedObject> {
        if self.mirror.has_changed().unwrap_or(false) {
            self.parse();
        }
        let mut earlier = mem::take(&mut self.modules);
        let mut loaded = BTreeMap::new();
        for reference in self.parsed.iter().filter_map(|object| object.spec.as_ref().ok()?.1.as_ref()) {
            self.modules.entry(reference.clone()).or_insert_with(|| {
                let mut module =
                    earlier.remove(reference).unwrap_or_else(|| TrackedSource::in_background(reference, self.registry));
                loader.load_source(&mut module, loaded.entry(reference).or_default());
                module
            });
        }
        let wanted = self.parsed.iter().map(|ParsedObject { name, uid, generation, spec }| {
            let resolved = match spec {
                Ok((instance, module)) => resolve(instance, module.as_ref().and_then(|module| loaded.get(module))),
                Err(cause) => Resolved::Invalid(cause.clone()),
            };
            WantedObject { name: name.clone(), uid: uid.clone(), generation: *generation, resolved }
        });
        wanted.collect()
    }

    fn parse(&mut self) {
        let Mirrored { objects, error } = self.mirror.borrow_and_update().clone();
        (self.is_listed, self.list_error) = (objects.is_some(), error);
        let objects = objects.unwrap_or_default();
        let too_many = || Err(format!("there are more than {MAX_INSTANCES} `Policy` objects"));
        let parsed = objects.values().enumerate().map(|(index, object)| ParsedObject {
            name: object.key.name.to_string(),
            uid: object.uid.as_deref().unwrap_or_default().into(),
            generation: spec::generation(object),
            spec: if index < MAX_INSTANCES { spec::parse(object) } else { too_many() },
        });
        self.parsed = parsed.collect();
    }
}

fn resolve(instance: &Instance, module: Option<&Loaded>) -> Resolved {
    let instance = Box::new(instance.clone());
    let Some(Loaded { policies, errors, notices, .. }) = module else {
        return Resolved::Instance { instance, module: None, outdated: None };
    };
    match (policies.first(), errors.iter().chain(notices).map(Problem::to_string).next()) {
        (None, None) => Resolved::Pulling,
        (None, Some(error)) => Resolved::Invalid(error),
        (Some(policy), _) if !instance.policy.is_empty() && instance.policy != policy.name() => {
            Resolved::Invalid(format!("its module holds the policy `{}`, and not `{}`", policy.name(), instance.policy))
        }
        (Some(policy), outdated) => Resolved::Instance { instance, module: Some(policy.clone()), outdated },
    }
}
