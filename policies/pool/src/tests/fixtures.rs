//! A pool of three nodes in mid-update, and ways to survey it.

use plimsoll_sdk::{Finding, testing::Scenario};
use serde_json::{Value, json};

pub const OLD: &str = "rendered-worker-0a";
pub const NEW: &str = "rendered-worker-0b";

pub fn time(minute: u32) -> String {
    format!("2026-03-01T{:02}:{:02}:00Z", minute / 60, minute % 60)
}

pub fn condition(kind: &str, status: &str, message: &str, minute: u32) -> Value {
    json!({"type": kind, "status": status, "message": message, "lastTransitionTime": time(minute)})
}

/// Three nodes, of which one is up to date, since minute 0.
pub fn pool() -> Value {
    json!({
        "apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigPool", "metadata": {"name": "worker"},
        "spec": {"configuration": {"name": NEW}},
        "status": {
            "configuration": {"name": OLD}, "machineCount": 3, "updatedMachineCount": 1,
            "conditions": [condition("Updated", "False", "", 0)],
        },
    })
}

/// A ready Node in mid-update, but for these annotations.
pub fn node(name: &str, annotations: &[(&str, &str)]) -> Value {
    let all = [("currentConfig", OLD), ("desiredConfig", NEW), ("state", "Working")]
        .into_iter()
        .chain(annotations.iter().copied());
    let annotations: Value =
        all.map(|(key, value)| (format!("machineconfiguration.openshift.io/{key}"), value)).collect();
    json!({
        "apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "annotations": annotations},
        "status": {"conditions": [condition("Ready", "True", "", 0)]},
    })
}

/// A Node that has finished on a config.
pub fn idle(name: &str, config: &str) -> Value {
    node(name, &[("state", "Done"), ("currentConfig", config), ("desiredConfig", config)])
}

pub fn cordoned(node: Value) -> Value {
    with(node, "/spec/unschedulable", json!(true))
}

pub fn mcn(name: &str, conditions: &[Value]) -> Value {
    json!({
        "apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigNode", "metadata": {"name": name},
        "spec": {"pool": {"name": "worker"}}, "status": {"conditions": conditions},
    })
}

pub fn with(mut object: Value, path: &str, value: Value) -> Value {
    *path.split('/').skip(1).fold(&mut object, |object, key| &mut object[key]) = value;
    object
}

pub fn cluster(minute: u32, objects: impl IntoIterator<Item = Value>) -> Scenario {
    let mut scenario = Scenario::new(crate::policy());
    objects.into_iter().fold(scenario.at(time(minute).parse().unwrap()), Scenario::given);
    scenario
}

pub fn findings(minute: u32, objects: impl IntoIterator<Item = Value>) -> Vec<Finding> {
    let outcome = cluster(minute, objects).survey();
    assert_eq!((outcome.failure, outcome.undecided), (None, vec![]));
    outcome.findings
}

/// Each finding's cause and nodes.
pub fn causes(minute: u32, objects: impl IntoIterator<Item = Value>) -> Value {
    findings(minute, objects).iter().map(|finding| json!([finding.data["cause"], finding.data["nodes"]])).collect()
}
