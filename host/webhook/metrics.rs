//! Prometheus metrics. Every label value is a word of ours or a validated name from a manifest, never from a request.

use std::{
    sync::{OnceLock, atomic::AtomicU64},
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

pub(crate) struct Metrics {
    registry: Registry,
    decisions: Family<FixedLabels<2>, Counter>,
    duration: Histogram,
    admission_findings: Family<NameLabels<3>, Counter>,
    failures: Family<NameLabels<1>, Counter>,
    #[cfg_attr(not(feature = "service"), expect(dead_code, reason = "only the service sets it"))]
    findings: Family<NameLabels<3>, Gauge>,
    cache_age: Family<NameLabels<1>, Gauge<f64, AtomicU64>>,
    read_ages: OnceLock<AgeReader>,
    reloads: Family<FixedLabels<1>, Counter>,
    #[cfg_attr(not(feature = "service"), expect(dead_code, reason = "only the service sets it"))]
    load_errors: Gauge,
    #[cfg_attr(not(feature = "service"), expect(dead_code, reason = "only the service sets it"))]
    leader: Gauge,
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
            failures: register!("policy_failures", "Evaluations that failed", Family::default()),
            findings: register!("findings", "Findings in the audit", Family::default()),
            cache_age: register!("cache_age_seconds", "How long a kind's watch has been down", Family::default()),
            reloads: register!("reloads", "Changes to the policies or the configuration", Family::default()),
            load_errors: register!("load_errors", "Files whose present contents cannot be loaded", Gauge::default()),
            leader: register!("leader", "1 on the replica that writes the audit", Gauge::default()),
            read_ages: OnceLock::new(),
            registry,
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
    }

    pub fn count_failure(&self, policy: &str) {
        self.failures.get_or_create(&[("policy", policy.into())]).inc();
    }

    pub(super) fn encode(&self) -> String {
        self.cache_age.clear();
        for (kind, age) in self.read_ages.get().map(|read| read()).unwrap_or_default() {
            self.cache_age.get_or_create(&[("kind", kind)]).set(age.as_secs_f64());
        }
        let mut text = String::new();
        encode(&mut text, &self.registry).map_or(String::new(), |()| text)
    }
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
        self.findings.clear();
        for finding in findings {
            let labels = [
                ("policy", finding.policy.clone()),
                ("rule", finding.rule.clone()),
                ("severity", finding.severity.to_string()),
            ];
            self.findings.get_or_create(&labels).inc();
        }
    }

    pub(super) fn set_load_errors(&self, count: usize) {
        self.load_errors.set(count.try_into().unwrap_or(i64::MAX));
    }

    pub fn set_leader(&self, leads: bool) {
        self.leader.set(leads.into());
    }

    /// Ages are read at each scrape, since they grow when nothing happens.
    pub fn read_cache_ages_with(&self, read: AgeReader) {
        drop(self.read_ages.set(read));
    }
}
