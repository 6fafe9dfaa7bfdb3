use serde_json::json;

use crate::upgradeable_history::UpgradeableHistory;

#[test]
fn the_memory_of_release_0_1_0_is_still_read_and_written() {
    let time = "2026-03-01T10:00:00Z";
    let memory = json!({
        "uid": "v2", "waiting": false,
        "states": [{
            "identity": ["gate", 2], "time": time, "revision": 7,
            "closure": {"by": "operator", "path": "/spec", "since": time, "message": "migrating", "visible": true},
        }],
        "crossing": {
            "time": time, "witnessed": true, "revision": 8, "entry": 1, "arrived": 1, "lagging": false, "reported": true,
        },
    });
    let history: UpgradeableHistory = serde_json::from_value(memory.clone()).unwrap();
    assert_eq!(serde_json::to_value(history).unwrap(), memory);
}
