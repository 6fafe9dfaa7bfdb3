//! Which writes are denied, and which get a warning.

use cpms_model::OPERATOR_USER;
use plimsoll_sdk::{Operation, Outcome};

use crate::fixture::*;

fn vsphere_bug_report() -> Fixture {
    Fixture::load("vsphere/report/day-two-inactive").on_release("4.15")
}

fn update(stored: &Fixture, edit: impl FnOnce(Fixture) -> Fixture) -> Outcome {
    stored.scenario().admit(Operation::Update, "", "admin", edit(stored.clone()).set)
}

/// Each finding's rule, with a `!` if it denies.
fn answer(outcome: Outcome) -> Vec<String> {
    assert!(outcome.failure.is_none() && outcome.undecided.is_empty(), "{outcome:#?}");
    assert!(outcome.findings.iter().all(|finding| !finding.help.is_empty()));
    outcome
        .findings
        .iter()
        .map(|finding| format!("{}{}", finding.rule, if finding.denies { "!" } else { "" }))
        .collect()
}

#[test]
fn an_activation_that_asks_for_nothing_new_is_denied() {
    assert_eq!(answer(update(&vsphere_bug_report(), Fixture::active)), ["cpms/rollout!"]);
    assert_eq!(
        answer(update(&vsphere_bug_report(), |new| new.active().edit_template("/cloneMode", json!("fullClone")))),
        ["cpms/rollout!"]
    );
    assert_eq!(
        answer(update(&Fixture::load("aws/domains/unbalanced-aab").inactive(), Fixture::active)),
        ["cpms/rollout!"]
    );
    assert!(update(&vsphere_bug_report(), Fixture::active).findings[0].help[0].contains("plimsoll/allow-rollout=true"));
}

#[test]
fn an_activation_passes_once_fixed_and_gets_a_warning_if_intended() {
    let fix = vsphere_bug_report().finding("cpms/rollout").fixes.remove(0);
    assert!(update(&vsphere_bug_report().apply(&fix), Fixture::active).is_clean());
    for (path, value) in [
        ("/metadata/annotations/plimsoll~1allow-rollout", json!("true")),
        ("/spec/strategy/type", json!("OnDelete")),
        (&format!("{CONFIG}/numCPUs"), json!(8)),
    ] {
        assert_eq!(
            answer(update(&vsphere_bug_report(), |new| new.active().edit_set(path, value))),
            ["cpms/rollout"],
            "{path}"
        );
    }
}

#[test]
fn a_cosmetic_edit_of_an_active_set_is_denied_only_if_it_starts_something() {
    let steady = Fixture::load("vsphere/sync/active");
    let cosmetic = |new: Fixture| new.edit_template("/cloneMode", json!("fullClone"));
    assert_eq!(answer(update(&steady, cosmetic)), ["cpms/rollout!"]);
    assert_eq!(answer(update(&steady, |new| new.edit_template("/numCPUs", json!(8)))), ["cpms/rollout"]);
    assert_eq!(answer(update(&steady.edit_template("/numCPUs", json!(8)), cosmetic)), ["cpms/rollout"]);
}

#[test]
fn other_writes_get_warnings() {
    let inactive = Fixture::load("aws/sync/inactive");
    let edit =
        |new: Fixture| new.edit_template("/instanceType", json!("m6i.large")).edit_template("/colour", json!("red"));
    assert_eq!(answer(update(&inactive, edit)), ["cpms/unknown-key", "cpms/regenerated", "cpms/rollout"]);
    assert_eq!(
        answer(vsphere_bug_report().scenario().admit(
            Operation::Create,
            "",
            "admin",
            vsphere_bug_report().active().set
        )),
        ["cpms/rollout"]
    );
    assert!(
        vsphere_bug_report()
            .scenario()
            .admit(Operation::Create, "", OPERATOR_USER, vsphere_bug_report().set)
            .is_clean()
    );
}

#[test]
fn a_write_to_infrastructure_warns_of_what_it_adds() {
    let write = |stored: &Fixture, path: &str, value| {
        let new =
            stored.clone().edit_infrastructure(&format!("/spec/platformSpec/vsphere{path}"), value).infrastructure;
        stored.scenario().admit(Operation::Update, "", "admin", new)
    };
    let steady = Fixture::load("vsphere/sync/active");
    let outcome = write(&steady, "/failureDomains/1/topology/networks/0", json!("new"));
    assert!(outcome.findings[0].message.starts_with("this set replaces master-1, because"));
    assert_eq!(answer(outcome), ["cpms/rollout"]);
    assert_eq!(answer(write(&steady, "/failureDomains/1", Value::Null)), ["cpms/operator-error"]);
    assert!(write(&steady.edit_template("/numCPUs", json!(8)), "/vcenters/0/port", json!(8443)).is_clean());
}

#[test]
fn only_the_operators_pointless_delete_is_denied() {
    let delete =
        |cluster: &Fixture, user| answer(cluster.scenario().admit(Operation::Delete, "", user, cluster.set.clone()));
    let looping = Fixture::load("gcp/report/authoritative-api-defaulted").inactive().on_release("4.19");
    assert_eq!(delete(&looping, OPERATOR_USER), ["cpms/recreate-loop!"]);
    assert_eq!(delete(&looping, "admin"), [""; 0]);
    assert_eq!(delete(&looping.clone().on_release("4.20"), OPERATOR_USER), [""; 0]);
    assert_eq!(delete(&looping.edit_configs("/machineType", json!("n2-standard-8")), OPERATOR_USER), [""; 0]);
}

#[test]
fn the_recorded_requests_get_their_answers() {
    for (file, release, denials) in [("loop-4.19", "4.19", 9), ("regenerate-once-4.22", "4.22", 0)] {
        // The recordings were made on this case's cluster.
        let cluster = Fixture::load("aws/sync/inactive").on_release(release);
        let mut denied = 0;
        for review in read_json_lines(&format!("cpms/{file}.admission.jsonl")) {
            let request = review.get("request").unwrap_or(&review);
            let (operation, object) = match request.text("/operation") {
                "CREATE" => (Operation::Create, "object"),
                "UPDATE" => (Operation::Update, "object"),
                _ => (Operation::Delete, "oldObject"),
            };
            let outcome =
                cluster.scenario().admit(operation, "", request.text("/userInfo/username"), request[object].clone());
            let is_denied = answer(outcome) == ["cpms/recreate-loop!"];
            assert_eq!(is_denied, operation == Operation::Delete && denials > 0);
            denied += i32::from(is_denied);
        }
        assert_eq!(denied, denials);
    }
}
