//! A fix is offered only if it holds up, and written only when asked.

use std::fs;

use serde_json::{Value, json};

use crate::{check, support::*};

fn set(path: &str, value: Value) -> Value {
    json!([{"op": "add", "path": path, "value": value}])
}

fn is_offered(steps: Value) -> bool {
    let ran = check(&[puppet("a", json!({"act": "say", "extent": 1, "fix": steps}))], &[]);
    !ran.json()["findings"][0]["fix"].is_null()
}

#[test]
fn a_fix_must_clear_its_finding_and_no_step_may_make_things_worse() {
    let act = |act: &str| json!(["Puppet", set("/spec/act", act.into())]);
    let extent = |extent: u8| json!(["Puppet", set("/spec/extent", extent.into())]);
    assert!(is_offered(json!([act("rest")])));
    assert!(is_offered(json!([extent(0), act("rest")])));
    for (why, steps) in [
        ("it clears nothing", json!([extent(0)])),
        ("it brings another finding", json!([act("echo")])),
        ("it brings a doubt", json!([act("look")])),
        ("it breaks the policy", json!([act("panic")])),
        ("it is worse halfway", json!([extent(3), act("rest")])),
        ("it does not apply", json!([["Puppet", set("/nowhere/x", 1.into())], act("rest")])),
        ("it writes an undeclared field", json!([["Puppet", set("/metadata/finalizers", json!(["x"]))], act("rest")])),
        (
            "it replaces more than it sees",
            json!([["Puppet", set("/metadata", json!({"name": "a", "namespace": "stage"}))], act("rest")]),
        ),
        ("it renames the object", json!([["Puppet", set("/metadata/name", "b".into())], act("rest")])),
        ("its target is not at hand", json!([["Prop", set("/broken", false.into())], act("rest")])),
    ] {
        assert!(!is_offered(steps), "{why}");
    }
}

#[test]
fn a_fix_may_not_harm_another_verdict() {
    let fix = json!([["Prop", set("/broken", true.into())], ["Puppet", set("/spec/act", "rest".into())]]);
    let selfish = puppet("a", json!({"act": "say", "prop": "hat", "fix": fix}));
    let offered = |others: &[Value]| {
        let ran = check(&[&[selfish.clone(), prop("hat", false)], others].concat(), &[]);
        !ran.json()["findings"][0]["fix"].is_null()
    };
    assert!(offered(&[]));
    assert!(!offered(&[puppet("b", json!({"act": "look", "prop": "hat"}))]));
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
        shown.out.contains("oc patch infrastructure") && shown.out.contains("\n+          template: "),
        "{}",
        shown.out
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
    let fixable = puppet("a", json!({"fix": [["Puppet", set("/spec/act", "rest".into())]], "act": "say"}));
    let secret =
        json!({"stringData": {"password": "hunter2"}, "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}});
    let file = folder.path().join("objects.yaml");
    let fix = || {
        let mut command = plimsoll();
        command.args(["fix", "--no-bundled", "--policies", PUPPET]);
        command
    };
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [fixable, secret]});
    for text in [format!("{list}"), format!("{fixable}\n---\n{secret}\n")] {
        fs::write(&file, text).unwrap();
        let ran = run(fix().arg(&file));
        assert!(ran.out.contains("oc patch puppet") && !ran.out.contains("hunter2"), "{}", ran.out);
    }
    let ran = run(fix().args(["--write", "-"]).stdin(fs::File::open(&file).unwrap()));
    assert!(ran.code == 2 && ran.out.contains("oc patch puppet"), "{}", ran.out);
}

#[test]
fn a_fix_that_makes_its_policy_loop_is_that_policys_failure() {
    let looping =
        |n| puppet(&format!("p{n}"), json!({"act": "say", "fix": [["Puppet", set("/spec/act", "loop".into())]]}));
    let ran = check(&(0..8).map(looping).collect::<Vec<_>>(), &["--max-evaluation-time", "50ms"]);
    let errors = ran.each("errors", "message");
    assert!(
        ran.code == 2 && errors[0].contains("ran for more than") && errors[4].contains("it was not run"),
        "{errors:?}"
    );
}
