use serde_json::json;

use super::fixtures::{NEW, findings, pool, with};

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
