//! Prometheus metrics. Every label value is a word of ours, or a name or place from the policies and their settings,
//! and never from a request.

use std::{
    sync::{Mutex, OnceLock, PoisonError, atomic::AtomicU64},
    time::Duration,
};

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use super::health::Conditions;
use crate::{
    checker::Decision,
    model::{Finding, Phase},
};

type FixedLabels<const N: usize> = [(&'static str, &'static str); N];
type NameLabels<const N: usize> = [(&'static str, String); N];
/// For each kind, how long its watch has been down.
type AgeReader = Box<dyn Fn() -> Vec<(String, Duration)> + Send + Sync>;

/// How a request was answered: the `decision` label.
#[derive(Clone, Copy)]
pub(super) enum Answer {
    Allow,
    Warn,
    Deny,
    /// Load was shed, so a policy was not asked.
    Shed,
    Malformed,
}

impl Answer {
    pub(super) fn of(decision: &Decision) -> Self {
        if !decision.is_allowed() {
            Self::Deny
        } else if decision.warnings.is_empty() {
            Self::Allow
        } else {
            Self::Warn
        }
    }

    fn labels(self, phase: Phase) -> FixedLabels<2> {
        let endpoint = match phase {
            Phase::Validate => "validate",
            Phase::Mutate => "mutate",
        };
        let decision = match self {
            Self::Allow => "allow",
            Self::Warn => "warn",
            Self::Deny => "deny",
            Self::Shed => "shed",
            Self::Malformed => "malformed",
        };
        [("endpoint", endpoint), ("decision", decision)]
    }
}

#[cfg_attr(not(feature = "service"), expect(dead_code, reason = "only the service sets those of the audit"))]
pub(crate) struct Metrics {
    /// Locked by a scrape, which first sets the metrics that are read on demand.
    registry: Mutex<Registry>,
    decisions: Family<FixedLabels<2>, Counter>,
    duration: Histogram,
    admission_findings: Family<NameLabels<3>, Counter>,
    would_deny: Family<NameLabels<2>, Counter>,
    failures: Family<NameLabels<1>, Counter>,
    policy_state: Family<NameLabels<2>, Gauge>,
    findings: Family<NameLabels<3>, Gauge>,
    warn_mode_errors: Family<NameLabels<2>, Gauge>,
    cache_age: Family<NameLabels<1>, Gauge<f64, AtomicU64>>,
    read_ages: OnceLock<AgeReader>,
    reloads: Family<FixedLabels<1>, Counter>,
    load_errors: Gauge,
    leader: Gauge,
    audit_backlog: Gauge,
    unsent_events: Gauge,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut registry = Registry::with_prefix("plimsoll");
        macro_rules! register {
            ($name:literal, $help:literal, $metric:expr) => {{
                let metric = $metric;
                registry.register($name, $help, Clone::clone(&metric));
                metric
            }};
        }
        let metrics = Self {
            decisions: register!("admission_decisions", "Admission requests by their answer", Family::default()),
            duration: register!(
                "admission_duration_seconds",
                "Time to answer one",
                Histogram::new(exponential_buckets(0.000_125, 2.0, 17))
            ),
            admission_findings: register!("admission_findings", "Findings at admission", Family::default()),
            would_deny: register!(
                "admission_would_deny",
                "Findings that only warn mode kept from denying",
                Family::default()
            ),
            policy_state: register!("policy_state", "1 if a policy is in a state", Family::default()),
            warn_mode_errors: register!(
                "warn_mode_errors",
                "Errors in the audit that warn mode shows as warnings",
                Family::default()
            ),
            audit_backlog: register!("audit_backlog", "Updates that the audit has yet to judge", Gauge::default()),
            unsent_events: register!("unsent_events", "Findings that have had no Event yet", Gauge::default()),
            failures: register!("policy_failures", "Evaluations that failed", Family::default()),
            findings: register!("findings", "Findings in the audit", Family::default()),
            cache_age: register!("cache_age_seconds", "How long a kind's watch has been down", Family::default()),
            reloads: register!("reloads", "Changes to the policies or the configuration", Family::default()),
            load_errors: register!("load_errors", "Files whose present contents cannot be loaded", Gauge::default()),
            leader: register!("leader", "1 on the replica that writes the audit", Gauge::default()),
            read_ages: OnceLock::new(),
            registry: registry.into(),
        };
        // A counter that first appears at 1 shows no increase, and its alert would not fire.
        for answer in [Answer::Allow, Answer::Warn, Answer::Deny, Answer::Shed, Answer::Malformed] {
            drop(metrics.decisions.get_or_create(&answer.labels(Phase::Validate)));
        }
        for result in ["ok", "error"] {
            drop(metrics.reloads.get_or_create(&[("result", result)]));
        }
        metrics
    }

    pub(super) fn count_answer(&self, phase: Phase, answer: Answer, took: Duration) {
        self.decisions.get_or_create(&answer.labels(phase)).inc();
        self.duration.observe(took.as_secs_f64());
    }

    pub(super) fn count_finding(&self, finding: &Finding, action: &str) {
        let labels = [("policy", finding.policy.clone()), ("rule", finding.rule.clone()), ("action", action.into())];
        self.admission_findings.get_or_create(&labels).inc();
        if finding.would_deny {
            self.would_deny.get_or_create(&rule_labels(finding)).inc();
        }
    }

    pub fn count_failure(&self, policy: &str) {
        self.failures.get_or_create(&[("policy", policy.into())]).inc();
    }

    pub(super) fn encode(&self, policies: &[(String, Conditions)], load_errors: usize) -> String {
        let registry = self.registry.lock().unwrap_or_else(PoisonError::into_inner);
        set_count(&self.load_errors, load_errors);
        self.policy_state.clear();
        for (policy, conditions) in policies {
            let &Conditions { loaded, registered, synced, enforcing, .. } = conditions;
            let states = [
                ("loaded", Some(loaded)),
                ("registered", registered),
                ("synced", Some(synced)),
                ("enforcing", Some(enforcing)),
            ];
            for (state, holds) in states.into_iter().filter_map(|(state, holds)| Some((state, holds?))) {
                // The name of what has not loaded is its path, and the encoder escapes nothing.
                let policy = policy.replace(|c: char| c.is_control() || matches!(c, '"' | '\\'), "_");
                self.policy_state.get_or_create(&[("policy", policy), ("state", state.into())]).set(holds.into());
            }
        }
        self.cache_age.clear();
        for (kind, age) in self.read_ages.get().map(|read| read()).unwrap_or_default() {
            self.cache_age.get_or_create(&[("kind", kind)]).set(age.as_secs_f64());
        }
        let mut text = String::new();
        encode(&mut text, &registry).map_or(String::new(), |()| text)
    }
}

fn rule_labels(finding: &Finding) -> NameLabels<2> {
    [("policy", finding.policy.clone()), ("rule", finding.rule.clone())]
}

fn set_count(gauge: &Gauge, count: usize) {
    gauge.set(count.try_into().unwrap_or(i64::MAX));
}

/// The metrics of the loop that reloads, watches and audits.
#[cfg(feature = "service")]
impl Metrics {
    pub fn count_shed_connection(&self) {
        self.count_answer(Phase::Validate, Answer::Shed, Duration::ZERO);
    }

    pub fn count_reload(&self, succeeded: bool) {
        self.reloads.get_or_create(&[("result", if succeeded { "ok" } else { "error" })]).inc();
    }

    pub fn set_findings(&self, findings: &[Finding]) {
        let _no_scrape = self.registry.lock().unwrap_or_else(PoisonError::into_inner);
        self.findings.clear();
        self.warn_mode_errors.clear();
        for finding in findings {
            let labels = [
                ("policy", finding.policy.clone()),
                ("rule", finding.rule.clone()),
                ("severity", finding.severity.to_string()),
            ];
            self.findings.get_or_create(&labels).inc();
            if finding.would_be_error {
                self.warn_mode_errors.get_or_create(&rule_labels(finding)).inc();
            }
        }
    }

    pub fn set_audit_backlog(&self, count: usize) {
        set_count(&self.audit_backlog, count);
    }

    pub fn set_unsent_events(&self, count: usize) {
        set_count(&self.unsent_events, count);
    }

    pub fn set_leader(&self, leads: bool) {
        self.leader.set(leads.into());
    }

    /// Ages are read at each scrape, since they grow when nothing happens.
    pub fn read_cache_ages_with(&self, read: AgeReader) {
        drop(self.read_ages.set(read));
    }
}
