//! The kubeconfig is read as kubectl reads it.

use std::env;

use plimsoll_testbed::Upgrade;
use serde_json::json;

use super::*;

#[test]
fn contexts_come_from_all_the_files_and_a_namespace_narrows_the_check() {
    let Some(cluster) = cluster() else { return };
    for namespace in ["one", "two"] {
        Upgrade::create(&cluster.api, namespace).set_gate(false).ok();
    }
    let stale = cluster.write_kubeconfig("stale", &cluster.url(), &json!({"token": "expired"}));
    let both = env::join_paths([&stale, &cluster.kubeconfig]).unwrap();
    let check = |arguments: &[&str]| {
        let mut command = cluster.command(plimsoll());
        CommandOutput::from(command.env("KUBECONFIG", &both).args(["check", "--live", "-o", "json"]).args(arguments))
    };
    check(&[]).exits(2).says("credentials");
    check(&["--context", "nowhere"]).exits(2).says("nowhere");
    assert_eq!(check(&["--context", "admin"]).exits(0).findings().len(), 2);
    assert_eq!(
        labels(&check(&["--context", "admin", "-n", "two"]).findings()),
        [format!("{CLOSED} two/ledger.v1.4.2")]
    );
}

#[test]
fn an_exec_plugin_supplies_the_token_and_its_output_is_never_shown() {
    let Some(cluster) = cluster() else { return };
    Worker::create(&cluster.api, "worker");
    let version = "client.authentication.k8s.io/v1";
    let credential =
        json!({"apiVersion": version, "kind": "ExecCredential", "status": {"token": cluster.admin_token()}});
    let with_plugin = |script: &str| {
        let exec = json!({
            "apiVersion": version, "interactiveMode": "Never", "command": "sh", "args": ["-c", script],
            "env": [{"name": "CREDENTIAL", "value": credential.to_string()}],
        });
        let kubeconfig = cluster.write_kubeconfig("plugin", &cluster.url(), &json!({"exec": exec}));
        check(&cluster, &["--live", "--kubeconfig", utf8(&kubeconfig)])
    };
    with_plugin(r#"printf %s "$CREDENTIAL""#).exits(0);
    let failed = with_plugin(r#"printf %s "$CREDENTIAL"; exit 1"#).exits(2);
    failed.says("exec plugin");
    assert!(![failed.stdout, failed.stderr].concat().contains(cluster.admin_token()));
}
