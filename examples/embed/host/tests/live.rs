//! The example host, called by a real API server.
#![allow(clippy::indexing_slicing, clippy::unwrap_used, reason = "a test fails by panicking")]

use std::{path::Path, time::Duration};

use plimsoll_testbed::{
    Api, Cluster, Component, Crds, Installation, Load, Process, Replica, Upgrade, eventually, has_programs,
};
use serde_json::json;

const BYPASSED: &str = "olm/gate-bypassed";

fn cluster() -> Option<Cluster> {
    has_programs(&[Cluster::PROGRAMS, &["helm"]].concat()).then(|| Cluster::start(Crds::Upstream).unwrap())
}

/// Starts the host, and registers it with the webhook configuration from Plimsoll's chart.
fn start_host<'a>(cluster: &'a Cluster, kubeconfig: &Path) -> (Installation<'a>, Replica) {
    let program = Path::new(env!("CARGO_BIN_EXE_embed-host"));
    let installation = Installation::new(cluster, program, &["--set=webhook.timeoutSeconds=20"]);
    let mut command = cluster.command(program);
    command.env("KUBECONFIG", kubeconfig).arg("127.0.0.1:0").arg(installation.tls.path());
    let process = Process::start(command.arg(installation.policies.path()));
    let url = process.wait_for_log("listening on ").replace("listening on ", "https://");
    let host = Replica { process, api: Api::new(&url, &installation.authority, None), url };
    installation.register(&host);
    (installation, host)
}

fn count_logged(host: &Replica, words: &str) -> usize {
    host.process.log().iter().filter(|line| line.contains(words)).count()
}

#[test]
fn the_olm_gate_is_held_by_uncached_reads_alone() {
    let Some(cluster) = cluster() else { return };
    // The host may get OLM's objects, but neither list nor watch them, so its cache knows no gate.
    let token = cluster.account(
        "get-only",
        &json!([
            {"apiGroups": ["operators.coreos.com"], "resources": ["*"], "verbs": ["get"]},
            {"apiGroups": ["", "machineconfiguration.openshift.io"], "resources": ["*"], "verbs": ["list", "watch"]},
        ]),
    );
    let upgrade = Upgrade::create(&cluster.api, "ledger");
    let gate = plimsoll_testbed::path_of(&upgrade.gate());
    eventually("the role takes effect", || cluster.client(&token).get(&gate).is_ok());
    let kubeconfig = cluster.write_kubeconfig("get-only", &cluster.url(), &json!({"token": token}));
    let (_installation, _host) = start_host(&cluster, &kubeconfig);

    for _ in 0..50 {
        upgrade.set_gate(false).ok();
        let closed = upgrade.attempt();
        assert!(closed.is_denied_by(BYPASSED), "{closed:?}");
        upgrade.set_gate(true).ok();
        let open = upgrade.attempt_dry_run();
        assert!(open.is_ok() && open.warnings.is_empty(), "{open:?}");
    }
}

#[test]
fn a_policy_is_swapped_under_load_and_no_request_gets_a_wrong_answer() {
    let Some(cluster) = cluster() else { return };
    let (installation, host) = start_host(&cluster, &cluster.kubeconfig);
    let olm = Component::bundled("olm");
    let load = Load::start(&cluster.api, &host.api, Duration::from_millis(20));
    host.process.wait_for_log("[olm/gate-closed]");

    for swap in 0..10 {
        let answered = load.stats().right;
        installation.policies.project(&[("olm.wasm", olm.variant(swap % 2))]);
        let is_swapped = || count_logged(&host, "swapped to") > swap as usize;
        host.process.until("it swaps", || is_swapped().then_some(()));
        host.process.until("it answers", || (load.stats().right > answered + 10).then_some(()));
    }
    installation.policies.project(&[("olm.wasm", olm.broken())]);
    host.process.wait_for_log("not loaded");

    let stats = load.finish();
    assert_eq!(stats.wrong, 0, "{stats:#?}");
    assert_eq!(count_logged(&host, "swapped to"), 10);
}
