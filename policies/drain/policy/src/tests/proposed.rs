//! Budgets that are proposed or edited, whose status must be computed.

use eviction::{Deployment, StatefulSet};
use plimsoll_sdk::Cause;
use serde_json::{Value, json};

use super::fixtures::*;

fn judge(objects: Vec<Value>, spec: Value) -> Vec<String> {
    verdicts(plan(&mut cluster(objects), proposal(spec)))
}

const BOTH: &str = "warning no-spare shop/web-0 shop/web-1";

#[test]
fn percentages_round_up() {
    assert_eq!(judge(stateful_set(2, 2), json!({"minAvailable": "51%"})), [BOTH]);
    assert_eq!(judge(stateful_set(2, 2), json!({"minAvailable": "50%"})), [""; 0]);
    assert_eq!(judge(stateful_set(2, 2), json!({"maxUnavailable": "1%"})), [""; 0]);
}

#[test]
fn a_budget_that_cannot_heal_still_blocks_with_every_pod_ready_and_any_other_does_not() {
    let mut rng = fastrand::Rng::with_seed(14);
    for _ in 0..300 {
        let replicas = rng.u32(1..6);
        let amount = if rng.bool() { json!(rng.u32(..6)) } else { json!(format!("{}%", rng.u32(..=100))) };
        let spec = json!({rng.choice(["minAvailable", "maxUnavailable"]).unwrap(): amount});
        let mut ailing = stateful_set(replicas, rng.usize(1..=replicas as usize));
        if ailing.len() > 2 && rng.bool() {
            ailing[0] = unready(ailing[0].clone());
        }
        let is_permanent = judge(ailing, spec.clone()).iter().any(|verdict| verdict.starts_with("warning"));
        let once_healed = judge(stateful_set(replicas, replicas as usize), spec.clone());
        assert_eq!(is_permanent, !once_healed.is_empty(), "{spec} over {replicas}");
    }
}

#[test]
fn an_empty_selector_takes_the_namespace_and_a_missing_one_nothing() {
    let everything = json!({"maxUnavailable": 0, "selector": {"matchLabels": null}});
    assert_eq!(judge(stateful_set(2, 2), everything.clone()), [BOTH]);
    assert_eq!(judge(stateful_set(2, 2), json!({"maxUnavailable": 0, "selector": null})), [""; 0]);
    let beta = with(proposal(everything), json!({"apiVersion": "policy/v1beta1"}));
    assert!(plan(&mut cluster(stateful_set(2, 2)), beta).is_clean());
}

#[test]
fn a_deployment_counts_once_for_all_its_replica_sets() {
    let deployment = workload("Deployment", "web", 3);
    let mut objects = Vec::new();
    for number in 0..3 {
        let set = owned_by(workload("ReplicaSet", &format!("web-{number}"), 2), &deployment);
        objects.extend([owned_by(pod(number), &set), set]);
    }
    let spec = json!({"maxUnavailable": 1});
    assert_eq!(judge([&objects[..], &[deployment]].concat(), spec.clone()), [""; 0]);
    // Without it, each ReplicaSet counts for itself.
    assert_eq!(judge(objects.clone(), spec.clone()), ["note shortfall shop/web-0 shop/web-1 shop/web-2"]);
    let unknown = plan(cluster(objects).unknown::<Deployment>(Cause::Forbidden), proposal(spec));
    assert_eq!(verdicts(unknown), ["undecided"]);
}

#[test]
fn a_replication_controller_has_a_scale() {
    let owner = workload("ReplicationController", "web", 2);
    assert_eq!(
        judge(vec![owned_by(pod(0), &owner), owner], json!({"maxUnavailable": 1})),
        ["note shortfall shop/web-0"]
    );
}

#[test]
fn an_owner_that_is_gone_or_has_no_scale_closes_the_budget() {
    let set = workload("StatefulSet", "web", 1);
    let namesake = with(set.clone(), json!({"metadata": {"uid": "later"}}));
    let of_job = owned_by(pod(0), &workload("Job", "web", 1));
    for objects in [vec![of_job.clone()], vec![owned_by(pod(0), &set)], vec![owned_by(pod(0), &set), namesake]] {
        assert_eq!(judge(objects, json!({"maxUnavailable": 1})), ["warning sync-failed shop/web-0"]);
    }
    assert_eq!(judge(vec![of_job], json!({"minAvailable": 0})), [""; 0]);
}

