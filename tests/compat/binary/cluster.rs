//! What `watch` prints and records, and what the audit writes, on a real API server.

use std::fs;

use plimsoll_testbed::{Authority, Cluster, Crds, Process, Watcher, has_programs, path_of, read_objects};
use serde_json::{Value, json};

use super::{
    facts::Facts,
    release::{FROZEN, Inputs, assert_compatible, items, text},
    server::{SERVE, Server},
};

const REPORT: &str = "/apis/openreports.io/v1alpha1/clusterreports/plimsoll";

#[test]
fn watch_and_the_audit() {
    if !has_programs(Cluster::PROGRAMS) {
        return;
    }
    assert_compatible("cluster", |inputs, facts| {
        let cluster = Cluster::start(Crds::Minimal).unwrap();
        // Props are not served, so that looking one up is undecided.
        cluster.install_crds(&[Crds::schemaless("test.example", "Puppet", "Namespaced", &["v1"])]);
        for case in ["error", "warning", "fixable", "undecided"] {
            cluster.api.store(&object(inputs, case));
        }
        add_audit(&cluster, inputs, facts);
        add_watch(&cluster, inputs, facts);
    });
}

fn object(inputs: &Inputs, case: &str) -> Value {
    read_objects(&inputs.path(&format!("objects/{case}.yaml"))).remove(0)
}

fn add_audit(cluster: &Cluster, inputs: &Inputs, facts: &mut Facts) {
    let mut command = inputs.plimsoll(&format!("{SERVE} {FROZEN} --plain-http"));
    command.env("KUBECONFIG", &cluster.kubeconfig).env("POD_NAME", "pod-0").env("POD_NAMESPACE", "stage");
    let server = Server::start(&mut command, "http", &Authority::default());

    let is_about_warning = |event: &Value| event["involvedObject"]["name"] == "warning";
    let event = server.process.until("the audit announces a finding", || {
        cluster.api.list("/api/v1/namespaces/stage/events").into_iter().find(is_about_warning)
    });
    facts.add_values("Event", &json!({"reason": event["reason"], "type": event["type"]}));

    let report = server
        .process
        .until("the audit reports", || Some(cluster.api.get(REPORT)).filter(|reply| reply.is_ok()))
        .json();
    facts.add_values("ClusterReport.summary", &report["summary"]);
    facts.add_values("ClusterReport.labels", &report["metadata"]["labels"]);
    facts.add_shape("ClusterReport.results", [&report["results"]]);
    for result in items(&report["results"]) {
        facts.add(format!("ClusterReport has {} as {}, {}", result["rule"], result["result"], result["severity"]));
    }

    let lease = cluster.api.get("/apis/coordination.k8s.io/v1/namespaces/stage/leases/plimsoll").ok();
    facts.add_values("Lease.holderIdentity", &lease["spec"]["holderIdentity"]);
    facts.add_values("Lease.leaseDurationSeconds", &lease["spec"]["leaseDurationSeconds"]);
    server.add_metrics(facts);
    // `server.rs` covers these.
    facts.retain(|fact| !fact.contains("plimsoll_admission"));
}

fn add_watch(cluster: &Cluster, inputs: &Inputs, facts: &mut Facts) {
    let flags = format!("{FROZEN} --kubeconfig {} --context admin", cluster.kubeconfig.display());
    let checked = inputs.json(&format!("check --live -n stage {flags}"));
    facts.add(format!("check --live -n stage finds {}", items(&checked["findings"]).len()));

    let released_lines = fs::read_to_string(inputs.path("recording.jsonl")).unwrap().lines().count();
    let mut command = inputs.plimsoll(&format!("watch -o json --record recording.jsonl {flags}"));
    let mut watcher = Watcher { process: Process::start(&mut command) };
    watcher.process.wait_for_log("watching");
    let path = |case| path_of(&object(inputs, case));
    cluster.api.merge(&path("warning"), &json!({"spec": {"extent": 2}})).ok();
    cluster.api.delete(&path("error")).ok();
    cluster.api.delete(&path("undecided")).ok();
    cluster.api.store(&object(inputs, "failing"));
    for event in ["raised", "updated", "cleared", "undecided", "decided", "error"] {
        watcher.process.until(&format!("a line has the event `{event}`"), || watcher.events(event).pop());
        facts.add_shape(&format!("watch {event}"), &watcher.events(event));
    }
    facts.add(format!("watch exits with {:?} after a policy failed", watcher.process.terminate()));

    let recording = fs::read_to_string(inputs.path("recording.jsonl")).unwrap();
    let mut appended = recording.lines().skip(released_lines);
    facts.add(format!("a run appends the header {}", appended.next().unwrap()));
    for line in appended {
        let line: Value = serde_json::from_str(line).unwrap();
        let line_type = text(&line["type"]);
        // Whether the clock gets a line of its own, and which lines carry it, depends on timing.
        for key in line.as_object().unwrap().keys().filter(|key| *key != "at" && line_type != "time") {
            facts.add(format!("a recorded `{line_type}` line has `{key}`"));
        }
    }
}
