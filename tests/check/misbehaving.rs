//! A bad component costs only its own verdicts.

use std::fs;

use serde_json::json;

use crate::{check, support::*};

const MCN_FAULT: &str = "examples/mcn-order/faulty";

#[test]
fn each_kind_of_misbehaviour_is_named_and_the_rest_is_judged() {
    for (action, cause) in [
        ("loop", "ran for more than 1s (`--max-evaluation-time`)"),
        ("allocate", "more than 128MiB of memory (`--max-evaluation-memory`)"),
        ("recurse", "it trapped"),
        ("panic", "asked to panic"),
        ("flood", "more than 4MiB (`--max-evaluation-output`)"),
        ("flood-log", "more than 4MiB (`--max-evaluation-output`)"),
        ("remember-too-much", "more than 64KiB of one object (`--max-kept-memory`)"),
        ("read-undeclared", "read the kind `ConfigMap`, which its manifest does not declare"),
        ("report-undeclared", "the rule `test/undeclared`"),
        ("deny-undeclared", "denied by the rule `test/warning`"),
        ("bad-data", "data is malformed"),
        ("fail", "asked to fail"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let file = write_objects(&folder.path().join("objects.yaml"), &[widget_doing(action), widget_doing("report")]);
        let output = run(plimsoll().args(["check", "-o", "json", "--policies", TEST_POLICY, MCN_FAULT]).arg(file));
        let errors = output.each("errors", "message");
        assert_eq!((output.code, errors.len()), (2, 1), "{action}: {errors:?}");
        assert!(errors[0].starts_with(&format!("policy `test` failed on Widget shop/{action}: ")), "{}", errors[0]);
        assert!(errors[0].contains(cause), "{}", errors[0]);
        assert_eq!(output.each("findings", "rule"), ["mcn/status-ahead-of-spec", "test/error"], "{action}");
    }
}

#[test]
fn a_policy_that_always_loops_is_paused_instead_of_timing_out_on_every_object() {
    let objects: Vec<_> = (0..300).map(|n| widget(&format!("p{n:03}"), json!({"action": "loop"}))).collect();
    let output = check(&objects, &["--max-evaluation-time", "50ms", "--trace"]);
    assert_eq!(output.code, 2);
    assert_eq!(output.each("errors", "message").last().unwrap(), "policy `test` failed on 295 more");
    assert!(output.stderr.matches("it was not run").count() > 200);
}

#[test]
fn a_limit_follows_its_flag() {
    assert_eq!(check(&[widget_doing("remember-too-much")], &["--max-kept-memory", "1MiB"]).code, 0);
    let output = check(&[widget_doing("report")], &["--max-component-size", "1KiB"]);
    assert!(output.each("errors", "message")[0].contains("larger than 1KiB"));
}

#[test]
fn an_object_that_does_not_fit_the_policys_type_is_an_error_that_names_the_field() {
    let output = check(&[widget("odd", json!({"action": ["report"]}))], &[]);
    assert!(output.each("errors", "message")[0].contains("`/spec/action`: invalid type: sequence, expected a string"));
    assert_eq!(output.json()["errors"][0]["source"]["line"], 4);
}

#[test]
fn what_is_not_a_policy_gets_one_sentence_and_replaces_nothing() {
    let another_world = r#"(component (core module $m (func (export "run"))) (core instance $i (instantiate $m))
        (func (export "run") (canon lift (core func $i "run"))))"#;
    let wrong_types = r#"(component (core module $m (func (export "f"))) (core instance $i (instantiate $m))
        (func (export "describe") (canon lift (core func $i "f"))) (func (export "evaluate") (canon lift (core func $i "f"))))"#;
    for (bytes, cause) in [
        (b"hello".to_vec(), "it is not WebAssembly"),
        (wat::parse_str("(module)").unwrap(), "it is a core WebAssembly module"),
        (wat::parse_str(another_world).unwrap(), "it implements another world"),
        (wat::parse_str(wrong_types).unwrap(), "it does not fit the `plimsoll:policy` world"),
        (fs::read(TEST_POLICY).unwrap()[..5000].to_vec(), "it is not a valid component"),
        (test_policy_with("@0.1.3", "@0.1.9"), "it was built for contract 0.1.9 and this host has 0.1.3"),
        (
            test_policy_with("plimsoll:policy/cluster", "stranger:policy/cluster"),
            "it imports `stranger:policy/cluster@0.1.3`",
        ),
        (test_policy_with("test/warning", "test warning"), "its rule `test warning` is not named like"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("mcn.wasm"), bytes).unwrap();
        let output = run(plimsoll().args(["check", "-o", "json", MCN_FAULT, "--policies"]).arg(folder.path()));
        let errors = output.each("errors", "message");
        assert!(output.code == 2 && errors.len() == 1 && errors[0].contains(cause), "{cause}: {errors:?}");
        assert!(!errors[0].contains('\n'));
        assert_eq!(output.each("findings", "rule"), ["mcn/status-ahead-of-spec"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn it_runs_where_address_space_is_too_scarce_for_the_pool() {
    let script = format!("ulimit -v 3000000 && exec \"$0\" check -o json {MCN_FAULT}");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_plimsoll")]).env("PLIMSOLL_CACHE", env!("CARGO_TARGET_TMPDIR"));
    assert_eq!(run(&mut shell).each("findings", "rule"), ["mcn/status-ahead-of-spec"]);
}
