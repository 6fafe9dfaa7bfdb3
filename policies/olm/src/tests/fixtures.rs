//! The objects of an upgrade from `v1` to `v2`.

use serde_json::{Value, json};

pub fn time(second: u32) -> String {
    format!("2026-03-01T10:{:02}:{:02}Z", second / 60, second % 60)
}

pub fn csv(name: &str, replaces: &str, phase: &str) -> Value {
    json!({
        "apiVersion": "operators.coreos.com/v1alpha1",
        "kind": "ClusterServiceVersion",
        "metadata": {"name": name, "namespace": "ledger", "uid": name},
        "spec": {"replaces": replaces},
        "status": {"phase": phase},
    })
}

pub fn old() -> Value {
    csv("v1", "", "Replacing")
}

pub fn pending() -> Value {
    csv("v2", "v1", "Pending")
}

/// The new CSV, having reached InstallReady at this second.
pub fn installing(phase: &str, second: u32) -> Value {
    let mut new = csv("v2", "v1", phase);
    new["status"]["conditions"] = json!([{"phase": "InstallReady", "lastTransitionTime": time(second)}]);
    new
}

/// The old CSV's gate, on which the operator wrote this status at this second, acknowledged.
pub fn gate(generation: i64, status: &str, second: u32) -> Value {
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

pub fn at_revision(revision: usize, mut object: Value) -> Value {
    object["metadata"]["resourceVersion"] = json!(revision.to_string());
    object
}
