//! Which failure domain an index gets, and what injecting it writes.

use crate::fixture::*;

const TOPOLOGY: &str = "/spec/platformSpec/vsphere/failureDomains/0/topology";

/// A GCP cluster with a letter for each Machine's zone and for each listed one.
fn zoned(machines: &str, listed: &str) -> Fixture {
    let zone = |letter| json!(format!("us-central1-{letter}"));
    let mut cluster = Fixture::load("gcp/sync/inactive").active();
    let first = cluster.machines[0].clone();
    cluster.machines = vec![first; machines.len()];
    for (index, letter) in machines.chars().enumerate() {
        cluster = cluster.edit_machine(index, "/metadata/name", json!(format!("m-{index}"))).edit_config(
            index,
            "/zone",
            zone(letter),
        );
    }
    cluster.edit_set(&format!("{DOMAINS}/gcp"), listed.chars().map(|letter| json!({"zone": zone(letter)})).collect())
}

fn zones(cluster: &Fixture) -> String {
    cluster
        .normal_form()
        .items("/machines")
        .iter()
        .filter_map(|machine| machine.text("/desired/zone").chars().last())
        .collect()
}

fn desired(cluster: &Fixture) -> Value {
    cluster.normal_form()["machines"][0]["desired"].clone()
}

fn vsphere() -> Fixture {
    Fixture::load("vsphere/domains/single").active()
}

#[test]
fn with_no_domains_the_bare_template_is_compared() {
    for listing in [Value::Null, json!({"platform": ""})] {
        let cluster = zoned("aba", "ab").edit_set(DOMAINS, listing).edit_template("/zone", json!("us-central1-a"));
        assert_eq!(cluster.differences(), ["1 zone"]);
    }
}

#[test]
fn the_order_and_repetition_of_listed_domains_do_not_matter() {
    for listed in ["abc", "cba", "bbcaa"] {
        assert_eq!(zones(&zoned("aab", listed)), "acb", "{listed}");
    }
}

#[test]
fn the_newer_machine_gives_a_shared_index_its_domain() {
    let shared = zoned("abca", "abcd").edit_machine(3, "/metadata/name", json!("new-2")).edit_config(
        3,
        "/zone",
        json!("us-central1-d"),
    );
    let created = |time| shared.clone().edit_machine(3, "/metadata/creationTimestamp", json!(time));
    assert_eq!(zones(&created("2030-01-01T00:00:00Z")), "abdd");
    assert_eq!(zones(&created("2020-01-01T00:00:00Z")), "abcc");
}

#[test]
fn an_index_is_deleting_only_when_all_its_machines_are() {
    let deleting =
        |cluster: Fixture| cluster.edit_machine(0, "/metadata/deletionTimestamp", json!("2030-01-01T00:00:00Z"));
    assert_eq!(zones(&deleting(zoned("aab", "abc"))), "cab");
    assert_eq!(zones(&deleting(zoned("aaba", "abc").edit_machine(3, "/metadata/name", json!("new-0")))), "aacb");
}

#[test]
fn there_are_as_many_slots_as_replicas_or_indexes() {
    assert_eq!(zones(&zoned("aab", "abc").edit_set("/spec/replicas", json!(5))), "aab");
    assert_eq!(zones(&zoned("aabc", "abc")), "aabc");
}

#[test]
fn the_closing_brace_takes_part_in_sorting() {
    let listed = ["a", "b-1", "b-10"].map(|zone| json!({"zone": format!("us-central1-{zone}")}));
    let form = zoned("aaa", "a").edit_set(&format!("{DOMAINS}/gcp"), json!(listed)).normal_form();
    assert_eq!(
        [form.text("/machines/1/desired/zone"), form.text("/machines/2/desired/zone")],
        ["us-central1-b-10", "us-central1-b-1"]
    );
}

