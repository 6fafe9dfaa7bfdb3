//! `check --target`, root causes, and reports on several clusters.

use std::{collections::BTreeSet, fs, path::Path};

use serde_json::{Value, json};

use crate::support::{Checked, check, in_repository, plimsoll};

/// What the faulty example shows for 4.19.3.
pub const READINESS: [&str; 8] = [
    "drain/blocked",
    "pool/paused",
    "readiness/acknowledgement",
    "readiness/alert",
    "readiness/health-check",
    "readiness/kubelet-skew",
    "readiness/recommendation",
    "readiness/removed-api",
];

fn example(path: &str) -> String {
    in_repository(&format!("examples/{path}")).to_str().unwrap().into()
}

fn ask(target: &str, path: &str, more: &[&str]) -> Checked {
    check([&["--target", target, &example(&format!("update-readiness/{path}"))], more].concat())
}

fn checklist(checked: &Checked) -> &Value {
    &checked.report["clusters"][0]["checklist"]
}

/// The names of the checks in a state.
fn checks<'a>(checked: &'a Checked, state: &str) -> Vec<&'a str> {
    let all = checklist(checked)["checks"].as_array().unwrap().iter();
    all.filter(|check| check["state"] == state).map(|check| check["name"].as_str().unwrap()).collect()
}

fn printed(arguments: &[&str], folder: &Path) -> String {
    let output = plimsoll().current_dir(folder).env("COLUMNS", "80").arg("check").args(arguments).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_cluster_that_is_ready_passes_every_check() {
    let sound = ask("4.19.3", "sound", &["--fail-on", "note"]);
    assert_eq!(
        (sound.code, &checklist(&sound)["answer"], checks(&sound, "passed").len()),
        (0, &json!("yes"), 17),
        "{}",
        sound.report
    );
    assert_eq!(ask("4.20", "sound", &[]).findings("readiness/path").len(), 1);
}

#[test]
fn each_obstacle_fails_its_own_check_and_no_other() {
    let faulty = ask("4.19.3", "faulty", &[]);
    assert_eq!((faulty.code, &checklist(&faulty)["answer"]), (1, &json!("no")));
    assert_eq!(BTreeSet::from_iter(faulty.rules()), READINESS.into());
    assert_eq!(checks(&faulty, "failed"), ["acknowledgements", "kubelet-skew", "drains"]);
    assert_eq!(checks(&faulty, "risk"), ["pools", "recommendation", "removed-apis", "health-checks", "alerts"]);
    assert_eq!(checks(&ask("4.18.12", "faulty", &[]), "failed"), ["drains"], "a patch needs less");
}

#[test]
fn what_is_missing_or_off_never_passes() {
    let alone = ask("4.19.3", "sound/version.yaml", &[]);
    assert_eq!((alone.code, &checklist(&alone)["answer"]), (3, &json!("unknown")));
    assert!(["nodes", "pools", "drains"].iter().all(|name| checks(&alone, "unknown").contains(name)));
    assert_eq!(checks(&ask("4.19.3", "faulty", &["--skip", "drain/*"]), "skipped"), ["drains"]);
    assert_eq!(check(["--target", "4.19", &example("operator-failed/sound")]).code, 3);
}

#[test]
fn a_target_that_is_no_release_is_one_usage_error() {
    let output =
        plimsoll().args(["check", "--target", "latest", &example("update-readiness/faulty")]).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!((output.status.code(), said.matches("error").count()), (Some(2), 1), "{said}");
}

#[test]
fn a_stuck_update_is_one_error_with_the_whole_chain() {
    let checked = check([example("upgrade-stuck/faulty")]);
    assert_eq!(checked.rules(), ["pool/stuck"]);
    assert_eq!(
        checked.findings("")[0]["chain"],
        json!([
            "the update to 4.19.3 waits on operator `machine-config`",
            "operator `machine-config` waits on pool `master`",
            "pool `master` waits on node `master-1`, which failed to drain",
            "the drain waits on Pod `shop/ledger-0`",
            "the eviction waits on budget `shop/ledger`",
        ])
    );
    assert_eq!(
        check(["--skip", "pool/*", &example("upgrade-stuck/faulty")]).rules(),
        ["upgrade/stuck", "drain/blocked"]
    );
}

#[test]
fn every_format_names_the_cluster_its_release_and_its_time() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(example("update-readiness/faulty/version.yaml"), folder.path().join("version.yaml")).unwrap();
    fs::write(folder.path().join("timestamp"), "2026-03-02 14:00:00.000000000 +0000 UTC m=+0.1\n").unwrap();
    for format in ["text", "json", "sarif", "junit", "github", "html"] {
        let report = printed(&["-o", format, "."], folder.path());
        assert!(["shop-x7k2p", "4.18.9", "2026-03-02T14:00:00Z"].iter().all(|fact| report.contains(fact)), "{report}");
    }
}

#[test]
fn a_fleet_has_a_line_for_each_cluster_and_one_entry_for_what_they_share() {
    let folder = tempfile::tempdir().unwrap();
    for (name, side) in [("east", "faulty"), ("west", "faulty"), ("north", "sound")] {
        fs::copy(example(&format!("node-unhealthy/{side}/node.yaml")), folder.path().join(name)).unwrap();
    }
    let report = |format| printed(&["--each", "east", "west", "north", "south", "-o", format], folder.path());
    let json: Value = serde_json::from_str(&report("json")).unwrap();
    let results: Vec<_> =
        json["clusters"].as_array().unwrap().iter().map(|it| json!([it["source"], it["result"]])).collect();
    assert_eq!(
        json!(results),
        json!([["east", "warning"], ["west", "warning"], ["north", "clean"], ["south", "failed"]])
    );

    let text = report("text");
    assert_eq!(text.matches("warning[node/unhealthy]").count(), 1, "{text}");
    assert!(text.lines().any(|line| line.starts_with("north") && line.ends_with("clean")), "{text}");

    let sarif: Value = serde_json::from_str(&report("sarif")).unwrap();
    let alerts = sarif["runs"][0]["results"].as_array().unwrap().iter().filter(|it| it["ruleId"] == "node/unhealthy");
    assert_eq!(BTreeSet::from_iter(alerts.map(|result| result["partialFingerprints"].to_string())).len(), 2);
}

#[test]
fn headlines_wrap_to_the_terminal() {
    let text = printed(&[&example("upgrade-stuck/faulty")], Path::new("."));
    let headline: Vec<_> =
        text.lines().skip_while(|line| !line.starts_with("error[")).take_while(|line| !line.contains("-->")).collect();
    assert!(headline.len() > 1 && headline.iter().all(|line| line.len() <= 80), "{text}");
}
