//! What the dry run adds to the desired config.

use crate::fixture::*;

/// The first index's desired value for a field, once the template omits these.
fn default(case: &str, omitted: &[&str], path: &str) -> Value {
    let cluster = omitted.iter().fold(Fixture::load(case), |cluster, path| cluster.edit_template(path, Value::Null));
    cluster.normal_form()["machines"][0]["desired"].at(path).clone()
}

#[test]
fn five_platforms_default_their_secrets() {
    for (case, credentials) in [
        ("aws/sync/active", json!({"name": "aws-cloud-credentials"})),
        ("azure/sync/active", json!({"name": "azure-cloud-credentials", "namespace": "openshift-machine-api"})),
        ("gcp/sync/inactive", json!({"name": "gcp-cloud-credentials"})),
        ("nutanix/sync/active", json!({"name": "nutanix-credentials"})),
        ("vsphere/sync/active", json!({"name": "vsphere-cloud-credentials"})),
    ] {
        assert_eq!(default(case, &["/credentialsSecret"], "/credentialsSecret"), credentials);
        assert_eq!(default(case, &["/userDataSecret"], "/userDataSecret/name"), "worker-user-data");
        let blank = |secret| !default(case, &[secret], secret).is_null();
        assert_eq!(blank("/userDataSecret/name"), case.starts_with('a'), "{case}");
        assert_eq!(blank("/credentialsSecret/name"), case.starts_with("azure"), "{case}");
    }
    assert_eq!(default("openstack/sync/inactive", &["/userDataSecret"], "/userDataSecret"), Value::Null);
}

#[test]
fn the_default_size_follows_the_architecture() {
    for (case, path, amd64, arm64) in [
        ("aws/sync/active", "/instanceType", "m5.large", "m6g.large"),
        ("azure/sync/active", "/vmSize", "Standard_D4s_V3", "Standard_D4ps_V5"),
        ("gcp/sync/inactive", "/machineType", "n1-standard-4", "t2a-standard-4"),
    ] {
        assert_eq!(default(case, &[path], path), amd64);
        assert!(
            Fixture::load(case).edit_template(path, Value::Null).edit_configs(path, json!(arm64)).replaces_nothing()
        );
    }
}

#[test]
fn some_defaults_come_from_infrastructure() {
    assert_eq!(default("aws/sync/active", &["/placement/region"], "/placement/region"), "us-east-1");
    assert_eq!(default("azure/sync/active", &["/vnet", "/subnet"], "/vnet"), "birch-q4m9z-vnet");
    assert_eq!(default("azure/sync/active", &["/vnet", "/subnet"], "/subnet"), "birch-q4m9z-worker-subnet");
    assert_eq!(default("gcp/sync/inactive", &["/tags"], "/tags"), json!(["cedar-h8w5t-worker"]));
    assert_eq!(
        default("gcp/sync/inactive", &["/networkInterfaces"], "/networkInterfaces"),
        json!([{"network": "cedar-h8w5t-network", "subnetwork": "cedar-h8w5t-worker-subnet"}])
    );
}

#[test]
fn gcp_defaults_its_disks_and_first_gpu() {
    let disk = json!({"autoDelete": true, "boot": true, "sizeGb": 128, "type": "pd-standard"});
    assert_eq!(default("gcp/sync/inactive", &["/disks"], "/disks"), json!([disk]));
    let gpus = Fixture::load("gcp/sync/inactive").edit_everywhere("/gpus", json!([{"type": "a", "count": 0}]));
    assert_eq!(gpus.differing_fields(), ["gpus[0].count"]);
}

#[test]
fn a_default_image_matters_only_while_images_are_compared() {
    let azure_image = "/resourceGroups/birch-q4m9z-rg/providers/Microsoft.Compute/galleries/gallery_birch_q4m9z\
                       /images/birch-q4m9z/versions/latest";
    let gcp_image = "projects/rhcos-cloud/global/images/rhcos-414-92-202307070025-0-gcp-aarch64";
    for (case, path, default) in [
        ("azure/sync/active", "/image", json!({"resourceID": azure_image})),
        ("gcp/sync/inactive", "/disks/0/image", json!(gcp_image)),
    ] {
        let cluster = Fixture::load(case).edit_everywhere(path, Value::Null);
        assert!(cluster.replaces_nothing());
        assert_eq!(cluster.clone().on_release("4.20").differences().len(), 3);
        assert!(cluster.edit_configs(path, default).on_release("4.20").replaces_nothing());
    }
}

#[test]
fn a_field_omitted_from_both_sides_rolls_unless_the_platforms_webhook_is_absent() {
    let cluster = Fixture::load("aws/sync/active").edit_template("/credentialsSecret", Value::Null);
    assert!(cluster.replaces_nothing());
    let both = cluster.edit_configs("/credentialsSecret", Value::Null);
    assert_eq!(both.differing_fields(), ["credentialsSecret"]);
    assert!(both.edit_infrastructure("/status/platformStatus/type", json!("None")).replaces_nothing());
}
