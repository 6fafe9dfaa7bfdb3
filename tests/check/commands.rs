//! The commands' output and exit codes.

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
        folders.map(|name| format!("examples/{name}/{state}")).filter(|path| repository(path).exists()).collect();
    paths.sort();
    paths
}

#[test]
fn the_readmes_command_diagnoses_all_four_reports() {
    let output = run(plimsoll().args(["check", "--each"]).args(examples("faulty")));
    assert_eq!(output.code, 1);
    for (example, rule) in REPORTS {
        let finding = output.stdout.split("\n\n").find(|block| block.starts_with(&format!("error[{rule}]")));
        assert!(finding.unwrap().contains(&format!("examples/{example}/faulty")), "{rule}");
    }
}

#[test]
fn the_readmes_commands_print_what_the_readme_shows() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let session = readme.split("```console\n").nth(1).unwrap().split("```").next().unwrap();
    let mut steps = session.split("$ plimsoll ").skip(1).map(|step| step.split_once('\n').unwrap());
    for (command, shown) in steps.by_ref().take(2) {
        let output = run(plimsoll().args(command.split_whitespace().take_while(|word| *word != "#")));
        for line in shown.lines() {
            assert!(output.stdout.contains(line.trim_end_matches('…')), "not printed: {line}");
        }
    }
    assert!(steps.next().unwrap().0.starts_with("serve"));
}

#[test]
fn the_sound_examples_are_clean_and_an_empty_one_among_them_is_not() {
    assert_eq!(run(plimsoll().args(["check", "--each"]).args(examples("sound"))).code, 0);
    let empty = tempfile::tempdir().unwrap();
    let output = run(plimsoll().args(["check", "-o", "json", "--each", "examples/mcn-order/sound"]).arg(empty.path()));
    assert!(output.code == 3 && output.each("undecided", "cluster") == [empty.path().to_str().unwrap()]);
}

#[test]
fn the_host_holds_no_rule_and_one_component_brings_its_own_back() {
    let rules = |flags: &[&str]| {
        let output = run(plimsoll()
            .args(["check", "-o", "json", "--no-bundled", "--each"])
            .args(flags)
            .args(examples("faulty")));
        (output.code, output.each("findings", "rule"))
    };
    assert_eq!(rules(&[]), (3, vec![]));
    assert_eq!(rules(&["--policies", "host/bundled/mcn.wasm"]), (1, vec!["mcn/status-ahead-of-spec".into()]));
}

#[test]
fn the_first_exit_code_that_applies_wins_in_every_format() {
    let undecided = widget("a", json!({"action": "lookup"}));
    let code = |objects: &[_], flags: &[&str]| check(objects, flags).code;
    assert_eq!(code(&[widget_doing("fail"), widget_doing("report"), undecided.clone()], &[]), 2);
    assert_eq!(code(&[widget_doing("report"), undecided.clone()], &[]), 1);
    assert_eq!(code(&[widget_doing("report"), undecided.clone()], &["--fail-on", "never"]), 3);
    assert_eq!(code(&[undecided], &["--allow-undecided"]), 0);
    assert_eq!([code(&[widget_doing("echo")], &[]), code(&[widget_doing("echo")], &["--fail-on", "warning"])], [0, 1]);
    assert_eq!(code(&[dependency("db", true)], &[]), 3, "what is only looked up is not checked");
    for format in ["text", "json", "sarif", "junit", "github", "html"] {
        assert_eq!(run(plimsoll().args(["check", "-o", format, "examples/mcn-order/faulty"])).code, 1, "{format}");
    }
}

#[test]
fn junit_shows_what_is_undecided_as_an_error_unless_it_is_allowed() {
    let folder = tempfile::tempdir().unwrap();
    let file = write_objects(&folder.path().join("a.yaml"), &[widget("a", json!({"action": "lookup"}))]);
    for (flag, shown) in [(None, "error"), (Some("--allow-undecided"), "skipped")] {
        let output = run(plimsoll().args(["check", "-o", "junit", "--policies", TEST_POLICY]).args(flag).arg(&file));
        let junit = roxmltree::Document::parse(&output.stdout).unwrap();
        let undecided = junit.descendants().filter(|node| node.attribute("type") == Some("undecided"));
        assert_eq!(Vec::from_iter(undecided.map(|node| node.tag_name().name())), [shown]);
    }
}

