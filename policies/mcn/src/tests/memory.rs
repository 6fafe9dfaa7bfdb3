use serde_json::json;

use crate::history::History;

#[test]
fn the_memory_of_release_0_1_0_is_still_read_and_written() {
    let mut memory = json!({
        "uid": "first", "generation": 2, "copies": 2, "time": "2026-03-01T10:00:00Z",
        "config": {
            "held": ["a"], "unseen": 0, "rested": true, "target": "b", "unexplained": false,
            "lead": {
                "field": "Config", "target": "b", "spec": "a", "generation": 2, "evidence": "Glimpsed",
                "before": "copy 1", "began": "copy 2", "prepared": "copy 3", "caught_up": null,
            },
        },
        "image": null,
        "behind": ["2026-03-01T10:00:00Z", "a", "b"],
    });
    let history: History = serde_json::from_value(memory.clone()).unwrap();
    memory["config"]["is_faulty_update"] = json!(false);
    memory["config"]["faulty_updates"] = json!(0);
    memory["config"]["lead"]["repeats"] = json!(0);
    assert_eq!(serde_json::to_value(history).unwrap(), memory);
}
