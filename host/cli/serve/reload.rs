//! Notices changed policies, configuration and certificates, and prepares them off the request path.
//!
//! It polls. A mounted ConfigMap changes by a symlink swap that file notifications miss, and a look costs microseconds.

use std::{io, sync::Arc, thread, time::Duration};

use tokio::sync::mpsc;

use crate::{
    checker::Checker,
    cli::{catalog::Catalog, settings::Settings},
    config::Config,
    gate::{Certificates, Gate},
    model::Problem,
    sandbox::Policy,
};

const INTERVAL: Duration = Duration::from_millis(200);

/// Policies that are compiled and known to load, and their configuration.
#[derive(Clone)]
pub(super) struct Reload {
    pub policies: Vec<Policy>,
    pub config: Config,
}

pub(super) struct Reloader {
    settings: Settings,
    catalog: Catalog,
    current: Reload,
    /// A file that is being written may be valid and half empty, so a new configuration must be read twice.
    candidate: Option<Config>,
    reported: Vec<Problem>,
}

impl Reloader {
    /// A bad configuration stops the start, since enforcing without it could deny what it waives. A bad policy does not.
    pub fn start(settings: &Settings, registry_interval: Duration) -> Result<(Self, Reload), Problem> {
        let config = settings.config()?;
        let mut catalog = settings.catalog()?.for_serving(registry_interval)?;
        let gathered = catalog.gather();
        if gathered.errors.is_empty() {
            settings.check_names(&gathered.policies)?;
        }
        let current = Reload { policies: gathered.policies, config };
        let reloader = Self {
            settings: settings.clone(),
            catalog,
            current: current.clone(),
            candidate: None,
            reported: Vec::new(),
        };
        Ok((reloader, current))
    }

    /// Runs on threads of its own, for as long as somebody receives.
    pub fn spawn(mut self, gate: Gate, tls: Option<Arc<Certificates>>) -> io::Result<mpsc::Receiver<Reload>> {
        let (sender, receiver) = mpsc::channel(1);
        if let Some(reload) = self.look(&gate, tls.as_deref()) {
            drop(sender.try_send(reload));
        }
        thread::Builder::new().name("plimsoll-reload".into()).spawn(move || {
            while !sender.is_closed() {
                thread::sleep(INTERVAL);
                if let Some(reload) = self.look(&gate, tls.as_deref()) {
                    drop(sender.blocking_send(reload));
                }
            }
        })?;
        Ok(receiver)
    }

    fn look(&mut self, gate: &Gate, tls: Option<&Certificates>) -> Option<Reload> {
        let gathered = self.catalog.gather();
        let mut problems = [gathered.errors, gathered.notices].concat();
        match tls.map(Certificates::reload) {
            Some(Ok(true)) => tracing::info!("reloaded the certificate"),
            Some(Err(problem)) => problems.push(problem),
            _ => {}
        }
        let config = match self.settings.config() {
            Ok(config) => self.candidate.replace(config.clone()).filter(|earlier| *earlier == config),
            Err(problem) => {
                problems.push(problem);
                None
            }
        };
        if problems != self.reported {
            for problem in problems.iter().filter(|problem| !self.reported.contains(problem)) {
                tracing::error!("{problem}; the last good version, if there was one, goes on serving");
                gate.metrics().count_reload(false);
            }
            gate.set_load_errors(problems.clone());
            self.reported = problems;
        }
        let next =
            Reload { policies: gathered.policies, config: config.unwrap_or_else(|| self.current.config.clone()) };
        let digests = |reload: &Reload| reload.policies.iter().map(Policy::digest).collect::<Vec<_>>();
        if (digests(&next), &next.config) == (digests(&self.current), &self.current.config) {
            return None;
        }
        self.current = next.clone();
        Some(next)
    }
}

/// Puts a checker's policies in front of new requests.
pub(super) fn publish(gate: &Gate, checker: &Checker) {
    gate.swap(checker);
    gate.metrics().count_reload(true);
    let names: Vec<_> =
        checker.lineup().members.iter().map(|it| format!("{}@{}", it.name, it.policy.version())).collect();
    tracing::info!(policies = names.join(","), "swapped the policies");
    for notice in &checker.lineup().notices() {
        tracing::warn!("{notice}");
    }
}
