//! How configs are decoded and compared.

use crate::world::*;

fn aws() -> World {
    World::of("aws/sync/active")
}

fn vsphere() -> World {
    World::of("vsphere/domains/none").active()
}

fn generic() -> World {
    let mut world = World::of("aws/domains/none").everywhere("/kind", json!("BareMetalMachineProviderSpec"));
    world.policy = policy_cpms::policy;
    world
}

#[test]
fn the_kind_is_case_sensitive_and_the_listed_platform_comes_first() {
    assert!(aws().config(0, "/kind", json!("awsmachineproviderconfig")).error().contains("the kind `awsmachine"));
    assert!(aws().template("/kind", json!("GCPMachineProviderSpec")).error().contains("is not that of `AWS`"));
}

#[test]
fn other_platforms_compare_bytes() {
    assert!(generic().judge().is_clean());
    assert_eq!(generic().template("/anything", json!(0)).fields(), ["anything"]);
    assert_eq!(generic().config(1, "/deviceIndex", Value::Null).differences(), ["1 deviceIndex"]);
    assert_eq!(generic().template("/metadata", json!({})).fields(), ["metadata.creationTimestamp"]);
    assert!(generic().config(0, "/kind", json!("AWSMachineProviderConfig")).error().contains("master-0"));
}

#[test]
fn a_platform_compares_bytes_until_its_release_decodes_it() {
    let world = vsphere().template("/snapshot", Value::Null);
    assert!(world.clone().on("4.15").is_steady());
    assert_eq!(world.on("4.14").fields(), ["snapshot"]);
}

#[test]
fn keys_match_in_any_case_and_values_do_not() {
    assert!(
        aws().template("/instanceType", Value::Null).template("/INSTANCETYPE", json!("m6i.xlarge")).judge().is_clean()
    );
    assert_eq!(aws().template("/tags/1/value", json!("Platform")).fields(), ["tags[1].value"]);
}

#[test]
fn an_unknown_key_rolls_nothing_and_gets_a_warning() {
    let world = aws().template("/blockDevices/0/ebs/volumSize", json!(500)).config(0, "/colour", json!("red"));
    assert_eq!(world.judge().rules(), ["cpms/unknown-key"]);
    let finding = world.finding("cpms/unknown-key");
    assert_eq!(finding.path, Some(format!("{CONFIG}/blockDevices/0/ebs/volumSize")));
    assert!(finding.help[0].contains("`volumeSize`"));
}

#[test]
fn an_older_release_drops_a_newer_field() {
    let world = aws().template("/blockDevices/0/ebs/throughputMib", json!(250));
    assert_eq!(world.clone().on("4.21").fields(), ["blockDevices[0].ebs.throughputMib"]);
    assert!(world.clone().on("4.20").is_steady());
    assert_eq!(world.on("4.20").finding("cpms/unknown-key").help, ["OpenShift 4.20 does not know it; 4.21 does"]);
}

#[test]
fn a_scalar_becomes_a_string_unless_a_key_is_unknown() {
    for (written, text) in [(json!(42), "42"), (json!(true), "true"), (json!(1.5), "1.5")] {
        let world = aws().template("/tags/1/value", written).configs("/tags/1/value", json!(text));
        assert!(world.is_steady());
        assert!(world.template("/placement/colour", json!("red")).error().contains("unknown key `placement.colour`"));
    }
    assert!(aws().template("/deviceIndex", json!("0")).error().contains("`deviceIndex` must be an integer"));
}

#[test]
fn a_plain_zero_is_absent() {
    let azure = World::of("azure/sync/active");
    for (path, zero) in [("/sshPublicKey", json!("")), ("/publicIP", json!(false)), ("/diagnostics", json!({}))] {
        assert!(azure.clone().template(path, Value::Null).configs(path, zero).is_steady(), "{path}");
    }
    assert!(aws().template("/deviceIndex", Value::Null).is_steady());
    assert!(aws().template("/placement", json!({"region": "us-east-1", "tenancy": null})).is_steady());
}

#[test]
fn an_optional_zero_is_not() {
    assert_eq!(aws().template("/blockDevices/0/ebs/iops", Value::Null).fields(), ["blockDevices[0].ebs.iops"]);
    assert_eq!(
        aws().template("/blockDevices/0/ebs/kmsKey", json!({"arn": null})).fields(),
        ["blockDevices[0].ebs.kmsKey.arn"]
    );
    assert_eq!(aws().template("/publicIp", json!(false)).fields(), ["publicIp"]);
    let azure = World::of("azure/sync/active").configs("/securityProfile", Value::Null);
    assert_eq!(azure.template("/securityProfile", json!({})).fields(), ["securityProfile"]);
}

#[test]
fn only_the_desired_side_loses_its_empty_lists() {
    let bare = aws().everywhere("/tags", Value::Null);
    assert!(bare.clone().template("/tags", json!([])).is_steady());
    assert_eq!(bare.clone().config(1, "/tags", json!([])).differences(), ["1 tags"]);
    assert_eq!(bare.everywhere("/tags", json!([])).fields(), ["tags"]);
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
        let world = World::of(case).everywhere(path, empty);
        assert!(world.is_steady(), "{path}");
        assert_eq!(world.config(0, path, Value::Null).differences().len(), 1, "{path}");
    }
}

