//! `plan --live` beside the real `oc apply`, disruption controller and eviction API, and its rules at admission.

use plimsoll_testbed::{collection_of, eventually, parse_objects, path_of, program};
use serde_json::json;

use super::{gate::enforcing, *};

const EXAMPLE: &str = "examples/plan-chrony";
const NAMESPACE: &str = "shop";

fn plan(cluster: &Cluster, change: &[&str]) -> CommandOutput {
    run(cluster, &[&["plan", "--live", "-o", "json"], change].concat())
}

fn write(cluster: &Cluster, name: &str, objects: &[Value]) -> String {
    fs::write(cluster.file(name), objects.iter().map(|object| format!("---\n{object}\n")).collect::<String>()).unwrap();
    name.into()
}

fn chrony() -> Value {
    read_objects(&repository(EXAMPLE).join("chrony.yaml")).remove(0)
}

/// The example's pool, MachineConfigs and Nodes.
fn store_pool(cluster: &Cluster) {
    for mut object in ["pool.yaml", "nodes.yaml"]
        .iter()
        .flat_map(|name| read_objects(&repository(EXAMPLE).join("cluster").join(name)))
    {
        match text(&object["kind"]) {
            "ClusterVersion" => store_release(cluster, "4.20.3"),
            "MachineConfigPool" => {
                object["status"]["conditions"][0]["reason"] = "Updated".into();
                drop(cluster.api.store(&object));
            }
            _ => drop(cluster.api.store(&object)),
        }
    }
}

/// Each is a manifest that was applied, what somebody else then patched, and the next manifest.
const EDITS: &str = r#"
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {app: web, old: "1"}, annotations: {note: a}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "web:1", args: [a, b], env: [{name: A, value: a}, {name: B, value: b}]}]
theirs: {metadata: {labels: {theirs: "1"}}, spec: {minReadySeconds: 5}}
next:
  metadata: {labels: {old: null, new: "1"}, annotations: null}
  spec:
    replicas: 3
    strategy: {type: Recreate}
    template: {spec: {containers: [{name: web, image: "web:2", args: [c], env: [{name: B, value: b}]}]}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
theirs: {spec: {unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {tier: front}}}}
next: {spec: {minAvailable: null, maxUnavailable: 1, selector: {matchLabels: {app: null, name: web}}}}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: 50-tuning, labels: {machineconfiguration.openshift.io/role: worker}}
spec: {kernelArguments: [a, b], kernelType: realtime}
theirs: {spec: {extensions: [usbguard], kernelArguments: [a, b, theirs]}}
next: {spec: {kernelArguments: [b], kernelType: null}}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: infra}
spec: {maxUnavailable: 2, nodeSelector: {matchLabels: {infra: "yes"}}}
theirs: {spec: {paused: true, configuration: {name: rendered-infra-1}}}
next: {spec: {maxUnavailable: null, nodeSelector: {matchLabels: {infra: null, role: infra}}}}
"#;

#[test]
fn a_plan_leaves_each_object_as_oc_apply_then_does_and_writes_nothing() {
    let (Some(oc), Some(cluster)) = (program("oc"), cluster()) else { return };
    cluster.api.namespace(NAMESPACE);
    let apply =
        |file: &str| CommandOutput::from(cluster.command(&oc).args(["apply", "--cache-dir=oc", "-f", file])).exits(0);
    for mut manifest in parse_objects(EDITS) {
        let [theirs, next] = ["theirs", "next"].map(|field| manifest.as_object_mut().unwrap().remove(field).unwrap());
        let path = path_of(&manifest);
        apply(&write(&cluster, "first.yaml", std::slice::from_ref(&manifest)));
        let before = cluster.api.merge(&path, &theirs).ok();
        json_patch::merge(&mut manifest, &next);
        let file = write(&cluster, "next.yaml", &[manifest]);

        let planned = plan(&cluster, &["-f", &file]).json();
        assert_eq!(cluster.api.get(&path).ok(), before);
        apply(&file);
        let [before, after] = [("before.yaml", before), ("after.yaml", cluster.api.get(&path).ok())]
            .map(|(name, object)| write(&cluster, name, &[object]));
        let real = run(&cluster, &["plan", "-o", "json", &before, "--replace", "-f", &after]).json();
        assert_eq!(planned["changes"][0]["action"], "update");
        assert_eq!(planned["changes"][0]["diff"], real["changes"][0]["diff"], "{path}");
        assert_eq!(plan(&cluster, &["-f", &file]).json()["changes"][0]["action"], "none", "{path}");
    }
}

/// Stores a StatefulSet of three Pods, of which the first `ready` are, one on each worker.
fn store_workload(cluster: &Cluster, name: &str, ready: usize) -> Vec<Value> {
    let labels = json!({"app": name});
    let pod_spec = json!({"containers": [{"name": "main", "image": "main"}]});
    let owner = cluster.api.store(&json!({
        "apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": name, "namespace": NAMESPACE},
        "spec": {"replicas": 3, "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod_spec}},
    }));
    let owners = json!([{"apiVersion": "apps/v1", "kind": "StatefulSet", "name": name, "uid": owner["metadata"]["uid"], "controller": true}]);
    let store_pod = |number: usize| {
        let metadata = json!({"name": format!("{name}-{number}"), "namespace": NAMESPACE, "labels": labels, "ownerReferences": owners});
        let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec});
        pod["spec"]["nodeName"] = format!("worker-{number}").into();
        let status = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": if number < ready { "True" } else { "False" }}]});
        cluster.api.post(&collection_of(&pod), &pod).ok();
        cluster.api.merge(&format!("{}/status", path_of(&pod)), &json!({"status": status})).ok()
    };
    (0..3).map(store_pod).collect()
}

