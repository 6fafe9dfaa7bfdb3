//! The checker, through nothing but the public library.

use std::{
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use plimsoll::{Checker, Config, Event, Object, Policy, Report, Sandbox};
use serde_json::{Value, json};

use crate::support::{TEST_POLICY, dependency, widget, widget_doing};

fn checker() -> Checker {
    static POLICY: LazyLock<Policy> = LazyLock::new(|| Sandbox::new().unwrap().load(TEST_POLICY).unwrap());
    Checker::new([POLICY.clone()], Config::default())
}

fn object(value: &Value) -> Object {
    Object::from_json(&format!("{value:#}")).unwrap()
}

fn observe_all(checker: &mut Checker, event: fn(Object) -> Event, values: &[Value]) {
    for value in values {
        checker.observe(event(object(value)));
    }
}

/// The messages of the findings in a report that has no errors.
fn messages(report: &Report) -> Vec<&str> {
    assert_eq!(report.errors, []);
    report.findings.iter().map(|finding| finding.message.as_str()).collect()
}

fn lookup_widget() -> Value {
    widget("a", json!({"action": "lookup", "dependency": "db"}))
}

#[test]
fn absent_is_not_unknown() {
    let mut checker = checker();
    checker.observe(Event::snapshot(object(&lookup_widget())));
    let report = checker.report();
    let fetch =
        "the input holds no Dependency in `shop`; add it with `oc get dependencies.test.example -n shop -o yaml`";
    assert_eq!((messages(&report), report.undecided[0].reason.as_str(), report.is_clean()), (vec![], fetch, false));

    let mut elsewhere = dependency("db", true);
    elsewhere["metadata"]["namespace"] = "lab".into();
    checker.observe(Event::added(object(&elsewhere)));
    assert_eq!(checker.report().undecided.len(), 1, "another namespace says nothing of this one");

    checker.observe(Event::listed("test.example/v1", "Dependency"));
    let report = checker.report();
    assert_eq!((messages(&report), report.undecided.len()), (vec!["absent"], 0));
}

#[test]
fn snapshots_are_all_loaded_before_any_is_judged() {
    let mut checker = checker();
    observe_all(&mut checker, Event::snapshot, &[lookup_widget(), dependency("db", false)]);
    assert!(checker.finish().is_clean());
}

#[test]
fn a_verdict_follows_what_it_read() {
    let mut checker = checker();
    observe_all(&mut checker, Event::added, &[lookup_widget(), dependency("db", false)]);
    checker.observe(Event::modified(object(&dependency("db", true))));
    assert_eq!(messages(&checker.report()), ["broken, fresh: false, proposal: false"]);
    checker.observe(Event::deleted(object(&dependency("db", true))));
    assert_eq!(messages(&checker.report()), ["absent"]);
    checker.observe(Event::deleted(object(&lookup_widget())));
    assert!(checker.finish().is_clean(), "a finding about the present goes with its object");
}

#[test]
fn a_selection_follows_labels_in_and_out() {
    let labelled = |name, colour| {
        let mut value = dependency(name, false);
        value["metadata"]["labels"] = json!({"colour": colour});
        object(&value)
    };
    let mut checker = checker();
    checker.observe(Event::added(object(&widget("a", json!({"action": "select", "dependency": "colour=red"})))));
    for (name, colour) in [("z", "red"), ("m", "blue"), ("b", "red")] {
        checker.observe(Event::added(labelled(name, colour)));
    }
    assert_eq!(messages(&checker.report()), ["b,z"]);
    checker.observe(Event::modified(labelled("z", "blue")));
    checker.observe(Event::modified(labelled("m", "red")));
    assert_eq!(messages(&checker.report()), ["b,m"]);
}

#[test]
fn a_policy_sees_only_its_fields_and_is_called_only_when_they_change() {
    let mut checker = checker();
    let mut echo = widget_doing("echo");
    let mut count = widget_doing("count");
    echo["status"] = json!({"private": true});
    observe_all(&mut checker, Event::added, &[echo, count.clone()]);
    count["status"] = json!({"noise": 1});
    checker.observe(Event::modified(object(&count)));
    count["spec"]["extent"] = 2.into();
    checker.observe(Event::modified(object(&count)));
    let seen = r#"{"apiVersion":"test.example/v1","kind":"Widget","metadata":{"name":"echo","namespace":"shop"},"spec":{"action":"echo"}}"#;
    assert_eq!(messages(&checker.finish()), ["Seen, Changed", seen]);
}

#[test]
fn memory_outlives_a_delete_and_a_finding_with_a_key_is_updated_in_place() {
    let mut checker = checker();
    for event in [Event::added, Event::deleted, Event::added] {
        checker.observe(event(object(&widget_doing("count"))));
    }
    assert_eq!(messages(&checker.finish()), ["Seen, Deleted, Seen"]);
}

#[test]
fn a_historical_finding_stays_until_it_is_withdrawn() {
    let mut checker = checker();
    let mut after = |action| {
        checker.observe(Event::modified(object(&widget("a", json!({"action": action})))));
        checker.report().findings.len()
    };
    assert_eq!(["report-historical", "none", "withdraw", "report", "none"].map(&mut after), [1, 1, 0, 1, 0]);
}

#[test]
fn a_recheck_goes_by_the_inputs_clock_and_the_end_does_not_pretend_that_time_passed() {
    let start = || {
        let mut checker = checker();
        checker.observe(Event::time(SystemTime::UNIX_EPOCH));
        checker.observe(Event::added(object(&widget_doing("recheck"))));
        checker.observe(Event::time(SystemTime::UNIX_EPOCH + Duration::from_secs(9)));
        assert!(checker.report().is_clean());
        checker
    };
    assert_eq!(messages(&start().finish()), ["EndOfInput"]);
    let mut checker = start();
    checker.observe(Event::time(SystemTime::UNIX_EPOCH + Duration::from_secs(10)));
    assert_eq!(messages(&checker.finish()), ["Recheck"]);
}

#[test]
fn a_failure_stands_and_the_next_call_is_told_of_the_gap() {
    let mut checker = checker();
    for action in ["count", "panic", "count"] {
        checker.observe(Event::modified(object(&widget("a", json!({"action": action})))));
    }
    let report = checker.finish();
    assert_eq!((report.errors.len(), report.findings[0].message.as_str()), (1, "Seen, Changed after a gap"));
}

/// Whatever way a cluster came to its state, the verdict on the present is that of a snapshot of it.
#[test]
fn any_history_ends_in_the_verdict_of_its_last_state() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut watching = checker();
        let mut state = std::collections::BTreeMap::new();
        watching.observe(Event::listed("test.example/v1", "Dependency"));
        for _ in 0..60 {
            let name = random.u8(..4).to_string();
            let other = random.u8(..4).to_string();
            let value = match random.u8(..4) {
                0 => widget(&name, json!({"action": "select"})),
                1 => widget(
                    &name,
                    json!({"action": random.choice(["lookup", "lookup-uncached", "report", "none"]), "dependency": other}),
                ),
                _ => dependency(&name, random.bool()),
            };
            let key = (value["kind"].to_string(), name);
            match state.remove(&key) {
                Some(last) if random.u8(..3) == 0 => watching.observe(Event::deleted(object(&last))),
                _ => watching.observe(Event::modified(object(state.entry(key).or_insert(value)))),
            }
        }
        let mut snapshot = checker();
        snapshot.observe(Event::listed("test.example/v1", "Dependency"));
        observe_all(&mut snapshot, Event::snapshot, &Vec::from_iter(state.into_values().rev()));
        assert_eq!(watching.finish().findings, snapshot.finish().findings, "seed {seed}");
    }
}

#[test]
fn a_verdict_that_was_refused_during_its_policys_cooldown_is_tried_again() {
    let mut checker = checker();
    checker.observe(Event::time(SystemTime::UNIX_EPOCH));
    observe_all(&mut checker, Event::added, &[lookup_widget(), dependency("db", false), widget_doing("report")]);
    let looping = ["x", "y", "z"].map(|name| widget(name, json!({"action": "loop"})));
    observe_all(&mut checker, Event::added, &looping);
    checker.observe(Event::modified(object(&dependency("db", true))));
    observe_all(&mut checker, Event::deleted, &looping);
    checker.observe(Event::deleted(object(&widget_doing("report"))));
    assert_eq!(checker.report().findings, [], "a deleted object has no findings");
    checker.observe(Event::time(SystemTime::UNIX_EPOCH + Duration::from_secs(61)));
    assert_eq!(checker.finish().findings[0].message, "broken, fresh: false, proposal: false");
}