#[test]
fn aws_extracts_one_form_of_the_subnet_and_injects_it_whole() {
    let listed = |subnet: Value| {
        Fixture::load("aws/sync/inactive").edit_configs("/subnet", subnet).normal_form()["generated"].clone()
    };
    let path = "/template/machines_v1beta1_machine_openshift_io/failureDomains/aws/0/subnet";
    let filters = json!([{"name": "n", "values": ["v"]}]);
    assert_eq!(listed(json!({"arn": "a", "filters": filters, "id": "i"})).at(path), &json!({"type": "ID", "id": "i"}));
    assert_eq!(
        listed(json!({"arn": "a", "filters": filters})).at(path),
        &json!({"type": "Filters", "filters": filters})
    );
    assert_eq!(listed(json!({"arn": "a"})).at(path), &json!({"type": "ARN", "arn": "a"}));
    assert!(Fixture::load("aws/sync/active").edit_template("/subnet", json!({"id": "overridden"})).replaces_nothing());
}

#[test]
fn through_4_14_a_domains_blanks_overwrite_the_template() {
    let cluster = Fixture::load("aws/domains/zone-only-subnet-in-template");
    assert!(desired(&cluster.clone().on_release("4.15")).has("/subnet"));
    assert!(!desired(&cluster.on_release("4.14")).has("/subnet"));
    let gcp = zoned("aaa", "a")
        .edit_set(&format!("{DOMAINS}/gcp"), json!([{}]))
        .edit_template("/zone", json!("us-central1-a"));
    assert!(gcp.replaces_nothing());
    assert!(gcp.on_release("4.14").operator_error().contains("`zone` must be in"));
}

#[test]
fn an_azure_domain_has_a_subnet_from_4_15() {
    let cluster = Fixture::load("azure/domains/subnet-per-zone").edit_template("/subnet", json!("shared"));
    assert!(cluster.clone().on_release("4.15").replaces_nothing());
    assert_eq!(cluster.on_release("4.14").differing_fields(), ["subnet"]);
}

#[test]
fn openstack_injects_a_volume_only_into_a_template_that_has_one() {
    let cluster = Fixture::load("openstack/sync/inactive");
    assert_eq!(desired(&cluster).text("/rootVolume/availabilityZone"), "cinder-a");
    assert!(!desired(&cluster.edit_template("/rootVolume", Value::Null)).has("/rootVolume"));
}

#[test]
fn an_openstack_volume_value_that_could_leak_is_undecided_if_that_matters() {
    let unset =
        Fixture::load("openstack/sync/inactive").edit_set(&format!("{DOMAINS}/openstack/1/rootVolume"), Value::Null);
    assert_eq!(unset.differences(), ["1 rootVolume.volumeType", "1 rootVolume.availabilityZone"]);
    let matches_a_leak = unset.clone().edit_config(1, "/rootVolume/availabilityZone", json!("cinder-a"));
    assert!(matches_a_leak.undecided().contains("only some failure domains set `rootVolume.availabilityZone`"));
    let filled = unset
        .edit_template("/rootVolume/availabilityZone", json!("cinder-b"))
        .edit_template("/rootVolume/volumeType", json!("fast"));
    assert!(filled.replaces_nothing());
}

#[test]
fn a_vsphere_network_that_could_leak_is_undecided_even_if_one_order_fails() {
    let pooled = json!({"addressesFromPools": [{"name": "pool"}]});
    let cluster = Fixture::load("vsphere/sync/address-pools")
        .edit_template("/network/devices/1", pooled)
        .edit_infrastructure(&format!("{TOPOLOGY}/networks/1"), json!("second"));
    assert!(cluster.undecided().contains("only some failure domains set `network.devices[1].networkName`"));
    assert_eq!(cluster.find("cpms/operator-error"), None);
}

#[test]
fn nutanix_takes_the_cluster_and_every_subnet_from_infrastructure() {
    let subnets = json!([{"type": "Name", "name": "one"}, {"type": "UUID", "uuid": "two"}]);
    let config = desired(
        &Fixture::load("nutanix/sync/active")
            .edit_infrastructure("/spec/platformSpec/nutanix/failureDomains/0/subnets", subnets),
    );
    assert_eq!(config["subnets"], json!([{"type": "name", "name": "one"}, {"type": "uuid", "uuid": "two"}]));
    assert_eq!([config.text("/failureDomain/name"), config.text("/cluster/type")], ["fd-a", "uuid"]);
}

