//! A component in an OCI registry.

use std::{
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{
    oci,
    source::{Fetched, LoadContext, PolicySource, Polled},
};
use crate::{
    model::{Problem, ProblemKind},
    policy::Policy,
    sandbox::Sandbox,
};

/// How a [`Loader`](crate::Loader) talks to a registry. Logins come from Docker's and Podman's files.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RegistryOptions {
    /// Allows a registry that has no TLS. One on loopback is always allowed.
    pub plain_http: bool,
    /// How long to wait before asking again whether a tag has moved.
    pub poll_interval: Duration,
}

impl Default for RegistryOptions {
    fn default() -> Self {
        Self { plain_http: false, poll_interval: Duration::from_secs(5) }
    }
}

pub(super) struct RegistrySource {
    reference: String,
    options: RegistryOptions,
    /// The first poll waits for the registry's answer.
    waits: bool,
    last_pull: Option<Instant>,
    pull: Option<JoinHandle<Result<oci::Pulled, Problem>>>,
    /// Says that the registry is down, while the cached copy is in use.
    stale: Option<Problem>,
}

impl RegistrySource {
    pub fn new(reference: String, options: RegistryOptions) -> Self {
        Self { reference, options, waits: true, last_pull: None, pull: None, stale: None }
    }

    /// A source that has nothing until its first pull has ended.
    #[cfg(feature = "service")]
    pub fn without_waiting(self) -> Self {
        Self { waits: false, ..self }
    }

    /// The result of a pull, if one has ended. Only the first is waited for, so that a slow registry holds up no later
    /// change. Each runs on a thread of its own, since the client blocks and the caller may be on an async runtime.
    fn finished_pull(&mut self, context: &LoadContext) -> Option<Result<oci::Pulled, Problem>> {
        let failed = |cause: &str| Problem::new(ProblemKind::System, format!("cannot pull a policy: {cause}"));
        let is_due = self.last_pull.is_none_or(|last| last.elapsed() >= self.options.poll_interval);
        if is_due && self.pull.is_none() {
            let reference = self.reference.clone();
            let options = oci::Options {
                keys: context.keys.clone(),
                ..oci::Options::new(&context.sandbox, self.options.plain_http)
            };
            match thread::Builder::new().name("plimsoll-pull".into()).spawn(move || oci::fetch(&reference, &options)) {
                Ok(pull) => self.pull = Some(pull),
                Err(error) => return Some(Err(failed(&error.to_string()))),
            }
        }
        let pull = self.pull.take_if(|pull| self.waits && self.last_pull.is_none() || pull.is_finished())?;
        let result = pull.join().unwrap_or_else(|_| Err(failed("the client panicked")));
        self.last_pull = Some(Instant::now());
        Some(result)
    }
}

impl PolicySource for RegistrySource {
    fn poll(&mut self, context: &LoadContext) -> Polled {
        let fetched = match self.finished_pull(context) {
            None => Fetched::Unchanged,
            Some(Ok(pulled)) => {
                self.stale = pulled.stale;
                Fetched::Bytes(pulled.bytes)
            }
            Some(Err(problem)) => {
                self.stale = None;
                Fetched::Unreadable(problem)
            }
        };
        Polled { components: vec![(self.reference.clone(), fetched)], error: None, notice: self.stale.clone() }
    }

    fn accept(&self, policy: &Policy, sandbox: &Sandbox) {
        oci::approve(&self.reference, policy.digest(), &oci::Options::new(sandbox, self.options.plain_http));
    }
}
