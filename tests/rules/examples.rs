//! The examples, the `explain` pages and the fix.

use std::collections::BTreeSet;

use serde_json::json;

use crate::{
    support::{check, in_repository, plimsoll},
    update::READINESS,
};

/// Each example's rules, a cause before its symptoms, and its exit code.
const EXAMPLES: [(&str, &[&str], i32); 17] = [
    ("mcn-order", &["mcn/status-ahead-of-spec"], 1),
    ("node-pending-csr", &["node/pending-csr", "node/unhealthy"], 0),
    ("node-unhealthy", &["node/unhealthy"], 0),
    ("olm-upgrade-race", &["olm/gate-bypassed", "olm/gate-closed"], 1),
    ("operator-catalog-unhealthy", &["operator/catalog-unhealthy", "operator/catalog-unhealthy"], 0),
    ("operator-deprecated", &["operator/deprecated"], 0),
    ("operator-extension-stuck", &["operator/extension-stuck"], 0),
    ("operator-failed", &["operator/failed"], 0),
    ("operator-group", &["operator/group", "operator/failed"], 0),
    ("pool-stuck", &["pool/stuck", "drain/blocked"], 1),
    ("pool-paused", &["pool/paused"], 0),
    ("upgrade-blocked", &["upgrade/blocked", "upgrade/blocked"], 0),
    ("upgrade-no-updates", &["upgrade/no-updates"], 0),
    ("upgrade-operator-stuck", &["upgrade/operator-stuck"], 0),
    ("upgrade-override-left", &["upgrade/override-left"], 0),
    ("upgrade-stuck", &["pool/stuck", "upgrade/stuck", "drain/blocked", "upgrade/blocked"], 1),
    ("upgrade-under-way", &["upgrade/under-way"], 0),
];

#[test]
fn each_faulty_example_shows_its_fault_and_each_sound_one_nothing() {
    for (name, rules, code) in EXAMPLES {
        let faulty = check([in_repository(&format!("examples/{name}/faulty"))]);
        assert_eq!((faulty.rules_with_symptoms(), faulty.code), (rules.to_vec(), code), "{name}");
        assert!(faulty.findings("").iter().all(|finding| finding["source"]["line"].is_number()), "{name}");

        let sound = check([in_repository(&format!("examples/{name}/sound"))]);
        assert_eq!((sound.rules(), sound.code), (vec![], 0), "{name}");
    }
}

#[test]
fn each_rule_explains_itself() {
    let others = ["mcn/spec-behind-node", "mcn/status-before-validation", "readiness/path"];
    let rules: BTreeSet<_> =
        EXAMPLES.iter().flat_map(|(_, rules, _)| *rules).chain(&others).chain(&READINESS).collect();
    for rule in rules {
        let page = String::from_utf8(plimsoll().args(["explain", rule]).output().unwrap().stdout).unwrap();
        for heading in ["What it checks", "Why it matters", "Affected releases", "What to do"] {
            assert!(page.contains(heading), "{rule}: {heading}");
        }
    }
}

#[test]
fn status_before_validation_runs_only_when_asked_for() {
    let sound = in_repository("examples/mcn-order/sound");
    let checked = check(["--only", "mcn/status-before-validation", sound.to_str().unwrap()]);
    assert_eq!(checked.rules(), ["mcn/status-before-validation"]);
}

#[test]
fn a_spec_left_behind_comes_with_a_verified_fix() {
    let checked = check([in_repository("tests/data/mcn-spec-behind.yaml")]);
    assert_eq!((checked.rules(), checked.code), (vec!["mcn/spec-behind-node"], 0));
    assert_eq!(
        checked.findings("")[0]["fix"]["patches"][0]["patch"][1],
        json!({"op": "replace", "path": "/spec/configVersion/desired", "value": "rendered-worker-9e4b6a31"})
    );
}

#[test]
fn a_stored_pool_that_was_cut_before_its_status_is_undecided() {
    let whole = std::fs::read_to_string(in_repository("examples/pool-stuck/faulty/cluster.yaml")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pool.yaml");
    std::fs::write(&path, whole.split_once("status:").unwrap().0).unwrap();
    let checked = check([path]);
    assert!(checked.is_undecided("pool") && checked.code == 3);
}

#[test]
fn a_release_candidate_is_a_release() {
    let faulty = in_repository("examples/upgrade-blocked/faulty");
    let checked = check(["--openshift-version", "4.19-rc.1", faulty.to_str().unwrap()]);
    assert!(checked.findings("upgrade/blocked")[0]["message"].as_str().unwrap().contains("the update to 4.20"));
}
