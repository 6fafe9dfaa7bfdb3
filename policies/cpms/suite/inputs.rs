//! Missing, masked and partial input is never clean.

use plimsoll_sdk::Occasion;

use crate::fixture::*;

fn aws() -> Fixture {
    Fixture::load("aws/sync/active")
}

#[test]
fn missing_machines_are_undecided_unless_the_status_confirms_them() {
    let mut cluster = aws();
    cluster.machines.truncate(2);
    assert!(cluster.undecided().contains("only 2 Machines: add the output of `oc get machines"));
    assert!(cluster.clone().edit_set("/status", json!({"observedGeneration": 1, "replicas": 2})).judge().is_clean());
    assert!(
        cluster.clone().edit_set("/spec/selector/matchLabels/a", json!("b")).undecided().contains("matches no Machine")
    );
    cluster.machines.clear();
    assert!(cluster.undecided().contains("holds no Machine"));
}

#[test]
fn infrastructure_is_required_only_where_it_matters() {
    let without = |cluster: Fixture| cluster.edit_infrastructure("", Value::Null);
    for case in ["aws/sync/inactive", "azure/sync/active", "gcp/sync/inactive", "openstack/sync/inactive"] {
        assert!(without(Fixture::load(case)).judge().is_clean(), "{case}");
    }
    assert!(without(Fixture::load("vsphere/domains/none").active()).judge().is_clean());
    for cluster in [
        Fixture::load("vsphere/sync/active"),
        Fixture::load("nutanix/sync/active"),
        aws().edit_template("/placement", Value::Null),
    ] {
        assert!(without(cluster).undecided().contains("holds no Infrastructure"));
    }
    let manifest = Fixture::load("vsphere/sync/active").edit_infrastructure("/status", Value::Null);
    assert!(
        manifest
            .undecided()
            .contains("no `status.infrastructureName`: add the unedited output of `oc get infrastructure")
    );
}

#[test]
fn masks_are_undecided_even_when_they_are_equal() {
    for cluster in [
        aws().edit_configs("/placement/availabilityZone", json!("xxxxxxxxxx")),
        aws().edit_everywhere("/iamInstanceProfile/id", json!("<cluster-name>-profile")),
        aws().edit_template("/deviceIndex", json!("...")),
        Fixture::load("vsphere/sync/active").edit_infrastructure("/status/infrastructureName", json!("xxxxx-xxxxx")),
        Fixture::load("vsphere/sync/active")
            .edit_infrastructure("/status/infrastructureName", json!("xxxxxxxxxxxxxxxx-xxxxx")),
    ] {
        assert!(
            cluster.undecided().contains("masked or elided: add the unedited output of `oc get"),
            "{:#?}",
            cluster.judge()
        );
        assert_eq!(cluster.find("cpms/rollout"), None);
    }
}

#[test]
fn an_excerpt_or_a_set_with_no_template_is_undecided() {
    let cluster = aws();
    let outcome = cluster.scenario().excerpts().again(Occasion::Seen, &cluster.set);
    assert!(outcome.findings.is_empty() && outcome.undecided[0].1.contains("oc get controlplanemachineset"));
    let insights = Fixture { policy: policy_cpms::policy, ..aws().edit_set("/spec/template", Value::Null) };
    assert!(insights.undecided().contains("lacks its template"));
}

#[test]
fn a_set_with_no_provider_loaded_is_undecided() {
    let cluster = Fixture { policy: policy_cpms::policy, ..aws().edit_template("/instanceType", json!("m6i.large")) };
    assert!(cluster.undecided().contains("no loaded policy predicts a set for `AWS`"));
    assert!(cluster.undecided().contains("`mode: off`"));
    assert!(cluster.scenario().covered().again(Occasion::Seen, &cluster.set).is_clean());
}

#[test]
fn a_malformed_set_or_parameter_fails_by_name() {
    let failure = |cluster: Fixture| cluster.scenario().again(Occasion::Seen, &cluster.set).failure.unwrap();
    assert!(failure(aws().edit_set("/spec/replicas", json!("three"))).contains("`spec.replicas` must be an integer"));
    assert!(failure(aws().on_release("newest")).contains("`openshift-version` cannot be `newest`"));
}

