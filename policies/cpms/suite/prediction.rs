//! The prediction for each Machine: which are judged, at which index, what aborts the pass, and how it is reported.

use plimsoll_sdk::Severity;

use crate::fixture::*;

fn aws() -> Fixture {
    Fixture::load("aws/sync/active")
}

fn indexes(cluster: &Fixture) -> Vec<i64> {
    cluster.normal_form().items("/machines").iter().map(|machine| machine.number("/index")).collect()
}

#[test]
fn the_selector_alone_picks_the_machines() {
    let changed = aws().edit_config(1, "/instanceType", json!("m6i.large"));
    assert_eq!(changed.clone().inactive().differences(), ["1 instanceType"]);
    assert_eq!(
        changed.clone().edit_machine(1, "/metadata/ownerReferences", Value::Null).differences(),
        ["1 instanceType"]
    );
    let deleting = changed.clone().edit_machine(1, "/metadata/deletionTimestamp", json!("2026-01-01T00:00:00Z"));
    assert_eq!(deleting.differences(), ["1 instanceType"]);

    let labelled = changed.clone().edit_machine(1, "/metadata/labels/retired", json!("yes"));
    for (operator, is_selected) in [("DoesNotExist", false), ("NotIn", false), ("In", true), ("Exists", true)] {
        let expressions = json!([{"key": "retired", "operator": operator, "values": ["yes"]}]);
        let cluster = labelled.clone().edit_set("/spec/selector/matchExpressions", expressions);
        assert_eq!(cluster.find("cpms/rollout").is_some(), is_selected, "{operator}");
    }
    assert_eq!(changed.edit_machine(1, "/metadata/namespace", json!("elsewhere")).find("cpms/rollout"), None);
}

#[test]
fn the_index_is_the_number_that_ends_the_name() {
    assert_eq!(indexes(&aws().edit_machine(2, "/metadata/name", json!("a-1-007"))), [0, 1, 7]);
}

#[test]
fn without_a_number_the_failure_domain_gives_the_index() {
    for name in ["master-b", "master-99999999999", "master-0x1"] {
        assert_eq!(indexes(&aws().edit_machine(1, "/metadata/name", json!(name))), [0, 1, 2], "{name}");
    }
    let unplaced = Fixture::load("aws/domains/none").edit_machine(1, "/metadata/name", json!("master-b"));
    assert!(unplaced.operator_error().contains("master-b has no index"));
}

#[test]
fn an_unnumbered_machines_blanks_come_from_the_template() {
    let cluster = Fixture::load("azure/sync/active").edit_machine(1, "/metadata/name", json!("master-b"));
    assert_eq!(cluster.edit_config(1, "/subnet", Value::Null).differences(), ["1 subnet"]);
}

#[test]
fn nothing_outside_the_config_is_compared() {
    let cluster = aws()
        .edit_set(&format!("{TEMPLATE}/metadata/labels/tier"), json!("gold"))
        .edit_set(&format!("{TEMPLATE}/metadata/annotations/note"), json!("hello"))
        .edit_set(&format!("{TEMPLATE}/spec/taints"), json!([{"key": "a", "effect": "NoSchedule"}]))
        .edit_set(&format!("{TEMPLATE}/spec/lifecycleHooks/preDrain"), json!([{"name": "a", "owner": "b"}]))
        .edit_set(&format!("{TEMPLATE}/spec/authoritativeAPI"), json!("ClusterAPI"))
        .edit_set("/spec/machineNamePrefix", json!("new"));
    assert!(cluster.judge().is_clean());
}

#[test]
fn an_error_on_one_machine_stops_all_replacement() {
    let changed = aws().edit_template("/instanceType", json!("m6i.large"));
    assert!(
        changed
            .clone()
            .edit_config(2, "", Value::Null)
            .operator_error()
            .contains("in master-2, `providerSpec.value` is missing")
    );
    assert!(changed.clone().edit_config(2, "/tags", json!("a")).operator_error().contains("`tags` must be a list"));
    assert!(
        changed
            .edit_config(2, "/kind", json!("GCPMachineProviderSpec"))
            .operator_error()
            .contains("`GCPMachineProviderSpec`")
    );
    assert!(aws().edit_template("", Value::Null).operator_error().contains("in the template"));
}

