//! What the stored set and its status say about an edit.

use std::time::Duration;

use plimsoll_sdk::{Occasion, Outcome, Severity};

use crate::fixture::*;

fn messages(outcome: Outcome, rule: &str) -> Vec<String> {
    outcome.findings.into_iter().filter(|finding| finding.rule == rule).map(|finding| finding.message).collect()
}

#[test]
fn a_dump_edited_in_place_is_a_proposal() {
    let edited = Fixture::load("aws/sync/active").edit_template("/instanceType", json!("m6i.large"));
    for unseen in [edited.clone(), edited.clone().with_status(3), edited.clone().with_status(1)] {
        let finding = unseen.finding("cpms/rollout");
        assert!(finding.severity == Severity::Error && finding.notes.concat().contains("not applied yet"));
    }
    let on_a_cluster = edited.scenario().wait(Duration::ZERO).again(Occasion::Seen, &edited.set);
    assert_eq!(on_a_cluster.findings[0].severity, Severity::Warning);
}

#[test]
fn outdated_machines_that_only_the_operator_sees_are_undecided() {
    let cluster = Fixture::load("aws/sync/inactive").with_status(0);
    assert!(cluster.undecided().contains("counts 3 Machines as outdated"));
    assert_eq!(
        cluster.propose(|cluster| cluster.active().edit_set("/metadata/generation", Value::Null)).undecided.len(),
        1
    );
    assert!(cluster.clone().with_status(3).propose(Fixture::active).is_clean());
    let explained = cluster.edit_template("/instanceType", json!("m6i.large")).active();
    assert!(explained.propose(|_| Fixture::load("aws/sync/active")).is_clean());
}

#[test]
fn a_stale_status_is_rechecked_before_it_counts() {
    let cluster = Fixture::load("vsphere/cosmetic/double-slash-in-infrastructure").active().with_status(0);
    let mut scenario = cluster.scenario();
    let first = scenario.again(Occasion::Seen, &cluster.set);
    assert_eq!((first.recheck, scenario.again(Occasion::Recheck, &cluster.set).recheck), (Some(Duration::ZERO), None));
    scenario.given(cluster.clone().apply(&first.findings[0].fixes[0]).infrastructure);
    let fixed = scenario.again(Occasion::DependencyChanged, &cluster.set);
    assert!(fixed.undecided.is_empty() && fixed.recheck.is_some());
    assert_eq!(scenario.again(Occasion::Recheck, &cluster.set).undecided.len(), 1);
}

#[test]
fn activation_warns_of_machines_too_few_or_too_many() {
    let steady = Fixture::load("aws/sync/inactive");
    let with_fourth = |name: &str| {
        let mut cluster = steady.clone();
        cluster.machines.push(cluster.machines[0].clone());
        cluster.edit_machine(3, "/metadata/name", json!(name))
    };
    let mut short = steady.clone();
    short.machines.remove(1);
    assert_eq!(short.find("cpms/unsettled"), None);
    let deleting = steady.clone().edit_machine(1, "/metadata/deletionTimestamp", json!("2026-01-01T00:00:00Z"));
    for (cluster, reason, indexes) in [
        (short.with_status(2), "EmptyIndex", vec![1]),
        (deleting, "DeletingMachine", vec![1]),
        (with_fourth("extra-0"), "SharedIndex", vec![0]),
        (with_fourth("extra-3"), "ExcessIndexes", vec![0, 1, 2, 3]),
    ] {
        assert_eq!(cluster.finding("cpms/unsettled").data, json!({"reason": reason, "indexes": indexes}));
        let rule = if reason == "ExcessIndexes" { "cpms/stuck" } else { "cpms/unsettled" };
        assert_eq!(messages(cluster.propose(Fixture::active), rule).len(), 1, "{reason}");
        assert_eq!(cluster.active().find("cpms/unsettled"), None);
    }
}

#[test]
fn the_crd_refuses_some_changes_to_a_stored_set() {
    let stored = Fixture::load("aws/sync/active");
    for (path, value, cause) in [
        ("/spec/state", json!("Inactive"), "cannot become Inactive"),
        ("/spec/replicas", json!(5), "cannot change from 3"),
        ("/spec/selector/matchLabels/machine.openshift.io~1cluster-api-machine-type", Value::Null, "`selector`"),
    ] {
        let refused = messages(stored.propose(|cluster| cluster.edit_set(path, value)), "cpms/refused");
        assert!(refused.len() == 1 && refused[0].contains(cause), "{refused:?}");
    }
    assert!(stored.propose(|cluster| cluster.edit_set("/spec/strategy/type", json!("OnDelete"))).is_clean());
}

#[test]
fn an_edit_that_the_failure_domains_override_is_said_to_do_nothing() {
    for (case, path, value, lost) in [
        ("vsphere/sync/active", "/template", json!("new-rhcos"), 1),
        ("vsphere/sync/active", "/workspace/folder", json!("/dc1/vm/new"), 1),
        ("aws/sync/active", "/placement/availabilityZone", json!("elsewhere"), 1),
        ("vsphere/sync/active", "/numCPUs", json!(16), 0),
    ] {
        let edit = |cluster: Fixture| cluster.edit_template(path, value.clone());
        assert_eq!(messages(Fixture::load(case).propose(edit), "cpms/overridden").len(), lost, "{path}");
        assert_eq!(messages(edit(Fixture::load(case)).propose(Fixture::active), "cpms/overridden").len(), 0, "{path}");
    }
}
