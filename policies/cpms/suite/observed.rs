//! What streams, logs and audit logs show.

use std::time::Duration;

use cpms_model::{Cpms, OPERATOR_USER};
use plimsoll_sdk::{Finding, Outcome, Reference, Resource, Severity, testing::Scenario};

use crate::fixture::*;

const OUTDATED: &str = "Control plane machine set is outdated";
const DELETED: &str = "Deleted outdated control plane machine set";

fn scenario() -> Scenario {
    let mut scenario = Scenario::new(policy_cpms::policy());
    scenario.covered();
    scenario
}

fn subject() -> Reference {
    Cpms::API.reference(None, "cluster")
}

fn last_finding(outcomes: impl IntoIterator<Item = Outcome>) -> Option<Finding> {
    outcomes.into_iter().flat_map(|outcome| outcome.findings).last()
}

fn replay(events: Vec<Value>) -> Option<Finding> {
    let mut scenario = scenario();
    last_finding(events.into_iter().map(|event| match event.text("/type") {
        "DELETED" => scenario.delete(event["object"].clone()),
        _ => scenario.judge(event["object"].clone()),
    }))
}

fn looping() -> Vec<Value> {
    read_json_lines("cpms/loop-4.19.watch.json")
}

#[test]
fn a_stream_shows_the_loop_as_one_finding_with_a_count() {
    let finding = replay(looping()).unwrap();
    assert!(finding.happened && finding.key.is_empty());
    assert_eq!(
        finding.data,
        json!({"count": 7, "perMinute": 120, "field": "authoritativeAPI", "evidence": "stream", "fixedIn": "4.20"})
    );
    for file in ["steady-4.22", "regenerate-once-4.22"] {
        assert_eq!(replay(read_json_lines(&format!("cpms/{file}.watch.json"))), None);
    }
}

#[test]
fn a_delete_that_the_watch_missed_still_counts() {
    let without_deletes = looping().into_iter().filter(|event| event["type"] != "DELETED").collect();
    assert_eq!(replay(without_deletes).unwrap().data["count"], 6);
}

#[test]
fn recreations_that_are_slow_or_different_or_of_active_sets_are_no_loop() {
    let edited = |path: &str, value: &dyn Fn(usize) -> String| {
        let mut events = looping();
        events.iter_mut().enumerate().for_each(|(index, event)| event["object"].put(path, value(index).into()));
        replay(events)
    };
    assert_eq!(edited("/metadata/creationTimestamp", &|hour| format!("2026-01-01T{hour:02}:00:00Z")), None);
    assert_eq!(edited(&format!("{CONFIG}/instanceType"), &|index| format!("size-{index}")), None);
    assert_eq!(edited("/spec/state", &|_| "Active".into()), None);
}

#[test]
fn an_audit_log_counts_only_the_operators_deletes_that_worked() {
    let audit = |entries: Vec<Value>| {
        let mut scenario = scenario();
        let writes = entries.into_iter().filter(|entry| ["create", "delete"].contains(&entry.text("/verb")));
        last_finding(writes.map(|entry| scenario.at(entry.time("/stageTimestamp").unwrap()).audit(subject(), entry)))
    };
    let entries = read_json_lines("cpms/loop-4.19.audit.jsonl");
    assert_eq!(audit(entries.clone()).unwrap().data["count"], 7);
    assert_eq!(
        audit(entries.iter().flat_map(|entry| [entry.clone(), entry.clone()]).collect()).unwrap().data["count"],
        7
    );
    let by_admin = entries.iter().map(|entry| entry.to_string().replace(OPERATOR_USER, "admin").parse().unwrap());
    assert_eq!(audit(by_admin.collect()), None);
    assert_eq!(audit(read_json_lines("cpms/denied-4.19.audit.jsonl")), None);
}

