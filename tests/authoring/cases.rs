//! `policy test`: what passes, and all that must not.

use crate::support::{TestDir, assert_contains, contract_policy, repository};

const MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: gate, namespace: shop}, data: {state: open}}";
const ECHO: &str = "rule: contract/echo, object: ConfigMap shop/gate";

/// Runs one case against the contract_policy, which reports every ConfigMap that it is given.
#[track_caller]
fn run(code: i32, case: &str, flags: &[&str]) -> String {
    let (dir, case) = (TestDir::new(), case.replace("MAP", MAP).replace("ECHO", ECHO));
    dir.write("tests/a.yaml", format!("version: 1\ncases:\n- {{name: <it>, listed: [Node],\n  {case}}}\n"));
    dir.run(code, &[&["policy", "test", "--policies", &contract_policy()], flags].concat())
}

#[test]
fn the_bundled_policies_pass_their_cases() {
    TestDir::new().run(0, &["policy", "test", &repository("tests/authoring/cases")]);
}

#[test]
fn a_component_built_against_the_first_contract_still_runs() {
    let cases = repository("tests/authoring/contract-0.1.0/tests");
    assert_contains(&TestDir::new().run(0, &["policy", "test", "--policies", &contract_policy(), &cases]), "3 passed");
}

#[test]
fn a_component_built_against_contract_0_1_1_still_runs() {
    let [policy, cases] =
        ["new-imports.wasm", "tests"].map(|name| repository(&format!("tests/authoring/contract-0.1.1/{name}")));
    assert_contains(&TestDir::new().run(0, &["policy", "test", "--policies", &policy, &cases]), "2 passed");
}

#[test]
fn a_component_built_against_contract_0_1_2_still_runs() {
    let policy = repository("tests/authoring/contract-0.1.2/new-imports.wasm");
    let dir = TestDir::new();
    dir.write("a.log", "E0302 10:00:02.941050    2211 a.go:135] the fuse has blown\n");
    let arguments =
        ["check", "-o", "json", "--policies", &policy, "--only", "contract/*", "--set", "asked=yes", "a.log"];
    let report: serde_json::Value = serde_json::from_str(&dir.run(1, &arguments)).unwrap();
    let (root, check) = (&report["findings"][0], &report["clusters"][0]["checklist"]["checks"][0]);
    assert_eq!(root["chain"], serde_json::json!(["it is dark", "the fuse has blown"]));
    assert!(
        root["source"]["line"] == 1 && root["symptoms"][0]["key"] == "dark" && check["state"] == "failed",
        "{report}"
    );
    assert_contains(&dir.run(2, &["check", "--policies", &policy, "--set", "asked=rudely", "a.log"]), "ask nicely");
}

