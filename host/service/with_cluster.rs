//! The service beside a cluster: the watches that feed lookups, and the audit.

use std::{env, sync::Arc, time::Duration};

use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep_until},
};

use super::{
    registration,
    reload::{Reload, record_swap},
};
use crate::{
    checker::Checker,
    cluster::{
        Cluster, Session,
        audit::{self, Election},
    },
    model::{Change, Problem, Report},
    webhook::Gate,
};

/// A burst of changes makes one report.
const REPORT_DELAY: Duration = Duration::from_millis(500);
/// The stored report is compared at least this often, since it may have been deleted.
const MAX_REPORT_INTERVAL: Duration = Duration::from_secs(600);
/// A broken policy fails on every object at once.
const MAX_FAILURES_LOGGED: usize = 3;

/// What a [`Service`](crate::Service) writes to its cluster, and compares there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditOptions {
    /// Whether to stand for election, and as the leader write the report and Events.
    pub enabled: bool,
    /// The namespace of the Lease; by default the context's or the pod's.
    pub lease_namespace: Option<String>,
    /// How long the audit waits for a leader that has died.
    pub lease_duration: Duration,
    /// The ValidatingWebhookConfiguration to compare with what the policies review.
    pub registration: String,
}

impl Default for AuditOptions {
    fn default() -> Self {
        Self {
            enabled: true,
            lease_namespace: None,
            lease_duration: Duration::from_secs(15),
            registration: "plimsoll".into(),
        }
    }
}

type Reports = watch::Sender<Option<Arc<Report>>>;

/// Runs until it is dropped.
pub(super) async fn run(
    cluster: Cluster,
    options: AuditOptions,
    checker: Checker,
    gate: &Gate,
    mut reloads: mpsc::Receiver<Reload>,
    stopping: watch::Receiver<bool>,
) -> Result<(), Problem> {
    let metrics = &gate.state().metrics;
    let mut session = Session::start(checker, cluster.clone(), None)?;
    let ages = session.cache_ages();
    metrics.read_cache_ages_with(Box::new(move || ages.all()));
    let compare_registration = |checker: &Checker| {
        tokio::spawn(registration::compare(cluster.clone(), options.registration.clone(), checker.policies().clone()));
    };
    let reports = Reports::new(None);
    let mut report_at = None;
    loop {
        let was_synced = session.is_synced();
        let changes = tokio::select! {
            work = session.wait() => session.process(work).await?,
            Some(Reload { policies, config }) = reloads.recv() => {
                let changes = match session.swap(policies, config).await {
                    Ok(changes) => changes,
                    Err(problem) => {
                        tracing::error!("{problem}; the policies stay as they were");
                        continue;
                    }
                };
                record_swap(gate, session.checker());
                compare_registration(session.checker());
                report_at = was_synced.then(Instant::now);
                changes
            }
            () = sleep_until(report_at.unwrap_or_else(Instant::now)), if report_at.is_some() => {
                let report = session.audit_report();
                metrics.set_findings(&report.findings);
                reports.send_replace(Some(Arc::new(report)));
                report_at = Some(Instant::now() + MAX_REPORT_INTERVAL);
                continue;
            }
        };
        if session.is_synced() && !was_synced {
            tracing::info!("synced");
            gate.set_ready(!*stopping.borrow());
            compare_registration(session.checker());
            report_at = Some(Instant::now());
            // A replica stands for election only once it has findings to publish.
            if options.enabled {
                start_audit(&options, &cluster, gate, &reports, stopping.clone());
            }
        }
        if !changes.is_empty() {
            report_at = report_at.map(|due| due.min(Instant::now() + REPORT_DELAY));
        }
        record_failures(&changes, gate);
    }
}

fn start_audit(
    options: &AuditOptions,
    cluster: &Cluster,
    gate: &Gate,
    reports: &Reports,
    mut stopping: watch::Receiver<bool>,
) {
    let election = Election::new(cluster, options.lease_namespace.as_deref(), replica_name(), options.lease_duration);
    let (set_leading, mut leading) = watch::channel(false);
    tokio::spawn(audit::publish(cluster.clone(), reports.subscribe(), leading.clone()));
    tokio::spawn(election.run(set_leading, async move { drop(stopping.wait_for(|stopping| *stopping).await) }));
    let gate = gate.clone();
    tokio::spawn(async move {
        while leading.changed().await.is_ok() {
            gate.state().metrics.set_leader(*leading.borrow_and_update());
        }
    });
}

fn replica_name() -> String {
    env::var("POD_NAME")
        .unwrap_or_else(|_| format!("{}-{}", env::var("HOSTNAME").unwrap_or("plimsoll".into()), std::process::id()))
}

fn record_failures(changes: &[Change], gate: &Gate) {
    let failures = changes.iter().filter_map(|change| match change {
        Change::Failed { policy, problem } => Some((policy, problem)),
        _ => None,
    });
    for (index, (policy, problem)) in failures.enumerate() {
        gate.state().metrics.count_failure(policy);
        if index < MAX_FAILURES_LOGGED {
            tracing::error!("{problem}");
        }
    }
}
