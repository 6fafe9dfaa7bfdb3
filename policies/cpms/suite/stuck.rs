//! What a rollout waits on.

use std::time::Duration;

use plimsoll_sdk::{Occasion, Outcome};

use crate::world::*;

const NOON: &str = "2026-01-01T12:00:00Z";

fn aws() -> World {
    World::of("aws/sync/active")
}

/// Index 1 was deleted at noon, and its replacement has this status.
fn replacing(status: Value) -> World {
    let mut world = aws();
    world.machines.push(world.machines[1].clone());
    world
        .machine(1, "/metadata/deletionTimestamp", json!(NOON))
        .machine(1, "/status/phase", json!("Deleting"))
        .machine(3, "/metadata/name", json!("alder-7xk2p-master-abcde-1"))
        .machine(3, "/metadata/creationTimestamp", json!(NOON))
        .machine(3, "/status", status)
}

fn joined() -> World {
    replacing(json!({"phase": "Running", "nodeRef": {"name": "new"}}))
}

fn node(name: &str, ready: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": {"node-role.kubernetes.io/control-plane": ""}},
        "status": {"conditions": [{"type": "Ready", "status": ready, "lastTransitionTime": NOON}]},
    })
}

fn after(minutes: u64, world: &World) -> Outcome {
    world.scenario().at(NOON.parse().unwrap()).wait(Duration::from_secs(minutes * 60)).again(Occasion::Seen, &world.set)
}

fn reason(minutes: u64, world: &World) -> String {
    let found = after(minutes, world).findings.into_iter().find(|finding| finding.rule == "cpms/stuck");
    found.map(|finding| finding.data.text("/reason").into()).unwrap_or_default()
}

#[test]
fn a_healthy_replacement_raises_nothing_and_is_looked_at_again() {
    let joining = replacing(json!({"phase": "Provisioned"})).with(node("new", "False"));
    for world in [joining, joined(), joined().set("/spec/strategy/type", json!("OnDelete"))] {
        let outcome = after(20, &world);
        assert!(outcome.is_clean(), "{outcome:#?}");
        assert_eq!(outcome.recheck, Some(Duration::from_secs(40 * 60)));
        assert!(world.judge().is_clean());
    }
}

#[test]
fn a_failed_replacement_is_stuck_at_once() {
    let finding = replacing(json!({"phase": "Failed", "errorMessage": "no quota"})).finding("cpms/stuck");
    assert_eq!(finding.message, "the rollout waits on index 1, where master-abcde-1 failed: no quota");
    assert!(
        finding.help[0]
            .contains("oc delete machines.machine.openshift.io -n openshift-machine-api alder-7xk2p-master-abcde-1")
    );
}

#[test]
fn a_long_wait_names_its_first_cause() {
    assert_eq!(reason(61, &replacing(json!({"phase": "Provisioned"}))), "MachineNotReady");
    assert!(
        after(61, &joined()).findings[0]
            .message
            .ends_with("for 1h 1m, held by the preDrain hook `EtcdQuorumOperator` of `clusteroperator/etcd`")
    );
    let released = joined().machine(1, "/spec/lifecycleHooks", Value::Null);
    assert_eq!(reason(61, &released), "MachineNotGone");
    let undrained = json!([{"type": "Drained", "status": "False", "message": "cannot evict"}]);
    assert_eq!(reason(61, &released.machine(1, "/status/conditions", undrained)), "DrainFailed");
    assert_eq!(reason(61, &joined().setting("cpms-stuck-after", "2h")), "");
    assert_eq!(reason(61, &joined().inactive()), "");
}

#[test]
fn nodes_count_when_they_are_at_hand() {
    assert_eq!(aws().with(node("stray", "True")).finding("cpms/stuck").data["nodes"], json!(["stray"]));
    let down = (0..3).fold(aws(), |world, index| world.with(node(&format!("alder-7xk2p-master-{index}"), "Unknown")));
    assert_eq!([reason(19, &down), reason(21, &down)], ["", "NoReadyMachines"]);
}

#[test]
fn on_delete_never_chooses_between_two_current_machines() {
    let twins =
        joined().machine(1, "/metadata/deletionTimestamp", Value::Null).machine(1, "/status/phase", json!("Running"));
    assert_eq!(reason(0, &twins), "");
    assert_eq!(reason(0, &twins.set("/spec/strategy/type", json!("OnDelete"))), "ExcessUpdatedReplicas");
}

#[test]
fn without_machines_the_sets_own_conditions_speak() {
    let degraded = json!({"type": "Degraded", "status": "True", "reason": "UnmanagedNodes", "message": "Found 1"});
    let mut world = aws().set("/status", json!({"observedGeneration": 1, "conditions": [degraded]}));
    world.machines.clear();
    assert_eq!(world.finding("cpms/stuck").path.as_deref(), Some("/status/conditions/0"));
}
