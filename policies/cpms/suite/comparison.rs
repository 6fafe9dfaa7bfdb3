//! How configs are decoded and compared.

use crate::fixture::*;

fn aws() -> Fixture {
    Fixture::load("aws/sync/active")
}

fn vsphere() -> Fixture {
    Fixture::load("vsphere/domains/none").active()
}

fn generic() -> Fixture {
    let mut cluster = Fixture::load("aws/domains/none").edit_everywhere("/kind", json!("BareMetalMachineProviderSpec"));
    cluster.policy = policy_cpms::policy;
    cluster
}

#[test]
fn the_kind_is_case_sensitive_and_the_listed_platform_comes_first() {
    assert!(
        aws()
            .edit_config(0, "/kind", json!("awsmachineproviderconfig"))
            .operator_error()
            .contains("the kind `awsmachine")
    );
    assert!(
        aws().edit_template("/kind", json!("GCPMachineProviderSpec")).operator_error().contains("is not that of `AWS`")
    );
}

#[test]
fn other_platforms_compare_bytes() {
    assert!(generic().judge().is_clean());
    assert_eq!(generic().edit_template("/anything", json!(0)).differing_fields(), ["anything"]);
    assert_eq!(generic().edit_config(1, "/deviceIndex", Value::Null).differences(), ["1 deviceIndex"]);
    assert_eq!(generic().edit_template("/metadata", json!({})).differing_fields(), ["metadata.creationTimestamp"]);
    assert!(generic().edit_config(0, "/kind", json!("AWSMachineProviderConfig")).operator_error().contains("master-0"));
}

#[test]
fn a_platform_compares_bytes_until_its_release_decodes_it() {
    let cluster = vsphere().edit_template("/snapshot", Value::Null);
    assert!(cluster.clone().on_release("4.15").replaces_nothing());
    assert_eq!(cluster.on_release("4.14").differing_fields(), ["snapshot"]);
}

#[test]
fn keys_match_in_any_case_and_values_do_not() {
    assert!(
        aws()
            .edit_template("/instanceType", Value::Null)
            .edit_template("/INSTANCETYPE", json!("m6i.xlarge"))
            .judge()
            .is_clean()
    );
    assert_eq!(aws().edit_template("/tags/1/value", json!("Platform")).differing_fields(), ["tags[1].value"]);
}

#[test]
fn an_unknown_key_rolls_nothing_and_gets_a_warning() {
    let cluster =
        aws().edit_template("/blockDevices/0/ebs/volumSize", json!(500)).edit_config(0, "/colour", json!("red"));
    assert_eq!(cluster.judge().rules(), ["cpms/unknown-key"]);
    let finding = cluster.finding("cpms/unknown-key");
    assert_eq!(finding.path, Some(format!("{CONFIG}/blockDevices/0/ebs/volumSize")));
    assert!(finding.help[0].contains("`volumeSize`"));
}

#[test]
fn an_older_release_drops_a_newer_field() {
    let cluster = aws().edit_template("/blockDevices/0/ebs/throughputMib", json!(250));
    assert_eq!(cluster.clone().on_release("4.21").differing_fields(), ["blockDevices[0].ebs.throughputMib"]);
    assert!(cluster.clone().on_release("4.20").replaces_nothing());
    assert_eq!(
        cluster.on_release("4.20").finding("cpms/unknown-key").help,
        ["OpenShift 4.20 does not know it; 4.21 does, so that update may replace Machines"]
    );
}

#[test]
fn a_scalar_becomes_a_string_unless_a_key_is_unknown() {
    for (written, text) in [(json!(42), "42"), (json!(true), "true"), (json!(1.5), "1.5")] {
        let cluster = aws().edit_template("/tags/1/value", written).edit_configs("/tags/1/value", json!(text));
        assert!(cluster.replaces_nothing());
        assert!(
            cluster
                .edit_template("/placement/colour", json!("red"))
                .operator_error()
                .contains("unknown key `placement.colour`")
        );
    }
    assert!(
        aws().edit_template("/deviceIndex", json!("0")).operator_error().contains("`deviceIndex` must be an integer")
    );
}