#[test]
fn lists_compare_by_position_and_maps_by_key() {
    let tags = json!([{"name": "a", "value": "1"}, {"name": "b", "value": "1"}]);
    let swapped = aws().configs("/tags", tags.clone()).template("/tags", json!([tags[1], tags[0]]));
    assert_eq!(swapped.fields(), ["tags[0].name", "tags[1].name"]);
    let azure = World::of("azure/sync/active").configs("/tags", json!({"a": "1", "b/c": "2"}));
    assert!(azure.clone().template("/tags", json!({"b/c": "2", "a": "1"})).is_steady());
    assert_eq!(azure.template("/tags", json!({"A": "1", "b/c": "3"})).fields(), ["tags.A", "tags.a", "tags.b/c"]);
}

#[test]
fn quantities_compare_by_amount() {
    let nutanix = || World::of("nutanix/sync/active");
    for same in [json!("16384Mi"), json!("17179869184"), json!(17_179_869_184_u64)] {
        assert!(nutanix().template("/memorySize", same).is_steady());
    }
    assert_eq!(nutanix().template("/systemDiskSize", json!("120G")).fields(), ["systemDiskSize"]);
    assert!(nutanix().template("/memorySize", json!("16GB")).error().contains("must be a quantity"));
}

#[test]
fn the_configs_own_header_is_compared() {
    assert_eq!(aws().template("/apiVersion", json!("awsproviderconfig.openshift.io/v1beta1")).fields(), ["apiVersion"]);
    assert_eq!(aws().template("/metadata/name", json!("a")).fields(), ["metadata.name"]);
    assert!(aws().template("/metadata", Value::Null).config(0, "/metadata", json!({})).is_steady());
}

#[test]
fn a_cloud_default_written_out_rolls() {
    let data = vsphere().template("/cloneMode", json!("fullClone")).finding("cpms/rollout").data;
    assert_eq!([data.text("/differences/0/field"), data.text("/differences/0/class")], ["cloneMode", "cosmetic"]);
}

#[test]
fn differences_come_in_struct_order_and_do_not_stop_at_ten() {
    let tags = |value: &str| (0..12).map(|n| json!({"name": n.to_string(), "value": value})).collect::<Value>();
    let world = aws().configs("/tags", tags("a")).template("/tags", tags("b"));
    let fields = world.template("/deviceIndex", json!(1)).template("/instanceType", json!("m6i.large")).fields();
    assert_eq!((fields.len(), &*fields[0], &*fields[13]), (14, "instanceType", "deviceIndex"));
}

#[test]
fn three_clouds_ignore_images_from_4_21() {
    let second_disk = json!({"sizeGb": 64, "type": "pd-ssd", "image": "data"});
    for (world, path) in [
        (aws(), "/ami/id"),
        (World::of("azure/sync/active"), "/image/resourceID"),
        (World::of("gcp/sync/inactive"), "/disks/0/image"),
        (World::of("gcp/sync/inactive").everywhere("/disks/1", second_disk), "/disks/1/image"),
    ] {
        let world = world.template(path, json!("next"));
        assert!(world.clone().on("4.21").is_steady(), "{path}");
        assert_eq!(world.on("4.20").fields().len(), 1, "{path}");
    }
    assert_eq!(World::of("nutanix/sync/active").template("/image/name", json!("next")).fields(), ["image.name"]);
    assert_eq!(World::of("openstack/sync/inactive").template("/image", json!("next")).fields(), ["image"]);
}

#[test]
fn a_vsphere_template_compares_by_name_once_that_is_fixed() {
    let world = vsphere().configs("/template", json!("rhcos")).template("/template", json!("/dc1/vm/x/rhcos"));
    assert!(world.clone().on("4.16").is_steady() && world.clone().on("4.15.32").is_steady());
    assert_eq!(world.clone().on("4.15.31").fields(), ["template"]);
    assert_eq!(world.template("/template", json!("/dc1/vm/x/next")).fields(), ["template"]);
}

#[test]
fn static_addresses_are_stripped_from_both_sides() {
    for (field, value) in
        [("gateway", json!("192.0.2.1")), ("ipAddrs", json!(["192.0.2.9/24"])), ("nameservers", json!(["192.0.2.53"]))]
    {
        let path = format!("/network/devices/0/{field}");
        for world in [vsphere().template(&path, value.clone()), vsphere().configs(&path, value.clone())] {
            assert!(world.clone().on("4.15.1").is_steady(), "{field}");
            assert_eq!(world.on("4.15.0").fields(), [format!("network.devices[0].{field}")]);
        }
    }
    let pooled = vsphere().everywhere("/network/devices/0/addressesFromPools", json!([{"name": "pool"}]));
    assert_eq!(
        pooled.configs("/network/devices/0/nameservers", json!(["192.0.2.53"])).fields(),
        ["network.devices[0].nameservers"]
    );
}
