//! `policy test` on gator's suites.

use serde_json::json;

use crate::{
    folder::{Folder, constraint, object, pod, template},
    support::{plimsoll, run},
};

#[test]
fn the_example_suite_passes() {
    run(plimsoll().args(["policy", "test", "examples/gatekeeper/..."])).ends(0, "3 passed, 0 failed");
}

#[test]
fn a_suite_can_review_a_request_fail_and_expect_a_refusal() {
    let rules = r#"violation[{"msg": input.review.userInfo.username}] { input.review.operation == "DELETE" }"#;
    let request =
        json!({"operation": "DELETE", "userInfo": {"username": "ann"}, "oldObject": pod("shop/web", json!({}))});
    let folder = Folder::new();
    folder.write_all("a/t.yaml", &[template(rules)]).write_all("a/c.yaml", &[constraint("c", json!({}))]);
    folder.write_all("a/bad.yaml", &[constraint("c", json!({"enforcementAction": "block"}))]);
    folder.write_all("a/r.yaml", &[object("admission.k8s.io/v1", "AdmissionReview", "r", json!({"request": request}))]);
    folder.write(
        "a/suite.yaml",
        "apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
tests:
- {name: refused, template: t.yaml, constraint: bad.yaml, invalid: true}
- name: deletes
  template: t.yaml
  constraint: c.yaml
  cases:
  - {name: right, object: r.yaml, assertions: [{message: ^ann$}]}
  - {name: wrong, object: r.yaml, assertions: [{violations: no}]}
  - {name: lost, object: none.yaml, assertions: [{violations: no}]}
  - {name: skipped, object: none.yaml, assertions: [], skip: true}
",
    );
    let output = folder.run("policy test .");
    for words in ["2 passed, 2 failed", "violations: expected 0, found 1", "suite.yaml:10:", "cannot read it"] {
        output.ends(1, words);
    }
}
