//! Objects for the tests, and a stand-in for the host's store of findings.

use std::collections::BTreeMap;

use plimsoll_sdk::{Finding, Outcome, testing::Scenario};
use serde_json::{Value, json};

use crate::rules::status_ahead_of_spec;

/// A MachineConfigNode that is written as the operator, the controller and the daemon write it.
#[derive(Clone)]
pub struct McnWriter(Value);

impl McnWriter {
    /// Idle on a config, at generation 2, as after the operator has filled in its placeholder.
    pub fn idle_on(config: &str) -> Self {
        let mut object = Self(json!({
            "apiVersion": "machineconfiguration.openshift.io/v1",
            "kind": "MachineConfigNode",
            "metadata": {"name": "worker-0", "uid": "first", "generation": 2, "resourceVersion": "1"},
            "spec": {"configVersion": {"desired": config}},
        }));
        object.finish(config);
        object
    }

    pub fn spec(&mut self, config: &str) -> Value {
        self.0["metadata"]["generation"] = json!(self.generation() + 1);
        self.set("/spec/configVersion/desired", json!(config))
    }

    pub fn start(&mut self, config: &str) -> Value {
        self.phase(config, "False", "False")
    }

    pub fn prepare(&mut self, config: &str) -> Value {
        self.phase(config, "False", "True")
    }

    pub fn fail_validation(&mut self) -> Value {
        self.phase("not-yet-set", "False", "Unknown")
    }

    pub fn finish(&mut self, config: &str) -> Value {
        self.0["status"]["configVersion"]["current"] = json!(config);
        self.phase(config, "True", "False")
    }

    pub fn phase(&mut self, config: &str, updated: &str, prepared: &str) -> Value {
        let condition =
            |kind, status| json!({"type": kind, "status": status, "lastTransitionTime": "2026-03-01T10:00:00Z"});
        self.0["status"]["conditions"] = json!([condition("Updated", updated), condition("UpdatePrepared", prepared)]);
        self.0["status"]["observedGeneration"] = json!(self.generation() + 1);
        self.0["status"]["configVersion"]["desired"] = json!(config);
        self.json()
    }

    pub fn set(&mut self, path: &str, value: Value) -> Value {
        *path.split('/').skip(1).fold(&mut self.0, |object, key| &mut object[key]) = value;
        self.json()
    }

    pub fn generation(&self) -> i64 {
        self.0["metadata"]["generation"].as_i64().unwrap_or(0)
    }

    pub fn json(&self) -> Value {
        self.0.clone()
    }
}

pub fn node(current: &str, desired: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "worker-0", "resourceVersion": "1", "annotations": {
        "machineconfiguration.openshift.io/currentConfig": current,
        "machineconfiguration.openshift.io/desiredConfig": desired,
        "machineconfiguration.openshift.io/state": if current == desired { "Done" } else { "Working" },
    }}})
}

pub fn scenario() -> Scenario {
    Scenario::new(crate::policy())
}

/// Keeps the findings of `mcn/status-ahead-of-spec` as the host does.
#[derive(Default)]
pub struct FindingStore(pub BTreeMap<String, Finding>);

impl FindingStore {
    pub fn record(&mut self, outcome: Outcome) {
        assert_eq!(outcome.failure, None);
        for (_, key) in &outcome.withdrawn {
            self.0.remove(key);
        }
        let early = outcome.findings.into_iter().filter(|finding| finding.rule == status_ahead_of_spec::RULE.name());
        self.0.extend(early.map(|finding| (finding.key.clone(), finding)));
    }
}

/// The findings that stand after these copies of one object.
pub fn early_status_findings(scenario: &mut Scenario, copies: impl IntoIterator<Item = Value>) -> Vec<Finding> {
    let mut findings = FindingStore::default();
    for copy in copies {
        findings.record(scenario.judge(copy));
    }
    findings.0.into_values().collect()
}
