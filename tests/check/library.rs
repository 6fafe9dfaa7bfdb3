//! The checker, through nothing but the public library.

use std::{
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use plimsoll::{Checker, Config, Event, Object, Policy, Report, Sandbox};
use serde_json::{Value, json};

use crate::support::{PUPPET, acting, prop, puppet};

fn checker() -> Checker {
    static POLICY: LazyLock<Policy> = LazyLock::new(|| Sandbox::new().unwrap().load(PUPPET).unwrap());
    Checker::new([POLICY.clone()], Config::default())
}

fn object(value: &Value) -> Object {
    Object::from_json(&format!("{value:#}")).unwrap()
}

fn said(report: &Report) -> Vec<&str> {
    assert_eq!(report.errors, []);
    report.findings.iter().map(|finding| finding.message.as_str()).collect()
}

fn looker() -> Value {
    puppet("a", json!({"act": "look", "prop": "hat"}))
}

#[test]
fn absent_is_not_unknown() {
    let mut checker = checker();
    checker.observe(Event::snapshot(object(&looker())));
    let report = checker.report();
    let fetch = "the input holds no Prop in `stage`; add it with `oc get props.test.example -n stage -o yaml`";
    assert_eq!((said(&report), report.undecided[0].reason.as_str(), report.is_clean()), (vec![], fetch, false));

    let mut elsewhere = prop("hat", true);
    elsewhere["metadata"]["namespace"] = "wings".into();
    checker.observe(Event::added(object(&elsewhere)));
    assert_eq!(checker.report().undecided.len(), 1, "another namespace says nothing of this one");

    checker.observe(Event::listed("test.example/v1", "Prop"));
    let report = checker.report();
    assert_eq!((said(&report), report.undecided.len()), (vec!["absent"], 0));
}

#[test]
fn snapshots_are_all_loaded_before_any_is_judged() {
    let mut checker = checker();
    [looker(), prop("hat", false)].iter().for_each(|value| checker.observe(Event::snapshot(object(value))));
    assert!(checker.finish().is_clean());
}

#[test]
fn a_verdict_follows_what_it_read() {
    let mut checker = checker();
    [looker(), prop("hat", false)].iter().for_each(|value| checker.observe(Event::added(object(value))));
    checker.observe(Event::modified(object(&prop("hat", true))));
    assert_eq!(said(&checker.report()), ["broken, fresh: false, proposal: false"]);
    checker.observe(Event::deleted(object(&prop("hat", true))));
    assert_eq!(said(&checker.report()), ["absent"]);
    checker.observe(Event::deleted(object(&looker())));
    assert!(checker.finish().is_clean(), "a finding about the present goes with its object");
}

#[test]
fn a_selection_follows_labels_in_and_out() {
    let labelled = |name, colour| {
        let mut value = prop(name, false);
        value["metadata"]["labels"] = json!({"colour": colour});
        object(&value)
    };
    let mut checker = checker();
    checker.observe(Event::added(object(&puppet("a", json!({"act": "select", "prop": "colour=red"})))));
    [("z", "red"), ("m", "blue"), ("b", "red")]
        .into_iter()
        .for_each(|(name, colour)| checker.observe(Event::added(labelled(name, colour))));
    assert_eq!(said(&checker.report()), ["b,z"]);
    checker.observe(Event::modified(labelled("z", "blue")));
    checker.observe(Event::modified(labelled("m", "red")));
    assert_eq!(said(&checker.report()), ["b,m"]);
}

#[test]
fn a_policy_sees_only_its_fields_and_is_called_only_when_they_change() {
    let mut checker = checker();
    let (mut echo, mut count) = (acting("echo"), acting("count"));
    echo["status"] = json!({"private": true});
    [&echo, &count].into_iter().for_each(|value| checker.observe(Event::added(object(value))));
    count["status"] = json!({"noise": 1});
    checker.observe(Event::modified(object(&count)));
    count["spec"]["extent"] = 2.into();
    checker.observe(Event::modified(object(&count)));
    let seen = r#"{"apiVersion":"test.example/v1","kind":"Puppet","metadata":{"name":"echo","namespace":"stage"},"spec":{"act":"echo"}}"#;
    assert_eq!(said(&checker.finish()), ["Seen, Changed", seen]);
}

#[test]
fn memory_outlives_a_delete_and_a_finding_with_a_key_is_updated_in_place() {
    let mut checker = checker();
    [Event::added, Event::deleted, Event::added]
        .into_iter()
        .for_each(|event| checker.observe(event(object(&acting("count")))));
    assert_eq!(said(&checker.finish()), ["Seen, Deleted, Seen"]);
}

#[test]
fn what_happened_stays_until_it_is_withdrawn() {
    let mut checker = checker();
    let mut act = |act| {
        checker.observe(Event::modified(object(&puppet("a", json!({"act": act})))));
        checker.report().findings.len()
    };
    assert_eq!([act("happen"), act("rest"), act("withdraw"), act("say"), act("rest")], [1, 1, 0, 1, 0]);
}

#[test]
fn a_recheck_goes_by_the_inputs_clock_and_the_end_does_not_pretend_that_time_passed() {
    let start = || {
        let mut checker = checker();
        checker.observe(Event::time(SystemTime::UNIX_EPOCH));
        checker.observe(Event::added(object(&acting("wait"))));
        checker.observe(Event::time(SystemTime::UNIX_EPOCH + Duration::from_secs(9)));
        assert!(checker.report().is_clean());
        checker
    };
    assert_eq!(said(&start().finish()), ["EndOfInput"]);
    let mut checker = start();
    checker.observe(Event::time(SystemTime::UNIX_EPOCH + Duration::from_secs(10)));
    assert_eq!(said(&checker.finish()), ["Recheck"]);
}

#[test]
fn a_failure_stands_and_the_next_call_is_told_of_the_gap() {
    let mut checker = checker();
    ["count", "panic", "count"]
        .into_iter()
        .for_each(|act| checker.observe(Event::modified(object(&puppet("a", json!({"act": act}))))));
    let report = checker.finish();
    assert_eq!((report.errors.len(), report.findings[0].message.as_str()), (1, "Seen, Changed after a gap"));
}

/// Whatever way a cluster came to its state, the verdict on the present is that of a snapshot of it.
#[test]
fn any_history_ends_in_the_verdict_of_its_last_state() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut watching, mut state) = (checker(), std::collections::BTreeMap::new());
        watching.observe(Event::listed("test.example/v1", "Prop"));
        for _ in 0..60 {
            let (name, other) = (random.u8(..4).to_string(), random.u8(..4).to_string());
            let value = match random.u8(..4) {
                0 => puppet(&name, json!({"act": "select"})),
                1 => puppet(&name, json!({"act": random.choice(["look", "look-fresh", "say", "rest"]), "prop": other})),
                _ => prop(&name, random.bool()),
            };
            let key = (value["kind"].to_string(), name);
            match state.remove(&key) {
                Some(last) if random.u8(..3) == 0 => watching.observe(Event::deleted(object(&last))),
                _ => watching.observe(Event::modified(object(state.entry(key).or_insert(value)))),
            }
        }
        let mut snapshot = checker();
        snapshot.observe(Event::listed("test.example/v1", "Prop"));
        state.values().rev().for_each(|value| snapshot.observe(Event::snapshot(object(value))));
        assert_eq!(watching.finish().findings, snapshot.finish().findings, "seed {seed}");
    }
}

#[test]
fn a_verdict_that_was_refused_while_its_policy_rested_is_tried_again() {
    let mut checker = checker();
    checker.observe(Event::time(SystemTime::UNIX_EPOCH));
    [looker(), prop("hat", false), acting("say")].iter().for_each(|value| checker.observe(Event::added(object(value))));
    let looping = ["x", "y", "z"].map(|name| object(&puppet(name, json!({"act": "loop"}))));
    looping.iter().for_each(|it| checker.observe(Event::added(it.clone())));
    checker.observe(Event::modified(object(&prop("hat", true))));
    looping.into_iter().chain([object(&acting("say"))]).for_each(|it| checker.observe(Event::deleted(it)));
    assert_eq!(checker.report().findings, [], "nothing stands about what is gone");
    checker.observe(Event::time(SystemTime::UNIX_EPOCH + Duration::from_secs(61)));
    assert_eq!(checker.finish().findings[0].message, "broken, fresh: false, proposal: false");
}
