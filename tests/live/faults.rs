//! A cluster that refuses, throttles, restarts, forgets or is not there.

use std::{
    fs,
    io::Write,
    net::TcpListener,
    os::{fd::OwnedFd, unix::net::UnixStream},
};

use plimsoll_testbed::{Process, Relay, Upgrade, Watcher, Worker, eventually};
use serde_json::json;

use super::*;

fn reading(groups: &[&str]) -> Value {
    json!([{"apiGroups": groups, "resources": ["*"], "verbs": ["get", "list", "watch"]}])
}

/// Things change while the watcher cannot see: a gate is deleted, another closes, and a node rolls forward and back.
struct Unseen {
    cluster: MutexGuard<'static, Cluster>,
    relay: Relay,
    watcher: Watcher,
    marker: Worker,
    rounds: u32,
}

impl Unseen {
    fn survives(&mut self, mishap: impl FnOnce(&Cluster)) {
        self.rounds += 1;
        let (api, round) = (&self.cluster.api, self.rounds);
        let [deleted, closed] = ["deleted", "closed"].map(|it| Upgrade::create(api, &format!("{it}-{round}")));
        let mut worker = Worker::create(api, &format!("worker-{round}"));
        let stands =
            |namespace: &str| standing(&self.watcher).contains(&format!("{CLOSED} {namespace}-{round}/ledger.v1.4.2"));
        deleted.set_gate(false).ok();
        self.watcher.process.until("the first gate is closed", || stands("deleted").then_some(()));
        catch_up(&self.watcher, &mut self.marker);

        self.relay.cut();
        api.remove(&deleted.gate());
        closed.set_gate(false).ok();
        worker.set_spec(1);
        worker.set_status(1, 0).ok();
        worker.set_spec(0);
        mishap(&self.cluster);
        self.relay.restore();

        self.watcher.process.until("it has caught up", || (stands("closed") && !stands("deleted")).then_some(()));
        // The watch of MachineConfigNodes may not be back yet, and only a fault that lasts is sure to be seen.
        let lasting = Worker::create(api, &format!("marker-{round}"));
        lasting.set_status(1, 0).ok();
        self.watcher.wait_for_event("raised", AHEAD, &lasting.name);
        catch_up(&self.watcher, &mut self.marker);
        let is_due = |it: &&String| it.starts_with(CLOSED) || it.starts_with(&format!("{AHEAD} /marker"));
        let raised = labels(&self.watcher.events("raised"));
        assert_eq!(raised.iter().find(|it| !is_due(it)), None, "{}", self.watcher.process.output_tail());
        let gates_cleared = self.watcher.events("cleared").into_iter().filter(|it| it["rule"] == CLOSED).count();
        assert_eq!(gates_cleared, round as usize, "{}", self.watcher.process.output_tail());
        [worker.mcn(), worker.node(), lasting.node()].iter().for_each(|object| api.remove(object));
    }

    fn lists(&self) -> usize {
        let requests = self.relay.requests();
        requests.iter().filter(|(_, it)| it.contains("/operatorconditions?") && it.contains("limit=500")).count()
    }
}

#[test]
fn watch_survives_a_dropped_connection_a_restart_a_compaction_and_a_rotated_token() {
    let Some(cluster) = cluster() else { return };
    let token = cluster.file("rotated.token");
    fs::write(&token, cluster.account("rotated", &reading(&["*"]))).unwrap();
    let relay = Relay::to(&cluster);
    let kubeconfig = cluster.write_kubeconfig("rotated", &relay.url(), &json!({"tokenFile": token}));
    let marker = Worker::create(&cluster.api, "marker");
    let watcher = Watcher::start(&cluster, plimsoll(), &["--kubeconfig", utf8(&kubeconfig)]);
    let mut unseen = Unseen { cluster, relay, watcher, marker, rounds: 0 };

    unseen.survives(|_| {});
    assert_eq!(unseen.lists(), 1, "a dropped watch resumes where it was");

    // Without its cache the API server watches etcd, whose history a compaction removes.
    unseen.cluster.restart(&["--watch-cache=false"]);
    unseen.survives(|_| {});
    let lists = unseen.lists();
    unseen.survives(Cluster::compact);
    assert!(unseen.lists() > lists, "410 Gone leads to a new list");

    unseen.survives(|cluster| {
        let old = cluster.client(&fs::read_to_string(&token).unwrap());
        cluster.api.delete("/api/v1/namespaces/default/serviceaccounts/rotated").ok();
        fs::write(&token, cluster.token("default", "rotated")).unwrap();
        cluster.restart(&[]);
        assert_eq!(old.get("/api").code, 401);
    });
    assert_eq!(unseen.watcher.process.terminate(), Some(0));
}

