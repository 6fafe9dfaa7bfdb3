//! When the generator replaces an Inactive set.

use crate::fixture::*;

fn aws() -> Fixture {
    Fixture::load("aws/sync/inactive")
}

fn changes(cluster: &Fixture) -> Vec<String> {
    let data = cluster.find("cpms/regenerated").map(|finding| finding.data).unwrap_or_default();
    data.items("/differences").iter().map(|found| found.text("/field").into()).collect()
}

fn generated(cluster: &Fixture, path: &str) -> Value {
    json!({"spec": cluster.normal_form()["generated"]}).at(path).clone()
}

#[test]
fn it_is_idle_unless_it_has_an_inactive_set_and_two_machines_on_its_platform() {
    let edited = aws().edit_template("/instanceType", json!("m6i.large"));
    assert_eq!(changes(&edited), ["instanceType"]);
    let mut one_machine = edited.clone();
    one_machine.machines.truncate(1);
    for idle in [
        edited.clone().active(),
        edited.clone().edit_set("/metadata/deletionTimestamp", json!("2030-01-01T00:00:00Z")),
        edited.edit_infrastructure("/status/platformStatus/type", json!("External")),
        one_machine,
        Fixture::load("gcp/generator/empty-taints").on_release("4.12"),
    ] {
        assert_eq!(changes(&idle), [""; 0]);
    }
}

#[test]
fn the_newest_machine_by_role_gives_the_template() {
    let size = |cluster: &Fixture| generated(cluster, &format!("{CONFIG}/instanceType"));
    let cluster = aws().edit_config(0, "/instanceType", json!("first")).edit_config(2, "/instanceType", json!("last"));
    assert_eq!(size(&cluster), "last");
    let newest = cluster
        .edit_machine(0, "/metadata/creationTimestamp", json!("2030-01-01T00:00:00Z"))
        .edit_machine(0, "/metadata/deletionTimestamp", json!("2030-01-02T00:00:00Z"))
        .edit_machine(0, "/metadata/labels/machine.openshift.io~1cluster-api-machine-role", json!("control-plane"))
        .edit_machine(0, "/metadata/labels/machine.openshift.io~1cluster-api-cluster", json!("other"));
    assert_eq!(size(&newest), "first");
    assert_eq!(generated(&newest, "/spec/selector/matchLabels/machine.openshift.io~1cluster-api-cluster"), "other");
}

#[test]
fn its_template_loses_unknown_keys_and_empty_lists() {
    let cluster = aws().edit_configs("/colour", json!("red")).edit_everywhere("/tags", json!([]));
    assert!(!generated(&cluster, CONFIG).has("/colour"));
    assert_eq!(changes(&cluster), ["tags"]);
}

#[test]
fn through_4_19_three_platforms_list_the_domains_of_machine_sets() {
    for (case, path, zone, is_listed) in [
        ("aws/sync/inactive", "/placement/availabilityZone", "us-east-1f", true),
        ("gcp/sync/inactive", "/zone", "us-central1-f", true),
        ("openstack/sync/inactive", "/availabilityZone", "nova-f", true),
        ("azure/sync/active", "/zone", "9", false),
    ] {
        let cluster = Fixture::load(case).inactive();
        let mut workers =
            json!({"apiVersion": "machine.openshift.io/v1beta1", "kind": "MachineSet", "metadata": {"name": "w"}});
        workers
            .put("/spec/template/spec", cluster.clone().edit_config(0, path, json!(zone)).machines[0]["spec"].clone());
        let cluster = cluster.with_object(workers);
        assert_eq!(changes(&cluster.clone().on_release("4.19")).len(), usize::from(is_listed), "{case}");
        assert_eq!(changes(&cluster.on_release("4.20")), [""; 0], "{case}");
    }
    let without_machine_sets =
        Fixture::load("aws/domains/fourth-added").inactive().on_release("4.19").finding("cpms/regenerated");
    assert!(without_machine_sets.notes.iter().any(|note| note.contains("oc get machinesets")));
}

#[test]
fn each_platform_lists_a_single_domain_in_its_own_way() {
    let listing = |case| generated(&Fixture::load(case), DOMAINS);
    assert_eq!(listing("aws/domains/none").items("/aws").len(), 1);
    assert_eq!(listing("gcp/domains/single").items("/gcp").len(), 1);
    assert_eq!(listing("azure/domains/availability-set"), json!({"platform": ""}));
    assert_eq!(listing("nutanix/domains/infrastructure-has-none"), json!({"platform": ""}));
    assert_eq!(listing("openstack/domains/default-zone"), Value::Null);
    assert_eq!(generated(&Fixture::load("azure/domains/none").on_release("4.14"), DOMAINS).items("/azure").len(), 1);
}

#[test]
fn when_it_fails_it_changes_nothing() {
    let openstack = Fixture::load("openstack/sync/inactive").edit_template("/flavor", json!("edited"));
    let unplaced =
        openstack.clone().edit_config(0, "/availabilityZone", Value::Null).edit_config(0, "/rootVolume", Value::Null);
    assert_eq!(changes(&openstack), ["flavor"]);
    assert_eq!(changes(&unplaced), [""; 0]);
    assert_eq!(changes(&openstack.edit_config(0, "/serverGroupName", json!("other"))), [""; 0]);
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
        assert_eq!(changes(&aws().edit_set(&path, value)), [field]);
    }
    assert!(!changes(&Fixture::load("vsphere/domains/reordered").inactive()).is_empty());
    assert_eq!(
        changes(&Fixture::load("azure/domains/availability-set").inactive().edit_set(DOMAINS, Value::Null)),
        ["failureDomains"]
    );
}

#[test]
fn the_crds_defaults_fill_a_manifest() {
    let cluster = aws()
        .edit_set("/spec/replicas", Value::Null)
        .edit_set("/spec/state", Value::Null)
        .edit_set("/spec/strategy", json!({}));
    assert!(cluster.judge().is_clean());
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
        let cluster =
            Fixture::load(case).inactive().edit_set(&format!("{TEMPLATE}/spec/authoritativeAPI"), json!("MachineAPI"));
        let data = cluster.clone().on_release("4.19.9").finding("cpms/recreate-loop").data;
        assert_eq!([data.text("/field"), data.text("/fixedIn")], ["authoritativeAPI", "4.20"]);
        assert!(
            cluster.clone().on_release("4.20").judge().is_clean() && cluster.on_release("4.18").judge().is_clean(),
            "{case}"
        );
    }
}

#[test]
fn a_set_that_is_not_outdated_may_still_replace_machines() {
    assert_eq!(aws().edit_config(0, "/instanceType", json!("m6i.large")).judge().rules(), ["cpms/rollout"]);
    let vsphere = Fixture::load("vsphere/sync/inactive");
    assert_eq!(vsphere.edit_configs("/workspace/folder", json!("/dc1/vm/own")).judge().rules(), ["cpms/rollout"]);
}

#[test]
fn a_successor_that_will_be_refused_is_announced() {
    let cluster = Fixture::load("azure/sync/active").inactive().edit_configs("/internalLoadBalancer", Value::Null);
    assert!(
        cluster
            .finding("cpms/regenerated")
            .notes
            .iter()
            .any(|note| note.contains("leaving none: `internalLoadBalancer`"))
    );
}