#[test]
fn a_component_built_against_contract_0_1_3_still_runs() {
    let policy = repository("tests/authoring/contract-0.1.3/new-imports.wasm");
    let dir = TestDir::new();
    let node = r#"{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}, "spec": {"fuse": "blown"}}"#;
    let event = format!(r#"{{"type": "added", "at": "1970-01-01T00:00:07Z", "object": {node}}}"#);
    dir.write("a.jsonl", format!("{{\"plimsoll\":\"recording\",\"version\":1}}\n{event}\n"));
    let check =
        |code, asked| dir.run(code, &["check", "--no-bundled", "--policies", &policy, "--set", asked, "a.jsonl"]);
    assert_contains(&check(1, "asked=yes"), "a: YES, Some(7000000), None, false");
    assert_contains(&check(2, "asked=rudely"), "ask nicely");
}

#[test]
fn any_difference_fails_and_is_named() {
    assert_contains(&run(0, "objects: [MAP], expect: {findings: [{ECHO}]}", &[]), "1 passed, 0 failed");
    for (expect, failure) in [
        ("clean", "`contract/echo` on ConfigMap shop/gate at `/data/state` was not expected: hello gate"),
        ("{findings: [{ECHO}, {ECHO}]}", "`contract/echo` on ConfigMap shop/gate was not found"),
        ("{findings: [{rule: contract/spare, object: ConfigMap shop/gate}]}", "was not found"),
        ("{findings: [{rule: contract/echo, object: ConfigMap shop/other}]}", "was not found"),
        ("{findings: [{ECHO, path: /data}]}", "has the path `/data/state`"),
        ("{findings: [{ECHO, severity: error}]}", "has the severity `warning`"),
        ("{findings: [{ECHO, message: goodbye}]}", "says: hello gate"),
        ("{findings: [{ECHO, data: {calls: 9}}]}", "has the data"),
        ("{findings: [{ECHO, fix: false}]}", "has a fix"),
        ("{findings: [{ECHO}], undecided: [{}]}", "no such verdict is undecided"),
    ] {
        let printed = run(1, &format!("objects: [MAP], expect: {expect}"), &[]);
        assert_contains(&printed, failure);
        assert_contains(&printed, "--> tests/a.yaml:4:");
        assert_contains(&printed, r#"log: {"apiVersion":"v1""#);
    }
}

#[test]
fn undecided_is_not_clean() {
    assert_contains(
        &run(1, "objects: [MAP], unknown: {Node: forbidden}, expect: clean", &[]),
        "is undecided, which was not",
    );
}

#[test]
fn a_fix_that_does_not_hold_fails_unless_that_is_expected() {
    let dataless = "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: gate}}]";
    assert_contains(
        &run(1, &format!("{dataless}, expect: {{findings: [{{ECHO}}]}}"), &[]),
        "a fix that does not clear it",
    );
    run(0, &format!("{dataless}, expect: {{findings: [{{ECHO, fix: false}}]}}"), &[]);
}

#[test]
fn a_denial_is_compared_both_ways() {
    let admit = |dry_run, denied| {
        let admit = format!("operation: update, object: MAP, merge: {{data: {{state: shut}}}}, dry-run: {dry_run}");
        format!("objects: [MAP], steps: [{{admit: {{{admit}}}, expect: {{denied: {denied}, findings: [{{ECHO}}]}}}}]")
    };
    assert_contains(&run(0, &admit(false, true), &["--show-log"]), r#""state":"shut""#);
    assert_contains(&run(1, &admit(false, false), &[]), "the request was denied");
    assert_contains(&run(1, &admit(true, true), &[]), "the request was allowed");
}

#[test]
fn every_recheck_in_a_wait_runs_at_its_own_time() {
    let expect = "expect: {findings: [{ECHO, data: {calls: 6, time: 300000000}}]}";
    run(0, &format!("time: '1970-01-01T00:00:00Z', objects: [MAP], steps: [{{wait: 5m, {expect}}}]"), &[]);
}

#[test]
fn logs_audit_entries_gaps_and_deletes_are_steps() {
    let log = "log: {message: map changed, fields: {namespace: shop, name: gate}}";
    let audit = "audit: {verb: delete, objectRef: {resource: configmaps, namespace: shop, name: gate}}";
    run(
        0,
        &format!("steps: [{{{log}}}, {{{audit}}}], expect: {{findings: [{{ECHO, fix: false, data: {{calls: 2}}}}]}}"),
        &[],
    );
    let change = "patch: {object: MAP, merge: {data: {a: b}}}, expect: {findings: [{ECHO, data: {gap: 1}}]}";
    run(0, &format!("objects: [MAP], steps: [{{gap: true}}, {{{change}}}, {{delete: MAP}}], expect: clean"), &[]);
}

#[test]
fn a_mistake_in_a_case_never_passes() {
    for (code, case, cause) in [
        (2, "objects: [MAP]", "the case expects nothing"),
        (2, "expect: {findngs: []}", "did you mean `findings`?"),
        (2, "expect: {denied: true}", "only an `admit` step can be denied"),
        (2, "steps: [{admit: {operation: create, object: MAP}}], expect: clean", "needs its own `expect`"),
        (2, "steps: [{apply: MAP, wait: 1s}], expect: clean", "a step does one thing"),
        (1, "objects: [{apiVersion: v1, kind: Configmap, metadata: {name: a}}], expect: clean", "declares the kind"),
        (1, "parameters: {greting: hi}, expect: clean", "did you mean `greeting`?"),
        (1, "objects: [MAP], steps: [{delete: ConfigMap gate}], expect: clean", "the case holds no `ConfigMap gate`"),
        (1, "steps: [{wait: 1s}], expect: clean", "`wait` needs a clock"),
        (1, "files: [absent.yaml], expect: clean", "absent.yaml"),
    ] {
        assert_contains(&run(code, case, &[]), cause);
    }
}

#[test]
fn a_run_with_nothing_to_test_fails() {
    assert_contains(&run(2, "expect: clean", &["--case", "another"]), "there are no cases to run");
    let dir = TestDir::new();
    assert_contains(&dir.run(2, &["policy", "test"]), "cannot read it");
    dir.write("tests/inputs/a.yaml", "");
    assert_contains(&dir.run(2, &["policy", "test"]), "there are no cases to run");
    for (file, cause) in [
        ("{version: 1, cases: []}", "the file has no cases"),
        ("{version: 1, cases: [{name: a, expect: clean}]}", "there is no component to test"),
        ("{version: 1, policies: [mnc], cases: [{name: a, expect: clean}]}", "no policy is called `mnc`"),
        ("{version: 2, novelty: true}", "not `2`"),
        ("{cases: []}", "`version`"),
    ] {
        dir.write("tests/a.yaml", file);
        assert_contains(&dir.run(2, &["policy", "test"]), cause);
    }
}

#[test]
fn junit_has_the_same_verdict() {
    for (code, case, mark) in
        [(0, "expect: clean", None), (1, "objects: [MAP], expect: clean", Some("failure")), (2, "", Some("error"))]
    {
        let printed = run(code, case, &["-o", "junit"]);
        let stdout = printed.split_inclusive("</testsuites>").next().unwrap();
        let junit = roxmltree::Document::parse(stdout).unwrap();
        let case = junit.descendants().find(|node| node.has_tag_name("testcase")).unwrap();
        assert_eq!(case.first_element_child().map(|child| child.tag_name().name()), mark);
    }
}
