//! A fix is offered only if it holds up, and written only when asked.

use std::fs;

use serde_json::{Value, json};

use crate::{check, support::*};

fn set(path: &str, value: Value) -> Value {
    json!([{"op": "add", "path": path, "value": value}])
}

fn is_offered(steps: Value) -> bool {
    let output = check(&[widget("a", json!({"action": "report", "extent": 1, "fix": steps}))], &[]);
    !output.json()["findings"][0]["fix"].is_null()
}

#[test]
fn a_fix_must_clear_its_finding_and_no_step_may_make_things_worse() {
    let act = |act: &str| json!(["Widget", set("/spec/action", act.into())]);
    let extent = |extent: u8| json!(["Widget", set("/spec/extent", extent.into())]);
    assert!(is_offered(json!([act("none")])));
    assert!(is_offered(json!([extent(0), act("none")])));
    for (why, steps) in [
        ("it clears nothing", json!([extent(0)])),
        ("it brings another finding", json!([act("echo")])),
        ("it brings a doubt", json!([act("lookup")])),
        ("it breaks the policy", json!([act("panic")])),
        ("it is worse halfway", json!([extent(3), act("none")])),
        ("it does not apply", json!([["Widget", set("/nowhere/x", 1.into())], act("none")])),
        ("it writes an undeclared field", json!([["Widget", set("/metadata/finalizers", json!(["x"]))], act("none")])),
        (
            "it replaces more than it sees",
            json!([["Widget", set("/metadata", json!({"name": "a", "namespace": "shop"}))], act("none")]),
        ),
        ("it renames the object", json!([["Widget", set("/metadata/name", "b".into())], act("none")])),
        ("its target is not at hand", json!([["Dependency", set("/broken", false.into())], act("none")])),
    ] {
        assert!(!is_offered(steps), "{why}");
    }
}

#[test]
fn a_fix_may_not_harm_another_verdict() {
    let fix = json!([["Dependency", set("/broken", true.into())], ["Widget", set("/spec/action", "none".into())]]);
    let selfish = widget("a", json!({"action": "report", "dependency": "db", "fix": fix}));
    let offered = |others: &[Value]| {
        let output = check(&[&[selfish.clone(), dependency("db", false)], others].concat(), &[]);
        !output.json()["findings"][0]["fix"].is_null()
    };
    assert!(offered(&[]));
    assert!(!offered(&[widget("b", json!({"action": "lookup", "dependency": "db"}))]));
}

#[test]
fn only_write_changes_a_file_and_then_only_the_patched_line() {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(repository("examples/cpms-vsphere-rollout/faulty")).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    let read = || fs::read_to_string(folder.path().join("infrastructure.yaml")).unwrap();
    let before = read();
    let shown = run(plimsoll().arg("fix").arg(folder.path()));
    assert!(
        shown.stdout.contains("oc patch infrastructure") && shown.stdout.contains("\n+          template: "),
        "{}",
        shown.stdout
    );
    assert_eq!((shown.code, read()), (1, before.clone()));

    assert_eq!(run(plimsoll().args(["fix", "--write"]).arg(folder.path())).code, 0);
    let after = read();
    assert_eq!(
        after.lines().filter(|line| !line.starts_with("          template: ")).collect::<Vec<_>>(),
        before.lines().collect::<Vec<_>>()
    );
    assert_eq!(run(plimsoll().arg("check").arg(folder.path())).code, 0);
}

#[test]
fn standard_input_cannot_be_written_and_a_neighbouring_secret_is_never_shown() {
    let folder = tempfile::tempdir().unwrap();
    let fixable = fixable("a");
    let secret =
        json!({"stringData": {"password": "hunter2"}, "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}});
    let file = folder.path().join("objects.yaml");
    let fix = || fix_widgets(&[]);
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [fixable, secret]});
    for text in [format!("{list}"), format!("{fixable}\n---\n{secret}\n")] {
        fs::write(&file, text).unwrap();
        let output = run(fix().arg(&file));
        assert!(output.stdout.contains("oc patch widget") && !output.stdout.contains("hunter2"), "{}", output.stdout);
    }
    let output = run(fix().args(["--write", "-"]).stdin(fs::File::open(&file).unwrap()));
    assert!(output.code == 2 && output.stdout.contains("oc patch widget"), "{}", output.stdout);
}

