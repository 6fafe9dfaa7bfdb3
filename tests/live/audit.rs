//! The audit: who writes it, when, and what it finds.

use plimsoll_testbed::{Installation, Upgrade, eventually};

use super::*;

const LEASE: &str = "/apis/coordination.k8s.io/v1/namespaces/plimsoll/leases/plimsoll";
const REPORT: &str = "/apis/openreports.io/v1alpha1/clusterreports/plimsoll";

#[test]
fn killing_the_leader_moves_the_audit_and_killing_both_leaves_the_cluster_writable() {
    let Some(cluster) = cluster() else { return };
    let [early, late] = ["early", "late"].map(|namespace| Upgrade::create(&cluster.api, namespace));
    early.set_gate(false).ok();
    Worker::create(&cluster.api, "worker").set_status(1, 0).ok();
    let installation = Installation::new(&cluster, plimsoll(), &["--set=config.mode=enforce"]);
    let leader = || cluster.api.get(LEASE).json()["spec"]["holderIdentity"].take();
    let mut first = installation.replica("first", &["--lease-duration=4s"]);
    first.process.until("it reports", || (cluster.audit_results().len() == 2).then_some(()));
    let events = || cluster.api.list("/api/v1/events?fieldSelector=reason=PolicyFinding");
    first.process.until("there is an Event", || events().pop());
    let mut second = installation.replica("second", &["--lease-duration=4s"]);
    installation.register(&second);
    assert_eq!((leader(), second.metric("plimsoll_leader")), ("first".into(), 0.0));
    let written = cluster.api.get(REPORT).ok();

    first.process.kill();
    second
        .process
        .until("it leads", || (leader() == "second" && second.metric("plimsoll_leader") == 1.0).then_some(()));
    assert!(early.attempt().is_denied_by(BYPASSED));
    assert_eq!(cluster.api.get(REPORT).ok(), written, "the same findings are not written again");
    late.set_gate(false).ok();
    second.process.until("it reports", || {
        cluster.audit_results().contains(&format!("{CLOSED} late/ledger.v1.4.2")).then_some(())
    });
    let about_worker = events().into_iter().filter(|event| event["involvedObject"]["name"] == "worker");
    assert_eq!(about_worker.count(), 1);

    second.process.kill();
    early.attempt().ok();
}

#[test]
fn a_replica_that_is_stopped_hands_the_lease_back() {
    let Some(cluster) = cluster() else { return };
    let installation = Installation::new(&cluster, plimsoll(), &[]);
    let mut replica = installation.replica("only", &["--drain=2s"]);
    eventually("it leads", || cluster.api.get(LEASE).json()["spec"]["holderIdentity"] == "only");
    assert_eq!(replica.process.terminate(), Some(0));
    assert_eq!(cluster.api.get(LEASE).ok()["spec"]["holderIdentity"], Value::Null);
}

#[test]
fn what_is_stuck_or_blocked_shows_in_check_watch_and_the_audit() {
    let Some(cluster) = cluster() else { return };
    // The API server stamps a creation or deletion as now, so nothing here has waited long.
    let impatient = ["--set=cpms-stuck-after=1s", "--set=operator-stuck-after=1s"];
    let installation = Installation::new(&cluster, plimsoll(), &[]);
    let replica = installation.replica("plimsoll-0", &impatient);
    let watcher = Watcher::start(&cluster, plimsoll(), &impatient);
    let rules = [
        "pool/stuck",
        "pool/paused",
        "cpms/stuck",
        "upgrade/blocked",
        "upgrade/operator-stuck",
        "upgrade/override-left",
    ];
    for rule in rules {
        let objects = store_all(&cluster, &format!("examples/{}/faulty", rule.replace('/', "-")));
        let names = |labels: &[String]| labels.iter().any(|label| label.starts_with(rule));
        let shown = || [standing(&watcher), cluster.audit_results()].map(|labels| names(&labels));
        watcher.process.until(&format!("{rule} shows"), || (shown() == [true; 2]).then_some(()));
        assert!(names(&labels(&check(&cluster, &[&["--live"], &impatient[..]].concat()).findings())), "{rule}");

        objects.iter().for_each(|object| cluster.api.remove(object));
        watcher.process.until(&format!("{rule} clears"), || (!names(&standing(&watcher))).then_some(()));
    }
    let is_clear = || !cluster.audit_results().iter().any(|result| rules.iter().any(|rule| result.starts_with(rule)));
    replica.process.until("the audit clears", || is_clear().then_some(()));
}
