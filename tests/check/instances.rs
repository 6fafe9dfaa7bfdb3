//! Instances, their matches and their parameters, with the example policies, over files.

use std::fs;

use plimsoll_testbed::example_policy;
use serde_json::{Value, json};

use crate::support::{CommandOutput, plimsoll, repository, run, write_objects};

const EXAMPLES: [&str; 4] = ["allowed-images", "default-requests", "required-labels", "unique-hosts"];

/// Checks objects with the examples that the configuration mentions.
fn check(config: &str, objects: &[Value]) -> CommandOutput {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plimsoll.yaml"), config).unwrap();
    let mut command = plimsoll();
    command.current_dir(&folder).args(["check", "-o", "json", "--no-bundled", "--config", "plimsoll.yaml"]);
    for name in EXAMPLES.into_iter().filter(|name| config.contains(name)) {
        command.args(["--policies", &example_policy(name)]);
    }
    if config.contains("guard") {
        command.arg("--policies").arg(repository("tests/subresource-policy/subresource-policy.wasm"));
    }
    run(command.arg(write_objects(&folder.path().join("objects.yaml"), objects)))
}

fn object(api_version: &str, kind: &str, namespace: &str, name: &str, labels: Value) -> Value {
    let namespace = Some(namespace).filter(|namespace| !namespace.is_empty());
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace, "name": name, "labels": labels}})
}

fn pod(namespace: &str, name: &str, labels: Value) -> Value {
    let mut pod = object("v1", "Pod", namespace, name, labels);
    pod["spec"] = json!({"containers": [{"name": "main", "image": "other.example/app"}]});
    pod
}

/// Each finding's policy and the name of its object.
fn found(output: &CommandOutput) -> Vec<String> {
    let report = output.json();
    let describe =
        |finding: &Value| [&finding["policy"], &finding["object"]["name"]].map(|part| part.as_str().unwrap()).join(" ");
    let mut found: Vec<_> = report["findings"].as_array().unwrap().iter().map(describe).collect();
    found.sort();
    found
}

#[test]
fn each_instance_has_its_own_match_parameters_mode_and_findings() {
    let config = "
instances:
  - name: shop
    policy: allowed-images
    match: {namespaces: [shop-*], excluded-namespaces: [shop-lab], namespace-selector: env=prod, label-selector: tier!=batch}
    parameters: {registries: [registry.example.com/]}
  - {name: everywhere, policy: allowed-images, mode: warn, match: {kinds: [Pod]}, parameters: {registries: [a.example]}}
  - {name: lenient, policy: allowed-images, parameters: {registries: [other.example]}}
";
    let mut objects = vec![pod("shop-a", "batch", json!({"tier": "batch"}))];
    for (namespace, env) in [("shop-a", "prod"), ("shop-b", "test"), ("shop-lab", "prod"), ("bank", "prod")] {
        objects.extend([
            object("v1", "Namespace", "", namespace, json!({"env": env})),
            pod(namespace, namespace, json!({})),
        ]);
    }
    let output = check(config, &objects);
    let everywhere = ["bank", "batch", "shop-a", "shop-b", "shop-lab"].map(|name| format!("everywhere {name}"));
    assert_eq!((output.code, found(&output)), (1, [&everywhere[..], &["shop shop-a".into()]].concat()));
    assert_eq!(output.each("findings", "severity").iter().filter(|severity| *severity == "error").count(), 1);
}

#[test]
fn a_namespace_selector_without_the_namespace_is_undecided() {
    let config = "instances: [{name: a, policy: allowed-images, match: {namespace-selector: env}, parameters: {registries: []}}]";
    let other = object("v1", "Namespace", "", "other", json!({}));
    for objects in [vec![pod("shop", "web", json!({}))], vec![pod("shop", "web", json!({})), other]] {
        let output = check(config, &objects);
        assert!(output.code == 3 && output.each("undecided", "reason")[0].contains("Namespace"), "{}", output.stdout);
    }
}

#[test]
fn a_wildcard_judges_every_kind_but_secrets_unless_the_match_names_some() {
    let objects = [
        object("v1", "ConfigMap", "shop", "map", json!({})),
        object("v1", "Secret", "shop", "secret", json!({})),
        object("v1", "Service", "shop", "labelled", json!({"owner": "a"})),
        object("apps/v1", "Deployment", "shop", "web", json!({})),
        object("example.com/v1", "Octopus", "", "custom", json!({})),
    ];
    for (kinds, expected) in [
        ("null", &["custom", "map", "web"][..]),
        ("[Deployment, Octopus.example.com]", &["custom", "web"]),
        ("['*.apps', 'S*']", &["web"]),
    ] {
        let config = format!(
            "instances: [{{name: a, policy: required-labels, match: {{kinds: {kinds}}}, parameters: {{labels: [owner]}}}}]"
        );
        let expected: Vec<_> = expected.iter().map(|name| format!("a {name}")).collect();
        assert_eq!(found(&check(&config, &objects)), expected, "{kinds}");
    }
}