#[test]
fn a_refused_dry_run_stops_the_pass() {
    for (case, path, value) in [
        ("aws/sync/active", "/ami/id", Value::Null),
        ("aws/sync/active", "/placement/tenancy", json!("shared")),
        ("aws/sync/active", "/placementGroupPartition", json!(2)),
        ("azure/sync/active", "/vnet", Value::Null),
        ("azure/sync/active", "/osDisk/diskSizeGB", json!(0)),
        ("azure/sync/active", "/dataDisks", json!([{"nameSuffix": "etcd", "diskSizeGB": 64}])),
        ("gcp/sync/inactive", "/userDataSecret", json!({})),
        ("vsphere/sync/active", "/dataDisks", json!([{"name": "etcd", "diskSizeGiB": 10}])),
        ("vsphere/sync/active", "/tagIDs", json!(["production"])),
        ("gcp/sync/inactive", "/disks/0/sizeGb", json!(8)),
        ("gcp/sync/inactive", "/region", json!("europe-west1")),
        ("nutanix/sync/active", "/image/name", Value::Null),
        ("vsphere/domains/none", "/template", json!("")),
        ("vsphere/domains/none", "/workspace/folder", json!("relative")),
    ] {
        assert!(
            Fixture::load(case).edit_template(path, value).operator_error().contains("the Machine API refuses"),
            "{case} {path}"
        );
    }
}

#[test]
fn failure_domains_need_a_platform_that_has_them() {
    assert!(
        Fixture::load("nutanix/sync/active")
            .on_release("4.14")
            .operator_error()
            .contains("4.14 has no failure domains on `Nutanix`")
    );
    let mut power = aws().edit_everywhere("/kind", json!("PowerVSMachineProviderConfig"));
    power.policy = policy_cpms::policy;
    assert!(
        power
            .edit_set(DOMAINS, json!({"platform": "PowerVS"}))
            .operator_error()
            .contains("no failure domains on `PowerVS`")
    );
    assert!(aws().edit_set(DOMAINS, json!({"platform": "AWS"})).operator_error().contains("lists no domain"));
}

#[test]
fn a_finding_says_what_goes_and_why() {
    let finding = Fixture::load("vsphere/report/day-two-inactive").on_release("4.15").finding("cpms/rollout");
    assert!(
        finding.message.starts_with("activating this set replaces master-0, master-1 and master-2, because `template`")
    );
    assert_eq!((finding.path, finding.extent, finding.tables.len()), (Some(format!("{CONFIG}/template")), 3, 3));
    assert_eq!(finding.related[0].label, "has no `template`, so the operator derives one");
    assert_eq!(
        finding.data["differences"][0],
        json!({
            "machine": "hazel-t5j7s-master-0", "index": 0, "field": "template",
            "origin": "infrastructure", "class": "cosmetic",
            "desired": "/dc1/vm/hazel-t5j7s/hazel-t5j7s-rhcos-generated-region-generated-zone",
            "actual": "hazel-t5j7s-rhcos-generated-region-generated-zone",
        })
    );
}

#[test]
fn machines_go_by_ascending_index_unless_on_delete() {
    let cluster =
        aws().edit_template("/instanceType", json!("m6i.large")).edit_machine(0, "/metadata/name", json!("a-10"));
    let finding = cluster.finding("cpms/rollout");
    assert_eq!(finding.data["machines"], json!(["alder-7xk2p-master-1", "alder-7xk2p-master-2", "a-10"]));
    let waiting = cluster.edit_set("/spec/strategy/type", json!("OnDelete")).finding("cpms/rollout");
    assert!(waiting.message.contains("for replacement") && waiting.notes[0].contains("until you delete it"));
}

