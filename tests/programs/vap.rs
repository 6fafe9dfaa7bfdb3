//! What a ValidatingAdmissionPolicy means where there is no request. `tests/live/vap.rs` has the rest.

use serde_json::{Value, json};

use crate::folder::{Folder, check, object};

const GROUP: &str = "admissionregistration.k8s.io/v1";

/// A policy `p` on Deployments, and its binding.
fn policy(expression: &str, spec: Value, binding: Value) -> Vec<Value> {
    let rule = json!({"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["*"], "resources": ["deployments"]});
    let mut specs = [
        json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": expression}]}),
        json!({"policyName": "p", "validationActions": ["Deny"]}),
    ];
    json_patch::merge(&mut specs[0], &spec);
    json_patch::merge(&mut specs[1], &binding);
    let [policy, binding] = specs.map(|spec| json!({"spec": spec}));
    vec![
        object(GROUP, "ValidatingAdmissionPolicy", "p", policy),
        object(GROUP, "ValidatingAdmissionPolicyBinding", "b", binding),
    ]
}

fn plain(expression: &str) -> Vec<Value> {
    policy(expression, json!({}), json!({}))
}

fn deployment(spec: Value) -> Value {
    object("apps/v1", "Deployment", "shop/web", json!({"spec": spec}))
}

fn stored(mut object: Value) -> Value {
    object["metadata"]["resourceVersion"] = "1".into();
    object
}

#[test]
fn what_only_the_api_server_knows_is_undecided() {
    let bare = [deployment(json!({}))];
    check(&plain("request.userInfo.username == 'ann'"), &bare).ends(3, "there is no request");
    check(&plain("request.userInfo.username == 'ann' || object.metadata.name == 'web'"), &bare).ends(0, "");
    check(&plain("object.spec.replicas < 5"), &bare).ends(3, "the API server may fill in");
    check(&plain("namespaceObject.metadata.name == 'shop'"), &bare).ends(3, "Namespace");
    check(&plain("true"), &[object("apps/v1beta2", "Deployment", "shop/web", json!({}))]).ends(3, "v1beta2");
}

#[test]
fn an_expression_that_fails_goes_by_the_failure_policy() {
    let (expression, bare) = ("object.metadata.labels.owner != ''", [deployment(json!({}))]);
    check(&plain(expression), &bare).ends(1, "resulted in error: no such key: labels");
    check(&policy(expression, json!({"failurePolicy": "Ignore"}), json!({})), &bare).ends(0, "");
}

#[test]
fn parameters_come_with_the_policy_or_from_the_input() {
    let reference = json!({"paramRef": {"name": "limits", "parameterNotFoundAction": "Deny"}});
    let kind = json!({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}});
    let policies = policy("object.spec.replicas <= int(params.data.most)", kind, reference);
    let limits = |name, most| object("v1", "ConfigMap", name, json!({"data": {"most": most}}));
    let web = || deployment(json!({"replicas": 3}));
    check(&policies, &[web(), limits("shop/limits", "2")]).ends(1, "failed expression");
    check(&policies, &[web(), limits("shop/other", "2")]).ends(1, "no params found");
    check(&policies, &[web()]).ends(3, "ConfigMap");
    check(&[policies, vec![limits("shop/limits", "3")]].concat(), &[web()]).ends(0, "");
}

#[test]
fn a_custom_resource_is_matched_by_its_plural() {
    let rule = json!({"apiGroups": ["sea.example"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["fish-boxes"]});
    let policies = policy("false", json!({"matchConstraints": {"resourceRules": [rule]}}), json!({}));
    let objects = ["FishBox", "Net"].map(|kind| object("sea.example/v1", kind, &kind.to_lowercase(), json!({})));
    assert_eq!(check(&policies, &objects).found(), ["vap/p fishbox"]);
}

#[test]
fn a_plan_is_reviewed_as_its_updates_and_deletions() {
    let folder = Folder::new();
    let never_fewer = "oldObject == null || object != null && object.spec.replicas >= oldObject.spec.replicas";
    folder
        .write_all("policies.yaml", &plain(never_fewer))
        .write_all("cluster.yaml", &[stored(deployment(json!({"replicas": 3})))]);
    let plan = |change: &str| folder.run(&format!("plan --no-bundled --policies policies.yaml cluster.yaml {change}"));
    for (replicas, code) in [(2, 1), (4, 0)] {
        folder.write_all("change.yaml", &[deployment(json!({"replicas": replicas}))]);
        plan("-f change.yaml").ends(code, "");
    }
    plan("--delete deployment/web").ends(1, "it is the deletion that breaks the rule");
}
