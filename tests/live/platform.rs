//! What the tests of a platform team's own policies share.

use plimsoll_testbed::{Installation, Replica, Reply, collection_of, eventually, example_policy, program};
use serde_json::json;

use super::*;

/// The chart with no bundled policy and a registration that the leader keeps, and one replica that has these components.
pub fn managed<'a>(cluster: &'a Cluster, components: &[&str], config: &str) -> (Installation<'a>, Replica) {
    let installation = install(cluster, &[]);
    let read = |name: &&str| match *name {
        "guard" => fs::read(repository("tests/subresource-policy/subresource-policy.wasm")).unwrap(),
        example => fs::read(example_policy(example)).unwrap(),
    };
    let names: Vec<_> = components.iter().map(|name| format!("{name}.wasm")).collect();
    installation.policies.project(&Vec::from_iter(names.iter().map(String::as_str).zip(components.iter().map(read))));
    installation.config.project(&[("plimsoll.yaml", config.into())]);
    let replica = installation.replica("plimsoll-0", &[]);
    installation.apply_registration(&replica);
    (installation, replica)
}

/// A busy test machine must not look like an outage.
pub fn install<'a>(cluster: &'a Cluster, values: &[&str]) -> Installation<'a> {
    let own = ["--set=webhook.managed=true,webhook.timeoutSeconds=20,extraArgs={--no-bundled},needs.format=1"];
    Installation::new(cluster, plimsoll(), &[&own, values].concat())
}

/// Runs the commands that a policy's state gives, which grant it the reads that it lacks.
pub fn grant_what_is_missing(cluster: &Cluster, replica: &Replica, policy: &str) {
    let reason = replica.process.until("it names the missing rights", || {
        let reasons = replica.policy(policy)?["reasons"].take();
        let reasons = reasons.as_array()?;
        let is_waiting = reasons.iter().any(|reason| text(reason).contains("has not arrived yet"));
        reasons.iter().map(text).find(|reason| reason.contains("oc create") && !is_waiting).map(String::from)
    });
    for command in reason.split('`').filter_map(|quoted| quoted.strip_prefix("oc ")) {
        CommandOutput::from(cluster.command(&program("oc").unwrap()).args(command.split(' '))).exits(0);
    }
    replica.process.until("it is synced", || (replica.policy(policy)?["synced"] == true).then_some(()));
}

/// Creates a namespace with these labels, or relabels it, and the service account that its Pods need.
pub fn namespace(cluster: &Cluster, name: &str, labels: Value) {
    cluster
        .api
        .apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}))
        .ok();
    cluster.api.post(&format!("/api/v1/namespaces/{name}/serviceaccounts"), &json!({"metadata": {"name": "default"}}));
}

pub fn pod(namespace: &str, image: &str) -> Value {
    let spec = json!({"containers": [{"name": "main", "image": image}]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": namespace, "name": "web"}, "spec": spec})
}

pub fn ingress(namespace: &str, name: &str, host: &str) -> Value {
    let metadata = json!({"namespace": namespace, "name": name});
    json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": metadata, "spec": {"rules": [{"host": host}]}})
}

/// Asks to create an object, and stores nothing.
pub fn rehearse(cluster: &Cluster, object: &Value) -> Reply {
    cluster.api.post(&format!("{}?dryRun=All", collection_of(object)), object)
}

#[track_caller]
pub fn wait_for_denial(cluster: &Cluster, object: &Value, rule: &str) {
    eventually(&format!("{rule} denies"), || rehearse(cluster, object).is_denied_by(rule));
}
