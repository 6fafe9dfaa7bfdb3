//! What the real `oc describe` prints gets the verdict of the same objects' YAML.

use plimsoll_testbed::{collection_of, program};
use serde_json::json;

use super::*;

const MESSAGE: &str = "EtcdMembersDegraded: 2 of 3 members\nNodeControllerDegraded: not ready\n\n  * master-0: down";

/// Stores some objects, and checks them as `oc describe` and as `oc get -o yaml` print them.
fn both_ways(cluster: &Cluster, objects: &[Value]) -> Option<[CommandOutput; 2]> {
    let oc = program("oc")?;
    cluster.clear();
    let mut resources = BTreeSet::new();
    for object in objects {
        cluster.api.store(object);
        resources.insert(collection_of(object).rsplit('/').next().unwrap().to_owned());
    }
    let resources = Vec::from_iter(resources).join(",");
    Some([&["describe"][..], &["get", "-o", "yaml"]].map(|verb| {
        let mut command = cluster.command(&oc);
        command.env("TZ", "Asia/Kolkata").arg("--cache-dir=oc-cache").args(verb).args([&resources, "-A"]);
        let file = cluster.file("printed");
        fs::write(&file, CommandOutput::from(&mut command).exits(0).stdout).unwrap();
        check(cluster, &[utf8(&file), "--fail-on=note"])
    }))
}

/// An example's objects, with the parts of a status that it leaves out and that real controllers always write. A
/// description is an excerpt, in which a missing condition is unknown.
fn example(path: &str) -> Vec<Value> {
    let mut objects = read_objects(&repository(&format!("examples/{path}")));
    for object in &mut objects {
        if object["kind"] == "PodDisruptionBudget" {
            object["status"]["observedGeneration"] = 1.into();
        }
        let healthy: &[_] = match text(&object["kind"]) {
            "MachineConfigPool" => &[("NodeDegraded", "False")],
            "ClusterOperator" => &[("Available", "True"), ("Degraded", "False")],
            _ => continue,
        };
        let conditions = object["status"]["conditions"].as_array_mut().unwrap();
        for (name, status) in healthy {
            if conditions.iter().all(|condition| condition["type"] != *name) {
                conditions.push(json!({"type": name, "status": status, "lastTransitionTime": "2026-03-02T08:00:00Z"}));
            }
        }
    }
    objects
}

#[track_caller]
fn assert_same_verdict([described, whole]: &[CommandOutput; 2]) {
    let said = |output: &CommandOutput| {
        let messages =
            output.findings().iter().map(|it| format!("{} {}", label(it), it["message"])).collect::<Vec<_>>();
        (output.code, messages, output.json()["undecided"].take(), output.json()["summary"]["checked"].take())
    };
    assert_eq!(said(described), said(whole), "{}", described.stdout);
}

#[test]
fn each_example_gets_the_same_verdict() {
    let Some(cluster) = cluster() else { return };
    for name in ["pool-paused", "pool-stuck", "upgrade-blocked", "upgrade-operator-stuck", "upgrade-override-left"] {
        for (state, code) in [("faulty", 1), ("sound", 0)] {
            let Some(outputs) = both_ways(&cluster, &example(&format!("{name}/{state}"))) else { return };
            assert_eq!(outputs[1].code, code, "{name}/{state}: {}", outputs[1].stdout);
            assert_same_verdict(&outputs);
        }
    }
}

#[test]
fn a_set_is_undecided_because_its_description_loses_the_spelling_of_keys() {
    let Some(cluster) = cluster() else { return };
    let Some([described, _]) = both_ways(&cluster, &example("cpms-vsphere-rollout/faulty")) else { return };
    described.exits(3).says("oc get controlplanemachineset");
}

#[test]
fn a_message_of_several_lines_is_kept_whole() {
    let Some(cluster) = cluster() else { return };
    let condition = |condition_type, status| json!({"type": condition_type, "status": status, "message": MESSAGE, "lastTransitionTime": "2026-03-02T09:30:00Z"});
    let operator = json!({
        "apiVersion": "config.openshift.io/v1", "kind": "ClusterOperator", "metadata": {"name": "etcd"}, "spec": {},
        "status": {"conditions": [condition("Available", "True"), condition("Degraded", "True"), condition("Upgradeable", "False")]},
    });
    let Some(outputs) = both_ways(&cluster, &[operator]) else { return };
    assert_same_verdict(&outputs);
    outputs[0].says("master-0: down");
}
