//! Elects one replica through a `coordination.k8s.io` Lease.

use std::{
    pin::pin,
    time::{Duration, Instant},
};

use http::StatusCode;
use jiff::Timestamp;
use k8s_openapi::{
    api::coordination::v1::{Lease, LeaseSpec},
    apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta},
};
use kube::{Api, api::PostParams};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use crate::cluster::api::{ApiError, Cluster};

const NAME: &str = "plimsoll";
const MIN_DURATION: Duration = Duration::from_secs(1);
const RENEWALS_PER_DURATION: u32 = 5;
/// A long Lease is there to ride out an outage, and must not slow the hand-over from a leader that has released it.
const MAX_PERIOD: Duration = Duration::from_secs(3);

pub(crate) struct Election {
    leases: Api<Lease>,
    identity: String,
    duration: Duration,
    observed: Option<Observation>,
}

/// A Lease expires when it has not changed for its duration by our own clock. The holder's clock is not trusted.
struct Observation {
    resource_version: Option<String>,
    since: Instant,
}

impl Election {
    /// Without a `namespace` the Lease is in the context's or the pod's.
    pub fn new(cluster: &Cluster, namespace: Option<&str>, identity: String, duration: Duration) -> Self {
        let client = cluster.client();
        let leases = Api::namespaced(client.clone(), namespace.unwrap_or(client.default_namespace()));
        Self { leases, identity, duration: duration.max(MIN_DURATION), observed: None }
    }

    /// Takes part until `stop`, and then releases the Lease so that the next leader need not wait.
    pub async fn run(mut self, leadership: watch::Sender<bool>, stop: impl Future<Output = ()>) {
        let mut stop = pin!(stop);
        let period = MAX_PERIOD.min(self.duration / RENEWALS_PER_DURATION);
        let mut last_renewal = None;
        let mut is_failing = false;
        loop {
            let started = Instant::now();
            let attempt = timeout(period, self.try_acquire()).await;
            match attempt.unwrap_or_else(|_| Err(ApiError::Unreachable("no answer in time".into()))) {
                Ok(is_held) => {
                    last_renewal = if is_held { Some(started) } else { None };
                    is_failing = false;
                }
                Err(error) if !is_failing => {
                    tracing::warn!("cannot reach the Lease: {error}");
                    is_failing = true;
                }
                Err(_) => {}
            }
            // The next attempt ends up to two periods from now, and no other replica may be able to win before then.
            let is_leader = last_renewal.is_some_and(|renewal| renewal.elapsed() + period * 2 < self.duration);
            if is_leader != *leadership.borrow() {
                leadership.send_replace(is_leader);
                let message = if is_leader { "leading the audit" } else { "no longer leading the audit" };
                tracing::info!(identity = self.identity, "{message}");
            }
            tokio::select! {
                () = &mut stop => break,
                () = sleep(period) => {}
            }
        }
        let was_leader = leadership.send_replace(false);
        if was_leader {
            drop(timeout(period, self.release()).await);
        }
    }

    /// Acquires or renews the Lease, and says whether this replica now holds it.
    async fn try_acquire(&mut self) -> Result<bool, ApiError> {
        let mut lease = self.leases.get_opt(NAME).await?.unwrap_or_else(|| Lease {
            metadata: ObjectMeta { name: Some(NAME.into()), ..ObjectMeta::default() },
            spec: None,
        });
        let unchanged_for = self.observe(&lease);
        let spec = lease.spec.get_or_insert_default();
        let now = MicroTime(Timestamp::now());
        if !self.is_holder(spec) {
            let has_holder = spec.holder_identity.as_ref().is_some_and(|holder| !holder.is_empty());
            let seconds = spec.lease_duration_seconds.and_then(|seconds| seconds.try_into().ok());
            if has_holder && unchanged_for < seconds.map_or(self.duration, Duration::from_secs) {
                return Ok(false);
            }
            spec.holder_identity = Some(self.identity.clone());
            spec.lease_transitions = Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1)));
            spec.acquire_time = Some(now.clone());
        }
        spec.lease_duration_seconds = self.duration.as_millis().div_ceil(1000).try_into().ok();
        spec.renew_time = Some(now);
        self.write(&lease).await
    }

    async fn release(&self) -> Result<(), ApiError> {
        let mut lease = self.leases.get(NAME).await?;
        if let Some(spec) = &mut lease.spec
            && self.is_holder(spec)
        {
            spec.holder_identity = None;
            self.write(&lease).await?;
        }
        Ok(())
    }

    /// How long the Lease has been seen unchanged.
    fn observe(&mut self, lease: &Lease) -> Duration {
        let resource_version = &lease.metadata.resource_version;
        match &self.observed {
            Some(observed) if observed.resource_version == *resource_version => observed.since.elapsed(),
            _ => {
                self.observed = Some(Observation { resource_version: resource_version.clone(), since: Instant::now() });
                Duration::ZERO
            }
        }
    }

    /// Gives false if another replica wrote first.
    async fn write(&self, lease: &Lease) -> Result<bool, ApiError> {
        let written = match lease.metadata.resource_version {
            Some(_) => self.leases.replace(NAME, &PostParams::default(), lease).await,
            None => self.leases.create(&PostParams::default(), lease).await,
        };
        match written.map_err(ApiError::from) {
            Ok(_) => Ok(true),
            Err(error) if error.has_status(StatusCode::CONFLICT) => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn is_holder(&self, spec: &LeaseSpec) -> bool {
        spec.holder_identity.as_ref() == Some(&self.identity)
    }
}
