//! Logs each of the audit's findings as it comes and goes, without letting one that flaps flood the log.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use crate::model::Finding;

/// A finding that comes back within this flaps, and is then logged as cleared only once it has been gone for as long.
pub(super) const QUIET_PERIOD: Duration = Duration::from_secs(60);

/// The findings that have cleared lately.
#[derive(Default)]
pub(super) struct FindingLog(HashMap<[String; 4], Recent>);

enum Recent {
    /// The log says so.
    Cleared(Instant),
    /// It has come back, and the log says so.
    Flapping,
    /// It has gone again, and the log does not say so yet.
    Gone(Instant, Box<Finding>),
}

impl FindingLog {
    pub fn raise(&mut self, finding: &Finding) {
        let earlier = self.0.get_mut(&identity(finding)).map(|recent| std::mem::replace(recent, Recent::Flapping));
        if !matches!(earlier, Some(Recent::Gone(..))) {
            log("raised", finding);
        }
    }

    pub fn clear(&mut self, finding: &Finding) {
        let recent = if let Some(Recent::Flapping) = self.0.get(&identity(finding)) {
            Recent::Gone(Instant::now(), finding.clone().into())
        } else {
            log("cleared", finding);
            Recent::Cleared(Instant::now())
        };
        self.0.insert(identity(finding), recent);
    }

    /// Logs what has stayed away, and says whether more may follow.
    pub fn settle(&mut self) -> bool {
        self.0.retain(|_, recent| match recent {
            Recent::Gone(since, finding) if since.elapsed() >= QUIET_PERIOD => {
                log("cleared", finding);
                false
            }
            Recent::Cleared(since) => since.elapsed() < QUIET_PERIOD,
            Recent::Gone(..) | Recent::Flapping => true,
        });
        self.0.values().any(|recent| !matches!(recent, Recent::Flapping))
    }
}

fn identity(finding: &Finding) -> [String; 4] {
    [finding.policy.clone(), finding.rule.clone(), finding.object.to_string(), finding.key.clone()]
}

fn log(event: &str, finding: &Finding) {
    let (severity, object) = (&finding.severity, &finding.object);
    tracing::info!(event, policy = finding.policy, rule = finding.rule, %severity, %object, "{}", finding.message);
}
