//! The service beside a cluster: the watches that feed lookups, and the audit.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep_until},
};

use super::{
    finding_log::{FindingLog, QUIET_PERIOD},
    options::{AuditOptions, replica_name},
    permissions::check_uncached_reads,
    registration::Registrar,
    reload::Reload,
};
use crate::{
    checker::Checker,
    cluster::{
        Cluster, Session,
        audit::{self, Election},
    },
    model::{Change, Problem, Report},
    policy::PolicySet,
    webhook::Gate,
};

/// A burst of changes makes one report.
const REPORT_DELAY: Duration = Duration::from_millis(500);
/// The stored report is compared at least this often, since it may have been deleted.
const MAX_REPORT_INTERVAL: Duration = Duration::from_secs(600);
/// A broken policy fails on every object at once.
const MAX_FAILURES_LOGGED: usize = 3;

pub(super) struct ClusterLoop {
    pub cluster: Cluster,
    pub options: AuditOptions,
    pub gate: Gate,
    pub reports: watch::Sender<Option<Arc<Report>>>,
    pub stopping: watch::Receiver<bool>,
}

impl ClusterLoop {
    /// Runs until it is dropped.
    pub async fn run(self, checker: Checker, mut reloads: mpsc::Receiver<Reload>) -> Result<(), Problem> {
        let Self { gate, reports, .. } = &self;
        let metrics = &gate.state().metrics;
        let swaps = watch::Sender::new(checker.policies().clone());
        let leadership = watch::Sender::new(false);
        self.start_comparisons(&swaps, &leadership);
        let mut session = Session::for_gate(checker, self.cluster.clone())?;
        let ages = session.cache_ages();
        metrics.read_cache_ages_with(Box::new(move || ages.all()));
        let mut has_been_ready = false;
        let mut report_at = None;
        let mut log = FindingLog::default();
        loop {
            let was_synced = session.is_synced();
            let changes = tokio::select! {
                work = session.wait() => session.process(work).await?,
                Some(reload) = reloads.recv() => {
                    if let Some(policies) = &reload.policies {
                        session.swap(policies.clone());
                        swaps.send_replace(policies.clone());
                    }
                    reload.record(gate);
                    report_at = was_synced.then(Instant::now);
                    session.flush().await?
                }
                () = sleep_until(report_at.unwrap_or_else(Instant::now)), if report_at.is_some() => {
                    let mut report = session.audit_report();
                    report.undecided.extend(gate.state().health().undecided());
                    report.sum_up();
                    metrics.set_findings(&report.findings);
                    reports.send_replace(Some(Arc::new(report)));
                    report_at = Some(Instant::now() + if log.settle() { QUIET_PERIOD } else { MAX_REPORT_INTERVAL });
                    continue;
                }
            };
            metrics.set_audit_backlog(session.backlog());
            if session.is_synced() && !was_synced {
                tracing::info!("synced");
                report_at = Some(Instant::now());
            }
            if !has_been_ready && session.has_every_list() && !gate.state().health().load.is_incomplete {
                has_been_ready = true;
                gate.set_ready(!*self.stopping.borrow());
                // A replica stands for election only once it has every policy, and findings to publish.
                if self.options.enabled {
                    self.start_audit(leadership.clone());
                }
            }
            if !changes.is_empty() {
                report_at = report_at.map(|due| due.min(Instant::now() + REPORT_DELAY));
            }
            record_changes(&changes, gate, &mut log);
        }
    }

    fn start_comparisons(&self, swaps: &watch::Sender<Arc<PolicySet>>, leadership: &watch::Sender<bool>) {
        let Self { cluster, options, gate, .. } = self;
        let has_registration = !options.registration.is_empty();
        gate.state().update_health(|health| {
            health.namespace = options.own_namespace().into();
            health.registration = has_registration.then(Default::default);
            health.is_audit_only = !has_registration;
        });
        tokio::spawn(check_uncached_reads(cluster.clone(), gate.clone(), swaps.subscribe()));
        if has_registration {
            let leading = options.manages_registration.then(|| leadership.subscribe());
            let registrar =
                Registrar { cluster: cluster.clone(), gate: gate.clone(), name: options.registration.clone(), leading };
            tokio::spawn(registrar.run(swaps.subscribe()));
        }
    }

    fn start_audit(&self, leadership: watch::Sender<bool>) {
        let Self { cluster, options, gate, reports, stopping } = self;
        let election =
            Election::new(cluster, options.lease_namespace.as_deref(), replica_name(), options.lease_duration);
        let (mut leading, mut stopping) = (leadership.subscribe(), stopping.clone());
        let [events_gate, leader_gate] = [gate.clone(), gate.clone()];
        let set_unsent = move |count| events_gate.state().metrics.set_unsent_events(count);
        tokio::spawn(audit::publish(cluster.clone(), reports.subscribe(), leading.clone(), set_unsent));
        tokio::spawn(election.run(leadership, async move { drop(stopping.wait_for(|stopping| *stopping).await) }));
        tokio::spawn(async move {
            while leading.changed().await.is_ok() {
                leader_gate.state().metrics.set_leader(*leading.borrow_and_update());
            }
        });
    }
}

/// Every replica logs each finding as it comes and goes, whatever else can be written.
fn record_changes(changes: &[Change], gate: &Gate, log: &mut FindingLog) {
    let mut failures = 0;
    for change in changes {
        match change {
            Change::Raised(finding) => log.raise(finding),
            Change::Cleared(finding) => log.clear(finding),
            Change::Failed { policy, problem } => {
                gate.state().metrics.count_failure(policy);
                failures += 1;
                if failures <= MAX_FAILURES_LOGGED {
                    tracing::error!("{problem}");
                }
            }
            Change::Updated(_) | Change::Undecided(_) | Change::Decided(_) => {}
        }
    }
}
