mod admission;
mod bypass;
mod closed;

use std::collections::BTreeMap;

use plimsoll_sdk::{Finding, Occasion, Outcome, testing::Scenario};
use serde_json::{Value, json};

fn time(second: u32) -> String {
    format!("2026-03-01T10:{:02}:{:02}Z", second / 60, second % 60)
}

fn csv(name: &str, replaces: &str, phase: &str) -> Value {
    json!({
        "apiVersion": "operators.coreos.com/v1alpha1",
        "kind": "ClusterServiceVersion",
        "metadata": {"name": name, "namespace": "ledger", "uid": name},
        "spec": {"replaces": replaces},
        "status": {"phase": phase},
    })
}

fn old() -> Value {
    csv("v1", "", "Replacing")
}

fn pending() -> Value {
    csv("v2", "v1", "Pending")
}

/// The new CSV, having reached InstallReady at this second.
fn crossed(phase: &str, second: u32) -> Value {
    let mut new = csv("v2", "v1", phase);
    new["status"]["conditions"] = json!([{"phase": "InstallReady", "lastTransitionTime": time(second)}]);
    new
}

/// The old CSV's gate, on which the operator wrote this status at this second, acknowledged.
fn gate(generation: i64, status: &str, second: u32) -> Value {
    let condition = json!({
        "type": "Upgradeable", "status": status, "message": "migrating",
        "lastTransitionTime": time(second), "observedGeneration": generation,
    });
    json!({
        "apiVersion": "operators.coreos.com/v2",
        "kind": "OperatorCondition",
        "metadata": {"name": "v1", "namespace": "ledger", "uid": "gate", "generation": generation, "creationTimestamp": time(5)},
        "spec": {"conditions": [condition]},
        "status": {"conditions": [condition]},
    })
}

fn revised(revision: usize, mut object: Value) -> Value {
    object["metadata"]["resourceVersion"] = json!(revision.to_string());
    object
}

/// Plays the host's part for `olm/gate-bypassed`: judges the CSVs again after each event, and keeps what happened.
struct Replay {
    scenario: Scenario,
    csvs: BTreeMap<String, Value>,
    bypasses: BTreeMap<(String, String), Finding>,
    undecided: Vec<String>,
}

impl Replay {
    fn new() -> Self {
        let (csvs, bypasses, undecided) = Default::default();
        Self { scenario: Scenario::new(crate::policy()), csvs, bypasses, undecided }
    }

    fn live() -> Self {
        let mut replay = Self::new();
        replay.scenario.live();
        replay
    }

    fn of(objects: impl IntoIterator<Item = Value>) -> Self {
        Self::new().then(objects).end()
    }

    fn then(self, objects: impl IntoIterator<Item = Value>) -> Self {
        objects.into_iter().fold(self, |replay, object| replay.event(object, false))
    }

    fn event(mut self, object: Value, deleted: bool) -> Self {
        let name = format!("{}/{}", object["metadata"]["namespace"], object["metadata"]["name"]);
        match (object["kind"] == "ClusterServiceVersion", deleted) {
            (true, true) => self.csvs.remove(&name),
            (true, false) => self.csvs.insert(name, object.clone()),
            (false, _) => None,
        };
        if deleted {
            self.scenario.delete(object);
        } else {
            self.scenario.given(object);
        }
        self.judge(Occasion::Changed)
    }

    fn end(self) -> Self {
        self.judge(Occasion::EndOfInput)
    }

    fn judge(mut self, occasion: Occasion) -> Self {
        self.undecided.clear();
        for (name, csv) in self.csvs.iter().rev() {
            let Outcome { findings, withdrawn, undecided, failure, .. } = self.scenario.again(occasion, csv);
            assert_eq!(failure, None);
            withdrawn.into_iter().for_each(|(_, key)| drop(self.bypasses.remove(&(name.clone(), key))));
            self.bypasses.extend(findings.into_iter().map(|finding| ((name.clone(), finding.key.clone()), finding)));
            self.undecided.extend(undecided.into_iter().map(|(_, reason)| reason));
        }
        self
    }

    /// `proven`, `likely`, `undecided` or `clean`.
    fn verdict(&self) -> &str {
        match self.bypasses.values().next() {
            Some(finding) => finding.data["certainty"].as_str().unwrap(),
            None if self.undecided.is_empty() => "clean",
            None => "undecided",
        }
    }
}

#[test]
fn every_case_gets_its_verdict() {
    for line in include_str!("../../../../tests/data/olm.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        for start in [Replay::new(), Replay::live()] {
            let events = case["events"].as_array().unwrap().iter();
            let replay =
                events.fold(start, |replay, e| replay.event(e["object"].clone(), e["type"] == "DELETED")).end();
            assert_eq!(!replay.bypasses.is_empty(), case["expect"]["violation"], "{}", case["name"]);
            assert_eq!(replay.verdict() == "undecided", case["name"] == "no-operatorcondition", "{}", case["name"]);
        }
    }
}