#[test]
fn a_vsphere_machine_lies_in_the_entry_that_matches_its_workspace() {
    let is_placed = |cluster: Fixture| cluster.normal_form().has("/generated");
    let pool = |pool: &str| vsphere().edit_configs("/workspace/resourcePool", json!(pool));
    assert!(is_placed(pool("/dc1/host/./cluster-a/x/..//Resources/")));
    assert!(!is_placed(pool("/dc1/host/cluster-a//Resources").on_release("4.15")));
    for path in ["/workspace/folder", "/template", "/network/devices/0/networkName"] {
        assert!(is_placed(vsphere().edit_configs(path, json!("other"))), "{path}");
    }
    for field in ["server", "datacenter", "datastore", "vmGroup", "resourcePool"] {
        assert!(!is_placed(vsphere().edit_configs(&format!("/workspace/{field}"), json!("other"))), "{field}");
    }
    assert!(is_placed(vsphere().edit_configs("/workspace/vmGroup", json!("other")).on_release("4.18")));
    assert!(!is_placed(vsphere().edit_infrastructure("/spec/platformSpec/type", json!("None"))));
    let no_pool = vsphere().edit_infrastructure(&format!("{TOPOLOGY}/resourcePool"), Value::Null);
    assert!(!is_placed(no_pool.clone()) && is_placed(no_pool.edit_configs("/workspace/resourcePool", Value::Null)));
}

#[test]
fn a_vsphere_config_without_a_workspace_crashes_the_operator() {
    assert!(
        vsphere()
            .edit_config(1, "/workspace", Value::Null)
            .operator_error()
            .contains("in master-1, a config with no `workspace`")
    );
}

#[test]
fn vsphere_rebuilds_the_workspace_and_template() {
    let written =
        vsphere().edit_template("/workspace/vmGroup", json!("lost")).edit_template("/template", json!("lost"));
    assert!(written.replaces_nothing());
    let derived = written.clone().edit_infrastructure(&format!("{TOPOLOGY}/resourcePool"), Value::Null);
    assert_eq!(desired(&derived).text("/workspace/resourcePool"), "/dc1/host/cluster-a/Resources");
    assert_eq!(desired(&derived.on_release("4.15")).text("/workspace/resourcePool"), "//dc1/host/cluster-a/resources");
    let given = written
        .edit_infrastructure(&format!("{TOPOLOGY}/folder"), json!("/dc1/vm/own"))
        .edit_infrastructure(&format!("{TOPOLOGY}/template"), json!("/dc1/vm/own/golden"));
    assert_eq!(
        [desired(&given).text("/workspace/folder"), desired(&given).text("/template")],
        ["/dc1/vm/own", "golden"]
    );
}

#[test]
fn vsphere_keeps_the_templates_devices_only_for_address_pools() {
    let devices = |cluster: &Fixture| desired(cluster).at("/network/devices").clone();
    let two = vsphere().edit_infrastructure(&format!("{TOPOLOGY}/networks"), json!(["a", "b"]));
    let pools = json!([{"name": "pool"}]);
    let plain = two.clone().edit_template("/network/devices", json!([{}, {"addressesFromPools": pools}, {}]));
    assert_eq!(devices(&plain), json!([{"networkName": "a"}, {"networkName": "b"}]));
    let pooled = two.edit_template("/network/devices", json!([{"addressesFromPools": pools}]));
    assert_eq!(devices(&pooled), json!([{"networkName": "a", "addressesFromPools": pools}, {"networkName": "b"}]));
    assert_eq!(devices(&pooled.on_release("4.15")), json!([{"networkName": "a"}]));
    let none = vsphere().edit_infrastructure(&format!("{TOPOLOGY}/networks"), json!([]));
    assert_eq!(
        devices(&none.edit_template("/network/devices", json!([{"networkName": "own"}]))),
        json!([{"networkName": "own"}])
    );
}

#[test]
fn a_nutanix_domain_that_infrastructure_lacks_is_no_domain() {
    let cluster = Fixture::load("nutanix/sync/active");
    assert_eq!(
        cluster.clone().edit_config(1, "/failureDomain/name", json!("gone")).differences(),
        ["1 failureDomain.name"]
    );
    assert!(
        cluster.edit_infrastructure("/spec/platformSpec/nutanix", Value::Null).operator_error().contains("crashes")
    );
}
