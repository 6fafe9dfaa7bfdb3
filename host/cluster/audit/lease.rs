//! Elects one replica through a `coordination.k8s.io` Lease.

use std::time::{Duration, Instant};

use http::{Method, StatusCode};
use jiff::Timestamp;
use k8s_openapi::{
    api::coordination::v1::{Lease, LeaseSpec},
    apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta},
};
use serde_json::json;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use crate::cluster::{Cluster, Fault, encoded};

const NAME: &str = "plimsoll";

pub(crate) struct Election {
    cluster: Cluster,
    collection: String,
    identity: String,
    duration: Duration,
    /// The Lease's resourceVersion, and since when we have seen it. Only our own clock is trusted.
    observed: Option<(Option<String>, Instant)>,
}

impl Election {
    pub fn new(cluster: Cluster, namespace: &str, identity: String, duration: Duration) -> Self {
        let collection = format!("/apis/coordination.k8s.io/v1/namespaces/{}/leases", encoded(namespace));
        Self { cluster, collection, identity, duration: duration.max(Duration::from_secs(1)), observed: None }
    }

    /// Takes part until `stop`, and then gives the Lease up so that the next leader need not wait.
    pub async fn run(mut self, leads: watch::Sender<bool>, stop: impl Future<Output = ()>) {
        let (mut stop, period) = (std::pin::pin!(stop), self.duration / 5);
        let (mut renewed, mut last_fault) = (None, None);
        loop {
            let began = Instant::now();
            let tried = timeout(period, self.try_to_lead()).await;
            match tried.unwrap_or_else(|_| Err(Fault::Unreachable("no answer in time".into()))) {
                Ok(won) => (renewed, last_fault) = (won.then_some(began), None),
                Err(fault) if last_fault.replace(fault.to_string()).is_none() => {
                    tracing::warn!("cannot reach the Lease: {fault}")
                }
                Err(_) => {}
            }
            // The next look is up to two periods away, and by then another replica must not have been able to win.
            let leading = renewed.is_some_and(|at: Instant| at.elapsed() + period * 2 < self.duration);
            if leads.send_if_modified(|known| std::mem::replace(known, leading) != leading) {
                tracing::info!(
                    identity = self.identity,
                    "{}",
                    if leading { "leading the audit" } else { "no longer leading the audit" }
                );
            }
            tokio::select! {
                () = &mut stop => break,
                () = sleep(period) => {}
            }
        }
        if leads.send_replace(false) {
            drop(timeout(period, self.resign()).await);
        }
    }

    async fn try_to_lead(&mut self) -> Result<bool, Fault> {
        let mut lease = match self.cluster.get::<Lease>(&self.path()).await {
            Err(fault) if fault.is(StatusCode::NOT_FOUND) => {
                Lease { metadata: ObjectMeta { name: Some(NAME.into()), ..ObjectMeta::default() }, spec: None }
            }
            lease => lease?,
        };
        let version = lease.metadata.resource_version.clone();
        self.observed.take_if(|(seen, _)| *seen != version);
        let unchanged_for = self.observed.get_or_insert((version, Instant::now())).1.elapsed();
        let spec = lease.spec.get_or_insert_default();
        let now = Some(MicroTime(Timestamp::now()));
        if !self.holds(spec) {
            let promised = spec
                .lease_duration_seconds
                .and_then(|it| it.try_into().ok())
                .map_or(self.duration, Duration::from_secs);
            if spec.holder_identity.as_ref().is_some_and(|holder| !holder.is_empty()) && unchanged_for < promised {
                return Ok(false);
            }
            spec.holder_identity = Some(self.identity.clone());
            spec.lease_transitions = Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1)));
            spec.acquire_time.clone_from(&now);
        }
        spec.lease_duration_seconds = self.duration.as_millis().div_ceil(1000).try_into().ok();
        spec.renew_time = now;
        self.store(&lease).await
    }

    async fn resign(&self) -> Result<bool, Fault> {
        let mut lease = self.cluster.get::<Lease>(&self.path()).await?;
        let Some(spec) = lease.spec.as_mut().filter(|spec| self.holds(spec)) else { return Ok(false) };
        spec.holder_identity = None;
        self.store(&lease).await
    }

    /// False if somebody else wrote first.
    async fn store(&self, lease: &Lease) -> Result<bool, Fault> {
        let (method, path) = match lease.metadata.resource_version {
            Some(_) => (Method::PUT, self.path()),
            None => (Method::POST, self.collection.clone()),
        };
        match self.cluster.request(method, &path, Some(("application/json", &json!(lease)))).await {
            Err(fault) if fault.is(StatusCode::CONFLICT) => Ok(false),
            written => written.map(|_| true),
        }
    }

    fn holds(&self, spec: &LeaseSpec) -> bool {
        spec.holder_identity.as_ref() == Some(&self.identity)
    }

    fn path(&self) -> String {
        format!("{}/{NAME}", self.collection)
    }
}
