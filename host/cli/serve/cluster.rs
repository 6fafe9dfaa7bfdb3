//! `serve` beside a cluster: the watcher that feeds lookups, and the audit.

use std::{env, sync::Arc, time::Duration};

use anyhow::Result;
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep_until},
};

use super::{
    registration,
    reload::{self, Reload},
};
use crate::{
    audit::{self, Election},
    checker::{Change, Checker},
    cli::limits::duration,
    gate::{FreshReader, Gate},
    live::{Cluster, Session},
};

/// A burst of changes makes one report.
const REPORT_DELAY: Duration = Duration::from_millis(500);
/// Waivers expire without any event.
const REPORT_AT_LEAST_EVERY: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
#[command(next_help_heading = "Audit")]
pub(super) struct AuditArgs {
    /// Write no Lease, report or Event
    #[arg(long)]
    no_audit: bool,
    /// The namespace of the Lease that elects the auditor [default: the context's or the pod's]
    #[arg(long, value_name = "NAME", env = "POD_NAMESPACE")]
    lease_namespace: Option<String>,
    /// How long the audit waits for a leader that has died
    #[arg(long, value_name = "TIME", default_value = "15s", value_parser = duration)]
    lease_duration: Duration,
    /// The ValidatingWebhookConfiguration to compare with what the policies want
    #[arg(long, value_name = "NAME", default_value = "plimsoll")]
    registration: String,
}

pub(super) fn fresh_reader(cluster: Cluster) -> FreshReader {
    Box::new(move |lineup, query| {
        let cluster = cluster.clone();
        Box::pin(async move { cluster.read_fresh(&lineup.wanted, &query).await })
    })
}

/// Runs until it is dropped.
pub(super) async fn follow(
    args: &AuditArgs,
    cluster: Cluster,
    checker: Checker,
    gate: &Gate,
    mut reloads: mpsc::Receiver<Reload>,
    stopping: watch::Receiver<bool>,
) -> Result<()> {
    let mut session = Session::start(checker, cluster.clone(), None)?;
    let ages = session.ages.clone();
    gate.metrics().read_cache_ages_with(Box::new(move || ages.read()));
    let (reports, mut report_at) = (watch::Sender::new(None), None);
    let compare = |session: &Session| {
        tokio::spawn(registration::compare(
            cluster.clone(),
            args.registration.clone(),
            session.checker.lineup().clone(),
        ));
    };
    loop {
        let was_synced = session.is_synced();
        let changes = tokio::select! {
            work = session.wait() => session.take(work).await?,
            Some(Reload { policies, config }) = reloads.recv() => {
                let changes = session.swap(policies, config, |checker| reload::publish(gate, checker)).await?;
                compare(&session);
                report_at = was_synced.then(Instant::now);
                changes
            }
            () = sleep_until(report_at.unwrap_or_else(Instant::now)), if report_at.is_some() => {
                let report = session.checker.report_with_failures();
                gate.metrics().set_findings(&report.findings);
                reports.send_replace(Some(Arc::new(report)));
                report_at = Some(Instant::now() + REPORT_AT_LEAST_EVERY);
                continue;
            }
        };
        if session.is_synced() && !was_synced {
            tracing::info!("synced");
            gate.set_ready(!*stopping.borrow());
            compare(&session);
            report_at = Some(Instant::now());
            if !args.no_audit {
                start_audit(args, &cluster, gate, &reports, stopping.clone());
            }
        }
        if !changes.is_empty() {
            report_at = report_at.map(|due| due.min(Instant::now() + REPORT_DELAY));
        }
        log_failures(&changes, gate);
    }
}

/// A replica stands for election only once it has findings to publish.
fn start_audit(
    args: &AuditArgs,
    cluster: &Cluster,
    gate: &Gate,
    reports: &watch::Sender<Option<Arc<crate::model::Report>>>,
    mut stopping: watch::Receiver<bool>,
) {
    let namespace = args.lease_namespace.clone().unwrap_or_else(|| cluster.own_namespace());
    let host = || format!("{}-{}", env::var("HOSTNAME").unwrap_or("plimsoll".into()), std::process::id());
    let election = Election::new(
        cluster.clone(),
        &namespace,
        env::var("POD_NAME").unwrap_or_else(|_| host()),
        args.lease_duration,
    );
    let ((leads, mut leading), gate) = (watch::channel(false), gate.clone());
    tokio::spawn(audit::publish(cluster.clone(), reports.subscribe(), leading.clone()));
    tokio::spawn(election.run(leads, async move { drop(stopping.wait_for(|stopping| *stopping).await) }));
    tokio::spawn(async move {
        while leading.changed().await.is_ok() {
            gate.metrics().set_leader(*leading.borrow_and_update());
        }
    });
}

fn log_failures(changes: &[Change], gate: &Gate) {
    let failures = changes.iter().filter_map(|change| match change {
        Change::Failed { policy, problem } => Some((policy, problem)),
        _ => None,
    });
    for (index, (policy, problem)) in failures.enumerate() {
        gate.metrics().count_failure(policy);
        // A broken policy fails on every object at once.
        if index < 3 {
            tracing::error!("{problem}");
        }
    }
}
