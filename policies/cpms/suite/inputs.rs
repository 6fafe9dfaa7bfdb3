//! Missing, masked and partial input is never clean.

use plimsoll_sdk::Occasion;

use crate::world::*;

fn aws() -> World {
    World::of("aws/sync/active")
}

#[test]
fn missing_machines_are_undecided_unless_the_status_vouches() {
    let mut world = aws();
    world.machines.truncate(2);
    assert!(world.undecided().contains("only 2 Machines: add the output of `oc get machines"));
    assert!(world.clone().set("/status", json!({"observedGeneration": 1, "replicas": 2})).judge().is_clean());
    assert!(world.clone().set("/spec/selector/matchLabels/a", json!("b")).undecided().contains("matches no Machine"));
    world.machines.clear();
    assert!(world.undecided().contains("Machine is unknown"));
}

#[test]
fn infrastructure_is_demanded_only_where_it_matters() {
    let without = |world: World| world.infrastructure("", Value::Null);
    for case in ["aws/sync/inactive", "azure/sync/active", "gcp/sync/inactive", "openstack/sync/inactive"] {
        assert!(without(World::of(case)).judge().is_clean(), "{case}");
    }
    assert!(without(World::of("vsphere/domains/none").active()).judge().is_clean());
    for world in
        [World::of("vsphere/sync/active"), World::of("nutanix/sync/active"), aws().template("/placement", Value::Null)]
    {
        assert!(without(world).undecided().contains("Infrastructure is unknown"));
    }
    let manifest = World::of("vsphere/sync/active").infrastructure("/status", Value::Null);
    assert!(
        manifest
            .undecided()
            .contains("no `status.infrastructureName`: add the unedited output of `oc get infrastructure")
    );
}

#[test]
fn masks_are_undecided_even_when_they_are_equal() {
    for world in [
        aws().configs("/placement/availabilityZone", json!("xxxxxxxxxx")),
        aws().everywhere("/iamInstanceProfile/id", json!("<cluster-name>-profile")),
        aws().template("/deviceIndex", json!("...")),
        World::of("vsphere/sync/active").infrastructure("/status/infrastructureName", json!("xxxxx-xxxxx")),
        World::of("vsphere/sync/active").infrastructure("/status/infrastructureName", json!("xxxxxxxxxxxxxxxx-xxxxx")),
    ] {
        assert!(
            world.undecided().contains("masked or elided: add the unedited output of `oc get"),
            "{:#?}",
            world.judge()
        );
        assert_eq!(world.find("cpms/rollout"), None);
    }
}

#[test]
fn an_excerpt_or_a_set_with_no_template_is_undecided() {
    let world = aws();
    let outcome = world.scenario().excerpts().again(Occasion::Seen, &world.set);
    assert!(outcome.findings.is_empty() && outcome.undecided[0].1.contains("oc get controlplanemachineset"));
    let insights = World { policy: policy_cpms::policy, ..aws().set("/spec/template", Value::Null) };
    assert!(insights.undecided().contains("lacks its template"));
}

#[test]
fn a_set_with_no_provider_loaded_is_undecided() {
    let world = World { policy: policy_cpms::policy, ..aws().template("/instanceType", json!("m6i.large")) };
    assert!(world.undecided().contains("no loaded policy predicts a set for `AWS`"));
    assert!(world.undecided().contains("`mode: off`"));
    assert!(world.scenario().covered().again(Occasion::Seen, &world.set).is_clean());
}

#[test]
fn a_malformed_set_or_parameter_fails_by_name() {
    let failure = |world: World| world.scenario().again(Occasion::Seen, &world.set).failure.unwrap();
    assert!(failure(aws().set("/spec/replicas", json!("three"))).contains("`spec.replicas` must be an integer"));
    assert!(failure(aws().on("newest")).contains("`openshift-version` cannot be `newest`"));
}

#[test]
fn the_release_is_the_parameter_or_the_cluster_version_or_assumed() {
    let unknown = World { parameters: vec![], ..World::of("aws/change/ami").active() };
    assert_eq!(unknown.judge().rules(), ["cpms/release-assumed"]);
    let version = json!({
        "apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": {"name": "version"},
        "status": {"desired": {"version": "4.20.3"}},
    });
    assert_eq!(unknown.clone().with(version.clone()).judge().rules(), ["cpms/rollout"]);
    assert!(unknown.with(version).on("4.21").judge().is_clean());
    for (release, assumed) in [("4.11", "4.12"), ("4.23", "4.22"), ("5.0", "4.22")] {
        assert_eq!(aws().on(release).finding("cpms/release-assumed").data["assumed"], assumed);
    }
}

#[test]
fn on_a_newer_release_a_differing_unknown_key_is_undecided() {
    let newer = aws().on("4.23");
    assert_eq!(newer.clone().everywhere("/novel", json!(1)).judge().rules(), ["cpms/release-assumed"]);
    assert_eq!(newer.clone().everywhere("/novel", json!(1)).undecided(), "");
    assert!(newer.clone().template("/novel", json!(1)).undecided().contains("`novel` differs"));
    assert!(newer.config(2, "/novel", json!(1)).undecided().contains("master-2"));
}

#[test]
fn an_installers_manifests_are_judged_before_the_cluster_exists() {
    let mut world = World::of("vsphere/sync/active").set("/spec/strategy", json!({}));
    for object in [&mut world.set].into_iter().chain(&mut world.machines) {
        let metadata = object["metadata"].clone();
        object["metadata"] = json!({"name": metadata["name"], "labels": metadata["labels"], "creationTimestamp": null});
        object["status"] = json!({});
    }
    assert!(world.judge().is_clean());
    assert_eq!(world.config(1, "/numCPUs", json!(8)).differences(), ["1 numCPUs"]);
}

#[test]
fn the_normal_form_shows_what_the_blanks_stand_for() {
    let world = World::of("vsphere/cosmetic/double-slash-in-infrastructure");
    let (_, tables) = world.scenario().again(Occasion::Normalize, &world.set).normal_form.unwrap();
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
    let doubt = |world: World| World { parameters: vec![], ..world }.undecided();
    let image = World::of("aws/change/ami").active();
    let reason = doubt(image.clone());
    assert!(
        ["on 4.12 to 4.20 (", "`ami.id`", "--openshift-version"].iter().all(|part| reason.contains(part)),
        "{reason}"
    );
    assert!(doubt(World::of("vsphere/report/day-two-inactive")).contains("on 4.15 to 4.15.31 ("));
    let looping = World::of("aws/sync/inactive").set(cpms_model::Set::AUTHORITATIVE_API, json!("MachineAPI"));
    assert!(doubt(looping).contains("without end on 4.19:"));
    for settled in [image.counted(3), aws(), aws().template("/instanceType", json!("m6i.large"))] {
        assert_eq!(doubt(settled), "");
    }
}
