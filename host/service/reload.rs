//! Notices changed policies, configuration and certificates, and prepares them off the request path.
//!
//! It polls. A mounted ConfigMap changes by a symlink swap that file notifications miss, and a poll costs microseconds.

use std::{sync::Arc, thread, time::Duration};

use tokio::sync::mpsc;

use super::{
    assembly::{Assembly, Inputs},
    certificates::Certificates,
    objects::{ObjectSource, Resolved, WantedObject},
    options::replica_name,
    widening::WatchRights,
};
use crate::{
    loader::{Loaded, Loader},
    model::{Problem, ProblemKind, Source},
    policy::{Config, PolicySet, config::today},
    webhook::{Gate, health::LoadHealth},
};

const POLL_INTERVAL: Duration = Duration::from_millis(200);

pub(super) type ConfigReader = Box<dyn Fn() -> Result<Config, Problem> + Send>;

/// Where policies and settings come from.
pub(super) struct Sources {
    pub loader: Loader,
    pub read_config: ConfigReader,
    pub certificates: Option<Arc<Certificates>>,
    pub objects: Option<ObjectSource>,
    pub rights: Option<WatchRights>,
    pub own_namespace: String,
}

/// What a poll found to be different.
pub(super) struct Reload {
    /// They have compiled. `None` if only the health has changed.
    pub policies: Option<Arc<PolicySet>>,
    pub health: LoadHealth,
}

impl Reload {
    /// Logs and counts it, and has the routes tell of it. Its policies must have taken effect.
    pub fn record(self, gate: &Gate) {
        let state = gate.state();
        let earlier = state.health().load.clone();
        let new_errors: Vec<_> = self.health.errors.iter().filter(|error| !earlier.errors.contains(error)).collect();
        for error in &new_errors {
            tracing::error!("{error}; the last good version, if there was one, goes on serving");
            state.metrics.count_reload(false);
        }
        for notice in self.health.notices.iter().filter(|notice| !earlier.notices.contains(notice)) {
            tracing::warn!("{notice}");
        }
        if let Some(policies) = self.policies.as_ref().filter(|_| new_errors.is_empty()) {
            state.metrics.count_reload(true);
            let names = policies.enabled.iter().map(|policy| format!("{}@{}", policy.name, policy.policy.version()));
            tracing::info!(policies = Vec::from_iter(names).join(","), "swapped the policies");
        }
        state.update_health(|health| health.load = self.health);
    }
}

pub(super) struct Reloader {
    sources: Sources,
    inputs: Inputs,
    assembly: Assembly,
    health: LoadHealth,
    /// The configuration at the last poll. A file that is being written may be valid and half empty, so a new
    /// configuration counts only once it has been read twice.
    last_read_config: Option<Config>,
    /// Why the last configuration to be read twice was refused.
    config_error: Option<Problem>,
}

impl Reloader {
    /// A bad configuration stops the start, since enforcing without it could deny what it waives. A bad policy only
    /// keeps the replica from being ready.
    pub fn new(mut sources: Sources) -> Result<Self, Problem> {
        let config = sources.config()?;
        sources.loader.verify_with(&config)?;
        let mut loaded = sources.loader.load();
        let inputs = Inputs { config, policies: std::mem::take(&mut loaded.policies), objects: Vec::new() };
        let assembly = Assembly::new(&inputs, None, None);
        let mut reloader = Self {
            sources,
            inputs,
            assembly,
            health: LoadHealth::default(),
            last_read_config: None,
            config_error: None,
        };
        reloader.health = reloader.assess(loaded, reloader.assembly.policies.notices(today()));
        Ok(reloader)
    }

    pub fn policies(&self) -> Arc<PolicySet> {
        self.assembly.policies.clone()
    }

    /// Polls on a thread of its own, until the receiver is dropped.
    pub fn spawn(mut self, gate: &Gate) -> Result<mpsc::Receiver<Reload>, Problem> {
        // This comes before the first request, so that `/policies` never hides a policy that did not load.
        Reload { policies: None, health: self.health.clone() }.record(gate);
        let (sender, receiver) = mpsc::channel(1);
        let poll_for_ever = move || {
            while !sender.is_closed() {
                thread::sleep(POLL_INTERVAL);
                if let Some(reload) = self.poll() {
                    drop(sender.blocking_send(reload));
                }
            }
        };
        match thread::Builder::new().name("plimsoll-reload".into()).spawn(poll_for_ever) {
            Ok(_) => Ok(receiver),
            Err(error) => Err(Problem::new(ProblemKind::System, format!("cannot start a thread: {error}"))),
        }
    }

