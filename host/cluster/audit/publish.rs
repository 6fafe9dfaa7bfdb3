//! The leader's writes: the ClusterReport, and an Event for each new finding.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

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

/// Runs until either channel closes.
pub(crate) async fn publish(
    cluster: Cluster,
    mut reports: watch::Receiver<Option<Arc<Report>>>,
    mut leadership: watch::Receiver<bool>,
) {
    let mut publisher = Publisher { cluster, announced: BTreeSet::new(), last_logged: None };
    loop {
        let report = reports.borrow_and_update().clone();
        let is_leader = *leadership.borrow_and_update();
        if is_leader && let Some(report) = report {
            let written = publisher.write_report(&report).await;
            publisher.announce(&report.findings).await;
            if let Err(error) = written {
                publisher.log_once(&error);
                sleep(RETRY_DELAY).await;
                continue;
            }
            publisher.last_logged = None;
            sleep(WRITE_INTERVAL).await;
        }
        let changed = tokio::select! {
            changed = reports.changed() => changed,
            changed = leadership.changed() => changed,
        };
        if changed.is_err() {
            return;
        }
    }
}

struct Publisher {
    cluster: Cluster,
    /// The fingerprints of the findings that have had their Event.
    announced: BTreeSet<String>,
    last_logged: Option<String>,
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
        self.announced.extend(report::stored_fingerprints(&stored));
        let desired = report::cluster_report(report);
        if report::has_same_results(&stored, &desired) {
            return Ok(());
        }
        let params = PatchParams::apply("plimsoll").force();
        client.request_text(requests.patch(report::NAME, &params, &Patch::Apply(desired))?).await?;
        tracing::info!(findings = report.findings.len(), undecided = report.undecided.len(), "wrote the audit report");
        Ok(())
    }

    /// Of a burst of new findings only the most severe get an Event. The report has the rest.
    async fn announce(&mut self, findings: &[Finding]) {
        let fingerprints = Fingerprints::new(findings);
        let mut current = BTreeSet::new();
        let mut recorded = 0;
        for finding in findings {
            let fingerprint = report::fingerprint(finding, &fingerprints);
            if recorded < MAX_EVENTS_AT_ONCE && !self.announced.contains(&fingerprint) {
                recorded += 1;
                self.record_event(finding, &fingerprint).await;
            }
            current.insert(fingerprint);
        }
        self.announced = current;
    }

    async fn record_event(&self, finding: &Finding, fingerprint: &str) {
        let event = EventSpec {
            object: &finding.object,
            uid: finding.uid.as_deref(),
            is_warning: finding.severity > Severity::Note,
            reason: "PolicyFinding",
            message: format!("{}: {}", finding.rule, finding.message),
            identity: format!("{fingerprint} {}", finding.message),
        };
        if let Err(error) = event.record(&self.cluster).await {
            tracing::debug!(object = %finding.object, "cannot record an Event: {error}");
        }
    }

    fn log_once(&mut self, error: &ApiError) {
        let cause = if error.has_status(StatusCode::NOT_FOUND) {
            "the cluster does not serve `clusterreports.openreports.io`, so there are only Events".into()
        } else {
            error.to_string()
        };
        if self.last_logged.as_ref() != Some(&cause) {
            tracing::warn!("cannot write the audit report: {cause}");
            self.last_logged = Some(cause);
        }
    }
}
