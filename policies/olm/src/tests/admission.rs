use openshift::{csv::Csv, operator_condition::OperatorCondition};
use plimsoll_sdk::{Cause, Operation, Outcome, testing::Scenario};
use serde_json::{Value, json};

use super::fixtures::{csv, gate, old, pending};

fn held() -> Scenario {
    let mut scenario = Scenario::new(crate::policy());
    scenario.live().given(old()).given(pending()).given(gate(2, "False", 10));
    scenario
}

fn write(scenario: &mut Scenario, phase: &str) -> Outcome {
    scenario.admit(Operation::Update, "status", "olm", csv("v2", "v1", phase))
}

fn denies(outcome: &Outcome) -> bool {
    outcome.findings.iter().any(|finding| finding.denies && !finding.help.is_empty())
}

#[test]
fn only_the_step_out_of_pending_is_denied() {
    for phase in ["InstallReady", "Installing", "Succeeded"] {
        assert!(denies(&write(&mut held(), phase)), "{phase}");
    }
    for phase in ["Pending", "Failed", "Replacing"] {
        assert!(write(&mut held(), phase).is_clean(), "{phase}");
    }
    assert!(write(held().given(csv("v2", "v1", "InstallReady")), "Installing").is_clean());
    assert!(write(held().given(gate(3, "True", 15)), "InstallReady").is_clean());
}

#[test]
fn a_false_that_olm_has_not_copied_is_enough() {
    let mut first = gate(2, "False", 10);
    first["status"] = json!({});
    assert!(denies(&write(held().given(first), "InstallReady")));
}

#[test]
fn a_failed_read_is_never_taken_for_a_missing_object() {
    assert!(denies(&write(held().unknown::<Csv>(Cause::Forbidden), "InstallReady")));
    assert_eq!(write(held().unknown::<OperatorCondition>(Cause::Failed), "InstallReady").undecided.len(), 1);
    assert!(write(held().unknown::<OperatorCondition>(Cause::NotServed), "InstallReady").is_clean());

    let mut gone = held();
    gone.delete(old());
    assert!(write(&mut gone, "InstallReady").is_clean());
}

#[test]
fn the_requests_of_a_real_olm_get_the_recorded_answers() {
    let lines = |text: &str| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>();
    let reviews = lines(include_str!("../../../../tests/data/olm-recorded/denied-then-released.reviews.jsonl"));
    let gates = lines(include_str!("../../../../tests/data/olm-recorded/denied-then-released.condition.watch.json"));
    let gate_at = |revision: &str| {
        gates.iter().find(|event| event["object"]["metadata"]["resourceVersion"] == revision).unwrap()["object"].clone()
    };
    let mut scenario = Scenario::new(crate::policy());
    for (line, review) in (1..).zip(&reviews) {
        // The gate says False in spec alone, and True by the eighth request.
        scenario.given(gate_at(if line < 8 { "1307" } else { "1328" })).given(review["request"]["oldObject"].clone());
        let outcome = scenario.admit(Operation::Update, "status", "olm", review["request"]["object"].clone());
        assert!(if (3..=5).contains(&line) { denies(&outcome) } else { outcome.is_clean() }, "line {line}");
    }
}
