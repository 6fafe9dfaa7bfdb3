//! Version 1 of the recording format, which every later Plimsoll must open.

use std::fs;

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
