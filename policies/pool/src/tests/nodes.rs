use plimsoll_sdk::Severity;
use serde_json::{Value, json};

use super::fixtures::{OLD, cluster, condition, cordoned, findings, idle, node, time, with};

fn down(node: Value) -> Value {
    with(node, "/status/conditions", json!([condition("Ready", "Unknown", "", 0)]))
}

fn request(name: &str, node: &str, minute: u32, answer: &[&str]) -> Value {
    json!({
        "apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest",
        "metadata": {"name": name, "creationTimestamp": time(minute), "resourceVersion": "7"},
        "spec": {"signerName": "kubernetes.io/kubelet-serving", "username": format!("system:node:{node}")},
        "status": {"conditions": answer.iter().map(|it| json!({"type": it})).collect::<Value>()},
    })
}

#[test]
fn a_node_that_is_down_gets_five_minutes_unless_an_update_is_about_to_start() {
    let objects = [down(idle("a", OLD)), down(node("updating", &[]))];
    assert_eq!(findings(4, objects.clone()), []);
    assert_eq!(cluster(5, objects.clone()).survey().rules(), ["node/unhealthy"]);
    assert_eq!(cluster(0, objects).set("update-to", "4.19").survey().findings[0].severity, Severity::Error);
}

#[test]
fn an_outage_of_many_nodes_is_one_finding() {
    let count = |nodes| findings(5, (0..nodes).map(|number| down(idle(&format!("n{number}"), OLD)))).len();
    assert_eq!((count(5), count(6)), (5, 1));
}

#[test]
fn a_cordon_matters_only_before_an_update() {
    assert_eq!(findings(90, [cordoned(idle("a", OLD))]), []);
    for (config, severity) in [(OLD, Severity::Warning), ("rendered-master-0a", Severity::Error)] {
        assert_eq!(
            cluster(0, [cordoned(idle("a", config))]).set("update-to", "4.19").survey().findings[0].severity,
            severity
        );
    }
}

#[test]
fn a_request_is_overdue_unless_it_or_a_later_one_of_its_node_was_answered() {
    let pending = request("csr-1", "a", 1, &[]);
    assert_eq!(findings(15, [pending.clone()]), []);
    let with_also = |other| findings(16, [pending.clone(), other]).len();
    assert_eq!(with_also(request("csr-0", "a", 0, &["Approved"])), 1);
    assert_eq!(with_also(request("csr-2", "b", 2, &["Approved"])), 1);
    assert_eq!(with_also(request("csr-2", "a", 2, &["Approved"])), 0);
    assert_eq!(findings(99, [request("csr-1", "a", 1, &["Denied"])]), []);
}
