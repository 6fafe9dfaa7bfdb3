//! The real API server and Plimsoll, given the same ValidatingAdmissionPolicies, say the same of random Pods.

use plimsoll_testbed::{Reply, eventually, parse_objects, random_pods};
use serde_json::json;

use super::{
    platform::{grant_what_is_missing, install, namespace, rehearse, wait_for_denial},
    *,
};

const GROUP: &str = "admissionregistration.k8s.io/v1";
const NAMESPACE: &str = "cel";
/// The API server sends only so much in warnings.
const EXPRESSIONS_AT_ONCE: usize = 30;

const POLICIES: &str = r#"
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: users}
  spec:
    paramKind: {apiVersion: v1, kind: ConfigMap}
    matchConstraints:
      namespaceSelector: {matchLabels: {env: prod}}
      resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
      excludeResourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"], resourceNames: [pod-1]}]
    matchConditions: [{name: shares, expression: "!object.spec.?hostPID.orValue(false)"}]
    variables:
      - {name: own, expression: object.spec.securityContext.runAsUser}
      - {name: low, expression: "object.spec.containers.filter(c, c.?securityContext.?runAsUser.orValue(9999) < int(params.data.least))"}
    validations:
      - {expression: size(variables.low) == 0, messageExpression: '"too low: " + variables.low.map(c, c.name).join(" ")'}
      - {expression: has(object.spec.initContainers) || variables.own > 0, messageExpression: string(variables.own.x), message: it is root}
      - {expression: size(object.spec.containers) < 3}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: users}
  spec:
    policyName: users
    validationActions: [Warn]
    paramRef: {selector: {matchLabels: {limits: users}}, parameterNotFoundAction: Deny}
    matchResources: {objectSelector: {matchExpressions: [{key: tier, operator: NotIn, values: [batch]}]}}
"#;

/// Warns `N true` or `N false` of each expression, and neither if it fails.
fn probe(first: usize, expressions: &[&str]) -> Vec<Value> {
    let validations = (first..).zip(expressions).flat_map(|(number, expression)| {
        [true, false].map(
            |value| json!({"expression": format!("({expression}) != {value}"), "message": format!("{number} {value}")}),
        )
    });
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]});
    let metadata = json!({"name": format!("probe-{first}")});
    let spec = json!({
        "failurePolicy": "Ignore", "matchConstraints": {"resourceRules": [rule]}, "validations": Value::from_iter(validations),
        // Once its last policy with a built-in `paramKind` is deleted, the API server never reads that kind again.
        "paramKind": {"apiVersion": "v1", "kind": "LimitRange"},
    });
    let binding = json!({"policyName": metadata["name"], "validationActions": ["Warn"]});
    vec![
        json!({"apiVersion": GROUP, "kind": "ValidatingAdmissionPolicy", "metadata": metadata, "spec": spec}),
        json!({"apiVersion": GROUP, "kind": "ValidatingAdmissionPolicyBinding", "metadata": metadata, "spec": binding}),
    ]
}

