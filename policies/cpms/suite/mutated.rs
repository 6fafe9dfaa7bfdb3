//! Agreement with the operator on mutated clusters, and each kind of disagreement that those once showed.

use crate::fixture::*;

fn aws() -> Fixture {
    Fixture::load("aws/sync/active")
}

fn gcp() -> Fixture {
    Fixture::load("gcp/sync/inactive")
}

#[test]
fn every_case_gets_the_operators_verdict_or_is_undecided_if_that_depends_on_order() {
    let cases = read_json_lines("cpms-mutated.jsonl");
    let mut wrong = Vec::new();
    for case in &cases {
        let outcome = Fixture::from_case(case).on_release(case.text("/only")).judge();
        let reasons: String = outcome.undecided.iter().map(|(_, reason)| reason.as_str()).collect();
        let rollout = outcome.findings.iter().find(|finding| finding.rule == "cpms/rollout");
        let mut replaced = rollout.map_or(vec![], |finding| finding.data.items("/machines").to_vec());
        replaced.sort_by_key(Value::to_string);
        let has = |rule| outcome.rules().contains(&rule);
        let got = json!([replaced, has("cpms/operator-error"), has("cpms/regenerated")]);
        let upstream = &case["upstream"];
        let want = json!([upstream["replace"], upstream.has("/error"), upstream["generator_outdated"] == true]);

        let kind = case.text("/extra/kind");
        let is_right = if kind.starts_with("order-") || kind == "vsphere-pool-leak" {
            reasons.contains("order")
        } else if kind == "undecided-selector" && !reasons.is_empty() {
            reasons.contains("from one cluster")
        } else {
            // Some mutations also took a Machine out of the control plane.
            got == want && (reasons.is_empty() || reasons.contains("and the input only"))
        };
        if !is_right {
            wrong.push(format!("{}: got {got}, want {want}; {reasons}", case["name"]));
        }
    }
    assert!(cases.len() >= 139 && wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn through_4_20_a_gcp_data_disk_with_no_image_replaces_every_machine() {
    let cluster = gcp().edit_everywhere("/disks/1", json!({"sizeGb": 64, "type": "pd-ssd"}));
    for release in ["4.12", "4.16", "4.20"] {
        let finding = cluster.clone().on_release(release).finding("cpms/rollout");
        assert_eq!((finding.extent, finding.data.text("/differences/0/field")), (3, "disks[1].image"), "{release}");
        assert!(finding.notes.concat().contains("data disks too"), "{release}");
    }
    assert!(cluster.clone().on_release("4.21").judge().is_clean());
    assert!(Fixture { parameters: vec![], ..cluster }.undecided().contains("replaces Machines on 4.12 to 4.20"));
}

#[test]
fn an_empty_aws_secret_name_gets_a_default_from_4_19() {
    let cluster = aws().edit_everywhere("/userDataSecret", json!({}));
    assert!(cluster.clone().on_release("4.18").replaces_nothing());
    assert_eq!(cluster.on_release("4.19").differing_fields(), ["userDataSecret.name"]);
}

#[test]
fn a_number_must_fit_its_field() {
    let vsphere = Fixture::load("vsphere/sync/active");
    assert!(vsphere.clone().edit_everywhere("/diskGiB", json!(i32::MAX)).replaces_nothing());
    assert!(vsphere.clone().edit_everywhere("/memoryMiB", json!(1_i64 << 31)).replaces_nothing());
    assert!(vsphere.clone().edit_everywhere("/diskGiB", json!(1_i64 << 31)).operator_error().contains("32 bits"));
    for too_large in [json!(u64::MAX), json!(1e300)] {
        assert!(vsphere.clone().edit_everywhere("/memoryMiB", too_large).operator_error().contains("an integer"));
    }
}

#[test]
fn the_header_is_decoded_without_coercion() {
    for (path, value, expected) in [
        ("/apiVersion", json!(1), "a string"),
        ("/metadata/creationTimestamp", json!(5), "an RFC 3339 time"),
        ("/metadata/deletionTimestamp", json!("yesterday"), "an RFC 3339 time"),
        ("/metadata/ownerReferences", json!("me"), "a list"),
    ] {
        assert!(aws().edit_everywhere(path, value).operator_error().contains(expected), "{path}");
    }
    let same_instant = aws()
        .edit_template("/metadata/creationTimestamp", json!("2025-01-01T01:00:00+01:00"))
        .edit_configs("/metadata/creationTimestamp", json!("2025-01-01T00:00:00Z"));
    assert!(same_instant.replaces_nothing());

    let mut bare_metal = Fixture::load("aws/domains/none").edit_everywhere("/kind", json!("BareMetal"));
    bare_metal.policy = policy_cpms::policy;
    assert!(bare_metal.edit_everywhere("/apiVersion", json!(1)).operator_error().contains("a string"));
}

#[test]
fn keys_that_differ_only_in_case_are_merged() {
    let azure = Fixture::load("azure/sync/active").edit_configs("/tags", json!({"a": "1", "b": "2"}));
    let split = azure.edit_template("/Tags", json!({"a": "1", "b": "1"})).edit_template("/tags", json!({"b": "2"}));
    assert!(split.replaces_nothing());
    let region = aws().edit_template("/Placement", json!({"tenancy": "dedicated"}));
    assert_eq!(region.differing_fields(), ["placement.tenancy"]);
    assert!(aws().edit_template("/Tags", json!([{"name": "overwritten"}])).replaces_nothing());
}

#[test]
fn a_null_gcp_item_stays_null() {
    assert!(gcp().edit_template("/disks", json!([null])).operator_error().contains("`disks[0]` must be set"));
    let interface = gcp().edit_template("/networkInterfaces", json!([null]));
    assert!(interface.operator_error().contains("`networkInterfaces[0]` must be set"));

    let on_machine = gcp().edit_config(1, "/disks", json!([null]));
    assert!(on_machine.operator_error().contains("in master-1, a null disk crashes it"));
    assert_eq!(on_machine.on_release("4.20").differences(), ["1 disks[0]"]);
    let metadata = gcp().edit_template("/gcpMetadata", json!([null])).edit_configs("/gcpMetadata", json!([{}]));
    assert_eq!(metadata.differing_fields(), ["gcpMetadata[0]"]);
}

#[test]
fn the_generator_idles_when_a_machine_without_a_kind_sorts_first() {
    let is_regenerated = |case| {
        let cluster = Fixture::load(case).edit_config(0, "/kind", Value::Null);
        cluster.find("cpms/regenerated").is_some()
    };
    assert!(is_regenerated("aws/sync/inactive"));
    assert!(!is_regenerated("gcp/sync/inactive"));
}

#[test]
fn two_equally_new_machines_at_one_index_are_undecided_only_in_different_domains() {
    let mut twins = aws();
    twins.machines.push(twins.machines[0].clone());
    let twins =
        twins.edit_machine(3, "/metadata/name", json!("twin-0")).edit_machine(3, "/status/nodeRef/name", json!("twin"));
    assert_eq!(twins.undecided(), "");
    let apart = twins.edit_config(3, "/placement/availabilityZone", json!("us-east-1b"));
    assert!(apart.undecided().contains("share index 0"));
    assert_eq!(apart.edit_machine(3, "/metadata/creationTimestamp", json!("2030-01-01T00:00:00Z")).undecided(), "");
}

#[test]
fn free_text_is_never_a_mask() {
    for value in ["xxx", "xxxxxxxx", "<none>", "${HOSTNAME}", "{{ name }}", "REDACTED", "..."] {
        assert!(aws().edit_everywhere("/tags/1/value", json!(value)).judge().is_clean(), "{value}");
        let script = json!([{"key": "startup-script", "value": value}]);
        assert!(gcp().edit_everywhere("/gcpMetadata", script).judge().is_clean(), "{value}");
    }
    assert!(aws().edit_everywhere("/keyName", json!("xxx")).judge().is_clean());
}

#[test]
fn a_selector_that_misses_the_control_plane_is_a_finding() {
    let missed = aws().edit_set("/spec/selector/matchExpressions", json!([{"key": "spare", "operator": "Exists"}]));
    assert_eq!(missed.undecided(), "");
    assert_eq!(missed.finding("cpms/stuck").data["reason"], "UnmanagedNodes");
    let message = missed.inactive().finding("cpms/unsettled").message;
    assert!(message.ends_with("its selector misses master-0, master-1 and master-2"), "{message}");
}

#[test]
fn another_clusters_machines_are_undecided_and_not_asked_for_again() {
    let label = "/metadata/labels/machine.openshift.io~1cluster-api-cluster";
    let mixed = (0..3).fold(aws(), |cluster, index| cluster.edit_machine(index, label, json!("other")));
    let reason = mixed.undecided();
    assert!(reason.contains("from one cluster") && !reason.contains("oc get"), "{reason}");
    assert_eq!(mixed.judge().findings, []);
}
