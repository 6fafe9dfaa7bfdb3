mod delays;
mod failures;

use plimsoll_sdk::{Finding, testing::Scenario};
use serde_json::{Value, json};

const OLD: &str = "rendered-worker-0a";
const NEW: &str = "rendered-worker-0b";

fn time(minute: u32) -> String {
    format!("2026-03-01T{:02}:{:02}:00Z", minute / 60, minute % 60)
}

fn condition(kind: &str, status: &str, message: &str, minute: u32) -> Value {
    json!({"type": kind, "status": status, "message": message, "lastTransitionTime": time(minute)})
}

/// Three nodes, of which one is up to date, since minute 0.
fn pool() -> Value {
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
fn node(name: &str, annotations: &[(&str, &str)]) -> Value {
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

fn mcn(name: &str, conditions: &[Value]) -> Value {
    json!({
        "apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigNode", "metadata": {"name": name},
        "spec": {"pool": {"name": "worker"}}, "status": {"conditions": conditions},
    })
}

fn with(mut object: Value, path: &str, value: Value) -> Value {
    *path.split('/').skip(1).fold(&mut object, |object, key| &mut object[key]) = value;
    object
}

fn cluster(minute: u32, objects: impl IntoIterator<Item = Value>) -> Scenario {
    let mut scenario = Scenario::new(crate::policy());
    objects.into_iter().fold(scenario.at(time(minute).parse().unwrap()), Scenario::given);
    scenario
}

fn findings(minute: u32, objects: impl IntoIterator<Item = Value>) -> Vec<Finding> {
    let outcome = cluster(minute, objects).survey();
    assert_eq!((outcome.failure, outcome.undecided), (None, vec![]));
    outcome.findings
}

/// Each finding's cause and nodes.
fn causes(minute: u32, objects: impl IntoIterator<Item = Value>) -> Value {
    findings(minute, objects).iter().map(|finding| json!([finding.data["cause"], finding.data["nodes"]])).collect()
}

#[test]
fn a_paused_pool_is_reported_only_with_an_update_waiting() {
    let paused = with(pool(), "/spec/paused", json!(true));
    assert_eq!(
        findings(0, [paused.clone()])[0].message,
        format!("pool `worker` is paused, which keeps 2 of its 3 nodes from `{NEW}`")
    );
    let counted = with(paused.clone(), "/status/updatedMachineCount", json!(3));
    assert_eq!(findings(0, [counted.clone()])[0].data["waiting"], 3);
    assert_eq!(findings(0, [with(counted, "/status/configuration/name", json!(NEW))]), []);
    assert_eq!(findings(0, [with(paused.clone(), "/status/machineCount", json!(0))]), []);
    assert_eq!(findings(0, [with(paused, "/status", json!({}))]), []);
}

#[test]
fn a_kind_that_cannot_be_read_matters_only_if_it_was_needed() {
    use plimsoll_sdk::Cause::{Failed, Forbidden};

    use crate::kinds::{Mcn, Node, Pool};
    assert!(cluster(0, [pool()]).unknown::<Node>(Forbidden).unknown::<Mcn>(Forbidden).survey().is_clean());
    assert_eq!(cluster(0, [pool()]).unknown::<Node>(Failed).survey().undecided.len(), 1);
    assert_eq!(cluster(0, [node("a", &[])]).unknown::<Pool>(Forbidden).survey().undecided.len(), 1);
}
