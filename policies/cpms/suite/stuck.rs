//! What a rollout waits on.

use std::time::Duration;

use plimsoll_sdk::{Occasion, Outcome};

use crate::fixture::*;

const NOON: &str = "2026-01-01T12:00:00Z";

fn aws() -> Fixture {
    Fixture::load("aws/sync/active")
}

/// Index 1 was deleted at noon, and its replacement has this status.
fn replacing(status: Value) -> Fixture {
    let mut cluster = aws();
    cluster.machines.push(cluster.machines[1].clone());
    cluster
        .edit_machine(1, "/metadata/deletionTimestamp", json!(NOON))
        .edit_machine(1, "/status/phase", json!("Deleting"))
        .edit_machine(3, "/metadata/name", json!("alder-7xk2p-master-abcde-1"))
        .edit_machine(3, "/metadata/creationTimestamp", json!(NOON))
        .edit_machine(3, "/status", status)
}

fn joined() -> Fixture {
    replacing(json!({"phase": "Running", "nodeRef": {"name": "new"}}))
}

fn node(name: &str, ready: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": name, "labels": {"node-role.kubernetes.io/control-plane": ""}},
        "status": {"conditions": [{"type": "Ready", "status": ready, "lastTransitionTime": NOON}]},
    })
}

fn after(minutes: u64, cluster: &Fixture) -> Outcome {
    cluster
        .scenario()
        .at(NOON.parse().unwrap())
        .wait(Duration::from_secs(minutes * 60))
        .again(Occasion::Seen, &cluster.set)
}

fn reason(minutes: u64, cluster: &Fixture) -> String {
    let found = after(minutes, cluster).findings.into_iter().find(|finding| finding.rule == "cpms/stuck");
    found.map(|finding| finding.data.text("/reason").into()).unwrap_or_default()
}

#[test]
fn a_healthy_replacement_raises_nothing_and_is_rechecked() {
    let joining = replacing(json!({"phase": "Provisioned"})).with_object(node("new", "False"));
    for cluster in [joining, joined(), joined().edit_set("/spec/strategy/type", json!("OnDelete"))] {
        let outcome = after(20, &cluster);
        assert!(outcome.is_clean(), "{outcome:#?}");
        assert_eq!(outcome.recheck, Some(Duration::from_secs(40 * 60)));
        assert!(cluster.judge().is_clean());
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
    let released = joined().edit_machine(1, "/spec/lifecycleHooks", Value::Null);
    assert_eq!(reason(61, &released), "MachineNotGone");
    let undrained = json!([{"type": "Drained", "status": "False", "message": "cannot evict"}]);
    assert_eq!(reason(61, &released.edit_machine(1, "/status/conditions", undrained)), "DrainFailed");
    assert_eq!(reason(61, &joined().with_parameter("cpms-stuck-after", "2h")), "");
    assert_eq!(reason(61, &joined().inactive()), "");
}

#[test]
fn nodes_count_when_the_input_has_them() {
    assert_eq!(aws().with_object(node("stray", "True")).finding("cpms/stuck").data["nodes"], json!(["stray"]));
    let down = (0..3)
        .fold(aws(), |cluster, index| cluster.with_object(node(&format!("alder-7xk2p-master-{index}"), "Unknown")));
    assert_eq!([reason(19, &down), reason(21, &down)], ["", "NoReadyMachines"]);
}

#[test]
fn on_delete_never_chooses_between_two_current_machines() {
    let twins = joined().edit_machine(1, "/metadata/deletionTimestamp", Value::Null).edit_machine(
        1,
        "/status/phase",
        json!("Running"),
    );
    assert_eq!(reason(0, &twins), "");
    assert_eq!(reason(0, &twins.edit_set("/spec/strategy/type", json!("OnDelete"))), "ExcessUpdatedReplicas");
}

#[test]
fn without_machines_the_sets_own_conditions_are_reported() {
    let degraded = json!({"type": "Degraded", "status": "True", "reason": "UnmanagedNodes", "message": "Found 1"});
    let mut cluster = aws().edit_set("/status", json!({"observedGeneration": 1, "conditions": [degraded]}));
    cluster.machines.clear();
    assert_eq!(cluster.finding("cpms/stuck").path.as_deref(), Some("/status/conditions/0"));
}

#[test]
fn a_drain_that_fails_does_not_get_advice_to_relax_a_guards_budget() {
    let undrained = json!([{"type": "Drained", "status": "False", "message": "cannot evict etcd-guard-master-1"}]);
    let cluster =
        joined().edit_machine(1, "/spec/lifecycleHooks", Value::Null).edit_machine(1, "/status/conditions", undrained);
    assert!(after(61, &cluster).findings[0].help[0].starts_with("a `guard` pod protects the control plane"));
}

#[test]
fn stored_machines_without_a_status_leave_an_active_set_undecided() {
    let one_cut = aws().edit_machine(2, "/status", Value::Null);
    let all_cut = one_cut.clone().edit_machine(0, "/status", Value::Null).edit_machine(1, "/status", json!({}));
    for outcome in [one_cut.judge(), all_cut.judge(), after(0, &all_cut)] {
        let [(rule, reason)] = outcome.undecided.as_slice() else { panic!("{outcome:#?}") };
        assert_eq!((*rule, outcome.rules()), (Some("cpms/stuck"), vec![]));
        assert!(reason.contains("master-2: add the whole output of `oc get machines"), "{reason}");
    }
    assert!(all_cut.inactive().judge().is_clean());
    assert!(after(0, &replacing(Value::Null)).is_clean());
}
