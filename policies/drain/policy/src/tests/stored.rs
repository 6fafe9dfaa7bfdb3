//! Stored budgets whose Pods can be read.

use std::time::Duration;

use eviction::{DaemonSet, Pod};
use plimsoll_sdk::Cause;
use serde_json::{Value, json};

use super::fixtures::*;

fn only_replica() -> Value {
    budget(json!({"minAvailable": 1}), [1, 1, 1])
}

#[test]
fn a_finding_names_the_pod_its_node_and_its_budget() {
    let outcome = cluster(stateful_set(1, 1)).judge(only_replica());
    let [finding] = &outcome.findings[..] else { panic!("{outcome:?}") };
    assert_eq!(
        finding.message,
        "budget `web` would hang a drain on Pod `shop/web-0` on `worker-0`: it needs 1 healthy Pod out of 1, so it \
         never allows an eviction"
    );
    assert_eq!(finding.path.as_deref(), Some("/spec/minAvailable"));
    assert_eq!(
        finding.data,
        json!({
            "cause": "no-spare", "heals": false, "pods": ["shop/web-0"], "nodes": ["worker-0"],
            "budgets": ["shop/web"],
        })
    );
}

#[test]
fn pods_that_are_not_running_or_that_a_drain_leaves_are_never_blocked() {
    for patch in [
        json!({"status": {"phase": "Pending"}}),
        json!({"status": {"phase": "Succeeded"}}),
        json!({"status": {"phase": "Failed"}}),
        json!({"metadata": {"deletionTimestamp": time(0)}}),
        json!({"metadata": {"annotations": {"kubernetes.io/config.mirror": ""}}}),
        json!({"spec": {"nodeName": null}}),
    ] {
        assert!(cluster([with(pod(0), patch.clone())]).judge(only_replica()).is_clean(), "{patch}");
    }
    let lost = with(pod(0), json!({"status": {"phase": "Unknown"}}));
    assert_eq!(verdicts(cluster([lost]).judge(only_replica())), ["warning no-spare shop/web-0"]);
}

#[test]
fn a_daemon_sets_pod_is_evicted_only_once_the_daemon_set_is_gone() {
    let owner = workload("DaemonSet", "web", 1);
    let pod = owned_by(pod(0), &owner);
    assert!(cluster([pod.clone(), owner]).judge(only_replica()).is_clean());
    assert!(cluster([pod.clone()]).unknown::<DaemonSet>(Cause::Forbidden).judge(only_replica()).is_clean());
    assert_eq!(verdicts(cluster([pod]).judge(only_replica())), ["warning no-spare shop/web-0"]);
}

#[test]
fn two_budgets_refuse_a_pod_whatever_they_allow() {
    let open = budget(json!({"maxUnavailable": 2, "unhealthyPodEvictionPolicy": "AlwaysAllow"}), [3, 1, 2]);
    let selector = json!({"matchLabels": {"app": null, "tier": "front"}});
    let other = named(with(open.clone(), json!({"spec": {"selector": selector}})), "front");
    let shared = with(unready(pod(0)), json!({"metadata": {"labels": {"tier": "front"}}}));
    let outcome = cluster([shared, pod(1), other.clone()]).judge(open.clone());
    assert_eq!(outcome.findings[0].data["budgets"], json!(["shop/front", "shop/web"]));
    assert_eq!(outcome.findings[0].related[0].object.name, "front");
    assert_eq!(verdicts(outcome), ["warning overlap shop/web-0"]);
    assert!(cluster([pod(0), pod(1), other]).judge(open).is_clean());
}

#[test]
fn an_unready_pod_goes_if_the_policy_or_the_other_pods_allow_it() {
    let judge =
        |spec, counts| verdicts(cluster([pod(0), unready(pod(1)), unready(pod(2))]).judge(budget(spec, counts)));
    assert_eq!(judge(json!({"minAvailable": 1}), [3, 1, 1]), ["note shortfall shop/web-0"]);
    assert_eq!(judge(json!({"minAvailable": 2}), [3, 2, 1]), ["note shortfall shop/web-0 shop/web-1 shop/web-2"]);
    let always = json!({"minAvailable": 2, "unhealthyPodEvictionPolicy": "AlwaysAllow"});
    assert_eq!(judge(always, [3, 2, 1]), ["note shortfall shop/web-0"]);

    let needs_none = budget(json!({"minAvailable": 0}), [1, 0, 0]);
    assert_eq!(verdicts(cluster([unready(pod(0))]).judge(needs_none)), ["note shortfall shop/web-0"]);
}

