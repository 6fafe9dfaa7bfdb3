//! Findings are visible whatever the cluster serves or allows.

use plimsoll_testbed::{Api, eventually};
use serde_json::json;

use super::{platform::*, *};

const COUNT: usize = 45;
const ROLE: &str = "/apis/rbac.authorization.k8s.io/v1/clusterroles/plimsoll";

#[test]
fn in_warn_mode_and_with_no_report_each_finding_is_logged_served_counted_and_announced() {
    let (Some(cluster), true) = (cluster(), has_programs(&["oc"])) else { return };
    for number in 0..COUNT {
        cluster.api.store(&ingress("bazaar", &format!("stall-{number}"), "one.example"));
    }
    let (installation, replica) = managed(&cluster, &["unique-hosts"], "mode: warn");
    let allowed = cluster.api.get(ROLE).ok()["rules"].take();
    let mut withheld = allowed.clone();
    withheld
        .as_array_mut()
        .unwrap()
        .retain(|rule| !["events", "clusterreports"].contains(&text(&rule["resources"][0])));
    cluster.api.merge(ROLE, &json!({"rules": withheld})).ok();
    grant_what_is_missing(&cluster, &replica, "unique-hosts");

    let counts = |metric| replica.process.until(metric, || (replica.metric(metric) == COUNT as f64).then_some(()));
    counts("plimsoll_warn_mode_errors");
    counts("plimsoll_unsent_events");
    replica.process.wait_for_log("cannot record an Event");
    cluster.api.merge(ROLE, &json!({"rules": allowed})).ok();
    let events = || cluster.api.list("/api/v1/namespaces/bazaar/events").len();
    replica.process.until("each has its Event", || {
        (events() == COUNT && replica.metric("plimsoll_unsent_events") == 0.0).then_some(())
    });
    assert_eq!(replica.process.log().iter().filter(|line| line.contains(r#""event":"raised""#)).count(), COUNT);

    let get = |token: Option<&str>| Api::new(&replica.url, &installation.authority, token).get("/findings");
    let token = cluster.token("default", "findings-reader");
    assert_eq!([get(None), get(Some("forged")), get(Some(&token))].map(|reply| reply.code), [401, 401, 403]);
    let binding = json!({
        "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "plimsoll-reader"},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "plimsoll-findings-reader"},
        "subjects": [{"kind": "ServiceAccount", "namespace": "default", "name": "findings-reader"}],
    });
    cluster.api.apply(&binding).ok();
    eventually("the role takes effect", || get(Some(&token)).is_ok());
    assert_eq!(get(Some(&token)).ok()["findings"].as_array().unwrap().len(), COUNT);
}
