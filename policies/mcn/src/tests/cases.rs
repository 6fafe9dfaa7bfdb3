//! Watch streams with known verdicts.

use std::collections::BTreeMap;

use plimsoll_sdk::Occasion;
use serde_json::Value;

use super::fixtures::{FindingStore, scenario};

#[test]
fn every_case_gets_its_verdict() {
    for line in include_str!("../../../../tests/data/mcn.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let mut scenario = scenario();
        let mut findings = FindingStore::default();
        let mut mcns = BTreeMap::new();
        for event in case["events"].as_array().unwrap() {
            let object = event["object"].clone();
            let name = object["metadata"]["name"].to_string();
            if object["kind"] == "Node" {
                scenario.given(object);
                if let Some(mcn) = mcns.get(&name) {
                    findings.record(scenario.again(Occasion::DependencyChanged, mcn));
                }
            } else if event["type"] == "DELETED" {
                mcns.remove(&name);
                findings.record(scenario.delete(object));
            } else {
                mcns.insert(name, object.clone());
                findings.record(scenario.judge(object));
            }
        }
        let has_violation = !findings.0.is_empty();
        assert_eq!(has_violation, case["expect"]["violation"], "{}", case["name"]);
        if !has_violation {
            for mcn in mcns.values() {
                assert_eq!(scenario.again(Occasion::EndOfInput, mcn).findings, [], "{}", case["name"]);
            }
        }
    }
}