#[test]
fn watch_relists_after_etcd_is_restored_from_a_backup() {
    let Some(cluster) = cluster() else { return };
    let [lost, later] = ["lost", "later"].map(|namespace| Upgrade::create(&cluster.api, namespace));
    cluster.back_up();
    // The restored cluster will not get this far again during the test.
    for round in 0..300 {
        lost.set_gate(round % 2 == 0).ok();
    }
    let watcher = Watcher::start(&cluster, plimsoll(), &[]);
    let stands_alone =
        |namespace: &str| (standing(&watcher) == [format!("{CLOSED} {namespace}/ledger.v1.4.2")]).then_some(());
    watcher.process.until("the first gate is closed", || stands_alone("lost"));

    cluster.restore_backup();
    later.set_gate(false).ok();
    watcher.process.until("it sees the restored cluster", || stands_alone("later"));
    watcher.process.wait_for_log("the revision went backwards");
}

#[test]
fn watch_ends_at_a_signal_while_its_output_is_blocked() {
    let Some(cluster) = cluster() else { return };
    let upgrade = Upgrade::create(&cluster.api, "ledger");
    let (_unread, mut full) = UnixStream::pair().unwrap();
    full.set_nonblocking(true).unwrap();
    while full.write(&[0; 1024]).is_ok() {}
    full.set_nonblocking(false).unwrap();

    let recording = cluster.file("blocked.jsonl");
    let mut command = cluster.command(plimsoll());
    command.args(["watch", "--record", utf8(&recording)]);
    let mut watch = Process::start_with_stdout(&mut command, OwnedFd::from(full).into());
    watch.wait_for_log("watching");
    upgrade.set_gate(false).ok();
    // An event is recorded just before its finding is printed.
    watch.until("the gate is recorded", || fs::read_to_string(&recording).unwrap().find(r#""type":"modified""#));
    assert_eq!(watch.terminate(), Some(2));
}

#[test]
fn a_forbidden_kind_is_undecided_by_name_until_it_is_allowed() {
    let Some(cluster) = cluster() else { return };
    Worker::create(&cluster.api, "worker");
    Upgrade::create(&cluster.api, "ledger").set_gate(false).ok();
    let mut groups =
        vec!["", "config.openshift.io", "machine.openshift.io", "machineconfiguration.openshift.io", "policy"];
    let token = cluster.account("partial", &reading(&groups));
    eventually("the role is bound", || cluster.client(&token).get("/api/v1/nodes").is_ok());
    let kubeconfig = cluster.write_kubeconfig("partial", &cluster.url(), &json!({"token": token}));

    let checked = check(&cluster, &["--live", "--kubeconfig", utf8(&kubeconfig)]).exits(3);
    checked.says("`operatorconditions.operators.coreos.com`");
    assert!(checked.json()["undecided"].as_array().unwrap().iter().all(|entry| entry["policy"] != "mcn"));

    let watcher = Watcher::start(&cluster, plimsoll(), &["--kubeconfig", utf8(&kubeconfig)]);
    watcher.process.until("it says what is undecided", || watcher.events("undecided").pop());
    groups.push("operators.coreos.com");
    cluster.account("partial", &reading(&groups));
    watcher.wait_for_event("raised", CLOSED, "ledger.v1.4.2");
    let all_decided = || watcher.events("decided").len() == watcher.events("undecided").len();
    watcher.process.until("all is decided", || all_decided().then_some(()));
}

#[test]
fn a_cluster_that_is_gone_or_silent_or_refuses_us_is_exit_2() {
    let Some(cluster) = cluster() else { return };
    let (silent, relay) = (TcpListener::bind("127.0.0.1:0").unwrap(), Relay::to(&cluster));
    relay.cut();
    let servers = [relay.url(), cluster.url(), format!("https://{}", silent.local_addr().unwrap())];
    for (server, command) in servers.iter().zip([&["watch"][..], &["fix", "--live"], &["check", "--live"]]) {
        let kubeconfig = cluster.write_kubeconfig("lost", server, &json!({"token": "expired-s3cret"}));
        let ran = run(&cluster, &[command, &["--kubeconfig", utf8(&kubeconfig)]].concat()).exits(2);
        ran.says("cannot reach the cluster at `127.0.0.1:");
        assert!(!ran.stderr.contains("s3cret"));
    }
}

#[test]
fn a_throttled_request_waits_as_long_as_it_is_told() {
    let Some(cluster) = cluster() else { return };
    Upgrade::create(&cluster.api, "ledger").set_gate(false).ok();
    let relay = Relay::to(&cluster);
    let kubeconfig = cluster.write_kubeconfig("throttled", &relay.url(), &json!({"token": cluster.admin_token()}));
    relay.throttle(2);
    let ran = std::thread::scope(|scope| {
        let running = scope.spawn(|| check(&cluster, &["--live", "--kubeconfig", utf8(&kubeconfig)]));
        eventually("a request for objects is throttled", || relay.requests().len() > 1);
        relay.restore();
        running.join().unwrap()
    });
    assert_eq!(labels(&ran.exits(0).findings()), [format!("{CLOSED} ledger/ledger.v1.4.2")]);

    let requests = relay.requests();
    let (refused_at, refused) = &requests[1];
    let mut retries = requests[2..].iter().filter(|(_, request)| request == refused);
    assert!(retries.any(|(at, _)| (*at - *refused_at).as_secs() >= 2), "{requests:#?}");
}