#[test]
fn a_plain_zero_is_absent() {
    let azure = Fixture::load("azure/sync/active");
    for (path, zero) in [("/sshPublicKey", json!("")), ("/publicIP", json!(false)), ("/diagnostics", json!({}))] {
        assert!(azure.clone().edit_template(path, Value::Null).edit_configs(path, zero).replaces_nothing(), "{path}");
    }
    assert!(aws().edit_template("/deviceIndex", Value::Null).replaces_nothing());
    assert!(aws().edit_template("/placement", json!({"region": "us-east-1", "tenancy": null})).replaces_nothing());
}

#[test]
fn an_optional_zero_is_not() {
    assert_eq!(
        aws().edit_template("/blockDevices/0/ebs/iops", Value::Null).differing_fields(),
        ["blockDevices[0].ebs.iops"]
    );
    assert_eq!(
        aws().edit_template("/blockDevices/0/ebs/kmsKey", json!({"arn": null})).differing_fields(),
        ["blockDevices[0].ebs.kmsKey.arn"]
    );
    assert_eq!(aws().edit_template("/publicIp", json!(false)).differing_fields(), ["publicIp"]);
    let azure = Fixture::load("azure/sync/active").edit_configs("/securityProfile", Value::Null);
    assert_eq!(azure.edit_template("/securityProfile", json!({})).differing_fields(), ["securityProfile"]);
}

#[test]
fn only_the_desired_side_loses_its_empty_lists() {
    let bare = aws().edit_everywhere("/tags", Value::Null);
    assert!(bare.clone().edit_template("/tags", json!([])).replaces_nothing());
    assert_eq!(bare.clone().edit_config(1, "/tags", json!([])).differences(), ["1 tags"]);
    assert_eq!(bare.edit_everywhere("/tags", json!([])).differing_fields(), ["tags"]);
}

#[test]
fn some_fields_stay_empty() {
    for (case, path, empty) in [
        ("nutanix/sync/active", "/categories", json!([])),
        ("nutanix/sync/active", "/gpus", json!([])),
        ("nutanix/sync/active", "/dataDisks", json!([])),
        ("gcp/sync/inactive", "/serviceAccounts", json!([])),
        ("gcp/sync/inactive", "/disks/0/labels", json!({})),
    ] {
        let cluster = Fixture::load(case).edit_everywhere(path, empty);
        assert!(cluster.replaces_nothing(), "{path}");
        assert_eq!(cluster.edit_config(0, path, Value::Null).differences().len(), 1, "{path}");
    }
}

#[test]
fn lists_compare_by_position_and_maps_by_key() {
    let tags = json!([{"name": "a", "value": "1"}, {"name": "b", "value": "1"}]);
    let swapped = aws().edit_configs("/tags", tags.clone()).edit_template("/tags", json!([tags[1], tags[0]]));
    assert_eq!(swapped.differing_fields(), ["tags[0].name", "tags[1].name"]);
    let azure = Fixture::load("azure/sync/active").edit_configs("/tags", json!({"a": "1", "b/c": "2"}));
    assert!(azure.clone().edit_template("/tags", json!({"b/c": "2", "a": "1"})).replaces_nothing());
    assert_eq!(
        azure.edit_template("/tags", json!({"A": "1", "b/c": "3"})).differing_fields(),
        ["tags.A", "tags.a", "tags.b/c"]
    );
}

#[test]
fn quantities_compare_by_amount() {
    let nutanix = || Fixture::load("nutanix/sync/active");
    for same in [json!("16384Mi"), json!("17179869184"), json!(17_179_869_184_u64)] {
        assert!(nutanix().edit_template("/memorySize", same).replaces_nothing());
    }
    assert_eq!(nutanix().edit_template("/systemDiskSize", json!("120G")).differing_fields(), ["systemDiskSize"]);
    assert!(nutanix().edit_template("/memorySize", json!("16GB")).operator_error().contains("must be a quantity"));
}

