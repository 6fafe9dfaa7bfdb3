//! What users type, and what they get.

use std::{fs, process::Stdio};

use serde_json::json;

use crate::{check, support::*};

const REPORTS: [(&str, &str); 4] = [
    ("mcn-order", "mcn/status-ahead-of-spec"),
    ("cpms-recreate-loop", "cpms/recreate-loop"),
    ("cpms-vsphere-rollout", "cpms/rollout"),
    ("olm-upgrade-race", "olm/gate-bypassed"),
];

fn examples(state: &str) -> Vec<String> {
    let folders =
        fs::read_dir(repository("examples")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut paths: Vec<_> =
        folders.map(|name| format!("examples/{name}/{state}")).filter(|it| repository(it).exists()).collect();
    paths.sort();
    paths
}

#[test]
fn the_readmes_command_diagnoses_all_four_reports_and_prints_what_the_readme_shows() {
    let ran = run(plimsoll().args(["check", "--each"]).args(examples("faulty")));
    assert_eq!(ran.code, 1);
    for (example, rule) in REPORTS {
        let finding = ran.out.split("\n\n").find(|it| it.starts_with(&format!("error[{rule}]")));
        assert!(finding.unwrap().contains(&format!("examples/{example}/faulty")), "{rule}");
    }
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    shown
        .lines()
        .filter(|line| line.trim() != "…")
        .for_each(|line| assert!(ran.out.contains(line), "not printed: {line}"));
}

#[test]
fn the_sound_examples_are_clean_and_an_empty_one_among_them_is_not() {
    assert_eq!(run(plimsoll().args(["check", "--each"]).args(examples("sound"))).code, 0);
    let empty = tempfile::tempdir().unwrap();
    let ran = run(plimsoll().args(["check", "-o", "json", "--each", "examples/mcn-order/sound"]).arg(empty.path()));
    assert!(ran.code == 3 && ran.each("undecided", "reason")[0].contains(empty.path().to_str().unwrap()));
}

#[test]
fn the_host_holds_no_rule_and_one_component_brings_its_own_back() {
    let rules = |flags: &[&str]| {
        let ran = run(plimsoll()
            .args(["check", "-o", "json", "--no-bundled", "--each"])
            .args(flags)
            .args(examples("faulty")));
        (ran.code, ran.each("findings", "rule"))
    };
    assert_eq!(rules(&[]), (3, vec![]));
    assert_eq!(rules(&["--policies", "host/bundled/mcn.wasm"]), (1, vec!["mcn/status-ahead-of-spec".into()]));
}

#[test]
fn the_first_exit_code_that_applies_wins_in_every_format() {
    let doubtful = puppet("a", json!({"act": "look"}));
    let code = |objects: &[_], flags: &[&str]| check(objects, flags).code;
    assert_eq!(code(&[acting("fail"), acting("say"), doubtful.clone()], &[]), 2);
    assert_eq!(code(&[acting("say"), doubtful.clone()], &[]), 1);
    assert_eq!(code(&[acting("say"), doubtful.clone()], &["--fail-on", "never"]), 3);
    assert_eq!(code(&[doubtful], &["--allow-undecided"]), 0);
    assert_eq!([code(&[acting("echo")], &[]), code(&[acting("echo")], &["--fail-on", "warning"])], [0, 1]);
    assert_eq!(code(&[prop("hat", true)], &[]), 3, "what is only looked up is not checked");
    for format in ["text", "json", "sarif", "junit", "github", "html"] {
        assert_eq!(run(plimsoll().args(["check", "-o", format, "examples/mcn-order/faulty"])).code, 1, "{format}");
    }
}

#[test]
fn junit_shows_what_is_undecided_as_an_error_unless_it_is_allowed() {
    let folder = tempfile::tempdir().unwrap();
    let file = write_objects(&folder.path().join("a.yaml"), &[puppet("a", json!({"act": "look"}))]);
    for (flag, shown) in [(None, "error"), (Some("--allow-undecided"), "skipped")] {
        let ran = run(plimsoll().args(["check", "-o", "junit", "--policies", PUPPET]).args(flag).arg(&file));
        let junit = roxmltree::Document::parse(&ran.out).unwrap();
        let doubts = junit.descendants().filter(|node| node.attribute("type") == Some("undecided"));
        assert_eq!(Vec::from_iter(doubts.map(|node| node.tag_name().name())), [shown]);
    }
}

#[test]
fn a_later_path_is_a_proposal_only_if_it_differs() {
    let folder = tempfile::tempdir().unwrap();
    let said = |stored: bool| {
        let objects = [puppet("a", json!({"act": "look-fresh", "prop": "hat"})), prop("hat", stored)];
        let files = [
            write_objects(&folder.path().join("a.yaml"), &objects),
            write_objects(&folder.path().join("b.yaml"), &[prop("hat", true)]),
        ];
        run(plimsoll().args(["check", "-o", "json", "--no-bundled", "--policies", PUPPET]).args(files))
            .each("findings", "message")
    };
    assert_eq!(said(false), ["broken, fresh: false, proposal: true"]);
    assert_eq!(said(true), ["broken, fresh: false, proposal: false"]);
}

#[test]
fn a_file_that_does_not_parse_is_named_and_the_others_are_judged() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bad.yaml"), "apiVersion: v1\nkind: Node\nmetadata:\n\tname: [a\n").unwrap();
    let ran =
        run(plimsoll().args(["check", "-o", "json", "examples/mcn-order/faulty"]).arg(folder.path().join("bad.yaml")));
    let source = &ran.json()["errors"][0]["source"];
    assert!(source["file"].as_str().unwrap().ends_with("bad.yaml") && source["line"] == 4, "{source}");
    assert_eq!((ran.code, ran.each("findings", "rule").len()), (2, 1));
}

#[test]
fn many_objects_come_out_in_one_order() {
    let mut objects: Vec<_> = (0..200).map(|n| puppet(&format!("p{n:03}"), json!({"act": "say"}))).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut objects);
    let report = check(&objects, &[]).json();
    let names: Vec<_> =
        report["findings"].as_array().unwrap().iter().map(|it| it["object"]["name"].as_str().unwrap()).collect();
    assert!(names.len() == 200 && names.is_sorted());
}