fn fixable(name: &str) -> Value {
    widget(name, json!({"fix": [["Widget", set("/spec/action", "none".into())]], "action": "report"}))
}

fn fix_widgets(arguments: &[&str]) -> std::process::Command {
    let mut command = plimsoll();
    command.args(["fix", "--no-bundled", "--policies", TEST_POLICY]).args(arguments);
    command
}

#[test]
fn checking_again_sees_standard_input_again() {
    let folder = tempfile::tempdir().unwrap();
    let piped = write_objects(&folder.path().join("piped"), &[widget("b", json!({"action": "report"}))]);
    let file = write_objects(&folder.path().join("a.yaml"), &[fixable("a")]);
    let output = run(fix_widgets(&["--write", "-o", "json", "-"]).arg(file).stdin(fs::File::open(piped).unwrap()));
    let report = output.json();
    assert_eq!((&report["written"], &report["findings"][0]["object"]["name"]), (&json!(true), &json!("b")));
    assert_eq!((output.code, &report["undecided"]), (1, &json!([])));
}

#[test]
fn no_file_is_written_unless_all_can_be() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["a", "b"].map(|name| write_objects(&folder.path().join(name), &[fixable(name)]));
    let before = fs::read(&first).unwrap();
    let writable = second.metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&second, read_only).unwrap();
    let fix = || run(fix_widgets(&["--write", "-o", "json"]).arg(folder.path()));

    let refused = fix();
    assert_eq!((refused.code, &refused.json()["written"], fs::read(&first).unwrap()), (2, &json!(false), before));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);

    fs::set_permissions(&second, writable).unwrap();
    let written = fix().json();
    assert_eq!((&written["written"], &written["changed"]), (&json!(true), &json!([first, second])));
    assert!(written["next"][0].as_str().unwrap().contains("`oc patch`"), "the cluster has yet to be patched");
}

#[test]
fn a_patched_object_is_applied_before_the_rest_of_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut objects = [widget_doing("none"), fixable("b")];
    for object in &mut objects {
        object["metadata"].as_object_mut().unwrap().remove("resourceVersion");
    }
    let file = write_objects(&folder.path().join("edit"), &objects);
    let written = run(fix_widgets(&["--write", "-o", "json"]).arg(&file)).json();
    let file = file.display();
    let next = [format!("apply Widget shop/b from `{file}`"), format!("then apply anything else in `{file}`")];
    assert_eq!(written["next"], json!(next));
}

#[test]
fn a_line_break_in_a_name_starts_no_line() {
    let folder = tempfile::tempdir().unwrap();
    let file = write_objects(&folder.path().join("a\nforged: file"), &[fixable("a\nforged: name")]);
    let check = |format| {
        let mut command = plimsoll();
        command.args(["check", "--no-bundled", "--policies", TEST_POLICY, "--trace", "-o", format]);
        command
    };
    for mut command in [check("text"), check("github"), fix_widgets(&[]), fix_widgets(&["--write"])] {
        let output = run(command.arg(&file));
        let printed = output.stdout + &output.stderr;
        assert!(
            printed.contains("forged") && !printed.lines().any(|line| line.trim().starts_with("forged")),
            "{printed}"
        );
    }
}

#[test]
fn a_fix_that_makes_its_policy_loop_is_that_policys_failure() {
    let looping = |n| {
        widget(&format!("p{n}"), json!({"action": "report", "fix": [["Widget", set("/spec/action", "loop".into())]]}))
    };
    let output = check(&(0..8).map(looping).collect::<Vec<_>>(), &["--max-evaluation-time", "50ms"]);
    let errors = output.each("errors", "message");
    assert!(
        output.code == 2 && errors[0].contains("ran for more than") && errors[4].contains("it was not run"),
        "{errors:?}"
    );
}