#[test]
fn the_pod_template_of_every_workload_is_reached_where_it_is() {
    let template = json!({"spec": pod("", "", json!({}))["spec"]});
    let workload = |api_version, kind, spec| {
        let mut workload = object(api_version, kind, "shop", &kind.to_lowercase(), json!({}));
        workload["spec"] = spec;
        workload
    };
    let mut generated = workload("apps/v1", "ReplicaSet", json!({"template": template}));
    generated["metadata"]["ownerReferences"] = json!([{"kind": "Deployment", "controller": true}]);
    let objects = [
        workload("batch/v1", "CronJob", json!({"jobTemplate": {"spec": {"template": template}}})),
        workload("apps/v1", "Deployment", json!({"template": template})),
        pod("shop", "pod", json!({})),
        generated,
    ];
    let output = check("policies: {allowed-images: {parameters: {registries: [other.exam]}}}", &objects);
    let paths =
        ["/spec/jobTemplate/spec/template", "/spec/template", ""].map(|path| format!("{path}/spec/containers/0/image"));
    assert_eq!(output.each("findings", "path"), paths);
}

#[test]
fn an_indexed_lookup_finds_a_host_in_any_namespace() {
    let ingress = |namespace: &str, hosts: &[&str]| {
        let mut ingress = object("networking.k8s.io/v1", "Ingress", namespace, namespace, json!({}));
        ingress["spec"]["rules"] = hosts.iter().map(|host| json!({"host": host})).collect();
        ingress
    };
    let objects = [ingress("a", &["x", "y"]), ingress("b", &["y"]), ingress("c", &["z", "z"])];
    let output = check("instances: [{name: hosts, policy: unique-hosts, match: {namespaces: [a, c]}}]", &objects);
    assert_eq!(found(&output), ["hosts a"]);
}

#[test]
fn a_bad_instance_is_one_error_at_its_line_and_the_others_still_judge() {
    let good = "{name: good, policy: allowed-images, parameters: {registries: []}}";
    for (bad, cause) in [
        ("name: a, policy: allowed-images, parameters: {registries: a.example}", "`registries` cannot be `a.example`"),
        ("name: a, policy: allowed-images, parameters: {registry: []}", "did you mean `registries`?"),
        ("name: a, policy: allowed-images", "needs the parameter `registries`"),
        ("name: a, policy: allowed-image", "did you mean `allowed-images`?"),
        ("name: good, policy: unique-hosts", "has that name"),
        ("name: A_b, policy: unique-hosts", "lower-case"),
        ("name: a, policy: unique-hosts, match: {kinds: [Pod]}", "judges only Ingress"),
        ("name: a, policy: unique-hosts, match: {namespaces: []}", "nothing would match"),
        ("name: a, policy: unique-hosts, match: {namespaces: ['a,b']}", "neither a namespace nor a pattern"),
        ("name: a, policy: unique-hosts, match: {label-selector: a=b/c}", "no label can have"),
        (
            "name: a, policy: required-labels, match: {kinds: [Secret]}, parameters: {labels: []}",
            "no policy may be shown",
        ),
    ] {
        let output = check(&format!("instances:\n  - {good}\n  - {{{bad}}}\n"), &[pod("shop", "web", json!({}))]);
        let errors = output.json()["errors"].take();
        assert_eq!(
            (output.code, errors.as_array().unwrap().len(), found(&output)),
            (2, 1, vec!["good web".into()]),
            "{bad}"
        );
        assert!(errors[0]["message"].as_str().unwrap().contains(cause) && errors[0]["source"]["line"] == 3, "{errors}");
    }
}

#[test]
fn a_policy_that_lacks_its_parameter_says_so() {
    let output = check("# allowed-images", &[pod("shop", "web", json!({}))]);
    assert!(
        output.code == 3 && output.each("notices", "message")[0].contains("does not run without"),
        "{}",
        output.stdout
    );
}

#[test]
fn two_findings_with_one_key_are_both_kept() {
    let objects = [
        object("v1", "Namespace", "", "shop", json!({"frozen": ""})),
        object("v1", "ConfigMap", "shop", "a", json!({})),
    ];
    let output = check("# guard", &objects);
    assert_eq!(output.each("findings", "message"), ["the namespace is frozen", "and it stays so"]);
}

#[test]
fn objects_that_share_a_generated_name_are_each_judged() {
    let config = "instances: [{name: a, policy: allowed-images, parameters: {registries: [good.example/]}}]";
    let pods = ["bad.example/app", "good.example/app"].map(|image| {
        json!({
            "apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop", "generateName": "run-"},
            "spec": {"containers": [{"name": "main", "image": image}]},
        })
    });
    let found = found(&check(config, &pods));
    assert!(matches!(&found[..], [only] if only.starts_with("a run-")), "{found:?}");
}

#[test]
fn a_job_of_an_unknown_controller_is_judged_and_a_stored_one_gets_no_fix() {
    let mut job = object("batch/v1", "Job", "shop", "run", json!({}));
    job["metadata"]["ownerReferences"] = json!([{"kind": "Workflow", "controller": true}]);
    job["spec"] = json!({"template": {"spec": {"containers": [{"name": "main", "image": "app"}]}}});
    let has_fix = |job: &Value| {
        let output = check("policies: {default-requests: {}}", std::slice::from_ref(job));
        assert_eq!(found(&output), ["default-requests run"]);
        output.json()["findings"].to_string().contains("the default requests")
    };
    assert!(has_fix(&job));
    job["metadata"]["resourceVersion"] = "7".into();
    assert!(!has_fix(&job));
}

#[test]
fn a_match_that_excludes_all_its_namespaces_is_refused() {
    let config =
        "instances: [{name: a, policy: unique-hosts, match: {namespaces: [shop-a], excluded-namespaces: [shop-*]}}]";
    let output = check(config, &[pod("shop-a", "web", json!({}))]);
    assert_eq!(output.code, 2);
    assert!(output.json().to_string().contains("excludes all the `namespaces`"));
}
