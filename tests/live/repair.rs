//! `watch --repair` and `fix --live --write`.

use plimsoll_testbed::{eventually, path_of};
use serde_json::json;

use super::*;

const BEHIND: &str = "mcn/spec-behind-node";

/// A worker that finished an update of which its spec never heard.
fn left_behind(cluster: &Cluster, name: &str) -> Worker {
    let mut worker = Worker::create(&cluster.api, name);
    worker.finish();
    worker
}

fn spec(cluster: &Cluster, worker: &Worker) -> Value {
    cluster.api.get(&path_of(&worker.mcn())).ok()["spec"]["configVersion"]["desired"].take()
}

fn repairs(cluster: &Cluster) -> Vec<Value> {
    cluster.api.list("/api/v1/events?fieldSelector=reason=Repaired")
}

/// A kubeconfig that may read, with these further rules.
fn allowed(cluster: &Cluster, name: &str, further: &[Value]) -> String {
    let reading = json!({"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]});
    let token = cluster.account(name, &[&[reading], further].concat().into());
    eventually("the role is bound", || cluster.client(&token).get("/api/v1/nodes").is_ok());
    utf8(&cluster.write_kubeconfig(name, &cluster.url(), &json!({"token": token}))).into()
}

#[test]
fn watch_repairs_only_when_asked_and_leaves_an_event() {
    let Some(cluster) = cluster() else { return };
    let worker = left_behind(&cluster, "worker");
    let onlooker = Watcher::start(&cluster, plimsoll(), &["--set", "mcn-grace=1s"]);
    assert!(onlooker.wait_for_event("raised", BEHIND, "worker")["fix"].is_object());

    let writes = [
        json!({"apiGroups": ["machineconfiguration.openshift.io"], "resources": ["machineconfignodes"], "verbs": ["patch"]}),
        json!({"apiGroups": [""], "resources": ["events"], "verbs": ["create"]}),
    ];
    let kubeconfig = allowed(&cluster, "repairer", &writes);
    assert_eq!(spec(&cluster, &worker), Worker::config_name(0));
    let repairer =
        Watcher::start(&cluster, plimsoll(), &["--set", "mcn-grace=1s", "--kubeconfig", &kubeconfig, "--repair"]);
    onlooker.wait_for_event("cleared", BEHIND, "worker");
    assert_eq!(spec(&cluster, &worker), Worker::config_name(1));
    repairer.process.wait_for_log("repaired");
    let event = repairer.process.until("there is an Event", || repairs(&cluster).pop());
    assert_eq!((&event["involvedObject"]["name"], repairs(&cluster).len()), (&json!("worker"), 1));
    assert!(text(&event["message"]).starts_with(BEHIND));
}

#[test]
fn fix_writes_only_with_write_and_says_when_it_may_not() {
    let Some(cluster) = cluster() else { return };
    let worker = left_behind(&cluster, "worker");
    let fix = |further: &[&str]| {
        run(&cluster, &[&["fix", "--live", "--only", BEHIND, "--set=mcn-grace=0s"], further].concat())
    };
    fix(&[]).says("oc patch");
    fix(&["--write", "--kubeconfig", &allowed(&cluster, "reader", &[])]).exits(2).says("cannot patch");
    assert_eq!((spec(&cluster, &worker), repairs(&cluster).len()), (Worker::config_name(0).into(), 0));

    fix(&["--write"]).exits(0);
    assert_eq!((spec(&cluster, &worker), repairs(&cluster).len()), (Worker::config_name(1).into(), 1));
    assert_eq!(labels(&check(&cluster, &["--live", "--set=mcn-grace=0s"]).findings()), [""; 0]);
}

/// The vSphere set of the example, which is stored Inactive, and a file that makes it Active.
fn activation(cluster: &Cluster) -> PathBuf {
    let stored = store_all(cluster, "examples/cpms-vsphere-rollout/faulty");
    let mut set = stored.into_iter().find(|object| object["kind"] == "ControlPlaneMachineSet").unwrap();
    set["spec"]["state"] = "Active".into();
    let file = cluster.file("active.json");
    fs::write(&file, set.to_string()).unwrap();
    file
}

#[test]
fn fix_patches_the_cluster_before_it_says_to_apply_a_file() {
    let Some(cluster) = cluster() else { return };
    let file = activation(&cluster);
    let fix =
        |further: &[&str]| run(&cluster, &[&["fix", "--live", "--write", "-o", "json", utf8(&file)], further].concat());

    let refused = fix(&["--kubeconfig", &allowed(&cluster, "reader", &[])]).exits(2).json();
    assert_eq!(refused["written"], false);
    assert!(text(&refused["next"][0]).starts_with("do not apply"), "{refused}");

    let fixed = fix(&[]).exits(0).json();
    assert_eq!(fixed["changed"], json!(["Infrastructure cluster"]));
    assert_eq!(fixed["next"], json!([format!("apply `{}`", file.display())]));
    check(&cluster, &["--live", utf8(&file)]).exits(0);
}

#[test]
fn fix_leaves_the_cluster_alone_if_its_patch_is_safe_only_with_the_files() {
    let Some(cluster) = cluster() else { return };
    // The cluster is sound. The file's Machines were cloned from another template, which the fix would name.
    let stored = store_all(&cluster, "examples/cpms-vsphere-rollout/sound");
    let machines = stored.iter().filter(|object| object["kind"] == "Machine");
    let file = cluster.file("machines.json");
    fs::write(&file, machines.map(|machine| machine.to_string().replace("-rhcos", "-other")).collect::<String>())
        .unwrap();

    let refused = run(&cluster, &["fix", "--live", "--write", "--set=keep-machines=true", utf8(&file)]).exits(2);
    refused.says("is not safe until the cluster holds the files");
    assert_eq!(repairs(&cluster).len(), 0);
    assert_eq!(labels(&check(&cluster, &["--live"]).findings()), [""; 0]);
}
