//! Watch streams with known verdicts.

use serde_json::Value;

use crate::support::{Checked, check, in_repository};

fn each_case(file: &str, assert: impl Fn(&str, &Value, &Checked)) {
    let folder = tempfile::tempdir().unwrap();
    for line in std::fs::read_to_string(in_repository(file)).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let name = case["name"].as_str().unwrap();
        let stream: String = case["events"].as_array().unwrap().iter().map(|event| format!("{event}\n")).collect();
        let path = folder.path().join(format!("{name}.json"));
        std::fs::write(&path, stream).unwrap();
        assert(name, &case["expect"], &check([path]));
    }
}

#[test]
fn machine_config_nodes() {
    each_case("tests/data/mcn.jsonl", |name, expected, checked| {
        if expected["violation"] == true {
            assert_eq!((checked.findings("mcn/status-ahead-of-spec").len(), checked.code), (1, 1), "{name}");
        } else {
            assert!(checked.findings("mcn/").is_empty(), "{name}");
            assert_eq!(checked.is_undecided("mcn"), name == "watch-gap-hides-spec-round-trip", "{name}");
        }
    });
}

#[test]
fn operator_upgrades() {
    each_case("tests/data/olm.jsonl", |name, expected, checked| {
        let bypasses = checked.findings("olm/gate-bypassed").len();
        assert_eq!(bypasses, usize::from(expected["violation"] == true), "{name}");
        assert_eq!(checked.is_undecided("olm"), name == "no-operatorcondition", "{name}");

        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let gate = |finding: &&Value| [&finding["object"]["namespace"], &finding["object"]["name"]].map(text).join("/");
        let closed: Vec<_> = checked.findings("olm/gate-closed").iter().map(gate).collect();
        assert_eq!(!closed.contains(&text(&expected["gate"])), expected["upgradeable"], "{name}");
    });
}
