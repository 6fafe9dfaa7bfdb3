//! Publishes the watcher's findings in the cluster. Every replica watches, so any can take over at once; the one that
//! holds the Lease writes, and only when the findings have changed.

mod lease;
mod report;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use http::{Method, StatusCode};
pub(crate) use lease::Election;
use serde_json::Value;
use tokio::{sync::watch, time::sleep};

use crate::{
    cluster::{Cluster, Fault, Notice, record_event},
    model::{Finding, Report, Severity},
};

const REPORT: &str = "/apis/openreports.io/v1alpha1/clusterreports/plimsoll";
/// A finding with a count, such as a loop, changes all the time.
const BETWEEN_WRITES: Duration = Duration::from_secs(2);
const AFTER_FAILURE: Duration = Duration::from_secs(15);
const MAX_EVENTS_AT_ONCE: usize = 20;

/// Runs until the reports stop coming.
pub(crate) async fn publish(
    cluster: Cluster,
    mut reports: watch::Receiver<Option<Arc<Report>>>,
    mut leads: watch::Receiver<bool>,
) {
    let mut auditor = Auditor { cluster, announced: BTreeSet::new(), last_fault: None };
    loop {
        let (report, leading) = (reports.borrow_and_update().clone(), *leads.borrow_and_update());
        if let Some(report) = report.filter(|_| leading) {
            let written = auditor.write(&report).await;
            sleep(if written { BETWEEN_WRITES } else { AFTER_FAILURE }).await;
            if !written {
                continue;
            }
        }
        let changed = tokio::select! {
            changed = reports.changed() => changed,
            changed = leads.changed() => changed,
        };
        if changed.is_err() {
            return;
        }
    }
}

struct Auditor {
    cluster: Cluster,
    /// The findings that have had their Event.
    announced: BTreeSet<String>,
    last_fault: Option<String>,
}

impl Auditor {
    /// Whether the cluster now holds the report.
    async fn write(&mut self, report: &Report) -> bool {
        let result = self.write_report(report).await;
        self.announce(&report.findings).await;
        let fault = result.err().map(|fault| {
            if fault.is(StatusCode::NOT_FOUND) {
                "the cluster does not serve `clusterreports.openreports.io`, so there are only Events".into()
            } else {
                fault.to_string()
            }
        });
        if let Some(fault) = fault.as_ref().filter(|fault| self.last_fault.as_ref() != Some(fault)) {
            tracing::warn!("cannot write the audit report: {fault}");
        }
        self.last_fault = fault;
        self.last_fault.is_none()
    }

    async fn write_report(&mut self, report: &Report) -> Result<(), Fault> {
        // It is read each time, since somebody may have deleted it, or the last leader may have written late.
        let stored = match self.cluster.get::<Value>(REPORT).await {
            Err(Fault::Refused { code: StatusCode::NOT_FOUND, about_object: true, .. }) => Value::Null,
            stored => stored?,
        };
        self.announced.extend(report::fingerprints(&stored));
        let wanted = report::cluster_report(report);
        if !report::says_the_same(&stored, &wanted) {
            let path = format!("{REPORT}?fieldManager=plimsoll&force=true");
            self.cluster.request(Method::PATCH, &path, Some(("application/apply-patch+yaml", &wanted))).await?;
            tracing::info!(
                findings = report.findings.len(),
                undecided = report.undecided.len(),
                "wrote the audit report"
            );
        }
        Ok(())
    }

    /// The gravest few of a burst get an Event; the report has the rest.
    async fn announce(&mut self, findings: &[Finding]) {
        let fingerprints = crate::model::Fingerprints::new(findings);
        let standing: Vec<_> =
            findings.iter().map(|finding| (report::fingerprint(finding, &fingerprints), finding)).collect();
        let new = standing.iter().filter(|(fingerprint, _)| !self.announced.contains(fingerprint));
        for (fingerprint, finding) in new.take(MAX_EVENTS_AT_ONCE).collect::<Vec<_>>() {
            let notice = Notice {
                object: &finding.object,
                uid: finding.uid.as_deref(),
                warning: finding.severity > Severity::Note,
                reason: "PolicyFinding",
                message: format!("{}: {}", finding.rule, finding.message),
                identity: format!("{fingerprint} {}", finding.message),
            };
            if let Err(fault) = record_event(&self.cluster, notice).await {
                tracing::debug!(object = %finding.object, "cannot record an Event: {fault}");
            }
        }
        self.announced = standing.into_iter().map(|(fingerprint, _)| fingerprint).collect();
    }
}
