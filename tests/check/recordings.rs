//! Version 1 of the recording format, which every later Plimsoll must open.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const RECORDING: &str = include_str!("../data/recording-v1.jsonl");

fn replay(text: &[u8]) -> CommandOutput {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    run(plimsoll().args(["check", "-o", "json", "--no-bundled", "--policies", TEST_POLICY]).arg(file.path()))
}

#[test]
fn times_gaps_and_fresh_reads_are_replayed() {
    let output = replay(RECORDING.as_bytes());
    let messages =
        ["broken, fresh: true, proposal: false", "Seen, Changed after a gap, Deleted after a gap", "Recheck"];
    assert_eq!(output.each("findings", "message"), messages);
    assert_eq!((output.code, output.each("errors", "message")), (1, vec![]));
}

#[test]
fn a_recording_cut_anywhere_opens_up_to_its_last_whole_line() {
    let header = RECORDING.find('\n').unwrap() + 1;
    for cut in (header..RECORDING.len()).step_by(97) {
        let whole = RECORDING[..cut].rfind('\n').unwrap() + 1;
        let [cut_short, whole] = [cut, whole].map(|end| replay(&RECORDING.as_bytes()[..end]));
        assert_eq!(cut_short.each("errors", "message"), [""; 0]);
        assert_eq!(cut_short.each("findings", "message"), whole.each("findings", "message"));
    }
}

#[test]
fn a_damaged_line_is_an_error_and_the_rest_is_still_judged() {
    let output = replay(RECORDING.replacen(r#"{"type":"order-guessed"}"#, "garbage", 1).as_bytes());
    assert_eq!(
        (output.code, output.each("findings", "rule").len(), &output.json()["errors"][0]["source"]["line"]),
        (2, 3, &2.into())
    );
}

#[test]
fn a_newer_version_is_named() {
    let output = replay(RECORDING.replacen(r#""version":1"#, r#""version":2"#, 1).as_bytes());
    assert_eq!(output.each("errors", "message"), ["this Plimsoll reads version 1 of recordings, not 2"]);
}

#[test]
fn in_an_outage_findings_stand_and_the_kind_is_undecided() {
    let kind = r#""kind":{"group":"test.example","name":"Widget"}"#;
    let outage = format!(r#"{{"type":"unavailable",{kind},"unknown":{{"cause":"failed","message":"it is down"}}}}"#);
    let output = replay(format!("{RECORDING}{outage}\n").as_bytes());
    assert_eq!(
        (output.each("findings", "rule").len(), output.each("undecided", "reason")),
        (3, vec!["it is down".into()])
    );
}

#[test]
fn a_long_replay_surveys_once_and_still_times_a_node_from_the_start_of_its_update() {
    let event = |minute: u32, name: &str, desired: &str, state: &str| {
        let own = [("currentConfig", "rendered-worker-a"), ("desiredConfig", desired), ("state", state)];
        let annotations = own.map(|(key, value)| (format!("machineconfiguration.openshift.io/{key}"), value));
        let metadata = json!({"name": name, "resourceVersion": "1", "annotations": Value::from_iter(annotations)});
        let status = json!({"conditions": [{"type": "Ready", "status": "True"}]});
        let object = json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status});
        let at = format!("2026-03-02T{:02}:{:02}:00Z", minute / 60, minute % 60);
        format!("{}\n", json!({"type": "modified", "at": at, "object": object}))
    };
    let replay_until = |end: u32| {
        let mut text = RECORDING[..=RECORDING.find('\n').unwrap()].to_owned();
        for minute in 0..=end {
            text += &event(minute, &format!("idle-{minute}"), "rendered-worker-a", "Done");
            text += &match minute {
                0 => event(minute, "slow", "rendered-worker-a", "Done"),
                10 => event(minute, "slow", "rendered-worker-b", "Working"),
                40 => event(minute, "slow", "rendered-worker-c", "Working"),
                _ => String::new(),
            };
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        run(plimsoll().args(["check", "-o", "json", "--trace", "--only", "pool/stuck"]).arg(file.path()))
    };
    assert_eq!(replay_until(69).each("findings", "rule"), [""; 0]);
    let late = replay_until(70);
    assert_eq!(late.json()["findings"][0]["data"]["since"], "2026-03-02T00:10:00Z");
    assert!(late.stderr.matches("survey").count() <= 3 && late.stderr.contains("survey"), "{}", late.stderr);
}
