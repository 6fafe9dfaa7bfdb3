use serde_json::{Value, json};

use super::fixtures::{condition, olm, scenario};

fn config(kind: &str, name: &str, status: Value) -> Value {
    json!({"apiVersion": "config.openshift.io/v1", "kind": kind, "metadata": {"name": name}, "status": status})
}

#[test]
fn a_stored_object_without_its_status_is_undecided_and_a_manifest_is_not() {
    let in_ledger = |kind| olm(kind, "a", json!({}), Value::Null);
    for (mut object, rule, command) in [
        (config("ClusterVersion", "version", Value::Null), "upgrade/blocked", "clusterversion version"),
        (config("ClusterOperator", "etcd", json!({})), "upgrade/blocked", "clusteroperator etcd"),
        (in_ledger("ClusterServiceVersion"), "upgrade/operator-stuck", "clusterserviceversion a -n ledger"),
        (in_ledger("Subscription"), "upgrade/operator-stuck", "subscription.operators.coreos.com a -n ledger"),
        (in_ledger("InstallPlan"), "upgrade/operator-stuck", "installplan a -n ledger"),
    ] {
        assert!(scenario().judge(object.clone()).is_clean(), "{command}");
        assert_eq!(scenario().excerpts().judge(object.clone()).undecided.len(), 1, "{command}");
        object["metadata"]["resourceVersion"] = json!("7");
        let undecided = scenario().judge(object).undecided;
        assert_eq!(undecided[0].0, Some(rule));
        assert!(undecided[0].1.contains(&format!("`oc get {command} -o yaml`")), "{undecided:?}");
    }
}

#[test]
fn a_cluster_version_that_goes_on_past_its_conditions_has_none() {
    let mut version = config("ClusterVersion", "version", json!({"desired": {"version": "4.19.6"}}));
    version["metadata"]["resourceVersion"] = json!("7");
    assert!(scenario().judge(version.clone()).is_clean());
    assert_eq!(scenario().excerpts().judge(version).undecided.len(), 1);
}

#[test]
fn an_excerpt_of_an_operator_needs_its_health() {
    let judge = |conditions: &[Value]| {
        scenario().excerpts().judge(config("ClusterOperator", "etcd", json!({"conditions": conditions})))
    };
    let conditions = [condition("Available", "True", ""), condition("Degraded", "False", "")];
    assert!(judge(&conditions).is_clean());
    assert_eq!(judge(&conditions[..1]).undecided.len(), 1);
}
