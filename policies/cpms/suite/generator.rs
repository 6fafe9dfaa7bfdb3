//! When the generator replaces an Inactive set.

use crate::world::*;

fn aws() -> World {
    World::of("aws/sync/inactive")
}

fn changes(world: &World) -> Vec<String> {
    let data = world.find("cpms/regenerated").map(|finding| finding.data).unwrap_or_default();
    data.items("/differences").iter().map(|found| found.text("/field").into()).collect()
}

fn generated(world: &World, path: &str) -> Value {
    json!({"spec": world.normal_form()["generated"]}).at(path).clone()
}

#[test]
fn it_is_idle_unless_it_has_an_inactive_set_and_two_machines_on_its_platform() {
    let edited = aws().template("/instanceType", json!("m6i.large"));
    assert_eq!(changes(&edited), ["instanceType"]);
    let mut lonely = edited.clone();
    lonely.machines.truncate(1);
    for idle in [
        edited.clone().active(),
        edited.clone().set("/metadata/deletionTimestamp", json!("2030-01-01T00:00:00Z")),
        edited.infrastructure("/status/platformStatus/type", json!("External")),
        lonely,
        World::of("gcp/generator/empty-taints").on("4.12"),
    ] {
        assert_eq!(changes(&idle), [""; 0]);
    }
}

#[test]
fn the_newest_machine_by_role_gives_the_template() {
    let size = |world: &World| generated(world, &format!("{CONFIG}/instanceType"));
    let world = aws().config(0, "/instanceType", json!("first")).config(2, "/instanceType", json!("last"));
    assert_eq!(size(&world), "last");
    let newest = world
        .machine(0, "/metadata/creationTimestamp", json!("2030-01-01T00:00:00Z"))
        .machine(0, "/metadata/deletionTimestamp", json!("2030-01-02T00:00:00Z"))
        .machine(0, "/metadata/labels/machine.openshift.io~1cluster-api-machine-role", json!("control-plane"))
        .machine(0, "/metadata/labels/machine.openshift.io~1cluster-api-cluster", json!("other"));
    assert_eq!(size(&newest), "first");
    assert_eq!(generated(&newest, "/spec/selector/matchLabels/machine.openshift.io~1cluster-api-cluster"), "other");
}

#[test]
fn its_template_loses_unknown_keys_and_empty_lists() {
    let world = aws().configs("/colour", json!("red")).everywhere("/tags", json!([]));
    assert!(!generated(&world, CONFIG).has("/colour"));
    assert_eq!(changes(&world), ["tags"]);
}

#[test]
fn through_4_19_three_platforms_list_the_domains_of_machine_sets() {
    for (case, path, zone, is_listed) in [
        ("aws/sync/inactive", "/placement/availabilityZone", "us-east-1f", true),
        ("gcp/sync/inactive", "/zone", "us-central1-f", true),
        ("openstack/sync/inactive", "/availabilityZone", "nova-f", true),
        ("azure/sync/active", "/zone", "9", false),
    ] {
        let world = World::of(case).inactive();
        let mut workers =
            json!({"apiVersion": "machine.openshift.io/v1beta1", "kind": "MachineSet", "metadata": {"name": "w"}});
        workers.put("/spec/template/spec", world.clone().config(0, path, json!(zone)).machines[0]["spec"].clone());
        let world = world.with(workers);
        assert_eq!(changes(&world.clone().on("4.19")).len(), usize::from(is_listed), "{case}");
        assert_eq!(changes(&world.on("4.20")), [""; 0], "{case}");
    }
    let unsure = World::of("aws/domains/fourth-added").inactive().on("4.19").finding("cpms/regenerated");
    assert!(unsure.notes.iter().any(|note| note.contains("oc get machinesets")));
}