#[test]
fn only_a_stored_real_change_to_an_active_set_is_a_mere_warning() {
    let severity = |cluster: Fixture| cluster.finding("cpms/rollout").severity;
    let real = aws().edit_template("/instanceType", json!("m6i.large")).with_status(0);
    assert_eq!(severity(real.clone()), Severity::Warning);
    assert_eq!(severity(real.clone().inactive()), Severity::Error);
    assert_eq!(severity(real.edit_set("/metadata/resourceVersion", Value::Null)), Severity::Error);
    assert_eq!(
        severity(aws().edit_config(0, "/apiVersion", json!("awsproviderconfig.openshift.io/v1beta1"))),
        Severity::Error
    );
    let moved = Fixture::load("vsphere/change/infrastructure-network").active().with_status(0);
    assert_eq!(severity(moved.clone()), Severity::Warning);
    assert_eq!(severity(moved.edit_infrastructure("/metadata/resourceVersion", Value::Null)), Severity::Error);
}

#[test]
fn differences_have_a_class_and_an_origin() {
    for (case, class, origin) in [
        ("aws/change/volume-size", "real", "template"),
        ("aws/cosmetic/empty-list-everywhere", "cosmetic", "template"),
        ("aws/cosmetic/iops-zero-vs-absent", "cosmetic", "template"),
        ("aws/cosmetic/public-ip-false", "real", "template"),
        ("aws/domains/unbalanced-aab", "rebalance", "failure-domain"),
        ("azure/change/subnet", "real", "template"),
        ("azure/cosmetic/security-profile-empty-vs-absent", "cosmetic", "template"),
        ("gcp/cosmetic/api-version-spelling", "cosmetic", "template"),
        ("gcp/cosmetic/explicit-cloud-default", "cosmetic", "template"),
        ("gcp/defaults/user-data-secret-omitted", "real", "default"),
        ("nutanix/change/infrastructure-subnet", "real", "infrastructure"),
        ("vsphere/cosmetic/double-slash-in-infrastructure", "cosmetic", "infrastructure"),
        ("vsphere/cosmetic/short-datastore-on-machines", "cosmetic", "infrastructure"),
        ("vsphere/domains/one-removed", "rebalance", "infrastructure"),
    ] {
        let data = Fixture::load(case).finding("cpms/rollout").data;
        assert_eq!([data.text("/differences/0/class"), data.text("/differences/0/origin")], [class, origin], "{case}");
    }
}

#[test]
fn an_empty_value_that_changes_the_vm_is_real() {
    for (case, path, value) in [
        ("aws/sync/active", "/spotMarketOptions", json!({})),
        ("aws/sync/active", "/blockDevices/1", json!({})),
        ("aws/sync/active", "/blockDevices/0/ebs/deleteOnTermination", json!(false)),
        ("azure/sync/active", "/natRule", json!(0)),
        ("openstack/sync/inactive", "/ports", json!([{}])),
        ("openstack/sync/inactive", "/serverMetadata/flag", json!("")),
    ] {
        let data = Fixture::load(case).edit_template(path, value).finding("cpms/rollout").data;
        assert_eq!(data.text("/differences/0/class"), "real", "{path}");
    }
}

#[test]
fn the_operators_own_count_is_a_check() {
    let status = |ready, updated| {
        json!({
            "observedGeneration": 1,
            "replicas": 3,
            "readyReplicas": ready,
            "updatedReplicas": updated,
        })
    };
    let disagrees = |cluster: Fixture| cluster.find("cpms/status-disagrees").is_some();
    assert!(disagrees(aws().edit_set("/status", status(3, 0))));
    assert!(disagrees(aws().edit_set("/status", status(3, 3)).edit_template("/instanceType", json!("m6i.large"))));
    assert!(!disagrees(aws().edit_set("/status", status(3, 3))));
    assert!(!disagrees(aws().edit_set("/status", status(2, 2))));
    assert!(!disagrees(aws().edit_set("/status", status(3, 0)).edit_set("/metadata/generation", json!(2))));
    assert!(!disagrees(
        aws().edit_set("/status", status(3, 0)).edit_infrastructure("/metadata/resourceVersion", Value::Null)
    ));
}
