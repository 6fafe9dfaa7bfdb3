use plimsoll_sdk::{Outcome, testing::Scenario};
use serde_json::{Value, json};

fn object(api_version: &str, kind: &str, name: &str, spec: Value, status: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "resourceVersion": "7"}, "spec": spec, "status": status})
}

/// A cluster that has run these releases, the newest first.
fn cluster(history: &[&str]) -> Value {
    let entries: Value = history.iter().map(|version| json!({"state": "Completed", "version": version})).collect();
    let status = json!({"desired": {"version": history[0]}, "history": entries});
    object("config.openshift.io/v1", "ClusterVersion", "version", json!({"channel": "stable-4.18"}), status)
}

fn ask(target: &str, objects: &[Value]) -> Outcome {
    let mut scenario = Scenario::new(crate::policy());
    objects.iter().cloned().fold(scenario.set("update-to", target), Scenario::given).survey()
}

/// One field of each finding's data.
fn each(field: &str, target: &str, objects: &[Value]) -> Value {
    ask(target, objects).findings.iter().map(|finding| finding.data[field].clone()).collect()
}

fn seen(outcome: &Outcome, name: &str) -> Result<String, String> {
    outcome.checklist.as_ref().unwrap().1.iter().find(|check| check.name == name).unwrap().otherwise.clone()
}

#[test]
fn the_path_goes_forward_by_one_minor_release_at_most() {
    for (history, target, causes) in [
        (&["4.18.9"][..], "4.19", &[][..]),
        (&["4.18.9"], "4.18", &[]),
        (&["4.18.9"], "v4.18.10", &[]),
        (&["4.22.1"], "5.0", &[]),
        (&["4.19.0-ec.2"], "4.19.0-ec.10", &[]),
        (&["4.18.9"], "4.20", &["too-far"]),
        (&["4.18.9"], "99.4000000000", &["too-far"]),
        (&["4.18.9"], "4.17", &["lower"]),
        (&["4.18.9", "4.18.3"], "4.18.5", &["lower"]),
        (&["4.18.9", "4.17.3"], "4.17.3", &["lower"]),
        (&["4.13.9", "4.13.3"], "4.13.3", &["lower"]),
        (&["4.18.9", "4.18.3"], "4.18.3", &["rollback"]),
    ] {
        assert_eq!(each("cause", target, &[cluster(history)]), json!(causes), "{history:?} to {target}");
    }
}

#[test]
fn nothing_passes_that_the_input_does_not_show() {
    let outcome = ask("4.19", &[]);
    let passed: Vec<_> = outcome.checklist.unwrap().1.into_iter().filter(|check| check.otherwise.is_ok()).collect();
    assert_eq!(passed, []);
}

#[test]
fn a_minor_target_passes_on_any_recommended_release_and_an_exact_one_only_on_itself() {
    let mut cluster = cluster(&["4.18.9"]);
    assert!(seen(&ask("4.19", &[cluster.clone()]), "recommendation").is_err());
    let conditional = |version, status| json!({"release": {"version": version}, "conditions": [{"type": "Recommended", "status": status}]});
    cluster["status"]["conditions"] = json!([{"type": "RetrievedUpdates", "status": "True"}]);
    cluster["status"]["availableUpdates"] = json!([{"version": "4.18.9"}, {"version": "4.18.12"}]);
    cluster["status"]["conditionalUpdates"] =
        json!([conditional("4.18.100", "True"), conditional("4.18.101", "Unknown")]);
    let cluster = [cluster];
    assert_eq!(seen(&ask("4.18", &cluster), "recommendation").unwrap(), "4.18.100 is recommended for this cluster");
    assert_eq!(each("cause", "4.18.101", &cluster), json!(["risk"]));
    assert_eq!(each("cause", "4.18.13", &cluster), json!(["not-offered"]));
    assert!(ask("4.19", &cluster).findings[0].help[0].ends_with("oc adm upgrade channel stable-4.19"));
}

#[test]
fn only_the_gates_of_the_clusters_release_need_exactly_true() {
    let map = |namespace, name, data| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": namespace, "name": name}, "data": data});
    let gates = json!({"ack-4.17-old": "a", "ack-4.18-given": "a", "ack-4.18-nearly": "a", "ack-4.18-open": "a", "ack-4.18-empty": "", "odd": "a"});
    let acks = json!({"ack-4.18-given": "true", "ack-4.18-nearly": "True"});
    let objects = [
        cluster(&["4.18.9"]),
        map("openshift-config-managed", "admin-gates", gates),
        map("openshift-config", "admin-acks", acks),
    ];
    assert_eq!(each("gate", "4.19", &objects), json!(["ack-4.18-empty", "ack-4.18-nearly", "ack-4.18-open", "odd"]));
    assert_eq!(each("gate", "4.18.10", &objects), json!([]));
}

