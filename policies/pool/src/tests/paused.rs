use plimsoll_sdk::Severity;
use serde_json::json;

use super::fixtures::{NEW, cluster, findings, pool, with};

#[test]
fn a_paused_pool_is_reported_only_with_an_update_waiting() {
    let paused = with(pool(), "/spec/paused", json!(true));
    assert_eq!(
        findings(0, [paused.clone()])[0].message,
        format!("pool `worker` is paused, which keeps 2 of its 3 nodes from `{NEW}`")
    );
    let counted = with(paused.clone(), "/status/updatedMachineCount", json!(3));
    assert_eq!(findings(0, [counted.clone()])[0].data["waiting"], 3);
    assert_eq!(findings(0, [with(counted, "/status/configuration/name", json!(NEW))]), []);
    assert_eq!(findings(0, [with(paused.clone(), "/status/machineCount", json!(0))]), []);
    assert_eq!(findings(0, [with(paused, "/status", json!({}))]), []);
}

#[test]
fn before_an_update_any_pause_counts_and_the_control_planes_is_an_error() {
    let up_to_date = with(
        with(pool(), "/status", json!({"machineCount": 3, "updatedMachineCount": 3})),
        "/spec/paused",
        json!(true),
    );
    for (name, severity) in [("worker", Severity::Warning), ("master", Severity::Error)] {
        let pool = with(up_to_date.clone(), "/metadata/name", json!(name));
        assert_eq!(cluster(0, [pool]).set("update-to", "4.19").survey().findings[0].severity, severity);
    }
}

#[test]
fn a_pause_counts_from_the_start_of_an_update() {
    let paused = with(
        with(pool(), "/status", json!({"machineCount": 3, "updatedMachineCount": 3})),
        "/spec/paused",
        json!(true),
    );
    let version = |state| {
        let status = json!({"desired": {"version": "4.19.3"}, "history": [{"state": state}]});
        json!({"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": {"name": "version"}, "status": status})
    };
    assert!(findings(0, [paused.clone(), version("Partial")])[0].message.ends_with("out of the update to 4.19.3"));
    assert_eq!(findings(0, [paused, version("Completed")]), []);
}
