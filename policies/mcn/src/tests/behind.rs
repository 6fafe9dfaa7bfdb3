use std::time::Duration;

use plimsoll_sdk::{Cause, Occasion, testing::Scenario};
use serde_json::{Value, json};

use super::fixtures::{McnWriter, node, scenario};
use crate::kinds::Node;

const RULE: &str = "mcn/spec-behind-node";

fn live() -> Scenario {
    let mut scenario = scenario();
    scenario.live().at("2026-03-01T10:00:00Z".parse().unwrap());
    scenario
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

#[test]
fn it_waits_out_the_grace_period_and_then_offers_the_nodes_value() {
    let mut scenario = live();
    let mcn = McnWriter::idle_on("a").json();
    let first = scenario.given(node("b", "b")).judge(mcn.clone());
    assert!(first.is_clean() && first.recheck == Some(seconds(30)));
    assert_eq!(scenario.wait(seconds(20)).again(Occasion::DependencyChanged, &mcn).recheck, Some(seconds(10)));

    let due = scenario.wait(seconds(10)).again(Occasion::Recheck, &mcn);
    assert_eq!((due.rules(), due.recheck), (vec![RULE], None));
    let patch = &due.findings[0].fixes[0].patches[0].1;
    assert_eq!(patch[1], json!({"op": "replace", "path": "/spec/configVersion/desired", "value": "b"}));
}

#[test]
fn a_gap_or_another_difference_starts_the_wait_again() {
    let mut scenario = live();
    let mut mcn = McnWriter::idle_on("a");
    scenario.given(node("b", "b")).judge(mcn.json());
    assert!(scenario.wait(seconds(40)).gap().again(Occasion::Recheck, &mcn.json()).is_clean());
    assert!(scenario.wait(seconds(40)).judge(mcn.spec("c")).is_clean());
}

#[test]
fn a_healthy_or_updating_node_needs_no_recheck() {
    for (current, desired) in [("a", "a"), ("a", "b")] {
        let outcome = live().given(node(current, desired)).judge(McnWriter::idle_on("a").json());
        assert!(outcome.is_clean() && outcome.recheck.is_none());
    }
}

#[test]
fn a_snapshot_needs_its_own_evidence_that_the_difference_has_lasted() {
    let left_behind = McnWriter::idle_on("a").finish("b");
    let at_end = |time: &str, mcn: &Value| {
        let mut scenario = scenario();
        scenario.at(time.parse().unwrap()).given(node("b", "b")).judge(mcn.clone());
        scenario.again(Occasion::EndOfInput, mcn)
    };
    assert_eq!(at_end("2026-03-01T10:05:00Z", &left_behind).rules(), [RULE]);
    let too_soon = at_end("2026-03-01T10:00:01Z", &left_behind);
    assert!(too_soon.findings.is_empty() && too_soon.undecided[0].0 == Some(RULE));
    assert!(at_end("2026-03-01T10:05:00Z", &McnWriter::idle_on("b").spec("c")).is_clean(), "spec leads the Node");
    assert!(at_end("2026-03-01T10:05:00Z", &McnWriter::idle_on("a").json()).is_clean(), "collected earlier");
}

#[test]
fn missing_nodes_matter_only_if_forbidden_or_if_status_hints_at_the_fault() {
    let healthy = McnWriter::idle_on("a").json();
    assert!(scenario().judge(healthy.clone()).is_clean());
    let forbidden = scenario().unknown::<Node>(Cause::Forbidden).judge(healthy);
    assert!(forbidden.undecided[0].1.contains("`oc auth can-i list nodes"));
    assert_eq!(scenario().judge(McnWriter::idle_on("a").finish("b")).undecided[0].0, Some(RULE));
}
