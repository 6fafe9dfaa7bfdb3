//! The cases with known verdicts give the same ones live as from files.

use jiff::{SignedDuration, Timestamp};
use plimsoll_testbed::{Upgrade, path_of};

use super::*;

/// The rules that do not depend on today's date.
const PREDICTIONS: &str = "cpms/rollout,cpms/operator-error,cpms/regenerated,cpms/recreate-loop";

/// No operator runs here to give the set a status, and in a file a set without one is taken for an edit.
fn with_status(objects: &Value) -> Vec<Value> {
    let mut objects = objects.as_array().unwrap().clone();
    for set in objects.iter_mut().filter(|object| object["kind"] == "ControlPlaneMachineSet") {
        set["status"]["replicas"] = set["spec"]["replicas"].clone();
    }
    objects
}

/// Every case takes minutes, so without `PLIMSOLL_ALL_CASES` one in seven stands for them.
#[test]
fn control_plane_machine_sets() {
    let Some(cluster) = cluster() else { return };
    let step = if std::env::var_os("PLIMSOLL_ALL_CASES").is_some() { 1 } else { 7 };
    let cases = json_lines("tests/data/cpms.jsonl");
    let (mut accepted, mut refused) = (0, 0);
    for case in cases.iter().step_by(step) {
        let (name, objects) = (text(&case["name"]), with_status(&case["objects"]));
        if objects.iter().all(|object| cluster.api.try_store(object).is_ok()) {
            accepted += 1;
            // The API server applies defaults and its own timestamps, so the file holds what it stored.
            let stored = objects.iter().map(|object| cluster.api.get(&path_of(object)).ok().to_string() + "\n");
            let file = cluster.file("case.json");
            fs::write(&file, stored.collect::<String>()).unwrap();
            let verdict = |input: &str| {
                let mut findings =
                    check(&cluster, &[input, "--only", PREDICTIONS, "--openshift-version=4.22"]).findings();
                for finding in &mut findings {
                    finding["source"] = Value::Null;
                    finding["cluster"] = Value::Null;
                    finding["related"].as_array_mut().unwrap().iter_mut().for_each(|it| it["source"] = Value::Null);
                }
                findings
            };
            let live = verdict("--live");
            assert_eq!(live, verdict(utf8(&file)), "{name}");
            let of = |rule: &str| live.iter().find(|finding| finding["rule"] == rule);
            let replaced = of("cpms/rollout").map_or(Value::Array(Vec::new()), |it| it["data"]["machines"].clone());
            assert_eq!(replaced, case["upstream"]["replace"], "{name}");
            assert_eq!(of("cpms/operator-error").is_some(), !text(&case["upstream"]["error"]).is_empty(), "{name}");
        } else {
            refused += 1;
        }
        objects.iter().for_each(|object| cluster.api.remove(object));
    }
    println!("the API server accepted {accepted} cases and refused {refused}");
    assert!(accepted > 3 * refused);
}

/// Plays all the cases in a file side by side, each under its own names, and gives a watcher that has seen them.
fn play(cluster: &Cluster, cases: &[Value], own_names: impl Fn(String, &str) -> String) -> Watcher {
    // The API server stamps an object as created now, and a condition older than its object is not believed.
    let tomorrow = (Timestamp::now() + SignedDuration::from_hours(24)).strftime("%FT").to_string();
    let mut later = Vec::new();
    for case in cases {
        let events = own_names(case["events"].to_string().replace("2026-02-09T", &tomorrow), text(&case["name"]));
        let mut events: Vec<Value> = serde_json::from_str(&events).unwrap();
        let mut writes = events.split_off(events.iter().take_while(|event| event["type"] == "ADDED").count());
        events.iter().for_each(|event| drop(cluster.api.store(&event["object"])));
        // Some cases are delivered out of order, but nothing is written out of order.
        writes.sort_by_key(|event| text(&event["object"]["metadata"]["resourceVersion"]).parse::<u64>().unwrap());
        later.extend(writes);
    }
    let watcher = Watcher::start(cluster, plimsoll(), &["--only", "mcn/*,olm/*"]);
    for event in later {
        match text(&event["type"]) {
            "DELETED" => cluster.api.remove(&event["object"]),
            _ => drop(cluster.api.store(&event["object"])),
        }
    }
    watcher
}

fn names_of<'a>(cases: &'a [Value], field: &str, value: bool) -> BTreeSet<&'a str> {
    cases.iter().filter(|case| case["expect"][field] == value).map(|case| text(&case["name"])).collect()
}

#[test]
fn machine_config_nodes() {
    let Some(cluster) = cluster() else { return };
    let mut cases = json_lines("tests/data/mcn.jsonl");
    // A gap cannot be written; the test of a compaction makes a real one.
    cases.retain(|case| case["name"] != "watch-gap-hides-spec-round-trip");
    let watcher = play(&cluster, &cases, |events, case| {
        let in_v1 = events.replace("openshift.io/v1alpha1", "openshift.io/v1").replace("NotYetSet", "not-yet-set");
        in_v1.replace(".lab.example.com", &format!(".{case}"))
    });
    catch_up(&watcher, &mut Worker::create(&cluster.api, "marker"));

    let raised = watcher.events("raised");
    let faulty = raised.iter().filter(|finding| finding["rule"] == AHEAD);
    let faulty: BTreeSet<_> = faulty.filter_map(|it| Some(text(&it["object"]["name"]).split_once('.')?.1)).collect();
    assert_eq!(faulty, names_of(&cases, "violation", true));
}

#[test]
fn operator_upgrades() {
    let Some(cluster) = cluster() else { return };
    let cases = json_lines("tests/data/olm.jsonl");
    let watcher = play(&cluster, &cases, |events, case| events.replace("ledger-system", case));
    let marker = Upgrade::create(&cluster.api, "marker");
    marker.set_gate(false).ok();
    watcher.wait_for_event("raised", CLOSED, "ledger.v1.4.2");
    marker.attempt().ok();
    watcher.wait_for_event("raised", BYPASSED, "ledger.v1.5.0");

    let with = |rule: &str, object: &str| -> BTreeSet<_> {
        let standing = standing(&watcher);
        let has = |case: &&str| standing.iter().any(|it| it.starts_with(&format!("{rule} {case}/{object}")));
        cases.iter().map(|case| text(&case["name"])).filter(has).collect()
    };
    // A verdict may wait a few seconds for a late event.
    let violations = names_of(&cases, "violation", true);
    watcher.process.until("every bypass is caught", || with(BYPASSED, "").is_superset(&violations).then_some(()));
    assert_eq!(with(BYPASSED, ""), violations);
    assert_eq!(with(CLOSED, "ledger-operator.v1.4.2"), names_of(&cases, "upgradeable", false));
    let bypasses = watcher.events("raised").into_iter().filter(|finding| finding["rule"] == BYPASSED).count();
    assert_eq!(bypasses, with(BYPASSED, "").len() + 1, "none was raised and then withdrawn");
}
