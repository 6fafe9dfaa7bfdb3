//! What `watch` catches, and what it records.

use std::{collections::BTreeSet, fs, thread};

use plimsoll_testbed::{Crds, Relay, Upgrade, Watcher, Worker, path_of};
use serde_json::json;

use super::*;

#[test]
fn of_200_updates_out_of_order_all_are_caught_and_200_in_order_raise_nothing() {
    let Some(cluster) = cluster() else { return };
    let team = |name: &str| (0..10).map(|n| Worker::create(&cluster.api, &format!("{name}-{n}"))).collect::<Vec<_>>();
    let (mut faulty, mut sound, mut marker) = (team("faulty"), team("sound"), Worker::create(&cluster.api, "marker"));
    let mut watcher = Watcher::start(&cluster, plimsoll(), &[]);
    thread::scope(|scope| {
        scope.spawn(|| (0..20).for_each(|_| faulty.iter_mut().for_each(Worker::update_out_of_order)));
        scope.spawn(|| (0..20).for_each(|_| sound.iter_mut().for_each(Worker::update_in_order)));
    });
    catch_up(&watcher, &mut marker);

    let raised = watcher.events("raised");
    let caught = raised.iter().filter(|finding| finding["object"]["name"] != "marker");
    let caught: BTreeSet<_> = caught.map(|it| (label(it), text(&it["data"]["status"]).to_owned())).collect();
    let faults = |worker: &Worker| {
        let label = format!("{AHEAD} /{}", worker.name);
        (1..=20).map(move |config| (label.clone(), Worker::config_name(config)))
    };
    assert_eq!((caught, raised.len()), (faulty.iter().flat_map(faults).collect(), 201));
    assert!(raised.iter().all(|finding| finding["data"]["certainty"] == "proven"));
    assert_eq!([watcher.events("undecided"), watcher.events("error")].concat(), [] as [Value; 0]);
    assert_eq!(watcher.process.terminate(), Some(0));
}

#[test]
fn a_finding_clears_when_its_cause_or_its_object_goes() {
    let Some(cluster) = cluster() else { return };
    let [opened, deleted] = ["opened", "deleted"].map(|namespace| Upgrade::create(&cluster.api, namespace));
    opened.set_gate(false).ok();
    let watcher = Watcher::start(&cluster, plimsoll(), &[]);
    deleted.set_gate(false).ok();
    watcher.process.until("both gates are closed", || (standing(&watcher).len() == 2).then_some(()));

    opened.set_gate(true).ok();
    cluster.api.remove(&deleted.gate());
    watcher.process.until("both have cleared", || standing(&watcher).is_empty().then_some(()));
}

#[test]
fn a_kind_installed_later_is_picked_up_in_the_version_that_is_served() {
    let Some(cluster) = cluster() else { return };
    let usual = cluster.uninstall_crd("MachineConfigNode");
    let outcome = thread::scope(|scope| {
        let attempt = || {
            Upgrade::create(&cluster.api, "ledger");
            check(&cluster, &["--live"]).exits(0);
            let watcher = Watcher::start(&cluster, plimsoll(), &[]);
            let group = "machineconfiguration.openshift.io";
            cluster.install_crds(&[Crds::schemaless(group, "MachineConfigNode", "Cluster", &["v1alpha1"])]);
            cluster.api.store(&json!({
                "apiVersion": format!("{group}/v1alpha1"), "kind": "MachineConfigNode", "metadata": {"name": "late"},
                "spec": {"configVersion": {"desired": "rendered-a"}},
                "status": {"configVersion": {"desired": "rendered-b", "current": "rendered-a"}},
            }));
            let finding = watcher.wait_for_event("raised", AHEAD, "late");
            assert_eq!(finding["object"]["apiVersion"], format!("{group}/v1alpha1"));
        };
        scope.spawn(attempt).join()
    });
    cluster.uninstall_crd("MachineConfigNode");
    cluster.install_crds(&[usual]);
    outcome.unwrap();
}

