use serde_json::{Value, json};

use super::{
    fixtures::{at_revision, csv, gate, installing, old, pending, time},
    replay::Replay,
};

#[test]
fn every_case_gets_its_verdict() {
    for line in include_str!("../../../../tests/data/olm.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        for mut replay in [Replay::new(), Replay::live()] {
            for event in case["events"].as_array().unwrap() {
                let object = event["object"].clone();
                replay = if event["type"] == "DELETED" { replay.delete(object) } else { replay.store(object) };
            }
            let replay = replay.end();
            assert_eq!(!replay.bypasses.is_empty(), case["expect"]["violation"], "{}", case["name"]);
            assert_eq!(replay.verdict() == "undecided", case["name"] == "no-operatorcondition", "{}", case["name"]);
        }
    }
}

#[test]
fn a_witnessed_bypass_is_proven_and_has_a_timeline() {
    let replay = Replay::of([old(), gate(2, "False", 10), pending(), installing("InstallReady", 20)]);
    let finding = replay.bypasses.values().next().unwrap();
    assert_eq!(replay.verdict(), "proven");
    assert_eq!(
        finding.message,
        "`v2` began to replace `v1` through a closed gate (the operator says Upgradeable=False): migrating"
    );
    let steps: Vec<_> = finding.timeline.iter().map(|step| (step.when.clone(), step.at_fault)).collect();
    assert_eq!(steps, [(time(10), false), (time(20), true)]);
}

#[test]
fn separate_streams_prove_it_only_with_an_uncached_read() {
    let writes = [old(), gate(2, "False", 10), pending(), installing("InstallReady", 20)];
    let mut merged = Replay::new();
    merged.scenario.guessed_order();
    assert_eq!(merged.then(writes.clone()).verdict(), "likely");
    assert_eq!(Replay::live().then(writes).verdict(), "proven");
}

#[test]
fn a_snapshot_is_judged_by_timestamps_that_can_be_believed() {
    let verdict = |gate| Replay::of([old(), gate, installing("Installing", 20)]).verdict().to_owned();
    assert_eq!(verdict(gate(2, "False", 10)), "likely");
    assert_eq!(verdict(gate(2, "False", 30)), "clean");
    assert_eq!(verdict(gate(2, "True", 30)), "clean");
    assert_eq!(verdict(gate(2, "False", 20)), "undecided", "the same second");
    assert_eq!(verdict(gate(2, "False", 1)), "undecided", "older than the object");
    assert_eq!(verdict(gate(4, "False", 10)), "undecided", "room for an override");

    let mut skewed = Replay::new();
    skewed.scenario.set("clock-skew", "15s");
    assert_eq!(skewed.then([old(), gate(2, "False", 10), installing("Installing", 20)]).verdict(), "undecided");
}

#[test]
fn a_stale_timestamp_neither_excuses_nor_accuses() {
    let bypassed = [old(), gate(2, "False", 10), pending(), installing("InstallReady", 20), gate(3, "True", 10)];
    assert_eq!(Replay::of(bypassed).verdict(), "proven");
    let sound = [old(), gate(2, "True", 10), pending(), installing("InstallReady", 20), gate(3, "False", 10)];
    assert_eq!(Replay::of(sound).verdict(), "clean");
}

#[test]
fn an_acknowledgement_that_trails_is_waited_for() {
    let mut outdated = gate(3, "True", 10);
    outdated["status"]["conditions"][0]["observedGeneration"] = json!(2);
    let writes = [old(), gate(2, "True", 10), pending(), outdated, installing("InstallReady", 20)];
    assert_eq!(Replay::new().then(writes.clone()).verdict(), "clean");
    assert_eq!(Replay::new().then(writes.clone()).then([gate(3, "True", 10)]).end().verdict(), "clean");
    assert_eq!(Replay::of(writes).verdict(), "proven");
}

#[test]
fn a_gap_in_which_the_gate_is_deleted_is_undecided() {
    let mut replay = Replay::live().then([old(), gate(2, "False", 10), pending()]);
    replay.scenario.delete(gate(2, "False", 10));
    replay.scenario.gap();
    assert_eq!(replay.then([installing("Succeeded", 20)]).end().verdict(), "undecided");
}

#[test]
fn only_a_predecessor_that_exists_has_a_gate() {
    let held = || Replay::new().then([old(), gate(2, "False", 10), pending()]);
    assert!(held().delete(old()).then([installing("InstallReady", 20)]).end().bypasses.is_empty());
    assert_eq!(held().delete(gate(2, "False", 10)).then([installing("InstallReady", 20)]).end().verdict(), "clean");
    assert_eq!(Replay::of([gate(2, "False", 10), installing("Installing", 20)]).verdict(), "undecided");
    assert_eq!(
        Replay::of([gate(2, "False", 10), csv("v1", "v1", "Pending"), csv("v1", "v1", "Installing")]).verdict(),
        "clean"
    );

    let mut copy = installing("Installing", 20);
    copy["status"]["reason"] = json!("Copied");
    assert_eq!(Replay::of([old(), gate(2, "False", 10), copy]).verdict(), "clean");
}

#[test]
fn however_two_watches_interleave_the_order_of_the_writes_decides() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let writes = random.usize(1..5);
        let install_step = random.usize(1..5);
        let mut gates = Vec::new();
        let mut csvs = Vec::new();
        let mut second = 10;
        let mut closed = random.bool();
        let mut bypassed = false;
        for step in 0..=writes.max(install_step) {
            if step == install_step {
                bypassed = closed;
                csvs.push(at_revision(10 + 2 * step, installing("InstallReady", second)));
            }
            if step <= writes {
                closed = !closed;
                second += random.u32(..3);
                let status = if closed { "False" } else { "True" };
                gates.push(at_revision(11 + 2 * step, gate(2 + step as i64, status, second)));
            }
        }
        gates.insert(random.usize(..=gates.len()), csvs.remove(0));
        let replay = Replay::live().then([old(), pending()]).then(gates).end();
        assert_eq!((!replay.bypasses.is_empty(), replay.undecided), (bypassed, vec![]), "seed {seed}");
    }
}