#[test]
fn a_paused_pool_lasts_from_one_even_release_to_the_next() {
    let blocks = |running: &str, kubelet: u32, paused: bool, target: &str| {
        let pool = object(
            "machineconfiguration.openshift.io/v1",
            "MachineConfigPool",
            "worker",
            json!({"paused": paused}),
            json!({}),
        );
        let mut node = object(
            "v1",
            "Node",
            "a",
            json!({}),
            json!({"nodeInfo": {"kubeletVersion": format!("v1.{kubelet}.6+ab12")}}),
        );
        node["metadata"]["annotations"] =
            json!({"machineconfiguration.openshift.io/desiredConfig": "rendered-worker-0a"});
        let found = ask(target, &[cluster(&[running]), pool, node]).findings;
        found.iter().find_map(|finding| Some(finding.data["blocks"].as_str()?.to_owned()))
    };
    assert_eq!(blocks("4.18.9", 31, true, "4.20"), None);
    assert_eq!(blocks("4.18.9", 31, true, "4.22").unwrap(), "4.21");
    assert_eq!(blocks("4.17.9", 30, true, "4.20").unwrap(), "4.19");
    assert_eq!(blocks("4.18.9", 31, false, "4.22"), None);
    assert_eq!(blocks("4.18.9", 30, false, "4.19").unwrap(), "4.19");
    assert_eq!(blocks("4.18.9", 30, true, "4.18.10"), None);
    assert_eq!(blocks("5.0.1", 36, true, "5.3").unwrap(), "5.3");
}

#[test]
fn a_removed_api_counts_from_its_release_and_only_for_real_callers() {
    let callers = |target: &str, users: &[&str]| {
        let hour: Value =
            users.iter().map(|user| json!({"username": user, "userAgent": "go", "requestCount": 2})).collect();
        let status = json!({"removedInRelease": "1.32", "last24h": [{"byNode": [{"byUser": hour}, {"byUser": hour}]}]});
        let count = object("apiserver.openshift.io/v1", "APIRequestCount", "a.v1beta1.b", json!({}), status);
        let found = Scenario::new(crate::policy()).set("update-to", target).judge(count).findings;
        found.first().map(|finding| finding.data["callers"].clone())
    };
    let users = ["system:kube-controller-manager", "job"];
    assert_eq!(callers("4.19", &users), Some(json!([{"requests": 4, "user": "job", "userAgent": "go"}])));
    assert_eq!((callers("4.18", &users), callers("4.19", &users[..1])), (None, None));
}

#[test]
fn a_health_check_counts_only_if_it_would_act_on_a_reboot() {
    let count = |condition: &str, patch: fn(&mut Value)| {
        let spec = json!({"unhealthyConditions": [{"type": condition, "timeout": "5m"}]});
        let mut check = object("machine.openshift.io/v1beta1", "MachineHealthCheck", "a", spec, json!({}));
        check["metadata"]["namespace"] = "openshift-machine-api".into();
        patch(&mut check);
        ask("4.19", &[check]).findings.len()
    };
    assert_eq!((count("Ready", |_| {}), count("Terminating", |_| {})), (1, 0));
    assert_eq!(count("Ready", |it| it["metadata"]["annotations"] = json!({"cluster.x-k8s.io/paused": ""})), 0);
    assert_eq!(count("Ready", |it| it["status"]["expectedMachines"] = 0.into()), 0);
    assert_eq!(count("Ready", |it| it["spec"]["maxUnhealthy"] = "0%".into()), 0);
}

#[test]
fn alerts_are_the_same_in_a_list_of_rules() {
    let alert = |name, severity, state| json!({"labels": {"alertname": name, "severity": severity}, "state": state});
    let alerts = json!([
        alert("A", "critical", "firing"),
        alert("A", "critical", "firing"),
        alert("B", "critical", "pending"),
        alert("C", "warning", "firing"),
        alert("KubeNodeNotReady", "warning", "firing"),
    ]);
    for data in [json!({"alerts": alerts}), json!({"groups": [{"rules": [{}, {"alerts": alerts}]}]})] {
        let list = json!({"apiVersion": "prometheus.io/v1", "kind": "AlertList", "metadata": {"name": "cluster"}, "data": data});
        assert_eq!(each("alert", "4.19", &[list]), json!(["A", "KubeNodeNotReady"]));
    }
}