#[test]
fn the_configs_own_header_is_compared() {
    assert_eq!(
        aws().edit_template("/apiVersion", json!("awsproviderconfig.openshift.io/v1beta1")).differing_fields(),
        ["apiVersion"]
    );
    assert_eq!(aws().edit_template("/metadata/name", json!("a")).differing_fields(), ["metadata.name"]);
    assert!(aws().edit_template("/metadata", Value::Null).edit_config(0, "/metadata", json!({})).replaces_nothing());
}

#[test]
fn a_cloud_default_written_out_rolls() {
    let data = vsphere().edit_template("/cloneMode", json!("fullClone")).finding("cpms/rollout").data;
    assert_eq!([data.text("/differences/0/field"), data.text("/differences/0/class")], ["cloneMode", "cosmetic"]);
}

#[test]
fn differences_come_in_struct_order_and_do_not_stop_at_ten() {
    let tags = |value: &str| (0..12).map(|n| json!({"name": n.to_string(), "value": value})).collect::<Value>();
    let cluster = aws().edit_configs("/tags", tags("a")).edit_template("/tags", tags("b"));
    let fields = cluster
        .edit_template("/deviceIndex", json!(1))
        .edit_template("/instanceType", json!("m6i.large"))
        .differing_fields();
    assert_eq!((fields.len(), &*fields[0], &*fields[13]), (14, "instanceType", "deviceIndex"));
}

#[test]
fn three_clouds_ignore_images_from_4_21() {
    let second_disk = json!({"sizeGb": 64, "type": "pd-ssd", "image": "data"});
    for (cluster, path) in [
        (aws(), "/ami/id"),
        (Fixture::load("azure/sync/active"), "/image/resourceID"),
        (Fixture::load("gcp/sync/inactive"), "/disks/0/image"),
        (Fixture::load("gcp/sync/inactive").edit_everywhere("/disks/1", second_disk), "/disks/1/image"),
    ] {
        let cluster = cluster.edit_template(path, json!("next"));
        assert!(cluster.clone().on_release("4.21").replaces_nothing(), "{path}");
        assert_eq!(cluster.on_release("4.20").differing_fields().len(), 1, "{path}");
    }
    assert_eq!(
        Fixture::load("nutanix/sync/active").edit_template("/image/name", json!("next")).differing_fields(),
        ["image.name"]
    );
    assert_eq!(
        Fixture::load("openstack/sync/inactive").edit_template("/image", json!("next")).differing_fields(),
        ["image"]
    );
}

#[test]
fn a_vsphere_template_compares_by_name_once_that_is_fixed() {
    let cluster =
        vsphere().edit_configs("/template", json!("rhcos")).edit_template("/template", json!("/dc1/vm/x/rhcos"));
    assert!(
        cluster.clone().on_release("4.16").replaces_nothing()
            && cluster.clone().on_release("4.15.32").replaces_nothing()
    );
    assert_eq!(cluster.clone().on_release("4.15.31").differing_fields(), ["template"]);
    assert_eq!(cluster.edit_template("/template", json!("/dc1/vm/x/next")).differing_fields(), ["template"]);
}

#[test]
fn static_addresses_are_stripped_from_both_sides() {
    for (field, value) in
        [("gateway", json!("192.0.2.1")), ("ipAddrs", json!(["192.0.2.9/24"])), ("nameservers", json!(["192.0.2.53"]))]
    {
        let path = format!("/network/devices/0/{field}");
        for cluster in [vsphere().edit_template(&path, value.clone()), vsphere().edit_configs(&path, value.clone())] {
            assert!(cluster.clone().on_release("4.15.1").replaces_nothing(), "{field}");
            assert_eq!(cluster.on_release("4.15.0").differing_fields(), [format!("network.devices[0].{field}")]);
        }
    }
    let pooled = vsphere().edit_everywhere("/network/devices/0/addressesFromPools", json!([{"name": "pool"}]));
    assert_eq!(
        pooled.edit_configs("/network/devices/0/nameservers", json!(["192.0.2.53"])).differing_fields(),
        ["network.devices[0].nameservers"]
    );
}