#[test]
fn pods_without_an_owner_are_healthy_and_not_expected() {
    assert_eq!(judge(vec![pod(0)], json!({"maxUnavailable": 1})), ["warning none-expected shop/web-0"]);
    assert_eq!(judge([stateful_set(1, 1), vec![pod(1)]].concat(), json!({"maxUnavailable": 0})), [""; 0]);
}

#[test]
fn the_scale_of_a_custom_resource_is_undecided_where_it_matters() {
    let pods = vec![owned_by(pod(0), &workload("Database", "web", 1))];
    let outcome = plan(&mut cluster(pods.clone()), proposal(json!({"maxUnavailable": 1})));
    assert!(outcome.undecided[0].1.contains("the scale of Database `web`"), "{outcome:?}");
    assert_eq!(judge(pods.clone(), json!({"maxUnavailable": 0})), ["warning no-spare shop/web-0"]);
    assert_eq!(judge(pods, json!({"minAvailable": 1})), ["warning no-spare shop/web-0"]);
}

#[test]
fn an_edit_is_judged_by_its_spec_and_not_by_the_status_that_it_keeps() {
    let open = budget(json!({"minAvailable": 1}), [2, 1, 2]);
    let closed = budget(json!({"minAvailable": 2}), [2, 2, 2]);
    let edit = |from: &Value, to: &Value| {
        plan(cluster(stateful_set(2, 2)).given(from.clone()), with(from.clone(), json!({"spec": to["spec"]})))
    };
    assert_eq!(verdicts(edit(&open, &closed)), [BOTH]);
    assert!(edit(&closed, &open).is_clean());
    // A plan shows the findings that differ, so an edit that changes nothing must not reword one.
    assert_eq!(edit(&closed, &closed).findings, cluster(stateful_set(2, 2)).judge(closed).findings);
}

#[test]
fn a_pod_that_was_just_evicted_is_not_healthy() {
    let stored =
        with(budget(json!({"minAvailable": 0}), [2, 0, 1]), json!({"status": {"disruptedPods": {"web-0": time(0)}}}));
    let edit = with(stored.clone(), json!({"spec": {"minAvailable": 1}}));
    let judge = |minute| plan(cluster(stateful_set(2, 2)).given(stored.clone()).at(clock(minute)), edit.clone());
    assert_eq!(verdicts(judge(1)), ["note shortfall shop/web-0 shop/web-1"]);
    assert!(judge(3).is_clean());
}

#[test]
fn a_budget_with_no_pods_is_harmless_unless_a_workload_is_about_to_start_them() {
    assert_eq!(judge(vec![], json!({"maxUnavailable": 0})), [""; 0]);
    assert_eq!(judge(stateful_set(2, 0), json!({"minAvailable": 1})), [""; 0]);
    assert_eq!(judge(stateful_set(1, 0), json!({"minAvailable": 1})), ["warning no-spare"]);
}

#[test]
fn an_unknown_owner_leaves_an_overlap_certain() {
    let shared = with(pod(5), json!({"metadata": {"labels": {"tier": "front"}}}));
    let front = named(budget(json!({"selector": {"matchLabels": {"tier": "front"}}}), [1, 0, 1]), "front");
    let mut scenario = cluster([stateful_set(2, 2), vec![shared, front]].concat());
    let outcome = plan(scenario.unknown::<StatefulSet>(Cause::Forbidden), proposal(json!({"maxUnavailable": 1})));
    assert_eq!(verdicts(outcome), ["warning overlap shop/web-5", "undecided"]);
}

#[test]
fn a_budget_that_the_api_server_would_refuse_is_undecided() {
    for spec in [
        json!({"minAvailable": 1, "maxUnavailable": 1}),
        json!({"minAvailable": "1"}),
        json!({"minAvailable": -1}),
        json!({"maxUnavailable": "101%"}),
        json!({"maxUnavailable": 1, "selector": {"matchLabels": {"app": "{{ name }}"}}}),
    ] {
        assert_eq!(judge(stateful_set(2, 2), spec.clone()), ["undecided"], "{spec}");
    }
}
