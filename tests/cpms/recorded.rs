//! What the real operator left in a watch stream, its log and the audit log.

use super::{JsonOutput, check};

fn beside_the_cluster(release: &str, files: &[&str]) -> JsonOutput {
    let paths = ["cluster.yaml"].iter().chain(files).map(|file| format!("tests/data/cpms/{file}"));
    check(paths.chain(["--openshift-version".into(), release.into()]))
}

#[test]
fn each_recording_of_the_loop_gives_one_finding_and_all_together_count_it_once() {
    let files = ["loop-4.19.watch.json", "loop-4.19.log", "loop-4.19.audit.jsonl"];
    for files in files.chunks(1).chain([&files[..]]) {
        let output = beside_the_cluster("4.19", files);
        assert_eq!((output.rules(), output.code), (vec!["cpms/recreate-loop"], 1), "{files:?}");
        let data = &output.list("findings")[0]["data"];
        assert!(data["count"] == 7 && data["perMinute"].as_u64().unwrap() > 100, "{files:?}: {data}");
        assert_eq!(data["field"] == "authoritativeAPI", files != ["loop-4.19.audit.jsonl"], "{files:?}");
    }
}

#[test]
fn a_steady_set_one_regeneration_and_denied_deletes_are_no_loop() {
    for (release, file) in [
        ("4.22", "steady-4.22.watch.json"),
        ("4.22", "regenerate-once-4.22.watch.json"),
        ("4.22", "regenerate-once-4.22.log"),
        ("4.19", "denied-4.19.audit.jsonl"),
    ] {
        assert_eq!(beside_the_cluster(release, &[file]).finding("cpms/recreate-loop"), None, "{file}");
    }
    assert_eq!(beside_the_cluster("4.22", &["steady-4.22.watch.json"]).code, 0);
}
