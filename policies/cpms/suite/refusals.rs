//! What the CRD and the operator's webhook refuse, beyond the recorded cases.

use crate::fixture::*;

fn refusal(cluster: &Fixture) -> (String, String) {
    let finding = cluster.finding("cpms/refused");
    (finding.data.text("/by").into(), finding.message)
}

#[test]
fn the_crd_refuses_malformed_sets() {
    let domain = |platform: &str, rest: &str| format!("{DOMAINS}/{platform}/0{rest}");
    for (case, path, value, cause) in [
        ("aws/sync/active", "/spec/replicas".into(), json!(4), "3 or 5"),
        ("aws/sync/active", "/spec/strategy/type".into(), json!("Recreate"), "strategy"),
        ("aws/sync/active", "/spec/machineNamePrefix".into(), json!("Not_DNS"), "DNS subdomain"),
        ("aws/sync/active", format!("{TEMPLATE}/metadata/labels"), json!({}), "labels"),
        ("aws/sync/active", format!("{DOMAINS}/gcp"), json!([]), "only the list"),
        ("aws/sync/active", domain("aws", "/subnet/type"), json!("ID"), "`type`"),
        ("aws/sync/active", domain("aws", ""), json!({}), "a zone or a subnet"),
        ("azure/sync/active", domain("azure", "/zone"), Value::Null, "`zone`"),
        ("openstack/sync/inactive", domain("openstack", "/rootVolume/volumeType"), Value::Null, "`volumeType`"),
        ("vsphere/sync/active", domain("vsphere", "/name"), json!("fd-b"), "twice"),
    ] {
        let (by, message) = refusal(&Fixture::load(case).edit_set(&path, value));
        assert!(by == "crd" && message.contains(cause), "{path}: {message}");
    }
}

#[test]
fn the_webhook_refuses_what_the_platform_cannot_use() {
    let config = |path: &str| format!("{CONFIG}{path}");
    for (case, path, value, cause) in [
        ("aws/sync/active", "/metadata/name".into(), json!("mine"), "named `cluster`"),
        ("aws/sync/active", "/spec/selector/matchLabels/extra".into(), json!("x"), "selector"),
        ("aws/sync/active", config("/ami"), Value::Null, "`ami.id`"),
        ("azure/sync/active", config("/internalLoadBalancer"), Value::Null, "`internalLoadBalancer`"),
        (
            "openstack/sync/inactive",
            config("/additionalBlockDevices"),
            json!([{"name": "etcd", "sizeGiB": 9}]),
            "at least 10",
        ),
        ("vsphere/sync/active", config("/template"), json!("folder/rhcos"), "full path"),
        ("vsphere/sync/active", config("/workspace/server"), json!("v"), "`workspace.server`"),
        ("vsphere/sync/active", config("/network/devices"), json!([{"networkName": "n"}]), "networkName"),
        ("vsphere/sync/active", format!("{DOMAINS}/vsphere/0/name"), json!("nowhere"), "`nowhere`"),
    ] {
        let (by, message) = refusal(&Fixture::load(case).edit_set(&path, value));
        assert!(by == "webhook" && message.contains(cause), "{path}: {message}");
    }
    assert!(
        Fixture::load("vsphere/sync/active").edit_template("/workspace/folder", json!("/dc1/vm/x")).judge().is_clean()
    );
}

#[test]
fn an_edit_passes_what_a_creation_does_not() {
    let mut cluster = Fixture::load("aws/domains/unbalanced-aab").edit_set("/metadata/resourceVersion", Value::Null);
    cluster.machines.iter_mut().for_each(|machine| machine.unset("/metadata/ownerReferences"));
    assert_eq!(cluster.find("cpms/refused"), None);
    assert_eq!(refusal(&cluster.edit_set("/metadata/uid", Value::Null)).0, "webhook-on-create");
}
