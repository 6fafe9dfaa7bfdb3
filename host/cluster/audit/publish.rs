//! The leader's writes: the ClusterReport, and an Event for each new finding.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::{Duration, Instant},
};

use http::StatusCode;
use kube::{
    api::{GetParams, Patch, PatchParams},
    core::Request,
};
use serde_json::Value;
use tokio::{sync::watch, time::sleep};

use super::report;
use crate::{
    cluster::{
        api::{ApiError, Cluster},
        events::EventSpec,
    },
    model::{Finding, Fingerprints, Report, Severity},
};

const CLUSTER_REPORTS: &str = "/apis/openreports.io/v1alpha1/clusterreports";
/// A finding with a count, such as a loop, changes all the time.
const WRITE_INTERVAL: Duration = Duration::from_secs(2);
const RETRY_DELAY: Duration = Duration::from_secs(15);
const MAX_EVENTS_AT_ONCE: usize = 20;

/// Runs until either channel closes. `set_unsent` is told how many findings have had no Event yet.
pub(crate) async fn publish(
    cluster: Cluster,
    mut reports: watch::Receiver<Option<Arc<Report>>>,
    mut leadership: watch::Receiver<bool>,
    set_unsent: impl Fn(usize),
) {
    let mut publisher = Publisher { cluster, deliveries: BTreeMap::new(), logged: BTreeSet::new() };
    let mut write_at = None;
    loop {
        let has_changed = reports.borrow().has_changed() || leadership.borrow().has_changed();
        let report = reports.borrow_and_update().clone();
        let is_leader = *leadership.borrow_and_update();
        let Some(report) = report.filter(|_| is_leader) else {
            set_unsent(0);
            if !wait_for_change(&mut reports, &mut leadership).await {
                return;
            }
            continue;
        };
        if has_changed || write_at.is_some_and(|due| due <= Instant::now()) {
            write_at = publisher.write_report(&report).await.err().map(|error| {
                publisher.log_once("write the audit report", &error);
                Instant::now() + RETRY_DELAY
            });
        }
        let unsent = publisher.announce(&report.findings).await;
        set_unsent(unsent);
        sleep(WRITE_INTERVAL).await;
        if unsent == 0 && write_at.is_none() && !wait_for_change(&mut reports, &mut leadership).await {
            return;
        }
    }
}

/// Leaves the change unseen, for the caller to take. False if a channel has closed.
async fn wait_for_change(
    reports: &mut watch::Receiver<Option<Arc<Report>>>,
    leadership: &mut watch::Receiver<bool>,
) -> bool {
    let changed = tokio::select! {
        changed = reports.changed() => changed,
        changed = leadership.changed() => changed,
    };
    reports.mark_changed();
    changed.is_ok()
}

struct Publisher {
    cluster: Cluster,
    /// By fingerprint, for the standing findings whose Event has been tried.
    deliveries: BTreeMap<String, Delivery>,
    logged: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Delivery {
    Sent,
    Failed { retry_at: Instant },
}

impl Publisher {
    async fn write_report(&mut self, report: &Report) -> Result<(), ApiError> {
        let client = self.cluster.client();
        let requests = Request::new(CLUSTER_REPORTS);
        // The stored report is read each time, since it may have been deleted, or the last leader may have written late.
        let stored = client.request(requests.get(report::NAME, &GetParams::default())?).await;
        let stored = match stored.map_err(ApiError::from) {
            Err(error) if error.is_missing_object() => Value::Null,
            stored => stored?,
        };
        let desired = report::cluster_report(report);
        if report::has_same_results(&stored, &desired) {
            return Ok(());
        }
        let params = PatchParams::apply("plimsoll").force();
        client.request_text(requests.patch(report::NAME, &params, &Patch::Apply(desired))?).await?;
        tracing::info!(findings = report.findings.len(), undecided = report.undecided.len(), "wrote the audit report");
        Ok(())
    }

    /// Records the next few Events, those of findings that have not been tried first. Returns how many are still unsent.
    async fn announce(&mut self, findings: &[Finding]) -> usize {
        let fingerprints = Fingerprints::new(findings);
        let findings: Vec<_> =
            findings.iter().map(|finding| (report::fingerprint(finding, &fingerprints), finding)).collect();
        let standing: BTreeSet<_> = findings.iter().map(|(fingerprint, _)| fingerprint).collect();
        self.deliveries.retain(|fingerprint, _| standing.contains(fingerprint));

        let due = findings.iter().filter_map(|entry| match self.deliveries.get(&entry.0) {
            None => Some((None, entry)),
            Some(&Delivery::Failed { retry_at }) if retry_at <= Instant::now() => Some((Some(retry_at), entry)),
            Some(_) => None,
        });
        let mut due = Vec::from_iter(due);
        due.sort_by_key(|(retry_at, _)| *retry_at);
        for (_, (fingerprint, finding)) in due.into_iter().take(MAX_EVENTS_AT_ONCE) {
            let delivery = match self.record_event(finding, fingerprint).await {
                Ok(()) => Delivery::Sent,
                Err(error) => {
                    self.log_once("record an Event", &error);
                    Delivery::Failed { retry_at: Instant::now() + RETRY_DELAY }
                }
            };
            self.deliveries.insert(fingerprint.clone(), delivery);
        }
        standing.len() - self.deliveries.values().filter(|delivery| **delivery == Delivery::Sent).count()
    }

    async fn record_event(&self, finding: &Finding, fingerprint: &str) -> Result<(), ApiError> {
        let event = EventSpec {
            object: &finding.object,
            uid: finding.uid.as_deref(),
            is_warning: finding.severity > Severity::Note,
            reason: "PolicyFinding",
            message: format!("{}: {}", finding.rule, finding.message),
            identity: format!("{fingerprint} {}", finding.message),
        };
        event.record(&self.cluster).await
    }

    /// Once for each action and status, since the API server's own words name each object.
    fn log_once(&mut self, action: &str, error: &ApiError) {
        let status = if let ApiError::Refused { code, .. } = error { code.as_u16() } else { 0 };
        if !self.logged.insert(format!("{action} {status}")) {
            return;
        }
        if matches!(error, ApiError::Refused { code: StatusCode::NOT_FOUND, names_object: false, .. }) {
            tracing::warn!(
                "cannot {action}: the cluster does not serve its kind; the findings are in this log, in Events and at /findings"
            );
        } else {
            tracing::warn!("cannot {action}, and will try again: {error}");
        }
    }
}
