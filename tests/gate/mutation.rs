//! `/mutate`, with more than one fix and more than one policy.

use std::fs;

use base64::{Engine, engine::general_purpose::STANDARD};
use plimsoll_testbed::example_policy;
use serde_json::{Value, json};

use crate::server::*;

fn serve(config: &str) -> (Server, ServeDir) {
    let dir = ServeDir::new(config);
    fs::copy(example_policy("default-requests"), dir.path("policies/default-requests.wasm")).unwrap();
    (dir.serve(&[]), dir)
}

/// The CPU that each of two containers requests once a user has created their Pod.
fn requests(server: &Server, user: &str) -> Vec<Value> {
    let containers = ["a", "b"].map(|name| json!({"name": name, "image": "app"}));
    let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop", "name": "web"}, "spec": {"containers": containers}});
    let mut review = create_review(&pod);
    review["request"]["userInfo"]["username"] = user.into();
    if let Some(patch) = server.review("/mutate?timeout=30s", &review)["patch"].as_str() {
        let patch: json_patch::Patch = serde_json::from_slice(&STANDARD.decode(patch).unwrap()).unwrap();
        json_patch::patch(&mut pod, &patch).unwrap();
    }
    pod["spec"]["containers"].as_array().unwrap().iter().map(|it| it["resources"]["requests"]["cpu"].clone()).collect()
}

#[test]
fn every_fix_is_applied_and_the_next_policy_sees_what_the_last_one_left() {
    let instance = |name, cpu| {
        format!("{{name: {name}, policy: default-requests, mutate: true, parameters: {{requests: {{cpu: {cpu}}}}}}}")
    };
    let (server, _dir) = serve(&format!("instances: [{}, {}]", instance("first", "1m"), instance("second", "2m")));
    assert_eq!(requests(&server, "admin"), ["1m", "1m"]);
}

#[test]
fn a_service_account_is_mutated_only_on_request_and_a_node_never() {
    let account = "system:serviceaccount:argocd:controller";
    let (server, dir) = serve("policies: {default-requests: {mutate: true}}");
    assert_eq!(requests(&server, account), [Value::Null, Value::Null]);
    dir.put("plimsoll.yaml", "policies: {default-requests: {mutate: true, mutate-service-accounts: true}}");
    eventually("it is mutated", || requests(&server, account) == ["100m", "100m"]);
    assert_eq!(requests(&server, "system:node:worker-0"), [Value::Null, Value::Null]);
}
