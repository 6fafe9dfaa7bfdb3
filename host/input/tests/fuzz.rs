use super::{archives::*, describe::DESCRIBED, *};
use crate::yaml::tests::{fuzz, mutate};

const SECRET: &str = "apiVersion: v1\ndata:\n  key: hunter2\nkind: Secret\nmetadata:\n  name: s\n";

/// Reads damaged samples, and asks each event and problem where it came from.
fn survives(samples: &[Vec<u8>]) {
    fuzz(400, |rng| {
        let reading = file(mutate(rng.choice(samples).unwrap(), rng));
        let logged = reading.events.iter().filter_map(|event| match event {
            EventKind::Log(line) => line.origin.as_ref(),
            _ => None,
        });
        let origins = reading.objects().filter_map(|object| object.origin.as_ref()).chain(logged);
        let places =
            origins.flat_map(|origin| ["", "/metadata/name", "/status/conditions/1"].map(|it| origin.locate(it)));
        let problems = reading.summary.errors.iter().chain(&reading.summary.notices);
        for snippet in places.chain(problems.filter_map(|it| it.source.clone())).filter_map(|it| it.snippet) {
            assert!(snippet.text.get(snippet.span).is_some() && snippet.first_line > 0);
        }
        reading.trees();
    });
}

#[test]
fn fuzzed_documents_and_lists() {
    let list = format!("apiVersion: v1\nitems:\n{}{}kind: List\n", item(&node_yaml("a", 1)), item(SECRET));
    let json = format!("{:#}", json!({"items": [node("a", 1), {"metadata": {}}], "kind": "NodeList"}));
    survives(&[utf16(&list, u16::to_le_bytes), list.into(), json.into()]);
}

#[test]
fn fuzzed_streams() {
    survives(&[[event("ADDED", "a", 1), event("MODIFIED", "a", 2), node("a", 3).to_string()].concat().into()]);
}

#[test]
fn fuzzed_pastes_and_descriptions() {
    let paste = format!("$ oc get no a -n n\nNAME  AGE\n```\n{}…\n```\nRoles:  a\n", node_yaml("a", 1));
    let node =
        "Name:  a\nRoles:  b\nLabels:  a=b\nUnschedulable:  true\nConditions:\n  Type  Status\n  --  --\n  A: B\n  C\n";
    survives(&[DESCRIBED.into(), paste.into(), node.into()]);
}

#[test]
fn fuzzed_logs() {
    let log = "2025-07-23T17:28:09Z I0723 17:28:09.1 1 a.go:2] \"Deleted\" a=[\"b\"] c=<\n\td\n >\nE0229 00:00:00.1 1 a:2] \"msg\"=\"Deleted\"";
    survives(&[log.into(), audit(1, "delete", "ResponseComplete", 1).into()]);
}

#[test]
fn fuzzed_recordings() {
    survives(&[include_bytes!("../../../tests/data/recording-v1.jsonl").into()]);
}

#[test]
fn fuzzed_archives() {
    let text = node_yaml("a", 1);
    let files = [("a", text.as_bytes())];
    let tarred = tar(&files);
    survives(&[gzip(&tarred), xz(&tarred), zstd(&tarred), zip(&files), tar(&[("z", &zip(&files))]), tarred]);
}

#[test]
fn no_single_fault_shows_a_secret() {
    let (a, b) = (node_yaml("a", 1), node_yaml("b", 1));
    let secret = json!({"apiVersion": "v1", "data": {"key": "hunter2"}, "kind": "Secret"});
    let samples = [
        format!("{a}---\n{SECRET}---\n{b}"),
        format!("items:\n{}{}{}kind: List\n", item(&a), item(SECRET), item(&b)),
        format!("[{},{secret},{}]", node("a", 1), node("b", 1)),
        format!("{:#}\n{secret:#}\n", node("a", 1)),
    ];
    for sample in samples {
        for (at, damage) in (0..sample.len()).flat_map(|at| ["", "\n", "\"", "}"].map(|damage| (at, damage))) {
            let text = [&sample[..at], damage, &sample[at + 1..]].concat();
            let reading = file(&text);
            let places: Vec<_> =
                reading.objects().map(|object| object.origin.as_ref().unwrap().locate("/metadata/name")).collect();
            assert!(!format!("{:?} {places:?}", reading.summary).contains("hunter2"), "{text}");
        }
    }
}
