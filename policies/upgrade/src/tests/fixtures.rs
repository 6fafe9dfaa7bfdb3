//! Objects for the tests, and ways to judge them.

use plimsoll_sdk::{Finding, testing::Scenario};
use serde_json::{Value, json};

pub fn time(minute: u32) -> String {
    format!("2026-03-01T10:{minute:02}:00Z")
}

pub fn condition(kind: &str, status: &str, message: &str) -> Value {
    json!({"type": kind, "status": status, "message": message, "lastTransitionTime": time(0)})
}

pub fn olm(kind: &str, name: &str, spec: Value, status: Value) -> Value {
    let version = if kind == "OperatorCondition" { "v2" } else { "v1alpha1" };
    json!({
        "apiVersion": format!("operators.coreos.com/{version}"), "kind": kind,
        "metadata": {"name": name, "namespace": "ledger", "generation": 3, "creationTimestamp": time(0)},
        "spec": spec, "status": status,
    })
}

pub fn scenario() -> Scenario {
    Scenario::new(crate::policy())
}

pub fn at(minute: u32) -> Scenario {
    let mut scenario = scenario();
    scenario.at(time(minute).parse().unwrap());
    scenario
}

/// Loads the objects, then judges each.
pub fn findings(scenario: &mut Scenario, objects: &[Value]) -> Vec<Finding> {
    let scenario = objects.iter().cloned().fold(scenario, Scenario::given);
    let judge = |object: &Value| {
        let outcome = scenario.judge(object.clone());
        assert_eq!((outcome.failure, outcome.undecided), (None, vec![]));
        outcome.findings
    };
    objects.iter().flat_map(judge).collect()
}

/// One field of each finding's data.
pub fn each(field: &str, scenario: &mut Scenario, objects: &[Value]) -> Value {
    findings(scenario, objects).iter().map(|finding| finding.data[field].clone()).collect()
}
