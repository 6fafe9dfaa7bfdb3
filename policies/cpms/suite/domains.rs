//! Which failure domain an index gets, and what injecting it writes.

use crate::world::*;

const TOPOLOGY: &str = "/spec/platformSpec/vsphere/failureDomains/0/topology";

/// A GCP cluster with a letter for each Machine's zone and for each listed one.
fn zoned(machines: &str, listed: &str) -> World {
    let zone = |letter| json!(format!("us-central1-{letter}"));
    let mut world = World::of("gcp/sync/inactive").active();
    let first = world.machines[0].clone();
    world.machines = vec![first; machines.len()];
    for (index, letter) in machines.chars().enumerate() {
        world =
            world.machine(index, "/metadata/name", json!(format!("m-{index}"))).config(index, "/zone", zone(letter));
    }
    world.set(&format!("{DOMAINS}/gcp"), listed.chars().map(|letter| json!({"zone": zone(letter)})).collect())
}

fn zones(world: &World) -> String {
    world
        .normal_form()
        .items("/machines")
        .iter()
        .filter_map(|machine| machine.text("/desired/zone").chars().last())
        .collect()
}

fn desired(world: &World) -> Value {
    world.normal_form()["machines"][0]["desired"].clone()
}

fn vsphere() -> World {
    World::of("vsphere/domains/single").active()
}

#[test]
fn with_no_domains_the_bare_template_is_compared() {
    for listing in [Value::Null, json!({"platform": ""})] {
        let world = zoned("aba", "ab").set(DOMAINS, listing).template("/zone", json!("us-central1-a"));
        assert_eq!(world.differences(), ["1 zone"]);
    }
}

#[test]
fn the_order_and_repetition_of_listed_domains_do_not_matter() {
    for listed in ["abc", "cba", "bbcaa"] {
        assert_eq!(zones(&zoned("aab", listed)), "acb", "{listed}");
    }
}

#[test]
fn the_newer_machine_speaks_for_a_shared_index() {
    let shared =
        zoned("abca", "abcd").machine(3, "/metadata/name", json!("new-2")).config(3, "/zone", json!("us-central1-d"));
    let created = |time| shared.clone().machine(3, "/metadata/creationTimestamp", json!(time));
    assert_eq!(zones(&created("2030-01-01T00:00:00Z")), "abdd");
    assert_eq!(zones(&created("2020-01-01T00:00:00Z")), "abcc");
}

#[test]
fn an_index_is_deleting_only_when_all_its_machines_are() {
    let deleting = |world: World| world.machine(0, "/metadata/deletionTimestamp", json!("2030-01-01T00:00:00Z"));
    assert_eq!(zones(&deleting(zoned("aab", "abc"))), "cab");
    assert_eq!(zones(&deleting(zoned("aaba", "abc").machine(3, "/metadata/name", json!("new-0")))), "aacb");
}

#[test]
fn there_are_as_many_slots_as_replicas_or_indexes() {
    assert_eq!(zones(&zoned("aab", "abc").set("/spec/replicas", json!(5))), "aab");
    assert_eq!(zones(&zoned("aabc", "abc")), "aabc");
}

#[test]
fn the_closing_brace_takes_part_in_sorting() {
    let listed = ["a", "b-1", "b-10"].map(|zone| json!({"zone": format!("us-central1-{zone}")}));
    let form = zoned("aaa", "a").set(&format!("{DOMAINS}/gcp"), json!(listed)).normal_form();
    assert_eq!(
        [form.text("/machines/1/desired/zone"), form.text("/machines/2/desired/zone")],
        ["us-central1-b-10", "us-central1-b-1"]
    );
}

#[test]
fn aws_extracts_one_form_of_the_subnet_and_injects_it_whole() {
    let listed =
        |subnet: Value| World::of("aws/sync/inactive").configs("/subnet", subnet).normal_form()["generated"].clone();
    let path = "/template/machines_v1beta1_machine_openshift_io/failureDomains/aws/0/subnet";
    let filters = json!([{"name": "n", "values": ["v"]}]);
    assert_eq!(listed(json!({"arn": "a", "filters": filters, "id": "i"})).at(path), &json!({"type": "ID", "id": "i"}));
    assert_eq!(
        listed(json!({"arn": "a", "filters": filters})).at(path),
        &json!({"type": "Filters", "filters": filters})
    );
    assert_eq!(listed(json!({"arn": "a"})).at(path), &json!({"type": "ARN", "arn": "a"}));
    assert!(World::of("aws/sync/active").template("/subnet", json!({"id": "overridden"})).is_steady());
}

#[test]
fn through_4_14_a_domains_blanks_overwrite_the_template() {
    let world = World::of("aws/domains/zone-only-subnet-in-template");
    assert!(desired(&world.clone().on("4.15")).has("/subnet"));
    assert!(!desired(&world.on("4.14")).has("/subnet"));
    let gcp = zoned("aaa", "a").set(&format!("{DOMAINS}/gcp"), json!([{}])).template("/zone", json!("us-central1-a"));
    assert!(gcp.is_steady());
    assert!(gcp.on("4.14").error().contains("`zone` must be in"));
}

#[test]
fn an_azure_domain_has_a_subnet_from_4_15() {
    let world = World::of("azure/domains/subnet-per-zone").template("/subnet", json!("shared"));
    assert!(world.clone().on("4.15").is_steady());
    assert_eq!(world.on("4.14").fields(), ["subnet"]);
}

