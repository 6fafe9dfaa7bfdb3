//! A workload called `web` in the namespace `shop`, and ways to judge its budget.

use eviction::{Budget, DaemonSet, Deployment, Pod, ReplicaSet, ReplicationController, StatefulSet};
use plimsoll_sdk::{Occasion, Outcome, Severity, Time, testing::Scenario};
use serde_json::{Value, json};

pub fn time(minute: u32) -> Value {
    json!(format!("2026-03-01T{:02}:{:02}:00Z", minute / 60, minute % 60))
}

pub fn clock(minute: u32) -> Time {
    serde_json::from_value(time(minute)).unwrap()
}

/// Merges `patch` into `object`. A null removes a field.
pub fn with(mut object: Value, patch: Value) -> Value {
    let (Some(fields), Value::Object(changes)) = (object.as_object_mut(), &patch) else { return patch };
    for (key, change) in changes {
        let merged = with(fields.remove(key).unwrap_or_default(), change.clone());
        if !merged.is_null() {
            fields.insert(key.clone(), merged);
        }
    }
    object
}

fn stored(api_version: &str, kind: &str, name: &str) -> Value {
    let metadata = json!({"name": name, "namespace": "shop", "uid": format!("{kind}-{name}"), "resourceVersion": "1"});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata})
}

pub fn manifest(object: Value) -> Value {
    with(object, json!({"metadata": {"uid": null, "resourceVersion": null, "generation": null}, "status": null}))
}

pub fn owned_by(object: Value, owner: &Value) -> Value {
    let reference = json!({
        "apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": true,
        "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"],
    });
    with(object, json!({"metadata": {"ownerReferences": [reference]}}))
}

pub fn workload(kind: &str, name: &str, replicas: u32) -> Value {
    let api_version = match kind {
        "ReplicationController" => "v1",
        "Job" => "batch/v1",
        "Database" => "example.com/v1",
        _ => "apps/v1",
    };
    let spec = json!({"replicas": replicas, "template": {"metadata": {"labels": {"app": "web"}}}});
    with(stored(api_version, kind, name), json!({"spec": spec}))
}

/// `web-N`, Ready on `worker-N`, with no owner.
pub fn pod(number: usize) -> Value {
    let fields = json!({
        "metadata": {"labels": {"app": "web"}},
        "spec": {"nodeName": format!("worker-{number}")},
        "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    });
    with(stored("v1", "Pod", &format!("web-{number}")), fields)
}

pub fn unready(pod: Value) -> Value {
    with(pod, json!({"status": {"conditions": [{"type": "Ready", "status": "False"}]}}))
}

/// A StatefulSet, and this many Ready Pods of it.
pub fn stateful_set(replicas: u32, pods: usize) -> Vec<Value> {
    let owner = workload("StatefulSet", "web", replicas);
    (0..pods).map(|number| owned_by(pod(number), &owner)).chain([owner.clone()]).collect()
}

/// A manifest that selects the Pods of `web`.
pub fn proposal(spec: Value) -> Value {
    let spec = with(json!({"selector": {"matchLabels": {"app": "web"}}}), spec);
    manifest(with(stored("policy/v1", "PodDisruptionBudget", "web"), json!({"spec": spec})))
}

/// A stored budget whose status last changed at minute 0.
pub fn budget(spec: Value, [expected, desired, healthy]: [i64; 3]) -> Value {
    let allowed = if expected > 0 { (healthy - desired).max(0) } else { 0 };
    let condition = json!({
        "type": "DisruptionAllowed", "status": if allowed > 0 { "True" } else { "False" },
        "lastTransitionTime": time(0),
    });
    let status = json!({
        "observedGeneration": 1, "expectedPods": expected, "desiredHealthy": desired, "currentHealthy": healthy,
        "disruptionsAllowed": allowed, "conditions": [condition],
    });
    with(proposal(spec), json!({"metadata": {"resourceVersion": "1", "generation": 1}, "status": status}))
}

pub fn named(object: Value, name: &str) -> Value {
    with(object, json!({"metadata": {"name": name}}))
}

pub fn infrastructure(topology: &str) -> Value {
    json!({
        "apiVersion": "config.openshift.io/v1", "kind": "Infrastructure",
        "metadata": {"name": "cluster", "resourceVersion": "1"}, "status": {"controlPlaneTopology": topology},
    })
}

/// Files that hold only these objects.
pub fn files(objects: impl IntoIterator<Item = Value>) -> Scenario {
    let mut scenario = Scenario::new(crate::policy());
    for object in objects {
        scenario.given(object);
    }
    scenario
}

/// A cluster in which every kind can be read.
pub fn cluster(objects: impl IntoIterator<Item = Value>) -> Scenario {
    let mut scenario = files([infrastructure("HighlyAvailable")].into_iter().chain(objects));
    scenario.live().listed::<Budget>().listed::<Pod>().listed::<Deployment>().listed::<ReplicaSet>();
    scenario.listed::<StatefulSet>().listed::<ReplicationController>().listed::<DaemonSet>();
    scenario
}

/// Judges a budget that is laid over the stored one, if there is one.
pub fn plan(scenario: &mut Scenario, proposal: Value) -> Outcome {
    let proposal = with(proposal, json!({"metadata": {"resourceVersion": null}}));
    scenario.propose(proposal.clone());
    scenario.again(Occasion::Seen, &proposal)
}

/// Each finding on a line, such as `warning no-spare shop/web-0`, and then `undecided` for each such verdict.
pub fn verdicts(outcome: Outcome) -> Vec<String> {
    assert_eq!(outcome.failure, None);
    let findings = outcome.findings.iter().map(|finding| {
        let severity = if finding.severity == Severity::Warning { "warning" } else { "note" };
        let pods = finding.data["pods"].as_array().unwrap().iter().filter_map(Value::as_str);
        Vec::from_iter([severity].into_iter().chain(finding.data["cause"].as_str()).chain(pods)).join(" ")
    });
    findings.chain(outcome.undecided.iter().map(|_| "undecided".into())).collect()
}