#[test]
fn a_log_proves_a_loop_when_the_same_difference_comes_back() {
    let cycles = |diffs: &[&str], gap| {
        let mut scenario = scenario();
        last_finding(diffs.iter().map(|diff| {
            scenario.wait(Duration::from_millis(gap));
            scenario.log(subject(), OUTDATED, json!({"diff": diff}));
            scenario.log(subject(), DELETED, json!({}))
        }))
    };
    let diff = r#"["Template.OpenShiftMachineV1Beta1Machine.Spec.AuthoritativeAPI: MachineAPI != "]"#;
    assert_eq!(
        cycles(&[diff; 4], 500).unwrap().message,
        "the set was deleted and recreated 4 times in 1s (about 120 a minute), \
         because `authoritativeAPI` never matches the generated set"
    );
    assert_eq!(cycles(&["[Tags: [] != <nil slice>]"; 2], 500).unwrap().data["field"], "Tags");
    assert_eq!(cycles(&[diff; 4], 3_600_000), None);
    assert_eq!(cycles(&[r#"["Size: a != b"]"#, r#"["Size: b != c"]"#, r#"["Size: c != d"]"#], 500), None);
}

#[test]
fn a_logged_rollout_names_its_machines_and_is_an_error_if_needless() {
    let mut scenario = scenario();
    let mut log = |name, diff| {
        scenario.log(subject(), "Machine requires an update", json!({"name": name, "diff": diff})).findings
    };
    assert_eq!(log("m-0", r#"["NumCPUs: 8 != 4"]"#)[0].severity, Severity::Warning);
    assert_eq!(log("m-0", r#"["NumCPUs: 8 != 4"]"#), []);
    let finding = log("m-1", r#"["Template: /dc/vm/id/rhcos != rhcos"]"#).remove(0);
    assert_eq!(
        (finding.severity, &*finding.key, &finding.data["machines"]),
        (Severity::Error, "logged", &json!(["m-0", "m-1"]))
    );
    assert_eq!(finding.data["differences"][1]["desired"], "/dc/vm/id/rhcos");
}

#[test]
fn on_a_cluster_an_activation_withdraws_the_loop() {
    let mut scenario = scenario();
    let mut set = Value::Null;
    scenario.wait(Duration::ZERO);
    for event in looping().into_iter().filter(|event| event["type"] == "ADDED") {
        set = event["object"].clone();
        assert_eq!(scenario.judge(set.clone()).withdrawn, []);
    }
    set.put("/spec/state", json!("Active"));
    assert_eq!(scenario.judge(set).withdrawn, [("cpms/recreate-loop", String::new())]);
}

/// Judges a set in an archive from noon on 2 June, then logs a rollout and two cycles of a loop at each time.
fn logged_beside(cluster: &Fixture, times: &[&str]) -> Vec<(Severity, bool)> {
    let mut scenario = scenario();
    scenario.at("2025-06-02T12:00:00Z".parse().unwrap()).judge(cluster.set.clone());
    let mut standing = Vec::<Finding>::new();
    let fields = json!({"name": "m-0", "diff": "[Tags: [] != <nil slice>]"});
    for time in times {
        for message in ["Machine requires an update", OUTDATED, DELETED, DELETED] {
            let outcome =
                scenario.at(format!("2025-{time}:00Z").parse().unwrap()).log(subject(), message, fields.clone());
            let mut gone = outcome.withdrawn;
            gone.extend(outcome.findings.iter().map(|finding| (finding.rule, finding.key.clone())));
            standing.retain(|finding| !gone.contains(&(finding.rule, finding.key.clone())));
            standing.extend(outcome.findings);
        }
    }
    standing.iter().map(|finding| (finding.severity, finding.message.starts_with("in the past"))).collect()
}

#[test]
fn what_was_logged_long_ago_or_has_ended_is_past() {
    let past = [(Severity::Warning, true); 2];
    let lasting = [(Severity::Error, false); 2];
    let inactive = Fixture::load("aws/sync/inactive");
    let old = "05-01T00:00";
    let recent = "06-02T11:59";
    let later = "06-02T12:05";
    assert_eq!(logged_beside(&inactive, &[old]), past);
    assert_eq!(logged_beside(&inactive, &[recent]), lasting);
    assert_eq!(logged_beside(&inactive, &[old, old, recent]), lasting);
    let finished = inactive.active().with_status(3);
    assert_eq!(logged_beside(&finished, &[recent]), past);
    assert_eq!(logged_beside(&finished, &[later]), lasting);
}
