//! Which Nodes update, and in what order.

use super::fixtures::*;

fn plan(limit: Value, workers: Vec<Value>) -> plimsoll_sdk::Finding {
    let pool = set(pool("worker", workers.len()), "/spec/maxUnavailable", limit);
    only(cluster(workers).given(pool).propose(chrony("worker")).survey())
}

fn workers(count: usize) -> Vec<Value> {
    (0..count).map(|number| node(&format!("worker-{number}"))).collect()
}

#[test]
fn a_percentage_rounds_down_and_zero_means_one() {
    for (limit, at_once) in [(Value::Null, 1), (json!(0), 1), (json!(3), 3), (json!("59%"), 2), (json!("1%"), 1)] {
        assert_eq!(plan(limit.clone(), workers(5)).data["batches"][0].as_array().unwrap().len(), at_once, "{limit}");
    }
}

#[test]
fn nodes_go_by_zone_and_then_oldest_first() {
    let zoned = |name, zone| set(node(name), "/metadata/labels/topology.kubernetes.io~1zone", zone);
    let oldest = set(zoned("worker-3", "b"), "/metadata/creationTimestamp", "2025-01-01T00:00:00Z");
    let finding = plan(json!(2), vec![node("worker-0"), zoned("worker-1", "b"), zoned("worker-2", "a"), oldest]);
    assert_eq!(finding.data["batches"], json!([["worker-2", "worker-3"], ["worker-1", "worker-0"]]));
}

#[test]
fn an_unavailable_node_stays_behind_and_can_hold_the_whole_pool() {
    let condition =
        |kind, status| set(node("worker-0"), "/status/conditions", json!([{"type": kind, "status": status}]));
    for unavailable in [
        set(node("worker-0"), "/spec/unschedulable", true),
        condition("Ready", "Unknown"),
        condition("DiskPressure", "True"),
        condition("NetworkUnavailable", "True"),
    ] {
        let nodes = || vec![unavailable.clone(), node("worker-1"), node("worker-2")];
        let held = plan(json!(1), nodes());
        assert!(held.data["nodes"] == json!([]) && held.message.contains("will wait while `worker-0`"), "{held:?}");
        assert_eq!(plan(json!(2), nodes()).data["batches"], json!([["worker-1"], ["worker-2"]]));
    }
}

#[test]
fn the_master_that_runs_the_operator_goes_last() {
    let finding = only(cluster([pool("master", 2), node("master-1")]).propose(chrony("master")).survey());
    assert!(says(&finding, "runs the machine config operator goes last"));
}

#[test]
fn a_node_in_mid_update_finishes_first_and_then_goes_again() {
    let busy = set(set(node("worker-0"), &annotation("state"), "Working"), "/spec/unschedulable", true);
    let finding = plan(json!(1), vec![busy, node("worker-1")]);
    assert!(finding.data["nodes"] == json!(["worker-0", "worker-1"]) && says(&finding, "1 Node must first finish"));
}

#[test]
fn a_node_belongs_to_master_or_else_a_custom_pool_or_else_worker() {
    let windows = set(node("worker-2"), "/metadata/labels/kubernetes.io~1os", "windows");
    let in_two = with_role(with_role(node("worker-3"), "infra"), "arbiter");
    let master = with_role(with_role(node("master-0"), "worker"), "infra");
    let others = custom_pool("infra").into_iter().chain(custom_pool("arbiter")).chain([windows, in_two, master]);
    let outcome = cluster(others).propose(chrony("worker")).survey();
    let rollouts = outcome.findings.iter().filter(|finding| finding.rule == "pool/rollout");
    let nodes: Value = rollouts.map(|finding| finding.data["nodes"].clone()).collect();
    assert_eq!(nodes, json!([["arbiter-0"], ["infra-0"], ["worker-0", "worker-1"]]));
    assert!(says(&outcome.findings[0], "the arbiter waits"));

    let selects_none = set(pool("worker", 0), "/spec/nodeSelector", json!({}));
    assert_eq!(only(cluster([selects_none]).propose(chrony("worker")).survey()).data["nodes"], json!([]));
}
