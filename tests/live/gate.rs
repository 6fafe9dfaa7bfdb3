//! The real API server calls the real webhook, under the chart's own RBAC and registration.

use std::thread;

use plimsoll_testbed::{Installation, Replica, Reply, Upgrade, eventually, path_of};
use serde_json::json;

use super::*;

const ROLLOUT: &str = "cpms/rollout";
const LOOP: &str = "cpms/recreate-loop";
const SET: &str = "/apis/machine.openshift.io/v1/namespaces/openshift-machine-api/controlplanemachinesets/cluster";

/// One replica, registered, with further arguments to helm. A busy test machine must not look like an outage.
pub fn enforcing<'a>(cluster: &'a Cluster, values: &[&str]) -> (Installation<'a>, Replica) {
    let values = [&["--set=config.mode=enforce,webhook.timeoutSeconds=20"], values].concat();
    let installation = Installation::new(cluster, plimsoll(), &values);
    let replica = installation.replica("plimsoll-0", &[]);
    installation.register(&replica);
    (installation, replica)
}

/// Closes the gate and at once tries the upgrade, then opens it and at once asks again. Gives how many passed each.
fn race(upgrades: &[Upgrade], rounds: usize) -> (usize, usize) {
    let once = |upgrade: &Upgrade| {
        upgrade.set_gate(false).ok();
        let closed = upgrade.attempt();
        if closed.is_ok() {
            upgrade.reset()
        } else {
            assert!(closed.is_denied_by(BYPASSED), "{closed:?}")
        }
        upgrade.set_gate(true).ok();
        (closed.is_ok(), upgrade.attempt_dry_run().is_ok())
    };
    let outcomes: Vec<_> = thread::scope(|scope| {
        let racer = |upgrade| scope.spawn(move || (0..rounds).map(|_| once(upgrade)).collect::<Vec<_>>());
        upgrades.iter().map(racer).collect::<Vec<_>>().into_iter().flat_map(|racer| racer.join().unwrap()).collect()
    });
    (outcomes.iter().filter(|(closed, _)| *closed).count(), outcomes.iter().filter(|(_, open)| *open).count())
}

