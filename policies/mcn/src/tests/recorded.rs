//! What the machine config operator's own code wrote to a real API server.

use std::{fs::File, path::Path};

use flate2::read::GzDecoder;
use plimsoll_sdk::Occasion;
use serde_json::Value;

use super::fixtures::{FindingStore, scenario};

/// Each recording, and the first letter of each target that status took ahead of spec.
const RECORDINGS: [(&str, &str); 19] = [
    ("buggy/reboot", "b"),
    ("buggy/rebootless", "b"),
    ("buggy/rollback", "b"),
    ("buggy/back-to-back", "b"),
    ("buggy/join", ""),
    ("buggy/resync", ""),
    ("buggy/bad-twice", "bb"),
    ("buggy/layered", "b"),
    ("fixed/reboot", ""),
    ("fixed/rebootless", ""),
    ("fixed/rollback", ""),
    ("fixed/back-to-back", ""),
    ("fixed/join", ""),
    ("fixed/resync", ""),
    ("fixed/superseded", ""),
    ("fixed/undone-early", ""),
    ("fixed/late-watch", ""),
    ("fixed/image-mode", ""),
    ("fixed/conflict-back-to-back", "c"),
];

/// The copies of the MachineConfigNode and of its Node, in the order of their writes.
fn writes(name: &str) -> Vec<Value> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data/mcn-recorded");
    let mut objects = Vec::new();
    for kind in ["mcn", "node"] {
        let file = File::open(folder.join(format!("{name}.{kind}.watch.json.gz"))).unwrap();
        let stream = std::io::read_to_string(GzDecoder::new(file)).unwrap();
        let events = serde_json::Deserializer::from_str(&stream).into_iter::<Value>();
        objects.extend(events.map(|event| event.unwrap()["object"].take()));
    }
    // No policy sees this field, and it is most of each copy.
    for object in &mut objects {
        object["metadata"]["managedFields"].take();
    }
    objects.sort_by_key(|object| object["metadata"]["resourceVersion"].as_str().unwrap().parse::<u64>().unwrap());
    objects
}

/// What a watch delivers if it starts after `skipped` writes: the latest copy of each object, then the other writes.
fn watch_from(writes: &[Value], skipped: usize) -> Vec<&Value> {
    let (past, future) = writes.split_at(skipped);
    let latest = |kind| past.iter().rfind(|object| object["kind"] == kind);
    ["MachineConfigNode", "Node"].into_iter().filter_map(latest).chain(future).collect()
}

/// The first letter of the target of each finding that stands at the end.
fn early_targets<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    let mut scenario = scenario();
    let mut findings = FindingStore::default();
    let mut mcn = None;
    for object in objects {
        if object["kind"] == "Node" {
            scenario.given(object.clone());
            if let Some(mcn) = mcn {
                findings.record(scenario.again(Occasion::DependencyChanged, mcn));
            }
        } else {
            mcn = Some(object);
            findings.record(scenario.judge(object.clone()));
        }
    }
    findings.0.keys().filter_map(|key| key.strip_prefix("rendered-worker-")?.chars().next()).collect()
}

#[test]
fn each_recording_gets_its_verdict_with_its_node_and_without() {
    for (name, targets) in RECORDINGS {
        let writes = writes(name);
        assert_eq!(early_targets(&writes), targets, "{name}");
        assert_eq!(early_targets(writes.iter().filter(|object| object["kind"] != "Node")), targets, "{name}");
    }
}

#[test]
fn wherever_a_watch_starts_it_finds_no_fault_that_is_not_there() {
    for (name, targets) in RECORDINGS {
        let writes = writes(name);
        for skipped in 0..=writes.len() {
            let found = early_targets(watch_from(&writes, skipped));
            assert!(targets.ends_with(&found), "{name} after {skipped} writes: {found}");
        }
    }
}

#[test]
fn without_the_node_sound_code_is_suspected_only_if_the_first_copy_is_what_the_fault_leaves() {
    for (name, _) in RECORDINGS.iter().filter(|(_, targets)| targets.is_empty()) {
        let mut copies = writes(name);
        copies.retain(|object| object["kind"] != "Node");
        for (skipped, first) in copies.iter().enumerate() {
            if early_targets([first]).is_empty() {
                assert_eq!(early_targets(&copies[skipped..]), "", "{name} after {skipped} writes");
            }
        }
    }
}
