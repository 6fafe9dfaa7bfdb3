mod admission;
mod behind;
mod order;
mod properties;

use std::collections::BTreeMap;

use plimsoll_sdk::{Finding, Occasion, Outcome, testing::Scenario};
use serde_json::{Value, json};

use crate::rules::status_ahead_of_spec;

/// A MachineConfigNode that is written as the operator's parts write it.
#[derive(Clone)]
struct Object(Value);

impl Object {
    /// At rest on a config, at generation 2, as after the operator has filled in its placeholder.
    fn resting_on(config: &str) -> Self {
        let mut object = Self(json!({
            "apiVersion": "machineconfiguration.openshift.io/v1",
            "kind": "MachineConfigNode",
            "metadata": {"name": "worker-0", "uid": "first", "generation": 2, "resourceVersion": "1"},
            "spec": {"configVersion": {"desired": config}},
        }));
        object.finish(config);
        object
    }

    fn spec(&mut self, config: &str) -> Value {
        self.0["metadata"]["generation"] = json!(self.generation() + 1);
        self.set("/spec/configVersion/desired", json!(config))
    }

    fn start(&mut self, config: &str) -> Value {
        self.phase(config, "False", "False")
    }

    fn prepare(&mut self, config: &str) -> Value {
        self.phase(config, "False", "True")
    }

    fn fail_validation(&mut self) -> Value {
        self.phase("not-yet-set", "False", "Unknown")
    }

    fn finish(&mut self, config: &str) -> Value {
        self.0["status"]["configVersion"]["current"] = json!(config);
        self.phase(config, "True", "False")
    }

    fn phase(&mut self, config: &str, updated: &str, prepared: &str) -> Value {
        let condition =
            |kind, status| json!({"type": kind, "status": status, "lastTransitionTime": "2026-03-01T10:00:00Z"});
        self.0["status"]["conditions"] = json!([condition("Updated", updated), condition("UpdatePrepared", prepared)]);
        self.0["status"]["observedGeneration"] = json!(self.generation() + 1);
        self.0["status"]["configVersion"]["desired"] = json!(config);
        self.json()
    }

    fn set(&mut self, path: &str, value: Value) -> Value {
        *path.split('/').skip(1).fold(&mut self.0, |object, key| &mut object[key]) = value;
        self.json()
    }

    fn generation(&self) -> i64 {
        self.0["metadata"]["generation"].as_i64().unwrap_or(0)
    }

    fn json(&self) -> Value {
        self.0.clone()
    }
}

fn node(current: &str, desired: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "worker-0", "resourceVersion": "1", "annotations": {
        "machineconfiguration.openshift.io/currentConfig": current,
        "machineconfiguration.openshift.io/desiredConfig": desired,
        "machineconfiguration.openshift.io/state": if current == desired { "Done" } else { "Working" },
    }}})
}

fn scenario() -> Scenario {
    Scenario::new(crate::policy())
}

/// Keeps the findings of `mcn/status-ahead-of-spec` as the host does.
#[derive(Default)]
struct Ledger(BTreeMap<String, Finding>);

impl Ledger {
    fn take(&mut self, outcome: Outcome) {
        assert_eq!(outcome.failure, None);
        outcome.withdrawn.iter().for_each(|(_, key)| drop(self.0.remove(key)));
        let ahead = outcome.findings.into_iter().filter(|finding| finding.rule == status_ahead_of_spec::RULE.name());
        self.0.extend(ahead.map(|finding| (finding.key.clone(), finding)));
    }
}

/// The findings that stand after these copies of one object.
fn ahead(scenario: &mut Scenario, copies: impl IntoIterator<Item = Value>) -> Vec<Finding> {
    let mut ledger = Ledger::default();
    copies.into_iter().for_each(|copy| ledger.take(scenario.judge(copy)));
    ledger.0.into_values().collect()
}

#[test]
fn every_case_gets_its_verdict() {
    for line in include_str!("../../../../tests/data/mcn.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (mut scenario, mut ledger, mut stored) = (scenario(), Ledger::default(), BTreeMap::new());
        for event in case["events"].as_array().unwrap() {
            let (object, name) = (event["object"].clone(), event["object"]["metadata"]["name"].to_string());
            if object["kind"] == "Node" {
                scenario.given(object);
                stored
                    .get(&name)
                    .into_iter()
                    .for_each(|mcn| ledger.take(scenario.again(Occasion::DependencyChanged, mcn)));
            } else if event["type"] == "DELETED" {
                stored.remove(&name);
                ledger.take(scenario.delete(object));
            } else {
                stored.insert(name, object.clone());
                ledger.take(scenario.judge(object));
            }
        }
        assert_eq!(!ledger.0.is_empty(), case["expect"]["violation"], "{}", case["name"]);
        for mcn in stored.values().filter(|_| ledger.0.is_empty()) {
            assert_eq!(scenario.again(Occasion::EndOfInput, mcn).findings, [], "{}", case["name"]);
        }
    }
}