fn blocked_pods(planned: &CommandOutput) -> BTreeSet<String> {
    assert_eq!(planned.json()["undecided"], json!([]));
    let findings = planned.findings();
    findings
        .iter()
        .flat_map(|finding| finding["data"]["pods"].as_array())
        .flatten()
        .map(|pod| text(pod).into())
        .collect()
}

#[test]
fn the_pods_that_a_plan_calls_blocked_are_those_that_the_eviction_api_refuses() {
    let (true, Some(cluster)) = (has_programs(&["kube-controller-manager"]), cluster()) else { return };
    store_pool(&cluster);
    cluster.token(NAMESPACE, "default");
    let (mut pods, mut budgets) = (Vec::new(), Vec::new());
    for (name, ready, specs) in [
        ("roomy", 3, json!([{"maxUnavailable": 1}])),
        ("tight", 3, json!([{"minAvailable": "100%"}])),
        ("short", 2, json!([{"maxUnavailable": 1}])),
        ("sick", 1, json!([{"minAvailable": 2}])),
        ("lenient", 1, json!([{"minAvailable": 2, "unhealthyPodEvictionPolicy": "AlwaysAllow"}])),
        ("shared", 3, json!([{"maxUnavailable": 2}, {"minAvailable": 1}])),
    ] {
        pods.extend(store_workload(&cluster, name, ready));
        for (index, mut spec) in specs.as_array().unwrap().iter().cloned().enumerate() {
            spec["selector"] = json!({"matchLabels": {"app": name}});
            let metadata = json!({"name": format!("{name}-{index}"), "namespace": NAMESPACE});
            budgets.push(
                json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": metadata, "spec": spec}),
            );
        }
    }
    let as_proposed = blocked_pods(&plan(&cluster, &["-f", &write(&cluster, "budgets.yaml", &budgets)]));

    let controller = cluster.run_controller("disruption");
    for budget in &budgets {
        cluster.api.store(budget);
        let is_counted = || (cluster.api.get(&path_of(budget)).json()["status"]["expectedPods"] == 3).then_some(());
        controller.until("the budget has its status", is_counted);
    }
    let is_refused = |pod: &&Value| {
        let eviction =
            json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["metadata"]["name"]}});
        let reply = cluster.api.post(&format!("{}/eviction?dryRun=All", path_of(pod)), &eviction);
        assert!(matches!(reply.code, 201 | 429 | 500), "{reply:?}");
        !reply.is_ok()
    };
    let refused: BTreeSet<_> =
        pods.iter().filter(is_refused).map(|pod| format!("{NAMESPACE}/{}", text(&pod["metadata"]["name"]))).collect();
    assert_eq!(refused.len(), 12);
    assert_eq!(as_proposed, refused);
    assert_eq!(blocked_pods(&plan(&cluster, &["-f", &write(&cluster, "chrony.yaml", &[chrony()])])), refused);
}

#[test]
fn a_write_is_warned_of_its_reboots_and_denied_only_where_that_is_turned_on() {
    let Some(cluster) = cluster() else { return };
    store_pool(&cluster);
    let create = |config: &Value| cluster.api.post(&format!("{}?dryRun=All", collection_of(config)), config);
    let mut wipe = chrony();
    wipe["spec"]["config"]["storage"] = json!({"disks": [{"device": "/dev/sdb", "wipeTable": true}]});
    {
        let _gate = enforcing(&cluster, &[]);
        let reply = create(&chrony());
        assert!(reply.is_warned_by("pool/rollout") && reply.warnings[0].contains("3 Nodes"), "{reply:?}");
        assert!(create(&wipe).is_warned_by("pool/refused"));
    }
    cluster.clear();
    store_pool(&cluster);
    let _gate = enforcing(&cluster, &["--set=config.parameters.deny-refused=true"]);
    assert!(create(&wipe).is_denied_by("pool/refused") && create(&chrony()).is_ok());
}

#[test]
fn with_the_first_releases_rbac_a_cluster_is_clean_and_a_plan_is_undecided() {
    let Some(cluster) = cluster() else { return };
    store_pool(&cluster);
    let released = fs::read_to_string(repository("tests/compat/v0.1.0/inputs/chart/released-needs.yaml")).unwrap();
    let needs = parse_objects(&released).remove(0)["needs"].take();
    let rules = [&needs["cluster"], &needs["namespaces"][0]["rules"]].map(|rules| rules.as_array().unwrap().clone());
    let token = cluster.account("released", &rules.concat().into());
    let kubeconfig = cluster.write_kubeconfig("released", &cluster.url(), &json!({"token": token}));
    eventually("the role takes effect", || cluster.client(&token).get("/api/v1/nodes").is_ok());
    let as_released = ["--live", "--kubeconfig", utf8(&kubeconfig)];
    check(&cluster, &as_released).exits(0);
    let file = write(&cluster, "chrony.yaml", &[chrony()]);
    run(&cluster, &[&["plan", "-f", &file], &as_released[..]].concat()).exits(3).says("machineconfigs");
}
