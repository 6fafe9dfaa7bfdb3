//! Inputs and installations that have no Pods.

use eviction::Pod;
use plimsoll_sdk::{Cause, testing::Scenario};
use serde_json::{Value, json};

use super::fixtures::*;

/// A must-gather without the namespace's Pods, and a cluster that refuses to show them.
fn clusters() -> [Scenario; 2] {
    let mut forbidden = cluster([]);
    forbidden.unknown::<Pod>(Cause::Forbidden);
    [files([infrastructure("HighlyAvailable")]), forbidden]
}

#[test]
fn healthy_budgets_and_a_drain_in_progress_are_clean() {
    for mut scenario in clusters() {
        let by_other_label = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": null, "tier": "db"}}});
        scenario.at(clock(10)).given(named(budget(by_other_label, [2, 1, 2]), "db"));
        for counts in [[3, 2, 3], [3, 2, 2], [0, 0, 0]] {
            assert!(scenario.judge(budget(json!({"maxUnavailable": 1}), counts)).is_clean(), "{counts:?}");
        }
    }
}

#[test]
fn a_status_shows_what_cannot_heal_and_what_has_lasted() {
    for mut scenario in clusters() {
        let outcome = scenario.judge(budget(json!({"minAvailable": 1}), [1, 1, 1]));
        assert!(outcome.findings[0].notes[0].ends_with("`oc get pods,pdb,deploy,rs,sts,rc,ds -n shop -o yaml`"));
        assert_eq!(verdicts(outcome), ["warning no-spare"]);
        let short = budget(json!({"maxUnavailable": 1}), [3, 2, 2]);
        assert_eq!(verdicts(scenario.at(clock(61)).judge(short)), ["warning shortfall"]);
    }
}

#[test]
fn a_failed_sync_is_reported_unless_a_daemon_set_causes_it() {
    let judge = |resource: &str| {
        let message = format!("{resource} does not implement the scale subresource");
        let condition =
            json!({"type": "DisruptionAllowed", "status": "False", "reason": "SyncFailed", "message": message});
        let status = json!({"status": {"observedGeneration": null, "conditions": [condition]}});
        verdicts(files([]).judge(with(budget(json!({"maxUnavailable": 1}), [0, 0, 0]), status)))
    };
    assert_eq!(judge("jobs.batch"), ["warning sync-failed"]);
    assert_eq!(judge("daemonsets.apps"), [""; 0]);
}

#[test]
fn selectors_show_an_overlap_where_one_takes_all_of_the_other() {
    let open = budget(json!({"maxUnavailable": 1}), [2, 1, 2]);
    let narrow =
        |counts| named(budget(json!({"minAvailable": 1, "selector": {"matchLabels": {"tier": "a"}}}), counts), "a");
    assert_eq!(verdicts(files([narrow([2, 1, 2])]).judge(open.clone())), ["warning overlap"]);
    assert!(files([narrow([0, 1, 0])]).judge(open).is_clean());
}

#[test]
fn a_budget_proposed_for_a_cluster_is_undecided() {
    for mut scenario in clusters() {
        let outcome = plan(&mut scenario, proposal(json!({"minAvailable": 1})));
        assert!(outcome.undecided[0].1.ends_with("`oc get pods,pdb,deploy,rs,sts,rc,ds -n shop -o yaml`"));
        assert_eq!(verdicts(outcome), ["undecided"]);
        assert_eq!(
            verdicts(plan(&mut scenario, proposal(json!({"maxUnavailable": 0})))),
            ["warning no-spare", "undecided"]
        );
    }
}

#[test]
fn an_edit_needs_the_pods_only_if_it_changes_the_spec() {
    let stored = budget(json!({"minAvailable": 1}), [2, 1, 2]);
    let edit = |patch| {
        let mut scenario = files([infrastructure("HighlyAvailable"), stored.clone()]);
        verdicts(plan(&mut scenario, with(stored.clone(), patch)))
    };
    assert_eq!(edit(json!({"metadata": {"labels": {"team": "shop"}}})), [""; 0]);
    assert_eq!(edit(json!({"spec": {"minAvailable": 2}})), ["undecided"]);
}

#[test]
fn manifests_alone_show_what_they_can() {
    let judge = |beside: Vec<Value>, spec| verdicts(files(beside.into_iter().map(manifest)).judge(proposal(spec)));
    for spec in
        [json!({"maxUnavailable": 0}), json!({"maxUnavailable": "0%"}), json!({"minAvailable": "100%"}), json!({})]
    {
        assert_eq!(judge(vec![], spec.clone()), ["warning no-spare"], "{spec}");
        assert_eq!(judge(vec![pod(0)], spec.clone()), ["warning no-spare"], "{spec}");
    }
    let one = json!({"minAvailable": 1});
    let autoscaled = with(workload("Deployment", "web", 1), json!({"spec": {"replicas": null}}));
    assert_eq!(judge(vec![workload("Deployment", "web", 1)], one.clone()), ["warning no-spare"]);
    for beside in [vec![], vec![workload("Deployment", "web", 2)], vec![autoscaled]] {
        assert_eq!(judge(beside, one.clone()), [""; 0]);
    }
    assert_eq!(judge(vec![named(proposal(one.clone()), "twin")], one), ["warning overlap"]);
}

#[test]
fn part_of_the_pods_is_not_taken_for_all() {
    let closed = budget(json!({"minAvailable": 1}), [1, 1, 1]);
    let unrelated = with(pod(0), json!({"metadata": {"labels": {"app": "db"}}}));
    for pod in [unrelated, with(pod(0), json!({"status": null}))] {
        assert_eq!(verdicts(files([pod]).judge(closed.clone())), ["warning no-spare"]);
    }
}

#[test]
fn a_stored_budget_without_its_status_is_undecided() {
    let cut_off = with(budget(json!({"minAvailable": 1}), [1, 1, 1]), json!({"status": null}));
    assert_eq!(verdicts(files([]).judge(cut_off.clone())), ["undecided"]);
    assert_eq!(verdicts(files([pod(0)]).judge(cut_off)), ["warning no-spare shop/web-0"]);
}

#[test]
fn a_status_of_an_earlier_spec_is_undecided() {
    let edited = with(budget(json!({"minAvailable": 2}), [2, 1, 2]), json!({"metadata": {"generation": 9}}));
    assert_eq!(verdicts(files([]).judge(edited)), ["undecided"]);
}

#[test]
fn an_excerpt_without_a_selector_is_judged_by_its_status() {
    let excerpt = |counts| budget(json!({"minAvailable": 1, "selector": null}), counts);
    assert_eq!(verdicts(files([]).excerpts().judge(excerpt([1, 1, 1]))), ["warning no-spare"]);
    assert!(files([]).excerpts().judge(excerpt([2, 1, 2])).is_clean());
    assert!(files([]).excerpts().judge(with(excerpt([3, 2, 2]), json!({"spec": null}))).is_clean());
}
