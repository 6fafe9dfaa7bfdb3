//! Several contexts in one run, and the question of an update put to a live cluster.

use std::net::TcpListener;

use plimsoll_testbed::{eventually, program};
use serde_json::json;

use super::*;

#[test]
fn twenty_contexts_with_one_down_give_one_report() {
    let Some(faulty) = cluster() else { return };
    let sound = Cluster::start(Crds::Minimal).unwrap();
    store_all(&faulty, "examples/pool-paused/faulty");
    store_all(&sound, "examples/pool-paused/sound");
    // It accepts connections and never answers, which costs more time than a refusal.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let kubeconfigs = (0..20).map(|number| {
        let cluster = if number % 2 == 0 { &*faulty } else { &sound };
        let server = if number == 7 { format!("https://{}", silent.local_addr().unwrap()) } else { cluster.url() };
        cluster.write_kubeconfig(&format!("site-{number:02}"), &server, &json!({"token": cluster.admin_token()}))
    });
    let kubeconfigs = std::env::join_paths(kubeconfigs).unwrap();
    let check = |arguments: &[&str]| {
        CommandOutput::from(
            faulty.command(plimsoll()).env("KUBECONFIG", &kubeconfigs).args(["check", "--live"]).args(arguments),
        )
    };

    let report = check(&["--all-contexts", "-o", "json"]).exits(2).json();
    let results: Vec<_> = report["clusters"].as_array().unwrap().iter().map(|it| text(&it["result"])).collect();
    let expected = (0..20).map(|number| if number == 7 { "failed" } else { ["warning", "clean"][number % 2] });
    assert_eq!(results, Vec::from_iter(expected));
    assert_eq!(
        (report["findings"].as_array().unwrap().len(), &report["errors"][0]["cluster"]),
        (10, &json!("site-07"))
    );

    let three = check(&["--context", "site-00", "--context", "site-01", "--context", "site-02"]).exits(0);
    assert_eq!(three.stdout.matches("warning[pool/paused]").count(), 1, "{}", three.stdout);
    three.says("site-01");
}

#[test]
fn a_live_cluster_gets_the_findings_of_its_dump() {
    let Some(cluster) = cluster() else { return };
    let example = "examples/update-readiness/faulty";
    // A Pod needs its namespace's service account.
    cluster.token("shop", "default");
    let files = ["version", "nodes", "workloads"].map(|name| repository(&format!("{example}/{name}.yaml")));
    for object in files.iter().flat_map(|file| read_objects(file)).filter(|object| object["metadata"].is_object()) {
        cluster.api.store(&object);
    }
    let from_files = check(&cluster, &[&["--target", "4.19.3"][..], &files.each_ref().map(|file| utf8(file))].concat());
    let live = check(&cluster, &["--live", "--target", "4.19.3"]).exits(1);
    assert_eq!(labels(&live.findings()), labels(&from_files.findings()));
    assert_eq!(live.json()["clusters"][0]["name"], "shop-x7k2p");
}

#[test]
fn missing_permissions_are_one_entry_whose_commands_grant_them() {
    let (Some(cluster), Some(oc)) = (cluster(), program("oc")) else { return };
    store_all(&cluster, "examples/upgrade-blocked/faulty");
    let token = cluster.token("default", "newcomer");
    let kubeconfig = cluster.write_kubeconfig("newcomer", &cluster.url(), &json!({"token": token}));
    let check = || check(&cluster, &["--live", "--kubeconfig", utf8(&kubeconfig)]);

    let undecided = check().exits(3).json()["undecided"].take();
    assert_eq!(undecided.as_array().unwrap().len(), 1, "{undecided:#}");
    for command in undecided[0]["help"].as_array().unwrap().iter().filter_map(|line| text(line).strip_prefix("oc ")) {
        let command = command.replace("USER", "system:serviceaccount:default:newcomer");
        CommandOutput::from(cluster.command(&oc).args(command.split(' '))).exits(0);
    }
    eventually("the role takes effect", || check().code == 0);
}
