//! Who refuses, and what is pointed at.

use plimsoll_sdk::Severity;

use super::fixtures::*;

pub fn disk(role: &str) -> Value {
    config("90-disk", role, set(files([]), "/config/storage/disks", json!([{"device": "/dev/sdb", "wipeTable": true}])))
}

fn kubelet(settings: Value) -> Value {
    let selector = json!({"matchLabels": {"pool": "worker"}});
    object(GROUP, "KubeletConfig", "tune", json!({"machineConfigPoolSelector": selector, "kubeletConfig": settings}))
}

#[test]
fn the_controller_refuses_a_disk_and_up_to_4_15_the_daemon_does() {
    let finding = only(cluster([]).propose(disk("worker")).survey());
    assert_eq!((finding.rule, finding.severity), ("pool/refused", Severity::Error));
    assert_eq!(
        finding.data,
        json!({"pool": "worker", "by": "controller", "reason": "ignition disks section contains changes"})
    );
    assert!(
        finding.about.unwrap().name == "90-disk" && finding.path.unwrap().starts_with("/spec/config/storage/disks")
    );
    assert_eq!(only(cluster([version("4.15.0")]).propose(disk("worker")).survey()).data["by"], "daemon");
}

#[test]
fn the_daemon_checks_a_node_that_changes_pool() {
    let mut scenario = cluster([]);
    scenario.propose(pool_manifest("infra", &["worker", "infra"])).propose(disk("infra"));
    assert_eq!(scenario.survey().rules(), ["pool/rollout"], "a pool without Nodes is where a new disk belongs");
    let finding = only(scenario.propose(with_role(node("worker-0"), "infra")).survey());
    assert_eq!((&finding.data["pool"], &finding.data["by"]), (&json!("infra"), &json!("daemon")));
}

#[test]
fn a_registries_conf_that_is_not_toml_is_refused_unless_a_reboot_skips_the_check() {
    let broken = config("99-registries", "worker", files([file(REGISTRIES, "[[registry]\n")]));
    assert_eq!(only(cluster([]).propose(broken.clone()).survey()).data["by"], "daemon");
    assert_eq!(only(cluster([]).propose(broken).propose(chrony("worker")).survey()).rule, "pool/rollout");
}

#[test]
fn a_refused_kubelet_config_is_an_error_and_stalls_later_changes() {
    let refused = kubelet(json!({"clusterDomain": "corp"}));
    let finding = only(cluster([]).propose(refused.clone()).survey());
    assert_eq!((finding.rule, finding.path.as_deref()), ("pool/refused", Some("/spec/kubeletConfig/clusterDomain")));
    assert_eq!(only(cluster([stored(refused)]).propose(chrony("worker")).survey()).data["cause"], "stalled");
    let accepted = only(cluster([]).propose(kubelet(json!({"maxPods": 300}))).survey());
    assert!(accepted.data["actions"] == json!(["reboot"]) && says(&accepted, "KubeletConfig `tune`"));
}

#[test]
fn a_render_that_already_fails_is_not_the_next_changes_fault_and_can_be_mended() {
    let degraded = set(pool("worker", 2), "/status/conditions", json!([{"type": "RenderDegraded", "status": "True"}]));
    let failing = || cluster([degraded.clone(), stored(disk("worker"))]);
    let finding = only(failing().propose(chrony("worker")).survey());
    assert!(
        finding.severity == Severity::Warning && finding.message.contains("already refuses `90-disk`"),
        "{finding:?}"
    );
    assert_clean(failing().propose_deletion(disk("worker")).survey());
}

#[test]
fn a_manifest_alone_shows_what_it_can() {
    let alone = |manifest| only(scenario([manifest]).survey());
    let invalid = alone(config("99-a", "worker", files([file("etc/a", "a")])));
    assert_eq!((invalid.rule, invalid.severity), ("pool/refused", Severity::Error));
    let wipe = scenario([disk("worker")]).survey().findings.remove(0);
    assert!(wipe.severity == Severity::Warning && wipe.message.contains("unless its Nodes were installed with it"));
    assert_eq!(alone(kubelet(json!({"clusterDomain": "corp"}))).rule, "pool/refused");
    let valid = alone(chrony("worker"));
    assert!(valid.severity == Severity::Note && valid.message.contains("drain and reboot"));
}
