//! A stand-in for the host: judges every CSV again after each event, and keeps the historical findings.

use std::collections::BTreeMap;

use plimsoll_sdk::{Finding, Occasion, testing::Scenario};
use serde_json::Value;

pub struct Replay {
    pub scenario: Scenario,
    csvs: BTreeMap<String, Value>,
    /// The findings of `olm/gate-bypassed`, by CSV and key.
    pub bypasses: BTreeMap<(String, String), Finding>,
    pub undecided: Vec<String>,
}

impl Replay {
    pub fn new() -> Self {
        Self {
            scenario: Scenario::new(crate::policy()),
            csvs: BTreeMap::new(),
            bypasses: BTreeMap::new(),
            undecided: Vec::new(),
        }
    }

    pub fn live() -> Self {
        let mut replay = Self::new();
        replay.scenario.live();
        replay
    }

    pub fn of(objects: impl IntoIterator<Item = Value>) -> Self {
        Self::new().then(objects).end()
    }

    pub fn then(self, objects: impl IntoIterator<Item = Value>) -> Self {
        objects.into_iter().fold(self, Self::store)
    }

    pub fn store(mut self, object: Value) -> Self {
        if object["kind"] == "ClusterServiceVersion" {
            self.csvs.insert(namespaced_name(&object), object.clone());
        }
        self.scenario.given(object);
        self.judge(Occasion::Changed)
    }

    pub fn delete(mut self, object: Value) -> Self {
        if object["kind"] == "ClusterServiceVersion" {
            self.csvs.remove(&namespaced_name(&object));
        }
        self.scenario.delete(object);
        self.judge(Occasion::Changed)
    }

    pub fn end(self) -> Self {
        self.judge(Occasion::EndOfInput)
    }

    fn judge(mut self, occasion: Occasion) -> Self {
        self.undecided.clear();
        for (name, csv) in self.csvs.iter().rev() {
            let outcome = self.scenario.again(occasion, csv);
            assert_eq!(outcome.failure, None);
            for (_, key) in outcome.withdrawn {
                self.bypasses.remove(&(name.clone(), key));
            }
            for finding in outcome.findings {
                self.bypasses.insert((name.clone(), finding.key.clone()), finding);
            }
            self.undecided.extend(outcome.undecided.into_iter().map(|(_, reason)| reason));
        }
        self
    }

    /// `proven`, `likely`, `undecided` or `clean`.
    pub fn verdict(&self) -> &str {
        match self.bypasses.values().next() {
            Some(finding) => finding.data["certainty"].as_str().unwrap(),
            None if self.undecided.is_empty() => "clean",
            None => "undecided",
        }
    }
}

fn namespaced_name(object: &Value) -> String {
    format!("{}/{}", object["metadata"]["namespace"], object["metadata"]["name"])
}