#[test]
fn a_recording_cut_by_kill_replays_every_finding_that_was_printed() {
    let Some(cluster) = cluster() else { return };
    let (upgrade, mut worker) = (Upgrade::create(&cluster.api, "ledger"), Worker::create(&cluster.api, "worker"));
    let recording = cluster.file("killed.recording");
    let mut watcher = Watcher::start(&cluster, plimsoll(), &["--record", utf8(&recording)]);
    upgrade.set_gate(false).ok();
    watcher.wait_for_event("raised", CLOSED, "ledger.v1.4.2");
    upgrade.attempt().ok();
    let bypass = watcher.wait_for_event("raised", BYPASSED, "ledger.v1.5.0");
    (0..3).for_each(|_| catch_up(&watcher, &mut worker));
    watcher.process.kill();

    let replayed = check(&cluster, &[utf8(&recording)]).exits(1).findings();
    assert_eq!((labels(&replayed), replayed.len()), (standing(&watcher), 5));
    assert!(replayed.iter().any(|finding| finding["rule"] == BYPASSED && finding["data"] == bypass["data"]));

    let mut bytes = fs::read(&recording).unwrap();
    let last_line = bytes.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap().to_vec();
    bytes.extend(&last_line[..last_line.len() / 2]);
    fs::write(&recording, bytes).unwrap();
    assert_eq!(labels(&check(&cluster, &[utf8(&recording)]).exits(1).findings()), labels(&replayed));

    let mut resumed = Watcher::start(&cluster, plimsoll(), &["--record", utf8(&recording)]);
    catch_up(&resumed, &mut worker);
    resumed.process.terminate();
    assert_eq!(check(&cluster, &[utf8(&recording)]).exits(1).findings().len(), 6);
}

#[test]
fn a_set_that_is_deleted_and_recreated_is_one_loop() {
    let Some(cluster) = cluster() else { return };
    let objects = store_all(&cluster, "examples/cpms-recreate-loop/faulty");
    let set = objects.iter().find(|object| object["kind"] == "ControlPlaneMachineSet").unwrap();
    let watcher = Watcher::start(&cluster, plimsoll(), &[]);
    for _ in 0..5 {
        cluster.api.delete(&path_of(set)).ok();
        cluster.api.store(set);
    }
    let counts_five = |line: &Value| line["data"]["count"] == 5;
    watcher.process.until("five cycles are counted", || watcher.lines().into_iter().find(counts_five));
    let one = ["cpms/recreate-loop openshift-machine-api/cluster"];
    watcher.process.until("they are one finding", || (standing(&watcher) == one).then_some(()));
}

#[test]
fn files_are_laid_over_the_cluster_and_nothing_is_written_or_read_needlessly() {
    let Some(cluster) = cluster() else { return };
    store_all(&cluster, "examples/cpms-vsphere-rollout/sound");
    let relay = Relay::to(&cluster);
    let kubeconfig = cluster.write_kubeconfig("relayed", &relay.url(), &json!({"token": cluster.admin_token()}));
    let live = ["--live", "--kubeconfig", utf8(&kubeconfig)];
    check(&cluster, &live).exits(0);

    let proposal = repository("examples/cpms-vsphere-rollout/faulty/infrastructure.yaml");
    let findings = check(&cluster, &[&live[..], &[utf8(&proposal)]].concat()).exits(1).findings();
    assert!(labels(&findings).contains(&"cpms/rollout openshift-machine-api/cluster".into()));
    run(&cluster, &[&["normalize"], &live[..]].concat()).exits(0).says("master-2");

    for (_, request) in relay.requests() {
        assert!(request.starts_with("GET ") && !request.contains("secrets") && !request.contains("/pods"), "{request}");
        assert!(!request.contains('?') || request.contains("limit="), "{request}");
    }
}

#[test]
fn a_list_longer_than_a_page_is_read_whole() {
    let Some(cluster) = cluster() else { return };
    let count = || check(&cluster, &["--live"]).json()["summary"]["read"].as_u64().unwrap();
    let before = count();
    for number in 0..520 {
        cluster.api.post("/api/v1/nodes", &json!({"metadata": {"name": format!("node-{number}")}})).ok();
    }
    assert_eq!(count(), before + 520);
    cluster.api.delete("/api/v1/nodes").ok();
}