    fn poll(&mut self) -> Option<Reload> {
        let config = self.next_config();
        let mut loaded = self.sources.loader.load();
        loaded.errors.extend(self.config_error.clone());
        match self.sources.certificates.as_deref().map(Certificates::reload) {
            Some(Ok(true)) => tracing::info!("reloaded the certificate"),
            Some(Err(problem)) => loaded.errors.push(problem),
            Some(Ok(false)) | None => {}
        }
        let Sources { objects, loader, .. } = &mut self.sources;
        let objects = objects.as_mut().map(|objects| objects.poll(loader)).unwrap_or_default();
        let inputs = Inputs { policies: std::mem::take(&mut loaded.policies), config, objects };

        let has_changed = self.sources.rights.as_mut().is_some_and(WatchRights::has_new_grant) || inputs != self.inputs;
        let mut notices = self.health.notices.clone();
        if has_changed {
            self.assembly = Assembly::new(&inputs, Some(&self.assembly), self.sources.rights.as_mut());
            self.inputs = inputs;
            notices = self.assembly.policies.notices(today());
        }
        let health = self.assess(loaded, notices);
        if !has_changed && health == self.health {
            return None;
        }
        self.health = health.clone();
        Some(Reload { policies: has_changed.then(|| self.policies()), health })
    }

    /// The configuration to go by now, whose keys the loader then has.
    fn next_config(&mut self) -> Config {
        let current = &self.inputs.config;
        let accepted = match self.sources.config() {
            Ok(read) if self.last_read_config.replace(read.clone()).as_ref() != Some(&read) => return current.clone(),
            Ok(read) => {
                let refused = |cause| Problem::new(ProblemKind::Config, cause).at(read.file.as_ref().map(Source::file));
                let checked = current.check_successor(&read).map_err(refused);
                checked.and_then(|()| self.sources.loader.verify_with(&read)).map(|()| read)
            }
            Err(problem) => Err(problem),
        };
        self.config_error = accepted.as_ref().err().cloned();
        accepted.unwrap_or_else(|_| current.clone())
    }

    fn assess(&self, loaded: Loaded, notices: Vec<Problem>) -> LoadHealth {
        let mut health = LoadHealth { notices, objects: self.assembly.objects.clone(), ..LoadHealth::default() };
        let mut refuse = |name: String, cause: String, has_earlier_version: bool| {
            health.missing.extend((!has_earlier_version).then(|| name.clone()));
            health.refusals.insert(name, cause);
        };
        let mut is_incomplete = !self.has_every_object();
        for (failed, error) in loaded.failed.into_iter().zip(&loaded.errors) {
            is_incomplete |= !failed.has_earlier_version;
            refuse(failed.origin, error.to_string(), failed.has_earlier_version);
        }
        for refusal in &self.assembly.refusals {
            is_incomplete |= !refusal.has_earlier_version && !refusal.is_object;
            // An object that does not run may have the name of a policy that does.
            let prefix = if refusal.is_object && !refusal.has_earlier_version { "Policy/" } else { "" };
            let cause = Problem { source: None, ..refusal.problem.clone() }.to_string();
            refuse(format!("{prefix}{}", refusal.name), cause, refusal.has_earlier_version);
        }
        for object in self.inputs.objects.iter().filter(|object| object.resolved == Resolved::Pulling) {
            if self.assembly.objects.get(&object.name).is_some_and(|outcome| outcome.is_running) {
                refuse(object.name.clone(), "its module is being pulled".into(), true);
            }
        }
        let list_error = self.sources.objects.as_ref().and_then(|objects| objects.list_error.clone());
        health.errors = [loaded.errors, loaded.notices].concat();
        health.errors.extend(self.assembly.refusals.iter().map(|refusal| refusal.problem.clone()));
        health
            .errors
            .extend(list_error.map(|cause| Problem::new(ProblemKind::Cluster, cause).at(Source::file("Policy"))));
        LoadHealth { is_incomplete, ..health }
    }

    /// A bad object must not keep every replica from starting, so one counts only while another replica runs it.
    fn has_every_object(&self) -> bool {
        let Some(source) = &self.sources.objects else { return true };
        let is_awaited = |object: &WantedObject| {
            !self.assembly.objects.get(&object.name).is_some_and(|outcome| outcome.is_running)
                && (object.resolved == Resolved::Pulling || source.runs_elsewhere(&object.name, &replica_name()))
        };
        source.is_listed && !self.inputs.objects.iter().any(is_awaited)
    }
}

impl Sources {
    fn config(&self) -> Result<Config, Problem> {
        Ok(Config { gate_namespace: Some(self.own_namespace.clone()), ..(self.read_config)()? })
    }
}
