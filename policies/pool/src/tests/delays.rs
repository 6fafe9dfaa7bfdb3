use std::time::Duration;

use serde_json::json;

use super::fixtures::{NEW, OLD, causes, cluster, condition, cordoned, findings, idle, mcn, node, pool, with};

#[test]
fn a_reboot_gets_its_time_and_a_recheck() {
    let away = with(node("a", &[]), "/status/conditions", json!([condition("Ready", "Unknown", "", 10)]));
    let early = cluster(20, [away.clone()]).survey();
    assert!(early.is_clean() && early.recheck == Some(Duration::from_mins(20)));
    assert_eq!(causes(40, [away.clone()]), json!([["reboot", ["a"]]]));
    assert_eq!(cluster(20, [away]).set("pool-reboot-timeout", "5m").survey().rules(), ["pool/stuck"]);

    let rebooting = mcn("a", &[condition("Updated", "False", "", 0), condition("RebootedNode", "Unknown", "", 10)]);
    assert_eq!(causes(40, [rebooting]), json!([["reboot", ["a"]]]));
}

#[test]
fn a_drain_that_is_being_retried_is_stuck_only_after_an_hour() {
    let draining = mcn("a", &[condition("Updated", "False", "", 0), condition("Drained", "Unknown", "Error: no", 55)]);
    assert_eq!(findings(59, [draining.clone()]), []);
    assert_eq!(causes(60, [draining]), json!([["drain", ["a"]]]));
}

#[test]
fn the_policy_times_a_node_that_gives_no_time_itself() {
    let mut scenario = cluster(500, [node("a", &[("state", "Done")])]);
    assert!(scenario.survey().is_clean());
    let late = scenario.wait(Duration::from_hours(1)).survey();
    assert_eq!(
        (&late.findings[0].data["cause"], &late.findings[0].data["phase"]),
        (&json!("stalled"), &json!("Starting"))
    );
    assert!(scenario.gap().survey().is_clean());
}

#[test]
fn an_outage_matters_only_when_nothing_else_can_move() {
    let blocked = [pool(), cordoned(idle("a", NEW)), idle("b", OLD), idle("c", OLD)];
    assert_eq!(causes(60, blocked.clone()), json!([["unavailable", ["a"]]]));
    assert_eq!(findings(59, blocked.clone()), []);

    let with_also = |object| causes(60, blocked.iter().cloned().chain([object]));
    assert_eq!(with_also(node("b", &[])), json!([]));
    assert_eq!(with_also(with(pool(), "/spec/maxUnavailable", json!("67%"))), json!([]));

    let roomy = with(pool(), "/spec/maxUnavailable", json!(3));
    let last = [roomy, idle("a", NEW), cordoned(idle("b", OLD)), cordoned(idle("c", OLD))];
    assert_eq!(causes(60, last), json!([["unavailable", ["b", "c"]]]));
}

#[test]
fn a_pool_that_updates_no_node_is_stuck_only_if_it_never_began() {
    let nodes = |first| [idle("a", first), idle("b", OLD), idle("c", OLD), pool()];
    assert_eq!((causes(59, nodes(OLD)), causes(60, nodes(OLD))), (json!([]), json!([["not-started", []]])));
    for objects in [&nodes(NEW)[..], &nodes(OLD)[1..], &[pool()]] {
        let outcome = cluster(60, objects.to_vec()).survey();
        assert_eq!((outcome.findings.len(), outcome.undecided.len()), (0, 1));
    }
}

#[test]
fn a_node_that_is_away_for_an_unknown_time_is_not_clean() {
    let away = with(node("a", &[]), "/status/conditions", json!([condition("Ready", "Unknown", "", 10)]));
    let outcome = plimsoll_sdk::testing::Scenario::new(crate::policy()).given(away).survey();
    assert!(outcome.findings.is_empty() && outcome.undecided[0].1.contains("for how long"));
}
