//! `policy cut`: the case is small, and gives the input's verdict.

use std::fs;

use serde_json::{Value, json};

use crate::support::{PLIMSOLL, TestDir, assert_contains, repository};

/// Cuts a case, and checks that it passes where nothing else of the input is at hand.
#[track_caller]
fn cut(dir: &TestDir, arguments: &[&str]) -> String {
    let case = dir.run(0, &[&["policy", "cut"], arguments].concat());
    dir.write("tests/cut.yaml", &case);
    assert_contains(&dir.run(0, &["policy", "test"]), "1 passed");
    case
}

#[test]
fn every_example_and_recording_survives_the_cut() {
    let examples = fs::read_dir(repository("examples")).unwrap().map(|entry| entry.unwrap().path().join("faulty"));
    let mut inputs: Vec<_> = examples.filter(|path| path.exists()).map(|path| path.display().to_string()).collect();
    let recordings =
        ["cpms/loop-4.19.watch.json", "cpms/loop-4.19.log", "cpms/loop-4.19.audit.jsonl", "mcn-spec-behind.yaml"];
    inputs.extend(recordings.map(|name| repository(&format!("tests/data/{name}"))));
    let dir = TestDir::new();
    for input in &inputs {
        let report = dir.command(PLIMSOLL).args(["check", "-o", "json", input]).output().unwrap();
        let report: Value = serde_json::from_slice(&report.stdout).unwrap();
        let case = cut(&dir, &[input]);
        for finding in report["findings"].as_array().unwrap() {
            assert_contains(&case, &format!("rule: {}", finding["rule"].as_str().unwrap()));
        }
    }
}

#[test]
fn only_what_the_verdict_read_is_kept() {
    let dir = TestDir::new();
    let node = |n| json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": format!("bystander-{n}")}});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "bystander"}});
    dir.write("others.json", Value::from_iter((0..50).map(node).chain([secret])).to_string());
    let input = repository("tests/data/mcn-spec-behind.yaml");
    let case = cut(&dir, &[&input, "others.json", "--rule", "mcn/spec-*", "--set", "mcn-grace=1m", "--name", "behind"]);
    for kept in ["name: behind", "kind: Node", "kind: MachineConfigNode", "mcn-grace: 1m", "fix: true"] {
        assert_contains(&case, kept);
    }
    assert!(!case.contains("bystander") && !case.contains("Ready"), "{case}");
}

#[test]
fn a_clean_verdict_is_cut_only_by_name() {
    let (dir, input) = (TestDir::new(), repository("examples/mcn-order/sound"));
    assert_contains(&dir.run(2, &["policy", "cut", &input]), "no verdict on the input is selected");
    assert_contains(&cut(&dir, &[&input, "--object", "MachineConfigNode worker-0"]), "expect: clean");
}

#[test]
fn a_real_must_gather_becomes_a_small_case() {
    let Some(archive) = plimsoll_testbed::shared("real/must-gather-vsphere.tar.xz") else { return };
    let case = cut(&TestDir::new(), &[archive.to_str().unwrap(), "--object", "MachineConfigPool worker"]);
    assert!(case.contains("kind: MachineConfigPool\n") && case.len() < 64 << 10, "{case}");
}
