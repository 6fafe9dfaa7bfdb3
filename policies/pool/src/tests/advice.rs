use serde_json::{Value, json};

use super::fixtures::{OLD, condition, cordoned, findings, idle, node, pool, with};

fn help(objects: impl IntoIterator<Item = Value>) -> String {
    findings(90, objects).into_iter().find(|finding| finding.rule == "pool/stuck").unwrap().help.remove(0)
}

fn not_ready(node: Value) -> Value {
    with(node, "/status/conditions", json!([condition("Ready", "False", "", 0)]))
}

#[test]
fn a_second_control_plane_node_is_never_to_be_taken_down() {
    for (name, may_raise) in [("master", false), ("arbiter", false), ("worker", true)] {
        let pool = with(pool(), "/metadata/name", json!(name));
        assert_eq!(help([pool.clone(), not_ready(idle("a", OLD))]).contains("maxUnavailable"), may_raise, "{name}");
        assert!(!help([pool, not_ready(node("a", &[]))]).contains("delete"), "{name}");
    }
}

#[test]
fn only_a_healthy_node_is_to_be_uncordoned_and_only_after_its_maintenance() {
    assert!(help([pool(), cordoned(idle("a", OLD))]).contains("once that work is done, run `oc adm uncordon a`"));
    assert!(!help([pool(), not_ready(cordoned(idle("a", OLD)))]).contains("uncordon"));
}

#[test]
fn advice_that_can_lose_something_says_when_it_is_safe() {
    assert!(help([node("a", &[("state", "Unreconcilable")])]).contains("delete it only if it is new"));
    let drain = node("a", &[("state", "Degraded"), ("reason", "failed to drain node")]);
    assert!(help([drain]).contains("only if it may go down"));
}