#[test]
fn a_status_that_lags_refuses_for_now() {
    let open = budget(json!({"maxUnavailable": 1}), [2, 1, 2]);
    let disrupted = |count| Value::from_iter((0..count).map(|number| (format!("gone-{number}"), time(0))));
    let judge = |patch| verdicts(cluster(stateful_set(2, 2)).judge(with(open.clone(), patch)));
    for patch in [
        json!({"metadata": {"generation": 2}}),
        json!({"status": {"disruptionsAllowed": -1}}),
        json!({"status": {"disruptedPods": disrupted(2001)}}),
    ] {
        assert_eq!(judge(patch), ["note stale shop/web-0 shop/web-1"]);
    }
    assert_eq!(judge(json!({"status": {"disruptedPods": disrupted(2000)}})), [""; 0]);
    let closing = json!({"metadata": {"generation": 2}, "spec": {"maxUnavailable": 0}});
    assert_eq!(judge(closing), ["warning no-spare shop/web-0 shop/web-1"]);
}

#[test]
fn a_drain_in_progress_is_a_note_until_it_has_lasted() {
    // The evicted Pod is gone and its successor is yet to come, so the status alone looks as if it could never heal.
    let draining = budget(json!({"minAvailable": 2}), [2, 2, 2]);
    let mut scenario = cluster(stateful_set(3, 2));
    let early = scenario.at(clock(10)).judge(draining.clone());
    assert_eq!(early.recheck, Some(Duration::from_secs(50 * 60)));
    assert_eq!(verdicts(early), ["note shortfall shop/web-0 shop/web-1"]);
    assert_eq!(verdicts(scenario.at(clock(60)).judge(draining.clone())), ["warning shortfall shop/web-0 shop/web-1"]);
    let patient = scenario.set("drain-blocked-after", "2h").judge(draining);
    assert_eq!(verdicts(patient), ["note shortfall shop/web-0 shop/web-1"]);
}

#[test]
fn pods_that_will_never_count_are_no_hope() {
    let finished = with(unready(pod(1)), json!({"status": {"phase": "Succeeded"}}));
    let outcome = cluster([pod(0), finished]).judge(budget(json!({"minAvailable": 1}), [2, 1, 1]));
    assert_eq!(verdicts(outcome), ["warning no-spare shop/web-0"]);

    let mut objects = stateful_set(3, 3);
    objects[0]["metadata"]["labels"]["role"] = json!("primary");
    let primary = with(only_replica(), json!({"spec": {"selector": {"matchLabels": {"role": "primary"}}}}));
    assert_eq!(verdicts(cluster(objects).judge(primary)), ["warning no-spare shop/web-0"]);
}

#[test]
fn a_single_node_cluster_never_drains() {
    assert!(cluster([pod(0), infrastructure("SingleReplica")]).judge(only_replica()).is_clean());
    let master = |topology| {
        let metadata = json!({
            "name": "master-0", "labels": {"node-role.kubernetes.io/master": ""},
            "annotations": {"machineconfiguration.openshift.io/controlPlaneTopology": topology},
        });
        json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata})
    };
    assert!(files([pod(0), master("SingleReplica")]).judge(only_replica()).is_clean());
    assert_eq!(files([pod(0), master("HighlyAvailable")]).judge(only_replica()).rules(), ["drain/blocked"]);
}

#[test]
fn pods_are_read_only_for_a_budget_that_could_refuse() {
    let open = budget(json!({"maxUnavailable": 1}), [2, 1, 2]);
    let apart = named(with(open.clone(), json!({"spec": {"selector": {"matchLabels": {"app": "db"}}}})), "db");
    let mut scenario = cluster([apart]);
    scenario.unknown::<Pod>(Cause::Failed);
    assert!(scenario.judge(open).is_clean());
    assert!(scenario.judge(budget(json!({"minAvailable": 1}), [0, 1, 0])).is_clean());

    let failed = scenario.judge(budget(json!({"maxUnavailable": 1}), [2, 1, 1]));
    assert_eq!(failed.recheck, Some(Duration::from_secs(60)));
    assert_eq!(verdicts(failed), ["undecided"]);
}
