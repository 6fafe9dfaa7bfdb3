//! Random Pods that the API server accepts.

use fastrand::Rng;
use serde_json::{Value, json};

/// The same seed gives the same Pods. Each field that a policy might read is left out of some.
pub fn random_pods(seed: u64, count: usize, namespace: &str) -> Vec<Value> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|index| pod(&mut rng, namespace, index)).collect()
}

fn pod(rng: &mut Rng, namespace: &str, index: usize) -> Value {
    let labels = some_of(rng, json!({"owner": ["ann", ""], "tier": ["web", "batch"]}));
    let mut spec = some_of(rng, json!({"hostPID": [true, false], "automountServiceAccountToken": [true, false]}));
    spec["securityContext"] = some_of(rng, json!({"runAsUser": [0, 1000, 2000], "fsGroup": [0, 1500]}));
    spec["containers"] = (0..rng.u8(1..4)).map(|number| container(rng, &format!("c{number}"))).collect();
    if rng.bool() {
        spec["initContainers"] = json!([container(rng, "init")]);
    }
    let metadata = json!({"namespace": namespace, "name": format!("pod-{index}"), "labels": labels});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
}

fn container(rng: &mut Rng, name: &str) -> Value {
    let registry = rng.choice(["registry.example.com/", "example.org:5000/", ""]).unwrap();
    let tag = rng.choice([":1.4", ":latest", ""]).unwrap();
    let context = json!({
        "runAsUser": [0, 1000, 1999, 3000],
        "privileged": [true, false],
        "capabilities": [{"add": ["NET_ADMIN"]}, {"drop": ["ALL"]}, {}],
    });
    let limits = json!({"memory": ["64Mi", "1Gi", "1100M", "2G", "1536Mi"], "cpu": ["100m", "1", "2500m"]});
    let optional = json!({
        "securityContext": [some_of(rng, context)],
        "resources": [{"limits": some_of(rng, limits)}],
        "ports": [[{"containerPort": 80}], [{"containerPort": 8080}, {"containerPort": 53, "protocol": "UDP"}]],
    });
    let mut container = some_of(rng, optional);
    container["name"] = name.into();
    container["image"] = format!("{registry}shop/web{tag}").into();
    container
}

/// Takes two in three of a map's keys, each with one of its values.
fn some_of(rng: &mut Rng, choices: Value) -> Value {
    let mut chosen = json!({});
    for (key, values) in choices.as_object().unwrap() {
        if rng.u8(..3) > 0 {
            chosen[key] = rng.choice(values.as_array().unwrap()).unwrap().clone();
        }
    }
    chosen
}
