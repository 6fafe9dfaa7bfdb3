use openshift::{node::Node, pool::Pool};
use plimsoll_sdk::Cause::{Failed, Forbidden};
use serde_json::{Value, json};

use super::fixtures::{OLD, cluster, condition, cordoned, idle, mcn, node, pool, with};
use crate::mcn::Mcn;

#[test]
fn a_kind_that_cannot_be_read_matters_only_if_it_was_needed() {
    assert!(cluster(0, [pool()]).unknown::<Node>(Forbidden).unknown::<Mcn>(Forbidden).survey().is_clean());
    assert_eq!(cluster(0, [pool()]).unknown::<Node>(Failed).survey().undecided.len(), 1);
    assert_eq!(cluster(0, [node("a", &[])]).unknown::<Pool>(Forbidden).survey().undecided.len(), 1);
}

fn stored(object: Value) -> Value {
    with(object, "/metadata/resourceVersion", json!("7"))
}

fn without_status(object: Value) -> Value {
    with(object, "/status", Value::Null)
}

/// The rules that are undecided when this object is judged alone. Each reason must name a command.
fn undecided_rules(object: Value) -> Vec<&'static str> {
    let undecided = cluster(0, []).judge(object).undecided;
    assert!(undecided.iter().all(|(_, reason)| reason.contains("; run `oc get ")), "{undecided:?}");
    undecided.into_iter().filter_map(|(rule, _)| rule).collect()
}

#[test]
fn a_stored_object_without_its_status_is_undecided_and_a_manifest_is_not() {
    for object in [pool(), node("a", &[]), mcn("a", &[condition("Updated", "True", "", 0)])] {
        assert_eq!(undecided_rules(stored(without_status(object.clone()))), ["pool/stuck"]);
        assert!(undecided_rules(without_status(object.clone())).is_empty());
        assert!(undecided_rules(stored(object)).is_empty());
    }
    let paused = with(pool(), "/spec/paused", json!(true));
    assert_eq!(undecided_rules(stored(without_status(paused))), ["pool/stuck", "pool/paused"]);
}

#[test]
fn a_status_that_no_rule_needs_may_be_missing() {
    let idle = stored(without_status(idle("a", OLD)));
    assert!(undecided_rules(idle.clone()).is_empty());
    assert_eq!(cluster(0, [pool(), idle]).survey().undecided.len(), 1, "the pool may be waiting for it");

    let mcn = stored(without_status(mcn("a", &[])));
    assert!(cluster(0, [node("a", &[])]).judge(mcn.clone()).is_clean());
    assert!(undecided_rules(with(mcn, "/spec/configVersion/desired", json!("not-yet-set"))).is_empty());
}

#[test]
fn a_degraded_pool_that_does_not_say_why_is_undecided() {
    let degraded = with(pool(), "/status/conditions", json!([condition("Degraded", "True", "", 0)]));
    assert_eq!(undecided_rules(stored(degraded)), ["pool/stuck"]);
}

#[test]
fn an_excerpt_that_has_the_fields_gets_the_verdict_of_the_whole_object() {
    let objects = [pool(), node("a", &[("state", "Degraded"), ("reason", "failed to drain node")]), idle("b", OLD)];
    let whole = cluster(90, objects.clone()).survey();
    assert_eq!(whole.rules(), ["pool/stuck"]);
    assert_eq!(cluster(90, objects).excerpts().survey(), whole);
}

#[test]
fn an_excerpt_without_the_annotations_or_the_age_of_a_cordon_is_undecided() {
    let bare = with(node("a", &[]), "/metadata/annotations", json!({}));
    assert_eq!(cluster(0, []).excerpts().judge(bare.clone()).undecided.len(), 1);
    assert!(undecided_rules(stored(bare)).is_empty());

    for node in [idle("a", OLD), node("a", &[("desiredDrain", "drain-b")])] {
        let outcome = cluster(90, [pool(), cordoned(node)]).excerpts().survey();
        assert!(outcome.findings.is_empty() && outcome.undecided[0].1.contains("when `a` was cordoned"));
    }
}
