use eviction::Pod;
use plimsoll_sdk::{Cause, Operation, testing::Scenario};
use serde_json::{Value, json};

use super::fixtures::*;

fn admit(scenario: &mut Scenario, operation: Operation, object: Value) -> Vec<String> {
    let outcome = scenario.admit(operation, "", "alice", object);
    assert!(outcome.findings.iter().all(|finding| !finding.denies));
    verdicts(outcome)
}

#[test]
fn a_new_budget_that_would_block_warns() {
    let create = |objects, spec| admit(&mut cluster(objects), Operation::Create, proposal(spec));
    assert_eq!(create(stateful_set(1, 1), json!({"minAvailable": 1})), ["warning no-spare shop/web-0"]);
    assert_eq!(create(stateful_set(2, 2), json!({"minAvailable": 1})), [""; 0]);
    assert_eq!(create(vec![], json!({"maxUnavailable": 0})), ["warning no-spare"]);
    let first = named(budget(json!({"minAvailable": 0}), [1, 0, 1]), "first");
    assert_eq!(create(vec![pod(0), first], json!({"minAvailable": 0})), ["warning overlap shop/web-0"]);
}

#[test]
fn only_an_edit_of_the_spec_is_reviewed() {
    let stored = budget(json!({"minAvailable": 1}), [1, 1, 1]);
    let update = |patch| {
        admit(cluster(stateful_set(1, 1)).given(stored.clone()), Operation::Update, with(stored.clone(), patch))
    };
    assert_eq!(update(json!({"spec": {"minAvailable": 2}})), ["warning no-spare shop/web-0"]);
    assert_eq!(update(json!({"spec": {"minAvailable": 0}})), [""; 0]);
    assert_eq!(update(json!({"metadata": {"labels": {"team": "shop"}}})), [""; 0]);
}

#[test]
fn a_review_that_cannot_read_pods_is_never_undecided() {
    for cause in [Cause::Forbidden, Cause::Failed] {
        let create = |spec| admit(cluster([]).unknown::<Pod>(cause), Operation::Create, proposal(spec));
        assert_eq!(create(json!({"minAvailable": 1})), [""; 0]);
        assert_eq!(create(json!({"maxUnavailable": 0})), ["warning no-spare"]);
    }
}
