//! Dry-run evictions on a real API server, whose disruption controller wrote the statuses.

use std::collections::BTreeSet;

use eviction::Budget;
use plimsoll_sdk::{Outcome, testing::Scenario};
use serde_json::{Value, json};

use super::{fixtures::*, in_the_way};

/// Runs each case with its budgets as stored, and again as manifests that have no status.
fn assert_all_cases(judge: impl Fn(Vec<Value>, &[Value]) -> Vec<Outcome>) {
    let lines = include_str!("../../../../../tests/data/drain.jsonl").lines();
    let cases: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len(), 200);
    for case in cases {
        let objects = case["objects"].as_array().unwrap().iter().cloned();
        let (stored, rest): (Vec<_>, Vec<_>) = objects.partition(|object| object["kind"] == "PodDisruptionBudget");
        let proposed: Vec<_> = stored.iter().cloned().map(manifest).collect();
        for (form, budgets) in [("stored", stored), ("proposed", proposed)] {
            let outcomes = judge([&rest[..], &budgets].concat(), &budgets);
            for outcome in &outcomes {
                assert_eq!((&outcome.failure, &outcome.undecided), (&None, &vec![]), "{} {form}", case["name"]);
            }
            let findings = outcomes.iter().flat_map(|outcome| &outcome.findings);
            let pods = findings.flat_map(|finding| finding.data["pods"].as_array().unwrap());
            let pods: BTreeSet<_> = pods.filter_map(Value::as_str).collect();
            assert_eq!(json!(pods), case["upstream"]["blocked"], "{} {form}", case["name"]);
        }
    }
}

fn with_nodes(mut scenario: Scenario) -> Scenario {
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "worker-0", "resourceVersion": "1"}});
    scenario.given(node).listed::<Budget>();
    scenario
}

#[test]
fn the_budgets_name_the_pods_that_were_refused() {
    assert_all_cases(|objects, budgets| {
        let mut scenario = with_nodes(files(objects));
        budgets.iter().map(|budget| scenario.judge(budget.clone())).collect()
    });
}

#[test]
fn a_plan_that_drains_every_node_names_the_same_pods() {
    assert_all_cases(|objects, _| vec![with_nodes(in_the_way::rollout(objects)).survey()]);
}
