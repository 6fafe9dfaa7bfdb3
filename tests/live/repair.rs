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