#[test]
fn a_trace_shows_lookups_memory_and_the_log() {
    let ran = check(
        &[acting("count"), acting("panic"), puppet("a", json!({"act": "look", "prop": "hat"})), prop("hat", false)],
        &["--trace"],
    );
    for shown in
        ["puppet seen Puppet stage/a", "Prop stage/hat: 1 object", r#"remembered ["Seen"]"#, "the strings snapped"]
    {
        assert!(ran.err.contains(shown), "{shown}: {}", ran.err);
    }
}

#[test]
fn explain_list_and_inspect_tell_what_is_loaded() {
    assert!(run(plimsoll().args(["explain", "cpms/rollout"])).out.contains("cpms-vsphere"));
    assert!(run(plimsoll().args(["explain", "cpms/rolout"])).err.contains("did you mean `cpms/rollout`?"));
    let listed = run(plimsoll().args(["policy", "list", "-o", "json", "--policies", "host/bundled/olm.wasm"]));
    let origins = listed.each("policies", "origin");
    assert_eq!(origins.iter().filter(|origin| *origin != "bundled").collect::<Vec<_>>(), ["host/bundled/olm.wasm"]);
    assert_eq!(listed.each("policies", "name").iter().filter(|name| *name == "olm").count(), 1);
    let inspected = run(plimsoll().args(["policy", "inspect", PUPPET])).out;
    assert!(
        inspected.contains("puppet/said (error, may deny)") && inspected.contains("reads uncached\n    sees /broken"),
        "{inspected}"
    );
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_with_its_verdict() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = run(plimsoll().args(["check", "examples/mcn-order/faulty"]).stdout(Stdio::from(writer)));
    assert_eq!((ran.code, ran.err.as_str()), (1, ""));
}

#[cfg(unix)]
#[test]
fn it_is_a_plugin_and_has_completions() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_plimsoll"), folder.path().join("oc-plimsoll")).unwrap();
    let help = run(std::process::Command::new(folder.path().join("oc-plimsoll")).args(["check", "--help"]));
    assert!(help.out.contains("Usage: oc plimsoll check"), "{}", help.out);
    assert!(run(plimsoll().args(["completions", "bash"])).out.contains("--allow-undecided"));
}
