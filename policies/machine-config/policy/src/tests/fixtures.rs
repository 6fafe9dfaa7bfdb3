//! A small cluster whose stored sources merge to its stored rendered configs.

use eviction::Budget;
use plimsoll_sdk::{Finding, Outcome, testing::Scenario};
pub use serde_json::{Value, json};

pub use crate::kinds::ROLE;
use crate::policy;

pub const GROUP: &str = "machineconfiguration.openshift.io";
pub const CHRONY: &str = "/etc/chrony.conf";
pub const REGISTRIES: &str = "/etc/containers/registries.conf";

pub fn object(group: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": format!("{group}/v1"), "kind": kind, "metadata": {"name": name}, "spec": spec})
}

pub fn stored(mut object: Value) -> Value {
    object["metadata"]["resourceVersion"] = "1".into();
    object
}

/// Sets the value at a JSON Pointer, whose parents are made as needed.
pub fn set(mut object: Value, pointer: &str, value: impl Into<Value>) -> Value {
    *pointer.split('/').skip(1).fold(&mut object, |parent, key| &mut parent[key.replace("~1", "/")]) = value.into();
    object
}

pub fn annotation(name: &str) -> String {
    format!("/metadata/annotations/{GROUP}~1{name}")
}

pub fn file(path: &str, text: &str) -> Value {
    let escaped: String = text.bytes().map(|byte| format!("%{byte:02X}")).collect();
    json!({"path": path, "mode": 420, "overwrite": true, "contents": {"source": format!("data:,{escaped}")}})
}

pub fn files(files: impl Into<Vec<Value>>) -> Value {
    json!({"config": {"ignition": {"version": "3.2.0"}, "storage": {"files": files.into()}}})
}

pub fn config(name: &str, role: &str, spec: Value) -> Value {
    set(object(GROUP, "MachineConfig", name, spec), "/metadata/labels", json!({ROLE: role}))
}

pub fn chrony(role: &str) -> Value {
    config(&format!("99-{role}-chrony"), role, files([file(CHRONY, "pool ntp.example.com iburst\n")]))
}

/// The files of `00-ROLE`.
pub fn base() -> Vec<Value> {
    vec![file("/etc/motd", "hello\n"), file(REGISTRIES, "unqualified-search-registries = ['docker.io']\n")]
}

pub fn template(role: &str) -> Value {
    stored(set(config(&format!("00-{role}"), role, files(base())), &annotation("generated-by-controller-version"), "1"))
}

pub fn rendered(name: &str, contents: Vec<Value>) -> Value {
    stored(object(GROUP, "MachineConfig", name, set(files(contents), "/osImageURL", "os")))
}

pub fn pool_manifest(name: &str, roles: &[&str]) -> Value {
    let spec = json!({
        "machineConfigSelector": {"matchExpressions": [{"key": ROLE, "operator": "In", "values": roles}]},
        "nodeSelector": {"matchLabels": {format!("node-role.kubernetes.io/{name}"): ""}},
    });
    object(GROUP, "MachineConfigPool", name, spec)
}

pub fn pool(name: &str, size: usize) -> Value {
    let is_built_in = matches!(name, "master" | "worker");
    let mut pool = stored(pool_manifest(name, &[if is_built_in { name } else { "worker" }, name]));
    let label = if is_built_in { format!("{GROUP}/mco-built-in") } else { "custom".into() };
    pool["metadata"]["labels"] = json!({label: "", "pool": name});
    pool["spec"]["configuration"] = json!({"name": format!("rendered-{name}-1")});
    pool["status"] = json!({"configuration": pool["spec"]["configuration"], "machineCount": size});
    pool
}

/// A ready Node that runs its pool's config. The pool is the part of its name before the dash.
pub fn node(name: &str) -> Value {
    let (pool, _) = name.split_once('-').unwrap();
    let config = format!("rendered-{pool}-1");
    let annotations = [("currentConfig", &*config), ("desiredConfig", &config), ("state", "Done")];
    let metadata = json!({
        "name": name,
        "labels": {format!("node-role.kubernetes.io/{pool}"): ""},
        "annotations": Value::from_iter(annotations.map(|(key, value)| (format!("{GROUP}/{key}"), value))),
        "creationTimestamp": "2026-01-01T00:00:00Z",
    });
    let status = json!({"conditions": [{"type": "Ready", "status": "True"}]});
    stored(json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status}))
}

pub fn with_role(node: Value, role: &str) -> Value {
    set(node, &format!("/metadata/labels/node-role.kubernetes.io~1{role}"), "")
}

pub fn version(release: &str) -> Value {
    stored(set(
        object("config.openshift.io", "ClusterVersion", "version", json!({})),
        "/status/desired/version",
        release,
    ))
}

pub fn settings(spec: Value) -> Value {
    stored(object("operator.openshift.io", "MachineConfiguration", "cluster", spec))
}

/// A cluster of 4.22 with one master and two workers.
pub fn objects() -> Vec<Value> {
    let controller =
        object(GROUP, "ControllerConfig", "machine-config-controller", json!({"baseOSContainerImage": "os"}));
    let mut objects = vec![version("4.22.0"), stored(controller), settings(json!({}))];
    for (role, size) in [("master", 1), ("worker", 2)] {
        objects.extend([pool(role, size), template(role), rendered(&format!("rendered-{role}-1"), base())]);
        objects.extend((0..size).map(|number| node(&format!("{role}-{number}"))));
    }
    objects
}

pub fn scenario(objects: impl IntoIterator<Item = Value>) -> Scenario {
    let mut scenario = Scenario::new(policy());
    for object in objects {
        scenario.given(object);
    }
    scenario.listed::<Budget>();
    scenario
}

/// The usual cluster, in which these objects are added or replace others.
pub fn cluster(others: impl IntoIterator<Item = Value>) -> Scenario {
    scenario(objects().into_iter().chain(others))
}

/// The usual cluster without the objects that have this kind or name.
pub fn cluster_without(word: &str) -> Scenario {
    scenario(objects().into_iter().filter(|object| object["kind"] != word && object["metadata"]["name"] != word))
}

/// The objects of a custom pool with one Node.
pub fn custom_pool(name: &str) -> [Value; 3] {
    [pool(name, 1), rendered(&format!("rendered-{name}-1"), base()), with_role(node(&format!("{name}-0")), "worker")]
}

/// The only finding of an outcome that is decided.
#[track_caller]
pub fn only(mut outcome: Outcome) -> Finding {
    assert!(outcome.failure.is_none() && outcome.undecided.is_empty() && outcome.findings.len() == 1, "{outcome:#?}");
    outcome.findings.remove(0)
}

#[track_caller]
pub fn assert_clean(outcome: Outcome) {
    assert!(outcome.failure.is_none() && outcome.undecided.is_empty() && outcome.findings.is_empty(), "{outcome:#?}");
}

#[track_caller]
pub fn assert_undecided(outcome: &Outcome, words: &str) {
    assert!(outcome.undecided.iter().any(|(_, reason)| reason.contains(words)), "{outcome:#?}");
}

pub fn says(finding: &Finding, words: &str) -> bool {
    format!("{finding:?}").contains(words)
}
