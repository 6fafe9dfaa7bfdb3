//! What the stored set and its status say about an edit.

use std::time::Duration;

use plimsoll_sdk::{Occasion, Outcome, Severity};

use crate::world::*;

fn messages(outcome: Outcome, rule: &str) -> Vec<String> {
    outcome.findings.into_iter().filter(|finding| finding.rule == rule).map(|finding| finding.message).collect()
}

#[test]
fn a_dump_edited_in_place_is_a_proposal() {
    let edited = World::of("aws/sync/active").template("/instanceType", json!("m6i.large"));
    for unseen in [edited.clone(), edited.clone().counted(3), edited.clone().counted(1)] {
        let finding = unseen.finding("cpms/rollout");
        assert!(finding.severity == Severity::Error && finding.notes.concat().contains("not applied yet"));
    }
    let on_a_cluster = edited.scenario().wait(Duration::ZERO).again(Occasion::Seen, &edited.set);
    assert_eq!(on_a_cluster.findings[0].severity, Severity::Warning);
}

#[test]
fn outdated_machines_that_only_the_operator_sees_are_undecided() {
    let world = World::of("aws/sync/inactive").counted(0);
    assert!(world.undecided().contains("counts 3 Machines as outdated"));
    assert_eq!(world.propose(|world| world.active().set("/metadata/generation", Value::Null)).undecided.len(), 1);
    assert!(world.clone().counted(3).propose(World::active).is_clean());
    let explained = world.template("/instanceType", json!("m6i.large")).active();
    assert!(explained.propose(|_| World::of("aws/sync/active")).is_clean());
}

#[test]
fn a_count_that_a_change_has_overtaken_is_given_time() {
    let world = World::of("vsphere/cosmetic/double-slash-in-infrastructure").active().counted(0);
    let mut scenario = world.scenario();
    let first = scenario.again(Occasion::Seen, &world.set);
    assert_eq!((first.recheck, scenario.again(Occasion::Recheck, &world.set).recheck), (Some(Duration::ZERO), None));
    scenario.given(world.clone().fixed(&first.findings[0].fixes[0]).infrastructure);
    let fixed = scenario.again(Occasion::DependencyChanged, &world.set);
    assert!(fixed.undecided.is_empty() && fixed.recheck.is_some());
    assert_eq!(scenario.again(Occasion::Recheck, &world.set).undecided.len(), 1);
}

#[test]
fn activation_warns_of_machines_too_few_or_too_many() {
    let steady = World::of("aws/sync/inactive");
    let with_fourth = |name: &str| {
        let mut world = steady.clone();
        world.machines.push(world.machines[0].clone());
        world.machine(3, "/metadata/name", json!(name))
    };
    let mut short = steady.clone();
    short.machines.remove(1);
    assert_eq!(short.find("cpms/unsettled"), None);
    let deleting = steady.clone().machine(1, "/metadata/deletionTimestamp", json!("2026-01-01T00:00:00Z"));
    for (world, reason, indexes) in [
        (short.counted(2), "EmptyIndex", vec![1]),
        (deleting, "DeletingMachine", vec![1]),
        (with_fourth("extra-0"), "SharedIndex", vec![0]),
        (with_fourth("extra-3"), "ExcessIndexes", vec![0, 1, 2, 3]),
    ] {
        assert_eq!(world.finding("cpms/unsettled").data, json!({"reason": reason, "indexes": indexes}));
        let rule = if reason == "ExcessIndexes" { "cpms/stuck" } else { "cpms/unsettled" };
        assert_eq!(messages(world.propose(World::active), rule).len(), 1, "{reason}");
        assert_eq!(world.active().find("cpms/unsettled"), None);
    }
}

#[test]
fn the_crd_refuses_some_changes_to_a_stored_set() {
    let stored = World::of("aws/sync/active");
    for (path, value, cause) in [
        ("/spec/state", json!("Inactive"), "cannot become Inactive"),
        ("/spec/replicas", json!(5), "cannot change from 3"),
        ("/spec/selector/matchLabels/machine.openshift.io~1cluster-api-machine-type", Value::Null, "`selector`"),
    ] {
        let refused = messages(stored.propose(|world| world.set(path, value)), "cpms/refused");
        assert!(refused.len() == 1 && refused[0].contains(cause), "{refused:?}");
    }
    assert!(stored.propose(|world| world.set("/spec/strategy/type", json!("OnDelete"))).is_clean());
}

#[test]
fn an_edit_that_the_failure_domains_override_is_said_to_do_nothing() {
    for (case, path, value, lost) in [
        ("vsphere/sync/active", "/template", json!("new-rhcos"), 1),
        ("vsphere/sync/active", "/workspace/folder", json!("/dc1/vm/new"), 1),
        ("aws/sync/active", "/placement/availabilityZone", json!("elsewhere"), 1),
        ("vsphere/sync/active", "/numCPUs", json!(16), 0),
    ] {
        let edit = |world: World| world.template(path, value.clone());
        assert_eq!(messages(World::of(case).propose(edit), "cpms/overridden").len(), lost, "{path}");
        assert_eq!(messages(edit(World::of(case)).propose(World::active), "cpms/overridden").len(), 0, "{path}");
    }
}