#[test]
fn of_1000_races_none_gets_through_and_none_is_refused_while_the_gate_is_open() {
    let Some(cluster) = cluster() else { return };
    let upgrades = [0, 1, 2, 3].map(|number| Upgrade::create(&cluster.api, &format!("race-{number}")));
    assert_eq!(race(&upgrades, 25), (100, 100), "without the webhook all get through");

    let (_installation, replica) = enforcing(&cluster, &[]);
    assert_eq!(race(&upgrades, 250), (0, 1000));
    upgrades[0].attempt().ok();
    assert_eq!(replica.metric(r#"plimsoll_admission_decisions_total{endpoint="validate",decision="deny"}"#), 1000.0);
    assert!(replica.process.log().len() < 100, "denials, or findings that flap, flood the log");
    assert!(cluster.api.list("/api/v1/events").len() < 100, "the denials flood the cluster");
}

#[test]
fn writes_that_no_policy_wants_never_leave_the_api_server() {
    let Some(cluster) = cluster() else { return };
    let objects = store_all(&cluster, "examples/cpms-recreate-loop/faulty");
    let (upgrade, mut worker) = (Upgrade::create(&cluster.api, "ledger"), Worker::create(&cluster.api, "worker"));
    upgrade.attempt().ok();
    let (_installation, replica) = enforcing(&cluster, &[]);
    let reviews = || replica.metric("plimsoll_admission_decisions_total");
    let before = reviews();

    upgrade.set_gate(false).ok();
    upgrade.reset();
    worker.set_spec(1);
    worker.set_status(0, 0).ok();
    for object in &objects {
        cluster.api.merge(&path_of(object), &json!({"metadata": {"labels": {"touched": "yes"}}})).ok();
    }
    assert_eq!(reviews(), before);
    assert!(worker.set_status(1, 0).warnings.is_empty());
    assert_eq!(reviews(), before + 1.0);
}

fn activate(cluster: &Cluster, query: &str) -> Reply {
    cluster.api.merge(&format!("{SET}{query}"), &json!({"spec": {"state": "Active"}}))
}

#[test]
fn the_vsphere_activation_is_denied_on_4_15_and_passes_after_fix() {
    let Some(cluster) = cluster() else { return };
    store_all(&cluster, "examples/cpms-vsphere-rollout/faulty");
    let (_installation, _replica) = enforcing(&cluster, &[]);
    let denied = activate(&cluster, "");
    assert!(denied.is_denied_by(ROLLOUT) && denied.text.contains("plimsoll/allow-rollout"), "{denied:?}");
    let meant = json!({"metadata": {"annotations": {"plimsoll/allow-rollout": "true"}}, "spec": {"state": "Active"}});
    assert!(cluster.api.merge(&format!("{SET}?dryRun=All"), &meant).is_warned_by(ROLLOUT));

    run(&cluster, &["fix", "--live", "--write"]).exits(0);
    eventually("the activation passes", || activate(&cluster, "?dryRun=All").is_ok());
    assert_eq!(activate(&cluster, "").warnings, [""; 0]);
    check(&cluster, &["--live"]).exits(0);
}

#[test]
fn with_mutate_on_an_edit_that_would_replace_machines_is_undone() {
    let Some(cluster) = cluster() else { return };
    store_all(&cluster, "examples/cpms-recreate-loop/sound");
    let mut set = activate(&cluster, "").ok();
    let (config, needs) = (cluster.file("mutate.yaml"), cluster.file("mutate-needs.yaml"));
    fs::write(&config, "policies: {cpms-aws: {mutate: true}}").unwrap();
    fs::write(&needs, run(&cluster, &["manifests", "-o", "helm", "--config", utf8(&config)]).stdout).unwrap();
    let settings = "--set=config.policies.cpms-aws.mutate=true,config.parameters.keep-machines=true";
    let (_installation, _replica) = enforcing(&cluster, &["--values", utf8(&needs), settings]);

    let spec = set["spec"].clone();
    let machine = &mut set["spec"]["template"]["machines_v1beta1_machine_openshift_io"]["spec"];
    machine["providerSpec"]["value"]["publicIp"] = false.into();
    assert_ne!(set["spec"], spec);
    let reply = cluster.api.put(SET, &set);
    assert!(reply.is_warned_by(ROLLOUT), "{reply:?}");
    assert_eq!(reply.json()["spec"], spec);
}

#[test]
fn the_chart_starts_in_warn_mode_and_enforces_without_a_restart() {
    let Some(cluster) = cluster() else { return };
    store_all(&cluster, "examples/cpms-vsphere-rollout/faulty");
    let installation = Installation::new(&cluster, plimsoll(), &[]);
    let replica = installation.replica("plimsoll-0", &[]);
    installation.register(&replica);
    assert!(activate(&cluster, "?dryRun=All").is_warned_by(ROLLOUT));

    installation.config.project(&[("plimsoll.yaml", "mode: enforce".into())]);
    replica.process.until("it denies", || activate(&cluster, "?dryRun=All").is_denied_by(ROLLOUT).then_some(()));
    installation.rotate_certificate(&replica);
    assert!(activate(&cluster, "").is_denied_by(ROLLOUT));
}

#[test]
fn only_the_operators_own_delete_in_a_loop_is_denied() {
    let Some(cluster) = cluster() else { return };
    store_all(&cluster, "examples/cpms-recreate-loop/faulty");
    let token = cluster.token("openshift-machine-api", "control-plane-machine-set-operator");
    cluster.api.apply(&json!({
        "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "operator"},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "ServiceAccount", "namespace": "openshift-machine-api", "name": "control-plane-machine-set-operator"}],
    })).ok();
    let (_installation, _replica) = enforcing(&cluster, &[]);
    let denied = cluster.client(&token).delete(SET);
    assert!(denied.is_denied_by(LOOP), "{denied:?}");
    cluster.api.delete(SET).ok();
}

#[test]
fn the_recorded_requests_get_their_recorded_answers() {
    let Some(cluster) = cluster() else { return };
    store_all(&cluster, "tests/data/cpms/cluster.yaml");
    let installation = Installation::new(&cluster, plimsoll(), &["--set=config.mode=enforce"]);
    let allows =
        |replica: &Replica, review: &Value| replica.api.post("/validate", review).ok()["response"]["allowed"] == true;

    store_release(&cluster, "4.19.0");
    let replica = installation.replica("plimsoll-0", &["--no-audit"]);
    for review in json_lines("tests/data/cpms/loop-4.19.admission.jsonl") {
        assert_eq!(allows(&replica, &review), review["request"]["operation"] != "DELETE");
    }

    store_release(&cluster, "4.22.0");
    let regeneration = json_lines("tests/data/cpms/regenerate-once-4.22.admission.jsonl");
    replica.process.until("it sees the new release", || allows(&replica, &regeneration[0]).then_some(()));
    assert!(regeneration.iter().all(|review| allows(&replica, review)));

    let snapshot = store_all(&cluster, "tests/data/olm-recorded/denied.snapshot.yaml");
    let is_closed = |object: &&Value| object["spec"]["conditions"][0]["status"] == "False";
    let mut gate = snapshot.iter().find(is_closed).unwrap().clone();
    for (line, review) in (1..).zip(json_lines("tests/data/olm-recorded/denied-then-released.reviews.jsonl")) {
        if line == 8 {
            gate["spec"]["conditions"][0]["status"] = "True".into();
            cluster.api.store(&gate);
        }
        assert_eq!(allows(&replica, &review), !(3..=5).contains(&line), "line {line}");
    }
}
