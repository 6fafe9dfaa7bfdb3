//! Notices changed policies, configuration and certificates, and prepares them off the request path.
//!
//! It polls. A mounted ConfigMap changes by a symlink swap that file notifications miss, and a poll costs microseconds.

use std::{sync::Arc, thread, time::Duration};

use tokio::sync::mpsc;

use super::certificates::Certificates;
use crate::{
    checker::Checker,
    loader::Loader,
    model::{Problem, ProblemKind},
    policy::{Config, Policy, config::today},
    webhook::Gate,
};

const POLL_INTERVAL: Duration = Duration::from_millis(200);

pub(super) type ConfigReader = Box<dyn Fn() -> Result<Config, Problem> + Send>;

/// Policies that have compiled, and their configuration.
#[derive(Clone, PartialEq)]
pub(super) struct Reload {
    pub policies: Vec<Policy>,
    pub config: Config,
}

pub(super) struct Reloader {
    loader: Loader,
    read_config: ConfigReader,
    certificates: Option<Arc<Certificates>>,
    current: Reload,
    /// The configuration at the last poll. A file that is being written may be valid and half empty, so a new
    /// configuration counts only once it has been read twice.
    last_read_config: Option<Config>,
    reported: Vec<Problem>,
}

impl Reloader {
    /// A bad configuration stops the start, since enforcing without it could deny what it waives. A bad policy does not.
    pub fn new(
        mut loader: Loader,
        read_config: ConfigReader,
        certificates: Option<Arc<Certificates>>,
    ) -> Result<Self, Problem> {
        let current = Reload { config: read_config()?, policies: loader.load().policies };
        Ok(Self { loader, read_config, certificates, current, last_read_config: None, reported: Vec::new() })
    }

    pub fn current(&self) -> &Reload {
        &self.current
    }

    /// Polls on a thread of its own, until the receiver is dropped.
    pub fn spawn(mut self, gate: Gate) -> Result<mpsc::Receiver<Reload>, Problem> {
        let (sender, receiver) = mpsc::channel(1);
        // The first poll comes before the first request, so that `/policies` never hides a policy that did not load.
        if let Some(reload) = self.poll(&gate) {
            drop(sender.try_send(reload));
        }
        let poll_for_ever = move || {
            while !sender.is_closed() {
                thread::sleep(POLL_INTERVAL);
                if let Some(reload) = self.poll(&gate) {
                    drop(sender.blocking_send(reload));
                }
            }
        };
        match thread::Builder::new().name("plimsoll-reload".into()).spawn(poll_for_ever) {
            Ok(_) => Ok(receiver),
            Err(error) => Err(Problem::new(ProblemKind::System, format!("cannot start a thread: {error}"))),
        }
    }

    fn poll(&mut self, gate: &Gate) -> Option<Reload> {
        let loaded = self.loader.load();
        let mut problems = [loaded.errors, loaded.notices].concat();
        match self.certificates.as_deref().map(Certificates::reload) {
            Some(Ok(true)) => tracing::info!("reloaded the certificate"),
            Some(Err(problem)) => problems.push(problem),
            Some(Ok(false)) | None => {}
        }
        let mut next = Reload { policies: loaded.policies, config: self.current.config.clone() };
        match (self.read_config)() {
            Ok(config) if self.last_read_config.as_ref() == Some(&config) => next.config = config,
            Ok(config) => self.last_read_config = Some(config),
            Err(problem) => problems.push(problem),
        }
        self.report(problems, gate);
        if next == self.current {
            return None;
        }
        self.current = next.clone();
        Some(next)
    }

    /// Logs and counts each problem once, however long it lasts.
    fn report(&mut self, problems: Vec<Problem>, gate: &Gate) {
        if problems == self.reported {
            return;
        }
        for problem in problems.iter().filter(|problem| !self.reported.contains(problem)) {
            tracing::error!("{problem}; the last good version, if there was one, goes on serving");
            gate.state().metrics.count_reload(false);
        }
        gate.state().set_load_errors(problems.clone());
        self.reported = problems;
    }
}

/// Logs and counts a swap that has taken effect.
pub(super) fn record_swap(gate: &Gate, checker: &Checker) {
    gate.state().metrics.count_reload(true);
    let enabled = checker.policies().enabled.iter();
    let names: Vec<_> =
        enabled.map(|configured| format!("{}@{}", configured.name, configured.policy.version())).collect();
    tracing::info!(policies = names.join(","), "swapped the policies");
    log_notices(checker);
}

pub(super) fn log_notices(checker: &Checker) {
    for notice in checker.policies().notices(today()) {
        tracing::warn!("{notice}");
    }
}
