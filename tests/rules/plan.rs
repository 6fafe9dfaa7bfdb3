//! `plimsoll plan` with the `machine-config` and `drain` components.

use std::{ffi::OsString, fs, path::Path};

use plimsoll_testbed::shared;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::support::{Checked, in_repository, plan, plimsoll};

fn plan_files(cluster: &Path, manifests: &[&str]) -> Checked {
    let example = |name: &&str| ["-f".into(), in_repository("examples/plan-chrony").join(name)];
    plan(manifests.iter().flat_map(example).chain([cluster.into()]))
}

#[test]
fn the_example_reboots_the_workers_unless_a_policy_restarts_chronyd() {
    let cluster = in_repository("examples/plan-chrony/cluster");
    let planned = plan_files(&cluster, &["chrony.yaml"]);
    assert_eq!((planned.code, &planned.report["undecided"]), (0, &json!([])));
    assert_eq!(
        planned.findings("pool/rollout")[0]["data"]["batches"],
        json!([["worker-1"], ["worker-0"], ["worker-2"]])
    );
    assert_eq!(planned.findings("drain/blocked")[0]["data"]["pods"], json!(["shop/ledger-0"]));

    let planned = plan_files(&cluster, &["restart-chronyd.yaml", "chrony.yaml"]);
    assert_eq!((planned.code, planned.rules()), (0, vec!["pool/rollout"]));
    assert_eq!(planned.findings("")[0]["data"]["actions"], json!(["restart:chronyd.service"]));
}

#[test]
fn the_sources_of_real_clusters_merge_to_their_rendered_configs_and_chrony_reboots_only_workers() {
    for platform in ["aws", "vsphere"] {
        let Some(archive) = shared(&format!("real/must-gather-{platform}.tar.xz")) else { return };
        let output = plimsoll().args(["normalize", "--only", "pool/rollout", "-o", "json"]).arg(&archive).output();
        let forms: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        let unknown: Value =
            forms["objects"].as_array().unwrap().iter().map(|form| form["normalized"]["unknown"].clone()).collect();
        assert_eq!(unknown, json!([null, null]), "{platform}");

        let planned = plan_files(&archive, &["chrony.yaml"]);
        let [rollout] = planned.findings("pool/")[..] else { panic!("{platform}: {:#}", planned.report) };
        assert_eq!((&rollout["data"]["pool"], &rollout["data"]["actions"]), (&json!("worker"), &json!(["reboot"])));
        assert_ne!(rollout["data"]["nodes"], json!([]));
    }
}

/// The expected values were computed by the operator's own functions. The cases hold its template text, so they are
/// not in the repository.
#[test]
fn each_plan_agrees_with_the_machine_config_operator() {
    let Some(path) = shared("cases/mco.jsonl") else { return };
    let cases: Vec<Value> =
        fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!cases.is_empty());
    // The first run fills the cache of compiled components.
    assert_agrees(&cases[0]);
    cases.par_iter().for_each(assert_agrees);
}

fn assert_agrees(case: &Value) {
    let folder = tempfile::tempdir().unwrap();
    let write = |field: &str| {
        let path = folder.path().join(format!("{field}.json"));
        fs::write(&path, json!({"apiVersion": "v1", "kind": "List", "items": case[field]}).to_string()).unwrap();
        OsString::from(path)
    };
    let mut arguments = vec![write("objects")];
    if case["proposal"] != json!([]) {
        arguments.extend(["--replace".into(), "-f".into(), write("proposal")]);
    }
    for object in case["delete"].as_array().unwrap() {
        arguments
            .push(format!("--delete={}/{}", object["kind"].as_str().unwrap(), object["name"].as_str().unwrap()).into());
    }
    let (planned, name) = (plan(arguments), &case["name"]);
    let is_generator_refused = case["extra"]["generator_error"].is_string();
    for (pool, expected) in case["upstream"].as_object().unwrap() {
        let data = |rule| {
            planned.findings(rule).into_iter().map(|finding| &finding["data"]).find(|data| data["pool"] == *pool)
        };
        assert_eq!(data("pool/refused").is_some(), expected["error"].is_string(), "{name} {pool}");
        let quiet = json!({"actions": [], "drain": false, "nodes": [], "files": [], "units": []});
        for field in quiet.as_object().unwrap().keys() {
            assert_eq!(data("pool/rollout").unwrap_or(&quiet)[field], expected[field], "{name} {pool} {field}");
        }
    }
    let by_generator = planned.findings("pool/refused").iter().any(|finding| finding["data"]["by"] == "generator");
    assert_eq!(by_generator, is_generator_refused, "{name}");
}
