//! The examples, and the commands that a user runs on them.

use std::fs;

use serde_json::json;

use super::{check, plimsoll, read, run};

const FAULTY: &str = "examples/cpms-vsphere-rollout/faulty";
const SOUND: &str = "examples/cpms-vsphere-rollout/sound";

#[test]
fn each_faulty_example_shows_its_fault_and_each_sound_one_nothing() {
    for (name, rule) in
        [("recreate-loop", "cpms/recreate-loop"), ("vsphere-rollout", "cpms/rollout"), ("stuck", "cpms/stuck")]
    {
        let faulty = check([format!("examples/cpms-{name}/faulty")]);
        assert_eq!((faulty.rules(), faulty.code), (vec![rule], 1), "{name}");
        assert!(faulty.list("findings")[0]["source"]["file"].as_str().unwrap().ends_with("cpms.yaml"), "{name}");
        let sound = check([format!("examples/cpms-{name}/sound")]);
        assert_eq!((sound.rules(), sound.code), (vec![], 0), "{name}");
    }
}

#[test]
fn a_release_with_the_fix_clears_the_same_objects() {
    assert_eq!(check([FAULTY, "--openshift-version", "4.16"]).code, 0);
}

#[test]
fn an_edited_file_is_judged_against_the_stored_machines() {
    let folder = tempfile::tempdir().unwrap();
    let edited = folder.path().join("edited.yaml");
    let what_if = |file: &str, old: &str, new: &str| {
        fs::write(&edited, read(&format!("{SOUND}/{file}")).replace("Inactive", "Active").replace(old, new)).unwrap();
        check([SOUND, edited.to_str().unwrap()])
    };
    assert_eq!(what_if("cpms.yaml", "numCPUs: 4", "numcpus: 4").code, 0);
    assert_eq!(what_if("cpms.yaml", "numCPUs: 4", "numCPU: 4").rules(), ["cpms/rollout", "cpms/unknown-key"]);
    let moved = what_if("infrastructure.yaml", "segment-221", "segment-9");
    let difference = &moved.finding("cpms/rollout").unwrap()["data"]["differences"][0];
    assert_eq!([&difference["desired"], &difference["origin"]], ["segment-9", "infrastructure"]);
    assert_eq!(moved.code, 1);
}

#[test]
fn whatever_is_left_out_is_named_with_its_command() {
    for (missing, command) in [("machines", "oc get machines"), ("infrastructure", "oc get infrastructure")] {
        let files =
            ["clusterversion", "cpms", "infrastructure", "machines"].into_iter().filter(|file| *file != missing);
        let output = check(files.map(|file| format!("{FAULTY}/{file}.yaml")));
        assert!(output.code == 3 && output.undecided_reasons().contains(command), "{}", output.report);
    }
}

#[test]
fn a_set_is_undecided_until_its_provider_is_loaded() {
    let only_common = [FAULTY, "--no-bundled", "--policies", "host/bundled/cpms.wasm"];
    let output = check(only_common);
    assert!(output.code == 3 && output.undecided_reasons().contains("`VSphere`"));
    let output = check(only_common.into_iter().chain(["--policies", "host/bundled/cpms-vsphere.wasm"]));
    assert_eq!((output.rules(), output.undecided_reasons()), (vec!["cpms/rollout"], String::new()));
}

#[test]
fn normalize_shows_what_the_blanks_stand_for() {
    let output = run("normalize", [SOUND]);
    let machine = &output.list("objects")[0]["normalized"]["machines"][2];
    assert_eq!((output.list("objects").len(), &machine["desired"]), (1, &machine["actual"]));
    assert_eq!(machine["desired"]["network"], json!({"devices": [{"networkName": "segment-221"}]}));
}

#[test]
fn a_written_fix_adds_one_line_and_leaves_nothing_to_replace() {
    let folder = tempfile::tempdir().unwrap();
    for file in ["clusterversion.yaml", "cpms.yaml", "infrastructure.yaml", "machines.yaml"] {
        fs::write(folder.path().join(file), read(&format!("{FAULTY}/{file}"))).unwrap();
    }
    plimsoll().args(["fix", "--write"]).arg(folder.path()).output().unwrap();
    let old = read(&format!("{FAULTY}/infrastructure.yaml"));
    let new = fs::read_to_string(folder.path().join("infrastructure.yaml")).unwrap();
    let added: Vec<_> = new.lines().filter(|line| !old.contains(line)).map(str::trim).collect();
    assert_eq!(added, ["template: /dc1/vm/demo-p6258/demo-p6258-rhcos-east-a"]);
    assert_eq!(check([folder.path()]).code, 0);
}

#[test]
fn each_rule_explains_itself() {
    for rule in [
        "rollout",
        "operator-error",
        "regenerated",
        "recreate-loop",
        "stuck",
        "unknown-key",
        "overridden",
        "unsettled",
        "refused",
        "status-disagrees",
        "release-assumed",
    ] {
        let output = plimsoll().args(["explain", &format!("cpms/{rule}")]).output().unwrap();
        let page = String::from_utf8(output.stdout).unwrap();
        for heading in ["What it checks", "Why it matters", "Affected releases", "What to do"] {
            assert_eq!(page.matches(heading).count(), 1, "{rule}: {heading}");
        }
    }
}