#[test]
fn each_platform_lists_a_single_domain_in_its_own_way() {
    let listing = |case| generated(&World::of(case), DOMAINS);
    assert_eq!(listing("aws/domains/none").items("/aws").len(), 1);
    assert_eq!(listing("gcp/domains/single").items("/gcp").len(), 1);
    assert_eq!(listing("azure/domains/availability-set"), json!({"platform": ""}));
    assert_eq!(listing("nutanix/domains/infrastructure-has-none"), json!({"platform": ""}));
    assert_eq!(listing("openstack/domains/default-zone"), Value::Null);
    assert_eq!(generated(&World::of("azure/domains/none").on("4.14"), DOMAINS).items("/azure").len(), 1);
}

#[test]
fn when_it_fails_it_changes_nothing() {
    let openstack = World::of("openstack/sync/inactive").template("/flavor", json!("edited"));
    let unplaced = openstack.clone().config(0, "/availabilityZone", Value::Null).config(0, "/rootVolume", Value::Null);
    assert_eq!(changes(&openstack), ["flavor"]);
    assert_eq!(changes(&unplaced), [""; 0]);
    assert_eq!(changes(&openstack.config(0, "/serverGroupName", json!("other"))), [""; 0]);
}

#[test]
fn the_rest_of_the_spec_is_compared_too() {
    let template = |path: &str| format!("{TEMPLATE}{path}");
    for (path, value, field) in [
        ("/spec/replicas".into(), json!(5), "replicas"),
        ("/spec/strategy/type".into(), json!("OnDelete"), "strategy.type"),
        ("/spec/machineNamePrefix".into(), json!("cp"), "machineNamePrefix"),
        ("/spec/selector/matchExpressions".into(), json!([]), "selector.matchExpressions"),
        (template("/metadata/annotations/a"), json!("b"), "metadata.annotations"),
        (template("/spec/taints"), json!([]), "spec.taints"),
        (template("/spec/lifecycleHooks/preDrain"), json!([{"name": "a"}]), "spec.lifecycleHooks.preDrain"),
    ] {
        assert_eq!(changes(&aws().set(&path, value)), [field]);
    }
    assert!(!changes(&World::of("vsphere/domains/reordered").inactive()).is_empty());
    assert_eq!(
        changes(&World::of("azure/domains/availability-set").inactive().set(DOMAINS, Value::Null)),
        ["failureDomains"]
    );
}

#[test]
fn the_crds_defaults_fill_a_manifest() {
    let world =
        aws().set("/spec/replicas", Value::Null).set("/spec/state", Value::Null).set("/spec/strategy", json!({}));
    assert!(world.judge().is_clean());
}

#[test]
fn only_4_19_loops_on_the_authoritative_api_and_on_every_platform() {
    for case in [
        "aws/sync/inactive",
        "azure/sync/active",
        "gcp/sync/inactive",
        "nutanix/sync/inactive",
        "openstack/sync/inactive",
        "vsphere/sync/inactive",
    ] {
        let world = World::of(case).inactive().set(&format!("{TEMPLATE}/spec/authoritativeAPI"), json!("MachineAPI"));
        let data = world.clone().on("4.19.9").finding("cpms/recreate-loop").data;
        assert_eq!([data.text("/field"), data.text("/fixedIn")], ["authoritativeAPI", "4.20"]);
        assert!(world.clone().on("4.20").judge().is_clean() && world.on("4.18").judge().is_clean(), "{case}");
    }
}

#[test]
fn a_set_that_is_not_outdated_may_still_replace_machines() {
    assert_eq!(aws().config(0, "/instanceType", json!("m6i.large")).judge().rules(), ["cpms/rollout"]);
    let vsphere = World::of("vsphere/sync/inactive");
    assert_eq!(vsphere.configs("/workspace/folder", json!("/dc1/vm/own")).judge().rules(), ["cpms/rollout"]);
}

#[test]
fn a_successor_that_will_be_refused_is_announced() {
    let world = World::of("azure/sync/active").inactive().configs("/internalLoadBalancer", Value::Null);
    assert!(
        world
            .finding("cpms/regenerated")
            .notes
            .iter()
            .any(|note| note.contains("leaving none: `internalLoadBalancer`"))
    );
}
