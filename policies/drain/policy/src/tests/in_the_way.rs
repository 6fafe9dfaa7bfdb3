//! The library's answer for a pool whose Nodes `worker-0` to `worker-2` are about to drain.

use eviction::{Budget, Pod};
use plimsoll_sdk::{Api, Cause, Context, Policy, Result, testing::Scenario};
use serde_json::{Value, json};

use super::fixtures::*;

pub fn rollout(objects: impl IntoIterator<Item = Value>) -> Scenario {
    fn drain(cx: &mut Context) -> Result {
        let pool = Api::cluster(openshift::mco::GROUP, "MachineConfigPool", "machineconfigpools");
        eviction::report_in_the_way(cx, &pool.reference(None, "worker"), &["worker-0", "worker-1", "worker-2"])
    }
    let mut scenario = Scenario::new(eviction::declare(Policy::new("rollout", "0", "")).survey(drain));
    for object in objects {
        scenario.given(object);
    }
    scenario
}

/// Namespaces that each have one StatefulSet, with one Pod and a budget that needs this many.
fn namespaces(count: usize, desired: i64) -> Vec<Value> {
    let objects = [stateful_set(1, 1), vec![budget(json!({"minAvailable": desired}), [1, desired, 1])]].concat();
    let copy = |number| {
        let metadata = json!({"metadata": {"namespace": format!("shop-{number:03}")}});
        objects.iter().map(move |object| with(object.clone(), metadata.clone()))
    };
    (0..count).flat_map(copy).collect()
}

#[test]
fn only_the_pods_on_the_nodes_are_in_the_way() {
    let objects = [pod(2), pod(3), budget(json!({"minAvailable": 2}), [2, 2, 2])];
    let outcome = rollout(objects).listed::<Budget>().survey();
    let finding = &outcome.findings[0];
    assert_eq!(finding.message, "draining pool `worker` would hang on Pod `shop/web-2` on `worker-2`");
    assert_eq!(finding.notes, ["budget `shop/web`: it needs 2 healthy Pods out of 2, so it never allows an eviction"]);
    assert_eq!((&*finding.key, &*finding.about.as_ref().unwrap().name), ("in-the-way", "worker"));
    assert_eq!(
        finding.data,
        json!({
            "pool": "worker", "heals": false, "pods": ["shop/web-2"], "nodes": ["worker-2"],
            "budgets": ["shop/web"],
        })
    );
    assert!(rollout([pod(3), budget(json!({"minAvailable": 1}), [1, 1, 1])]).listed::<Budget>().survey().is_clean());
}

#[test]
fn a_shortfall_is_a_note_until_it_has_lasted() {
    let mut scenario = rollout([stateful_set(2, 1), vec![budget(json!({"maxUnavailable": 1}), [2, 1, 1])]].concat());
    assert_eq!(verdicts(scenario.listed::<Budget>().at(clock(5)).survey()), ["note shop/web-0"]);
    assert_eq!(verdicts(scenario.at(clock(65)).survey()), ["warning shop/web-0"]);
}

#[test]
fn budgets_that_were_not_collected_everywhere_leave_it_undecided() {
    let outcome = rollout([]).survey();
    assert!(outcome.undecided[0].1.ends_with("`oc get pods,pdb,deploy,rs,sts,rc,ds -A -o yaml`"), "{outcome:?}");
    assert_eq!(verdicts(rollout(namespaces(1, 1)).survey()), ["warning shop-000/web-0", "undecided"]);
    assert!(rollout([]).listed::<Budget>().survey().is_clean());
    assert!(rollout([infrastructure("SingleReplica")]).survey().is_clean());
}

#[test]
fn unknown_pods_matter_only_under_a_budget_that_could_refuse() {
    let survey = |desired| rollout(namespaces(1, desired)).listed::<Budget>().unknown::<Pod>(Cause::Forbidden).survey();
    assert!(survey(0).is_clean());
    assert!(survey(1).undecided[0].1.contains("`shop-000/web` could refuse an eviction"));
}

#[test]
fn a_live_cluster_is_read_fifteen_times_and_files_as_often_as_needed() {
    let live = |count| rollout(namespaces(count, 1)).listed::<Budget>().live().survey();
    assert_eq!((live(15).findings[0].extent, live(15).undecided.len()), (15, 0));
    let over = live(16);
    assert_eq!(over.findings[0].extent, 15);
    assert!(
        over.undecided[0].1.contains("`shop-015/web` could refuse an eviction, but one evaluation makes at most 15")
    );

    let files = rollout(namespaces(60, 1)).listed::<Budget>().survey();
    assert_eq!((files.findings[0].extent, files.findings[0].tables[0].rows.len(), files.undecided.len()), (60, 20, 0));
}

#[test]
fn a_budget_over_too_many_pods_is_not_read() {
    let huge = budget(json!({"maxUnavailable": 0}), [150_000; 3]);
    let outcome = rollout([pod(0), huge]).listed::<Budget>().survey();
    assert!(outcome.findings.is_empty() && outcome.undecided[0].1.contains("at most 20000 Pods"), "{outcome:?}");
}