#[test]
fn openstack_injects_a_volume_only_into_a_template_that_has_one() {
    let world = World::of("openstack/sync/inactive");
    assert_eq!(desired(&world).text("/rootVolume/availabilityZone"), "cinder-a");
    assert!(!desired(&world.template("/rootVolume", Value::Null)).has("/rootVolume"));
}

#[test]
fn an_openstack_volume_value_that_could_leak_is_undecided() {
    let world = World::of("openstack/sync/inactive").set(&format!("{DOMAINS}/openstack/1/rootVolume"), Value::Null);
    assert!(world.undecided().contains("only some failure domains set `rootVolume.availabilityZone`"));
    let filled = world
        .template("/rootVolume/availabilityZone", json!("cinder-b"))
        .template("/rootVolume/volumeType", json!("fast"));
    assert!(filled.is_steady());
}

#[test]
fn nutanix_takes_the_cluster_and_every_subnet_from_infrastructure() {
    let subnets = json!([{"type": "Name", "name": "one"}, {"type": "UUID", "uuid": "two"}]);
    let config = desired(
        &World::of("nutanix/sync/active")
            .infrastructure("/spec/platformSpec/nutanix/failureDomains/0/subnets", subnets),
    );
    assert_eq!(config["subnets"], json!([{"type": "name", "name": "one"}, {"type": "uuid", "uuid": "two"}]));
    assert_eq!([config.text("/failureDomain/name"), config.text("/cluster/type")], ["fd-a", "uuid"]);
}

#[test]
fn a_vsphere_machine_lies_in_the_entry_that_matches_its_workspace() {
    let is_placed = |world: World| world.normal_form().has("/generated");
    let pool = |pool: &str| vsphere().configs("/workspace/resourcePool", json!(pool));
    assert!(is_placed(pool("/dc1/host/./cluster-a/x/..//Resources/")));
    assert!(!is_placed(pool("/dc1/host/cluster-a//Resources").on("4.15")));
    for path in ["/workspace/folder", "/template", "/network/devices/0/networkName"] {
        assert!(is_placed(vsphere().configs(path, json!("other"))), "{path}");
    }
    for field in ["server", "datacenter", "datastore", "vmGroup", "resourcePool"] {
        assert!(!is_placed(vsphere().configs(&format!("/workspace/{field}"), json!("other"))), "{field}");
    }
    assert!(is_placed(vsphere().configs("/workspace/vmGroup", json!("other")).on("4.18")));
    assert!(!is_placed(vsphere().infrastructure("/spec/platformSpec/type", json!("None"))));
    let no_pool = vsphere().infrastructure(&format!("{TOPOLOGY}/resourcePool"), Value::Null);
    assert!(!is_placed(no_pool.clone()) && is_placed(no_pool.configs("/workspace/resourcePool", Value::Null)));
}

#[test]
fn a_vsphere_config_without_a_workspace_crashes_the_operator() {
    assert!(
        vsphere().config(1, "/workspace", Value::Null).error().contains("in master-1, a config with no `workspace`")
    );
}

#[test]
fn vsphere_rebuilds_the_workspace_and_template() {
    let written = vsphere().template("/workspace/vmGroup", json!("lost")).template("/template", json!("lost"));
    assert!(written.is_steady());
    let derived = written.clone().infrastructure(&format!("{TOPOLOGY}/resourcePool"), Value::Null);
    assert_eq!(desired(&derived).text("/workspace/resourcePool"), "/dc1/host/cluster-a/Resources");
    assert_eq!(desired(&derived.on("4.15")).text("/workspace/resourcePool"), "//dc1/host/cluster-a/resources");
    let given = written
        .infrastructure(&format!("{TOPOLOGY}/folder"), json!("/dc1/vm/own"))
        .infrastructure(&format!("{TOPOLOGY}/template"), json!("/dc1/vm/own/golden"));
    assert_eq!(
        [desired(&given).text("/workspace/folder"), desired(&given).text("/template")],
        ["/dc1/vm/own", "golden"]
    );
}

#[test]
fn vsphere_keeps_the_templates_devices_only_for_address_pools() {
    let devices = |world: &World| desired(world).at("/network/devices").clone();
    let two = vsphere().infrastructure(&format!("{TOPOLOGY}/networks"), json!(["a", "b"]));
    let pools = json!([{"name": "pool"}]);
    let plain = two.clone().template("/network/devices", json!([{}, {"addressesFromPools": pools}, {}]));
    assert_eq!(devices(&plain), json!([{"networkName": "a"}, {"networkName": "b"}]));
    let pooled = two.template("/network/devices", json!([{"addressesFromPools": pools}]));
    assert_eq!(devices(&pooled), json!([{"networkName": "a", "addressesFromPools": pools}, {"networkName": "b"}]));
    assert_eq!(devices(&pooled.on("4.15")), json!([{"networkName": "a"}]));
    let none = vsphere().infrastructure(&format!("{TOPOLOGY}/networks"), json!([]));
    assert_eq!(
        devices(&none.template("/network/devices", json!([{"networkName": "own"}]))),
        json!([{"networkName": "own"}])
    );
}

#[test]
fn a_nutanix_domain_that_infrastructure_lacks_is_no_domain() {
    let world = World::of("nutanix/sync/active");
    assert_eq!(world.clone().config(1, "/failureDomain/name", json!("gone")).differences(), ["1 failureDomain.name"]);
    assert!(world.infrastructure("/spec/platformSpec/nutanix", Value::Null).error().contains("crashes"));
}
