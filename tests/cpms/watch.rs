//! The changes that a watcher is told of during the recreate loop, with the provider and the `cpms` policy together.

use std::time::{Duration, SystemTime};

use plimsoll::{Change, Checker, Config, Event, Object, Sandbox, Severity};
use serde_json::{Value, json};

use super::cases::case;

const CYCLE: Duration = Duration::from_millis(500);

fn object(value: &Value) -> Object {
    Object::from_json(&value.to_string()).unwrap()
}

/// A 4.19 cluster without its set, and the set that the generator creates in it.
fn looping_cluster() -> (Checker, Value) {
    let config = Config::default().set("openshift-version", "4.19");
    let mut checker = Checker::new(Sandbox::new().unwrap().bundled().unwrap(), config);
    let mut set = Value::Null;
    for mut value in case("aws/sync/inactive")["objects"].as_array().unwrap().clone() {
        value["metadata"]["resourceVersion"] = json!("1");
        if value["kind"] == "ControlPlaneMachineSet" {
            set = value;
        } else {
            checker.observe(Event::snapshot(object(&value)));
        }
    }
    set["metadata"]["creationTimestamp"] = Value::Null;
    set["spec"]["template"]["machines_v1beta1_machine_openshift_io"]["spec"]["authoritativeAPI"] = json!("MachineAPI");
    checker.take_changes();
    (checker, set)
}

#[test]
fn a_running_loop_prints_nothing_for_each_cycle_and_a_held_one_is_not_called_endless() {
    let (mut checker, mut set) = looping_cluster();
    let mut now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000);
    let mut noisy_cycles = Vec::new();
    for cycle in 1..=30 {
        now += CYCLE;
        set["metadata"]["uid"] = json!(format!("uid-{cycle}"));
        checker.observe(Event::time(now));
        checker.observe(Event::added(object(&set)));
        // The last delete is denied.
        if cycle < 30 {
            checker.observe(Event::deleted(object(&set)));
        }
        if !checker.take_changes().is_empty() {
            noisy_cycles.push(cycle);
        }
    }
    assert_eq!(noisy_cycles, Vec::from_iter(1..=10));

    checker.observe(Event::time(now + Duration::from_secs(61)));
    let changes = checker.take_changes();
    let is_held =
        |change: &Change| matches!(change, Change::Raised(new) | Change::Updated(new) if new.data["held"] == true);
    assert!(changes.iter().any(is_held), "{changes:#?}");
    let findings = checker.finish().findings;
    assert_eq!(findings.len(), 2, "{findings:#?}");
    for finding in findings {
        assert!(finding.severity == Severity::Warning && !finding.message.contains("without end"), "{finding:#?}");
    }
}