fn messages(reply: &Reply) -> BTreeSet<String> {
    let own = reply.warnings.iter().filter_map(|warning| warning.split_once("with binding '")?.1.split_once("': "));
    let unquoted = own.map(|(_, message)| message.trim_end_matches('"').replace("\\\"", "\""));
    // The API server also names the variable in which an error arose.
    unquoted.map(|message| message.replace(r#"composited variable "own" fails to evaluate: "#, "")).collect()
}

/// Each Pod with the messages that only the API server gave, and those that only Plimsoll did.
fn differences(cluster: &Cluster, policies: &[Value], others: &[Value], pods: &[Value]) -> Vec<String> {
    let has_warnings = || pods.iter().any(|pod| !messages(&rehearse(cluster, pod)).is_empty());
    policies.iter().for_each(|policy| drop(cluster.api.apply(policy).ok()));
    eventually("the API server has the policy", has_warnings);
    let replies = Vec::from_iter(pods.iter().map(|pod| rehearse(cluster, pod)));
    policies.iter().for_each(|policy| cluster.api.remove(policy));
    eventually("the API server has dropped the policy", || !has_warnings());

    let mut objects = Vec::from_iter(replies.iter().map(Reply::ok).chain(others.iter().cloned()));
    objects.iter_mut().for_each(|object| object["metadata"]["resourceVersion"] = "1".into());
    let [policy_file, object_file] = [("policies.json", policies), ("objects.json", &objects)].map(|(name, items)| {
        fs::write(cluster.file(name), json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()).unwrap();
        cluster.file(name)
    });
    let output = check(cluster, &["--no-bundled", "--policies", utf8(&policy_file), utf8(&object_file)]);
    assert_eq!(output.json()["errors"], json!([]));
    let findings = output.findings();
    let differences = pods.iter().zip(&replies).filter_map(|(pod, reply)| {
        let own = findings.iter().filter(|finding| finding["object"]["name"] == pod["metadata"]["name"]);
        let (own, expected) = (BTreeSet::from_iter(own.map(|it| text(&it["message"]).to_owned())), messages(reply));
        (own != expected)
            .then(|| format!("{}: {:?}, here {:?}", pod["metadata"]["name"], &expected - &own, &own - &expected))
    });
    differences.collect()
}

fn prepare_namespace(cluster: &Cluster) -> Value {
    namespace(cluster, NAMESPACE, json!({"env": "prod"}));
    cluster.api.get(&format!("/api/v1/namespaces/{NAMESPACE}")).ok()
}

#[test]
fn each_expression_is_true_false_or_fails_as_in_the_api_server() {
    let Some(cluster) = cluster() else { return };
    let (others, pods) = ([prepare_namespace(&cluster)], random_pods(1, 60, NAMESPACE));
    let expressions = Vec::from_iter(include_str!("expressions.txt").lines());
    let batches = (1..).step_by(EXPRESSIONS_AT_ONCE).zip(expressions.chunks(EXPRESSIONS_AT_ONCE));
    let wrong =
        Vec::from_iter(batches.flat_map(|(first, batch)| differences(&cluster, &probe(first, batch), &others, &pods)));
    assert!(wrong.is_empty(), "by line of expressions.txt:\n{}", wrong.join("\n"));
}

#[test]
fn matches_conditions_variables_and_messages_are_the_api_servers() {
    let Some(cluster) = cluster() else { return };
    let mut others = vec![prepare_namespace(&cluster)];
    for least in ["1", "2000"] {
        let metadata = json!({"namespace": NAMESPACE, "name": format!("least-{least}"), "labels": {"limits": "users"}});
        others.push(
            cluster
                .api
                .apply(
                    &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"least": least}}),
                )
                .ok(),
        );
    }
    let policies = parse_objects(&format!("apiVersion: v1\nkind: List\nitems:{POLICIES}"));
    let wrong = differences(&cluster, &policies, &others, &random_pods(2, 150, NAMESPACE));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_examples_deny_behind_the_api_server_and_are_checked_live() {
    let (Some(cluster), true) = (cluster(), has_programs(&["oc"])) else { return };
    prepare_namespace(&cluster);
    let claim = |name: &str, class: &str| {
        let spec = json!({"storageClassName": class, "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1"}}});
        json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"namespace": NAMESPACE, "name": name}, "spec": spec})
    };
    cluster.api.apply(&claim("early", "slow")).ok();
    let class = &read_objects(&repository("examples/gatekeeper/objects/class.yaml"))[0];
    cluster.api.post("/apis/storage.k8s.io/v1/storageclasses", class);
    let storage = repository("examples/gatekeeper/policies/storage.yaml");
    let live = check(&cluster, &["--live", "--no-bundled", "--policies", utf8(&storage)]).exits(1);
    assert_eq!(labels(&live.findings()), ["gatekeeper/known-storage-class cel/early"]);

    let installation = install(&cluster, &[]);
    let read = |name| fs::read(repository(&format!("examples/gatekeeper/policies/{name}"))).unwrap();
    installation.policies.project(&["storage.yaml", "replicas.yaml"].map(|name| (name, read(name))));
    installation.config.project(&[("plimsoll.yaml", "mode: enforce".into())]);
    let replica = installation.replica("plimsoll-0", &[]);
    installation.apply_registration(&replica);
    grant_what_is_missing(&cluster, &replica, "knownstorageclass.known-storage-class");
    wait_for_denial(&cluster, &claim("late", "slow"), "gatekeeper/known-storage-class");
    assert!(rehearse(&cluster, &claim("late", "fast")).warnings.is_empty());
    let template = json!({"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
    let spec = json!({"replicas": 6, "selector": {"matchLabels": {"a": "b"}}, "template": template});
    let metadata = json!({"namespace": NAMESPACE, "name": "web"});
    wait_for_denial(
        &cluster,
        &json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}),
        "vap/replicas.example.com",
    );
}
