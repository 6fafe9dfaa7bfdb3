use plimsoll_sdk::{Operation, Outcome, testing::Scenario};
use serde_json::{Value, json};

use super::fixtures::{McnWriter, node, scenario};

fn write(scenario: &mut Scenario, status: Value) -> Outcome {
    scenario.admit(Operation::Update, "status", "machine-config-daemon", status)
}

#[test]
fn a_status_ahead_of_spec_gets_a_short_warning() {
    let mut mcn = McnWriter::idle_on("rendered-worker-aa4a179eba20c0a02b402a34587d27a1");
    let outcome = write(scenario().given(mcn.json()), mcn.start("rendered-worker-25fcd6bb6fc89837a77955fcd30ce025"));
    let [warning] = &outcome.findings[..] else { panic!("expected one warning") };
    assert!(!warning.denies && warning.rule.len() + warning.message.len() < 120);
}

#[test]
fn the_stored_spec_counts_and_not_the_requests() {
    let mut mcn = McnWriter::idle_on("a");
    let stored = mcn.json();
    mcn.set("/spec/configVersion/desired", json!("b"));
    assert_eq!(write(scenario().given(stored), mcn.start("b")).findings.len(), 1);
}

#[test]
fn sound_writes_pass_even_when_the_watch_trails() {
    let mut scenario = scenario();
    let mut mcn = McnWriter::idle_on("a");
    scenario.judge(mcn.json());
    assert!(write(scenario.given(mcn.spec("b")), mcn.clone().start("b")).is_clean());
    assert!(write(scenario.given(mcn.spec("a")), mcn.start("b")).is_clean());
}

#[test]
fn a_flap_to_an_earlier_target_gets_no_warning() {
    let mut mcn = McnWriter::idle_on("a");
    mcn.spec("c");
    let stored = mcn.prepare("c");
    let request = mcn.prepare("b");
    assert!(write(scenario().given(stored.clone()).given(node("a", "c")), request.clone()).is_clean());
    assert_eq!(write(scenario().given(stored).given(node("a", "b")), request).findings.len(), 1);
}
