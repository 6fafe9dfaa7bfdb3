use std::time::Duration;

use plimsoll_sdk::{Occasion, testing::Scenario};
use serde_json::{Value, json};

use crate::kinds::OperatorGroup;

const START: &str = "2026-03-01T10:00:00Z";

fn object(kind: &str, name: &str, status: Value) -> Value {
    let mut object = json!({"kind": kind, "metadata": {"name": name, "resourceVersion": "7"}, "status": status});
    if matches!(kind, "ClusterExtension" | "ClusterCatalog") {
        object["apiVersion"] = "olm.operatorframework.io/v1".into();
    } else {
        object["apiVersion"] = "operators.coreos.com/v1alpha1".into();
        object["metadata"]["namespace"] = "ledger".into();
    }
    object
}

fn saying(kind: &str, conditions: &[[&str; 4]]) -> Value {
    let condition = |[name, status, reason, message]: &[&str; 4]| json!({"type": name, "status": status, "reason": reason, "message": message, "lastTransitionTime": START});
    object(kind, "a", json!({"conditions": conditions.iter().map(condition).collect::<Value>()}))
}

fn csv(phase: &str, history: &[&str]) -> Value {
    let history: Value = history.iter().map(|phase| json!({"phase": phase, "lastTransitionTime": START})).collect();
    object("ClusterServiceVersion", "v2", json!({"phase": phase, "lastTransitionTime": START, "conditions": history}))
}

fn source(state: &str) -> Value {
    object("CatalogSource", "a", json!({"connectionState": {"lastObservedState": state}}))
}

fn scenario() -> Scenario {
    let mut scenario = Scenario::new(crate::policy());
    scenario.at(START.parse().unwrap());
    scenario
}

#[test]
fn each_fault_counts_once_it_has_lasted() {
    let retrying = ["Progressing", "True", "Retrying", "no bundles found"];
    for (rule, object) in [
        ("catalog-unhealthy", source("TRANSIENT_FAILURE")),
        ("catalog-unhealthy", object("CatalogSource", "a", json!({"reason": "RegistryServerError"}))),
        (
            "catalog-unhealthy",
            saying("Subscription", &[["CatalogSourcesUnhealthy", "True", "", "targeted catalogsource a/b missing"]]),
        ),
        ("catalog-unhealthy", saying("ClusterCatalog", &[["Serving", "False", "Unavailable", ""]])),
        ("catalog-unhealthy", saying("ClusterCatalog", &[["Serving", "True", "Available", ""], retrying])),
        ("extension-stuck", saying("ClusterExtension", &[["Installed", "True", "Succeeded", ""], retrying])),
        ("extension-stuck", saying("ClusterExtension", &[["Installed", "False", "Failed", ""]])),
        ("failed", csv("Failed", &[])),
        ("failed", csv("Installing", &["Succeeded", "Failed", "Pending"])),
        ("failed", csv("Pending", &[])),
    ] {
        let mut scenario = scenario();
        assert!(scenario.judge(object.clone()).is_clean(), "{object}");
        let later = scenario.wait(Duration::from_mins(15)).again(Occasion::Recheck, &object);
        assert_eq!(later.rules(), [format!("operator/{rule}")], "{object}");
    }
}

#[test]
fn healthy_states_that_look_like_faults_raise_nothing() {
    for object in [
        source("IDLE"),
        saying("ClusterCatalog", &[["Serving", "False", "UserSpecifiedUnavailable", ""]]),
        saying("ClusterExtension", &[["Progressing", "True", "Succeeded", ""], ["Installed", "True", "Succeeded", ""]]),
        saying(
            "ClusterExtension",
            &[["Progressing", "False", "Succeeded", ""], ["Installed", "True", "Succeeded", ""]],
        ),
        csv("Installing", &["Failed", "Succeeded", "Pending"]),
    ] {
        assert!(Scenario::new(crate::policy()).judge(object.clone()).is_clean(), "{object}");
    }
}

#[test]
fn an_extension_that_olm_has_given_up_on_counts_at_once() {
    let blocked = saying("ClusterExtension", &[["Progressing", "False", "Blocked", "secrets is forbidden"]]);
    let data = &scenario().judge(blocked).findings[0].data;
    assert_eq!((&data["cause"], &data["retries"]), (&json!("permissions"), &json!(false)));
}

#[test]
fn a_failure_in_the_middle_of_an_update_is_left_to_the_other_rule() {
    let mut new = csv("Failed", &[]);
    new["spec"] = json!({"replaces": "v1"});
    let mut scenario = Scenario::new(crate::policy());
    assert_eq!(scenario.judge(new.clone()).rules(), ["operator/failed"]);
    assert!(scenario.given(object("ClusterServiceVersion", "v1", json!({"phase": "Replacing"}))).judge(new).is_clean());
}

#[test]
fn a_namespace_needs_exactly_one_operator_group() {
    let group = |name| object("OperatorGroup", name, json!({}));
    let mut scenario = Scenario::new(crate::policy());
    let subscription = saying("Subscription", &[]);
    assert!(scenario.judge(subscription.clone()).is_clean(), "the groups were not collected");
    assert_eq!(scenario.listed::<OperatorGroup>().judge(subscription.clone()).findings[0].data["cause"], "none");
    assert!(scenario.judge(group("b")).is_clean() && scenario.judge(subscription).is_clean());
    assert_eq!(scenario.judge(group("a")).findings[0].data["cause"], "several");
    assert!(scenario.judge(group("b")).is_clean(), "one of them speaks for both");
}
