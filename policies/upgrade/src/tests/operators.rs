use serde_json::{Value, json};

use super::fixtures::{at, condition, each, findings, olm, scenario, time};

fn old(phase: &str) -> Value {
    olm("ClusterServiceVersion", "v1", json!({}), json!({"phase": phase, "lastTransitionTime": time(0)}))
}

fn new(phase: &str, reason: &str) -> Value {
    let needs = json!([{"kind": "ServiceAccount", "name": "a", "status": "Present"}, {"kind": "Role", "name": "b", "status": "NotPresent"}]);
    let status = json!({"phase": phase, "reason": reason, "lastTransitionTime": time(0), "requirementStatus": needs});
    olm("ClusterServiceVersion", "v2", json!({"replaces": "v1"}), status)
}

fn gate(forced: Option<&str>, declared: Option<&str>, observed: i64) -> Value {
    let list =
        |status: Option<&str>| status.iter().map(|status| condition("Upgradeable", status, "")).collect::<Value>();
    let copy = json!({"type": "Upgradeable", "status": declared.unwrap_or("False"), "observedGeneration": observed});
    olm(
        "OperatorCondition",
        "v1",
        json!({"overrides": list(forced), "conditions": list(declared)}),
        json!({"conditions": [copy]}),
    )
}

fn plan(name: &str) -> Value {
    olm(
        "InstallPlan",
        name,
        json!({"approved": false, "clusterServiceVersionNames": ["v2"]}),
        json!({"phase": "RequiresApproval"}),
    )
}

fn subscription(installed: &str, conditions: Value) -> Value {
    let status = json!({"installedCSV": installed, "currentCSV": "v2", "installPlanRef": {"name": "latest"}, "conditions": conditions});
    olm("Subscription", "ledger", json!({}), status)
}

#[test]
fn each_wait_has_its_cause_once_it_has_lasted() {
    let held = new("Pending", "OperatorConditionNotUpgradeable");
    let awaiting = json!([{"type": "InstallPlanPending", "status": "True", "reason": "RequiresApproval", "lastTransitionTime": time(0)}]);
    let waits = [
        ("requirements", vec![old("Replacing"), new("Pending", "RequirementsNotMet")]),
        ("pending", vec![old("Replacing"), new("Pending", "RequirementsUnknown")]),
        ("failed-predecessor", vec![old("Failed"), new("Pending", "RequirementsUnknown")]),
        ("failed", vec![old("Replacing"), new("Failed", "InstallCheckFailed")]),
        ("outdated-condition", vec![old("Replacing"), held, gate(None, Some("True"), 2)]),
        ("unapproved-plan", vec![subscription("v1", json!([])), plan("latest"), plan("superseded")]),
        ("unapproved-plan", vec![subscription("v1", awaiting)]),
        ("unapproved-plan", vec![plan("latest")]),
        ("unapproved-plan", vec![subscription("", json!([])), plan("latest")]),
        ("unpack", vec![subscription("", json!([condition("BundleUnpackFailed", "True", "")]))]),
        ("missing-plan", vec![subscription("v1", json!([condition("InstallPlanMissing", "True", "")]))]),
        ("failed-plan", vec![subscription("v1", json!([condition("InstallPlanFailed", "True", "")]))]),
        ("resolution", vec![subscription("v1", json!([condition("ResolutionFailed", "True", "")]))]),
    ];
    for (cause, objects) in waits {
        assert_eq!(each("cause", &mut at(14), &objects), json!([]), "{cause}");
        assert_eq!(each("cause", &mut at(15), &objects), json!([cause]));
    }
}

#[test]
fn unmet_requirements_are_named() {
    let found = findings(&mut at(20), &[new("Pending", "RequirementsNotMet")]);
    assert_eq!(found[0].message, "the update from `v1` to `v2` waits on `Role/b`");
    assert_eq!(found[0].path.as_deref(), Some("/status/requirementStatus/1/status"));
}

#[test]
fn a_removed_condition_is_stuck_at_once() {
    let objects = [old("Replacing"), new("Pending", "OperatorConditionNotUpgradeable"), gate(None, None, 2)];
    assert_eq!(each("cause", &mut at(0), &objects), json!(["outdated-condition"]));
}

#[test]
fn a_closed_gate_and_a_later_failure_are_not_stuck_updates() {
    let held = [old("Replacing"), new("Pending", "RequirementsUnknown"), gate(None, Some("False"), 3)];
    assert_eq!(findings(&mut at(50), &held), []);
    assert_eq!(findings(&mut at(50), &[new("Failed", "ComponentUnhealthy")]), []);
}

#[test]
fn an_override_is_noted_only_while_it_contradicts_the_operator() {
    for (forced, declared, masks) in [
        ("True", "False", true),
        ("False", "True", true),
        ("Unknown", "True", true),
        ("True", "True", false),
        ("False", "False", false),
    ] {
        let rules = scenario().judge(gate(Some(forced), Some(declared), 3)).rules();
        assert_eq!(rules == ["upgrade/override-left"], masks, "{forced} over {declared}");
    }
}

#[test]
fn a_failed_resolution_that_gives_no_time_is_timed_by_the_policy() {
    let failing = subscription("v1", json!([{"type": "ResolutionFailed", "status": "True"}]));
    let mut scenario = at(0);
    assert!(scenario.judge(failing.clone()).is_clean());
    assert_eq!(scenario.at(time(15).parse().unwrap()).judge(failing.clone()).findings.len(), 1);
    scenario.judge(subscription("v1", json!([])));
    assert!(scenario.judge(failing.clone()).is_clean());
    assert_eq!(scenario.again(plimsoll_sdk::Occasion::EndOfInput, &failing).findings.len(), 1);
}

#[test]
fn a_failed_predecessor_is_not_to_be_deleted_with_its_gate() {
    let found = findings(&mut at(20), &[old("Failed"), new("Pending", "RequirementsUnknown")]);
    assert!(!found[0].help[0].contains("delete"));
}

#[test]
fn advice_that_starts_an_upgrade_says_that_it_cannot_be_undone() {
    for objects in [[plan("latest")], [gate(Some("False"), Some("True"), 3)]] {
        assert!(findings(&mut at(20), &objects)[0].help[0].contains("OLM does not roll back"));
    }
}

#[test]
fn the_command_that_removes_an_override_first_tests_that_it_is_the_same() {
    let help = &findings(&mut scenario(), &[gate(Some("True"), Some("False"), 3)])[0].help[0];
    let patch: Value = serde_json::from_str(help.split('\'').nth(1).unwrap()).unwrap();
    assert_eq!(patch[0], json!({"op": "test", "path": "/spec/overrides/0/type", "value": "Upgradeable"}));
    assert_eq!(patch[2], json!({"op": "remove", "path": "/spec/overrides/0"}));
}

#[test]
fn a_failed_resolution_is_reported_once_for_its_namespace() {
    let message =
        "constraints not satisfiable: no operators found in package b in the catalog referenced by subscription b";
    let named = |name: &str| {
        let mut subscription = subscription("v1", json!([condition("ResolutionFailed", "True", message)]));
        subscription["metadata"]["name"] = name.into();
        subscription
    };
    assert_eq!(each("subscriptions", &mut at(20), &["a", "b", "c"].map(named)), json!([["a", "b", "c"]]));
}
