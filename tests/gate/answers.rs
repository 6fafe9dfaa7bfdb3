//! The webhook's responses.

use std::fs;

use base64::Engine;
use serde_json::{Value, json};

use crate::{server::*, support::*};

#[test]
fn a_denial_starts_with_its_rule_and_says_what_to_do() {
    let dir = ServeDir::new("");
    let server = dir.serve(&[]);
    let response = server.validate(&widget_doing("report"));
    assert_eq!((&response["allowed"], &response["status"]["code"]), (&json!(false), &json!(403)));
    assert_eq!(response["status"]["message"], "test/error: hello from 0.0.0-build000; stop saying it");
    assert!(
        server.denial(&widget("a", json!({"action": "lookup-uncached", "dependency": "db"}))).contains("broken"),
        "`--objects` answers"
    );

    let warned = server.validate(&widget_doing("echo"));
    assert!(warned["allowed"] == true && warned["warnings"][0].as_str().unwrap().starts_with("test/warning: "));
    assert_eq!(server.metric(r#"plimsoll_admission_decisions_total{endpoint="validate",decision="deny"}"#), 2.0);
    assert_eq!(
        server.metric(r#"plimsoll_admission_findings_total{policy="test",rule="test/warning",action="warn"}"#),
        1.0
    );
    assert_eq!([server.get("/healthz").0, server.get("/readyz").0, server.get("/other").0], [200, 200, 404]);

    let mut deletion = create_review(&widget_doing("report"));
    deletion["request"]["oldObject"] = deletion["request"]["object"].take();
    deletion["request"]["operation"] = "DELETE".into();
    assert_eq!(server.review("/validate", &deletion)["allowed"], false);

    let memory = || server.validate(&widget_doing("count"))["warnings"].clone();
    assert_eq!([memory(), memory()], [json!(["test/warning: Admission"]), json!(["test/warning: Admission"])]);
}

#[test]
fn the_configuration_decides_what_denies() {
    let mut undecided = widget("a", json!({"action": "lookup"}));
    undecided["metadata"]["namespace"] = "elsewhere".into();
    for (config, allowed) in [
        ("", [false, true, true]),
        ("on-failure: deny", [false, false, false]),
        ("mode: warn\non-failure: deny", [true, true, true]),
        ("policies: {test: {deny: []}}", [true, true, true]),
        ("waivers: [{rule: test/error, reason: known}]", [true, true, true]),
    ] {
        let dir = ServeDir::new(config);
        let server = dir.serve(&[]);
        let responses =
            [widget_doing("report"), widget_doing("panic"), undecided.clone()].map(|object| server.validate(&object));
        assert_eq!(responses.each_ref().map(|response| response["allowed"] == true), allowed, "{config}");
        assert!(responses[1].to_string().contains("policy `test` failed: it trapped"), "{}", responses[1]);
        assert!(responses[2].to_string().contains("policy `test` could not decide"), "{}", responses[2]);
    }
}

#[test]
fn mutate_applies_a_verified_fix_only_where_it_is_turned_on_and_never_to_a_controller() {
    let patch = json!([{"op": "replace", "path": "/spec/action", "value": "none"}]);
    let fixable = create_review(&widget("a", json!({"action": "report", "fix": [["Widget", patch]]})));
    let off = ServeDir::new("");
    let on = ServeDir::new("policies: {test: {mutate: true}}");
    let untouched = |response: Value| response["allowed"] == true && response.get("patch").is_none();
    assert!(untouched(off.serve(&[]).review("/mutate", &fixable)));

    let server = on.serve(&[]);
    let response = server.review("/mutate", &fixable);
    let sent = base64::engine::general_purpose::STANDARD.decode(response["patch"].as_str().unwrap()).unwrap();
    assert_eq!((serde_json::from_slice::<Value>(&sent).unwrap(), &response["patchType"]), (patch, &json!("JSONPatch")));
    assert!(server.review("/validate", &fixable).get("patch").is_none());
    assert!(untouched(server.review("/mutate", &create_review(&widget_doing("report")))));
    let mut by_controller = fixable;
    by_controller["request"]["userInfo"]["username"] = "system:serviceaccount:operators:some-operator".into();
    assert!(untouched(server.review("/mutate", &by_controller)));
}

#[test]
fn what_is_not_a_review_is_refused_and_a_kind_that_no_policy_reviews_is_allowed() {
    let dir = ServeDir::new("");
    let server = dir.serve(&[]);
    for body in ["", "{", "[]", "null", r#"{"apiVersion":"admission.k8s.io/v1","request":"hunter2"}"#] {
        let (status, text) = server.post("/validate", body);
        assert!(
            status == 400 && text.starts_with("this is not an AdmissionReview") && !text.contains("hunter2"),
            "{text}"
        );
    }
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": 7, "data": {"password": "hunter2"}});
    assert_eq!(server.validate(&secret).as_object().unwrap().keys().collect::<Vec<_>>(), ["uid", "allowed"]);
    assert!(server.logged("hunter2").is_empty());

    let mut nameless = widget_doing("report");
    nameless["metadata"] = json!({"generateName": "p-"});
    assert_eq!(server.validate(&nameless)["allowed"], false);
    nameless["metadata"] = json!([]);
    assert!(server.validate(&nameless)["warnings"][0].as_str().unwrap().contains("cannot read `object`"));

    let mut large = widget_doing("report");
    large["status"] = "x".repeat(7 << 20).into();
    assert_eq!(server.validate(&large)["allowed"], false, "a review may hold two objects of 3 MiB");
}

/// Whether each recorded request is denied.
fn denied(file: &str, flags: &[&str]) -> Vec<(Value, bool)> {
    let server = Server::start(&[&["--plain-http"], flags].concat());
    let reviews = fs::read_to_string(repository(file)).unwrap();
    let reviews = reviews.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    reviews
        .map(|review| (review["request"].clone(), server.review("/validate?timeout=30s", &review)["allowed"] == false))
        .collect()
}

#[test]
fn the_real_operators_deletes_are_denied_in_the_loop_and_only_there() {
    let on =
        |release| ["--only", "cpms/*", "--objects", "tests/data/cpms/cluster.yaml", "--openshift-version", release];
    let looping = denied("tests/data/cpms/loop-4.19.admission.jsonl", &on("4.19"));
    assert!(looping.iter().any(|(_, denied)| *denied));
    for (request, denied) in &looping {
        assert_eq!(*denied, request["operation"] == "DELETE", "{}", request["uid"]);
    }
    assert!(
        denied("tests/data/cpms/regenerate-once-4.22.admission.jsonl", &on("4.22")).iter().all(|(_, denied)| !denied)
    );
}

#[test]
fn the_real_olms_upgrade_is_denied_while_the_gate_is_closed() {
    let lines = |objects: &[&str]| {
        let flags: Vec<_> = objects.iter().flat_map(|file| ["--objects", file]).chain(["--only", "olm/*"]).collect();
        let answers = denied("tests/data/olm-recorded/denied-then-released.reviews.jsonl", &flags);
        (1..).zip(answers).filter(|(_, (_, denied))| *denied).map(|(line, _)| line).collect::<Vec<_>>()
    };
    // Line 8 is the same transition again, which came after the gate had opened.
    let closed = "tests/data/olm-recorded/denied.snapshot.yaml";
    assert_eq!(lines(&[closed]), [3, 4, 5, 8]);
    assert_eq!(lines(&[closed, "tests/data/olm-recorded/denied-then-released.condition.watch.json"]), [0; 0]);
}
