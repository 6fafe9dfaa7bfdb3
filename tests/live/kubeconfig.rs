//! The kubeconfig is read as kubectl reads it.

use std::env;

use plimsoll_testbed::{Proxy, Upgrade};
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

/// `check --live` with the administrator's kubeconfig, these further settings of its cluster, and these variables.
fn check_with(cluster: &Cluster, settings: &Value, variables: &[(&str, &str)]) -> CommandOutput {
    let mut kubeconfig: Value = serde_json::from_slice(&fs::read(&cluster.kubeconfig).unwrap()).unwrap();
    json_patch::merge(&mut kubeconfig["clusters"][0]["cluster"], settings);
    let path = cluster.file("edited.kubeconfig");
    fs::write(&path, kubeconfig.to_string()).unwrap();
    let mut command = cluster.command(plimsoll());
    CommandOutput::from(command.envs(variables.iter().copied()).args(["check", "--live", "--kubeconfig", utf8(&path)]))
}

#[test]
fn a_proxy_is_chosen_as_oc_chooses_it() {
    let Some(cluster) = cluster() else { return };
    Worker::create(&cluster.api, "worker");
    let proxy = Proxy::to(&cluster);
    let bare = proxy.address.to_string();

    let behind_proxy = json!({"server": "https://api.corp.invalid:6443", "tls-server-name": "127.0.0.1"});
    let variables = [("HTTPS_PROXY", &*format!("me:p%40ss@{bare}/")), ("NO_PROXY", "other.invalid,")];
    check_with(&cluster, &behind_proxy, &variables).exits(0);
    let request = proxy.take_requests().remove(0);
    assert!(request.starts_with("CONNECT api.corp.invalid:6443 ") && request.contains("bWU6cEBzcw=="), "{request}");

    check_with(&cluster, &json!({}), &[("HTTPS_PROXY", &bare), ("NO_PROXY", ",")]).exits(0);
    assert_eq!(proxy.take_requests(), [""; 0], "loopback is reached directly");

    let own_proxy = json!({"proxy-url": format!("http://{bare}")});
    check_with(&cluster, &own_proxy, &[("HTTPS_PROXY", "not a URL"), ("NO_PROXY", "*")]).exits(0);
    assert!(!proxy.take_requests().is_empty(), "`proxy-url` wins over the variables");
}

#[test]
fn a_trusted_self_signed_certificate_may_be_an_authority() {
    let Some(cluster) = cluster() else { return };
    Worker::create(&cluster.api, "worker");
    let key = rcgen::KeyPair::generate().unwrap();
    let mut params = rcgen::CertificateParams::new(["self-signed.invalid".to_owned()]).unwrap();
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let certificate = cluster.file("self-signed.crt");
    fs::write(&certificate, params.self_signed(&key).unwrap().pem()).unwrap();
    fs::write(cluster.file("self-signed.key"), key.serialize_pem()).unwrap();
    cluster.restart(&["--tls-sni-cert-key=self-signed.crt,self-signed.key"]);

    let mut settings = json!({"tls-server-name": "self-signed.invalid"});
    check_with(&cluster, &settings, &[]).exits(2).says("invalid peer certificate");
    settings["certificate-authority-data"] = Value::Null;
    check_with(&cluster, &settings, &[("SSL_CERT_FILE", utf8(&certificate))]).exits(0);
    settings["certificate-authority"] = "self-signed.crt".into();
    check_with(&cluster, &settings, &[]).exits(0);
}