#[test]
fn a_later_path_is_a_proposal_only_if_it_differs() {
    let folder = tempfile::tempdir().unwrap();
    let messages = |stored: bool| {
        let objects = [widget("a", json!({"action": "lookup-uncached", "dependency": "db"})), dependency("db", stored)];
        let files = [
            write_objects(&folder.path().join("a.yaml"), &objects),
            write_objects(&folder.path().join("b.yaml"), &[dependency("db", true)]),
        ];
        run(plimsoll().args(["check", "-o", "json", "--no-bundled", "--policies", TEST_POLICY]).args(files))
            .each("findings", "message")
    };
    assert_eq!(messages(false), ["broken, fresh: false, proposal: true"]);
    assert_eq!(messages(true), ["broken, fresh: false, proposal: false"]);
}

#[test]
fn a_file_that_does_not_parse_is_named_and_the_others_are_judged() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bad.yaml"), "apiVersion: v1\nkind: Node\nmetadata:\n\tname: [a\n").unwrap();
    let output =
        run(plimsoll().args(["check", "-o", "json", "examples/mcn-order/faulty"]).arg(folder.path().join("bad.yaml")));
    let source = &output.json()["errors"][0]["source"];
    assert!(source["file"].as_str().unwrap().ends_with("bad.yaml") && source["line"] == 4, "{source}");
    assert_eq!((output.code, output.each("findings", "rule").len()), (2, 1));
}

#[test]
fn many_objects_come_out_in_one_order() {
    let mut objects: Vec<_> = (0..200).map(|n| widget(&format!("p{n:03}"), json!({"action": "report"}))).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut objects);
    let report = check(&objects, &[]).json();
    let names: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["object"]["name"].as_str().unwrap())
        .collect();
    assert!(names.len() == 200 && names.is_sorted());
}

#[test]
fn a_trace_shows_lookups_memory_and_the_log() {
    let output = check(
        &[
            widget_doing("count"),
            widget_doing("panic"),
            widget("a", json!({"action": "lookup", "dependency": "db"})),
            dependency("db", false),
        ],
        &["--trace"],
    );
    for shown in ["test seen Widget shop/a", "Dependency shop/db: 1 object", r#"remembered ["Seen"]"#, "asked to panic"]
    {
        assert!(output.stderr.contains(shown), "{shown}: {}", output.stderr);
    }
}

#[test]
fn explain_list_and_inspect_tell_what_is_loaded() {
    assert!(run(plimsoll().args(["explain", "cpms/rollout"])).stdout.contains("cpms-vsphere"));
    assert!(run(plimsoll().args(["explain", "cpms/rolout"])).stderr.contains("did you mean `cpms/rollout`?"));
    let listed = run(plimsoll().args(["policy", "list", "-o", "json", "--policies", "host/bundled/olm.wasm"]));
    let origins = listed.each("policies", "origin");
    assert_eq!(origins.iter().filter(|origin| *origin != "bundled").collect::<Vec<_>>(), ["host/bundled/olm.wasm"]);
    assert_eq!(listed.each("policies", "name").iter().filter(|name| *name == "olm").count(), 1);
    let inspected = run(plimsoll().args(["policy", "inspect", TEST_POLICY])).stdout;
    assert!(
        inspected.contains("test/error (error, may deny)") && inspected.contains("reads uncached\n    sees /broken"),
        "{inspected}"
    );
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_with_its_verdict() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = run(plimsoll().args(["check", "examples/mcn-order/faulty"]).stdout(Stdio::from(writer)));
    assert_eq!((output.code, output.stderr.as_str()), (1, ""));
}

#[cfg(unix)]
#[test]
fn it_is_a_plugin_and_has_completions() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_plimsoll"), folder.path().join("oc-plimsoll")).unwrap();
    let help = run(std::process::Command::new(folder.path().join("oc-plimsoll")).args(["check", "--help"]));
    assert!(help.stdout.contains("Usage: oc plimsoll check"), "{}", help.stdout);
    assert!(run(plimsoll().args(["completions", "bash"])).stdout.contains("--allow-undecided"));
}
