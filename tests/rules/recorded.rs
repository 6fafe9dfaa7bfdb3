//! What a real OLM, and the machine config operator's own code, wrote to a real API server.

use std::path::PathBuf;

use crate::support::{Checked, check, in_repository};

const STREAMS: [(&str, &str); 6] = [
    ("plain-upgrade", "clean"),
    ("held-then-released", "clean"),
    ("denied-then-released", "clean"),
    ("bypassed", "likely"),
    ("raced", "likely"),
    ("predecessor-read-fails", "likely"),
];

fn recording(name: &str) -> PathBuf {
    in_repository("tests/data/olm-recorded").join(name)
}

fn streams(name: &str) -> [PathBuf; 2] {
    ["csv", "condition"].map(|kind| recording(&format!("{name}.{kind}.watch.json")))
}

fn verdict(checked: &Checked) -> &str {
    match (checked.findings("olm/gate-bypassed").as_slice(), checked.code) {
        ([finding], 1) => finding["data"]["certainty"].as_str().unwrap(),
        ([], 3) => "undecided",
        ([], 0) => "clean",
        other => panic!("unexpected: {other:?}"),
    }
}

#[test]
fn two_streams_give_one_verdict_in_either_order() {
    for (name, expected) in STREAMS {
        let [csvs, conditions] = streams(name);
        assert_eq!(verdict(&check([&csvs, &conditions])), expected, "{name}");
        assert_eq!(verdict(&check([&conditions, &csvs])), expected, "{name}");
    }
}

#[test]
fn one_stream_after_the_other_in_one_file_gives_it_too() {
    let folder = tempfile::tempdir().unwrap();
    for (name, expected) in STREAMS {
        let path = folder.path().join(name);
        std::fs::write(&path, streams(name).map(|stream| std::fs::read(stream).unwrap()).concat()).unwrap();
        assert_eq!(verdict(&check([path])), expected, "{name}");
    }
}

#[test]
fn a_snapshot_cannot_order_writes_of_one_second() {
    let snapshots = [
        ("held", "clean"),
        ("denied", "clean"),
        ("bypassed", "undecided"),
        ("bypassed-acknowledged", "undecided"),
        ("raced", "undecided"),
    ];
    for (name, expected) in snapshots {
        let checked = check([recording(&format!("{name}.snapshot.yaml"))]);
        assert_eq!((verdict(&checked), checked.rules()), (expected, vec!["olm/gate-closed"]), "{name}");
    }
}

#[test]
fn the_machine_config_operators_own_writes_get_their_verdicts() {
    let ahead = "mcn/status-ahead-of-spec";
    let recordings: [(&str, &[&str]); 6] = [
        ("buggy/reboot", &[ahead]),
        ("buggy/bad-twice", &[ahead, ahead]),
        ("buggy/layered", &[ahead, "mcn/spec-behind-node"]),
        ("fixed/conflict-back-to-back", &[ahead]),
        ("fixed/late-watch", &[]),
        ("fixed/superseded", &[]),
    ];
    for (name, rules) in recordings {
        let stream = |kind| in_repository(&format!("tests/data/mcn-recorded/{name}.{kind}.watch.json.gz"));
        let checked = check(["mcn", "node"].map(stream));
        assert_eq!((checked.rules(), checked.code), (rules.to_vec(), i32::from(!rules.is_empty())), "{name}");
    }
}