#[test]
fn the_release_is_the_parameter_or_the_cluster_version_or_assumed() {
    let unknown = Fixture { parameters: vec![], ..Fixture::load("aws/change/ami").active() };
    assert_eq!(unknown.judge().rules(), ["cpms/release-assumed"]);
    let version = json!({
        "apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": {"name": "version"},
        "status": {"desired": {"version": "4.20.3"}},
    });
    assert_eq!(unknown.clone().with_object(version.clone()).judge().rules(), ["cpms/rollout"]);
    assert!(unknown.with_object(version).on_release("4.21").judge().is_clean());
    for (release, assumed) in [("4.11", "4.12"), ("4.23", "4.22"), ("5.0", "4.22")] {
        assert_eq!(aws().on_release(release).finding("cpms/release-assumed").data["assumed"], assumed);
    }
}

#[test]
fn on_a_newer_release_a_differing_unknown_key_is_undecided() {
    let newer = aws().on_release("4.23");
    assert_eq!(newer.clone().edit_everywhere("/novel", json!(1)).judge().rules(), ["cpms/release-assumed"]);
    assert_eq!(newer.clone().edit_everywhere("/novel", json!(1)).undecided(), "");
    assert!(newer.clone().edit_template("/novel", json!(1)).undecided().contains("`novel` differs"));
    assert!(newer.edit_config(2, "/novel", json!(1)).undecided().contains("master-2"));
}

#[test]
fn an_installers_manifests_are_judged_before_the_cluster_exists() {
    let mut cluster = Fixture::load("vsphere/sync/active").edit_set("/spec/strategy", json!({}));
    for object in [&mut cluster.set].into_iter().chain(&mut cluster.machines) {
        let metadata = object["metadata"].clone();
        object["metadata"] = json!({"name": metadata["name"], "labels": metadata["labels"], "creationTimestamp": null});
        object["status"] = json!({});
    }
    assert!(cluster.judge().is_clean());
    assert_eq!(cluster.edit_config(1, "/numCPUs", json!(8)).differences(), ["1 numCPUs"]);
}

#[test]
fn the_normal_form_shows_what_the_blanks_stand_for() {
    let cluster = Fixture::load("vsphere/cosmetic/double-slash-in-infrastructure");
    let (_, tables) = cluster.scenario().again(Occasion::Normalize, &cluster.set).normal_form.unwrap();
    assert_eq!((tables.len(), &*tables[0].title), (3, "hazel-t5j7s-master-0 (index 0, failure domain fd-a)"));
    assert!(
        tables[0]
            .rows
            .iter()
            .any(|row| row == &["network.devices[0].networkName", "segment-a", "segment-a", "infrastructure", ""])
    );
    let marked: Vec<_> = tables[0].marked.iter().map(|row| &tables[0].rows[*row as usize][0]).collect();
    assert_eq!(marked, ["workspace.resourcePool"]);
}

#[test]
fn a_verdict_that_rests_on_the_assumed_release_is_undecided() {
    let undecided_without_release = |cluster: Fixture| Fixture { parameters: vec![], ..cluster }.undecided();
    let image = Fixture::load("aws/change/ami").active();
    let reason = undecided_without_release(image.clone());
    assert!(
        ["on 4.12 to 4.20 (", "`ami.id`", "--openshift-version"].iter().all(|part| reason.contains(part)),
        "{reason}"
    );
    assert!(
        undecided_without_release(Fixture::load("vsphere/report/day-two-inactive")).contains("on 4.15 to 4.15.31 (")
    );
    let looping = Fixture::load("aws/sync/inactive").edit_set(cpms_model::Cpms::AUTHORITATIVE_API, json!("MachineAPI"));
    assert!(undecided_without_release(looping).contains("without end on 4.19:"));
    for settled in [image.with_status(3), aws(), aws().edit_template("/instanceType", json!("m6i.large"))] {
        assert_eq!(undecided_without_release(settled), "");
    }
}

#[test]
fn a_release_may_have_a_suffix() {
    let looping = Fixture::load("aws/sync/inactive").edit_set(cpms_model::Cpms::AUTHORITATIVE_API, json!("MachineAPI"));
    for release in ["4.19-rc.1", "4.19.0-rc.1", "v4.19+build", "4.19.0-0.nightly-2025-03-01-010203"] {
        assert_eq!(looping.clone().on_release(release).judge().rules(), ["cpms/recreate-loop"], "{release}");
    }
}
