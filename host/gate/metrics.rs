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

use crate::model::Finding;

type Words<const N: usize> = [(&'static str, &'static str); N];
type Names<const N: usize> = [(&'static str, String); N];
type AgeReader = Box<dyn Fn() -> Vec<(String, Duration)> + Send + Sync>;

pub(crate) struct Metrics {
    registry: Registry,
    decisions: Family<Words<2>, Counter>,
    duration: Histogram,
    admission_findings: Family<Names<3>, Counter>,
    failures: Family<Names<1>, Counter>,
    findings: Family<Names<3>, Gauge>,
    cache_age: Family<Names<1>, Gauge<f64, AtomicU64>>,
    read_ages: OnceLock<AgeReader>,
    reloads: Family<Words<1>, Counter>,
    load_errors: Gauge,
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
            findings: register!("findings", "Findings that stand in the audit", Family::default()),
            cache_age: register!("cache_age_seconds", "How long a kind's watch has been down", Family::default()),
            reloads: register!("reloads", "Changes to the policies or the configuration", Family::default()),
            load_errors: register!("load_errors", "Files whose present contents cannot be loaded", Gauge::default()),
            leader: register!("leader", "1 on the replica that writes the audit", Gauge::default()),
            read_ages: OnceLock::new(),
            registry,
        };
        // A counter that first appears at 1 shows no increase, and its alert would not fire.
        for decision in ["allow", "warn", "deny", "shed", "malformed"] {
            drop(metrics.decisions.get_or_create(&[("endpoint", "validate"), ("decision", decision)]));
        }
        for result in ["ok", "error"] {
            drop(metrics.reloads.get_or_create(&[("result", result)]));
        }
        metrics
    }

    pub(super) fn count_decision(&self, endpoint: &'static str, decision: &'static str, took: Duration) {
        self.decisions.get_or_create(&[("endpoint", endpoint), ("decision", decision)]).inc();
        self.duration.observe(took.as_secs_f64());
    }

    pub(super) fn count_finding(&self, finding: &Finding, action: &str) {
        let labels = [("policy", finding.policy.clone()), ("rule", finding.rule.clone()), ("action", action.into())];
        self.admission_findings.get_or_create(&labels).inc();
    }

    pub fn count_failure(&self, policy: &str) {
        self.failures.get_or_create(&[("policy", policy.into())]).inc();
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

    pub(super) fn encode(&self) -> String {
        self.cache_age.clear();
        for (kind, age) in self.read_ages.get().map(|read| read()).unwrap_or_default() {
            self.cache_age.get_or_create(&[("kind", kind)]).set(age.as_secs_f64());
        }
        let mut text = String::new();
        encode(&mut text, &self.registry).map_or(String::new(), |()| text)
    }
}
