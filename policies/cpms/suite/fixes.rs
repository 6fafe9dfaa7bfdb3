//! Which object a fix patches.

use crate::fixture::*;

fn targets(cluster: &Fixture) -> Vec<String> {
    let fixes = cluster.finding("cpms/rollout").fixes;
    fixes.first().into_iter().flat_map(|fix| &fix.patches).map(|(target, _)| target.kind.clone()).collect()
}

fn keeping_machines(case: &str) -> Fixture {
    Fixture::load(case).with_parameter("keep-machines", "true")
}

#[test]
fn the_vsphere_report_is_fixed_by_one_field_of_infrastructure() {
    let fix =
        Fixture::load("vsphere/report/day-two-inactive").on_release("4.15").finding("cpms/rollout").fixes.remove(0);
    assert_eq!(fix.description, "make `topology.template` in Infrastructure match the Machines");
    let operation = json!({
        "op": "add",
        "path": "/spec/platformSpec/vsphere/failureDomains/0/topology/template",
        "value": "/dc1/vm/hazel-t5j7s/hazel-t5j7s-rhcos-generated-region-generated-zone",
    });
    let name = "/spec/platformSpec/vsphere/failureDomains/0/name";
    let guard = json!({"op": "test", "path": name, "value": "generated-failure-domain"});
    assert_eq!((fix.patches.len(), &fix.patches[0].1), (1, &json!([guard, operation])));
}

#[test]
fn the_set_comes_first_then_infrastructure_then_the_machines() {
    assert_eq!(targets(&Fixture::load("aws/cosmetic/iops-zero-vs-absent")), ["ControlPlaneMachineSet"]);
    assert_eq!(targets(&Fixture::load("vsphere/cosmetic/double-slash-in-infrastructure")), ["Infrastructure"]);
    assert_eq!(targets(&Fixture::load("aws/cosmetic/empty-list-everywhere")), ["Machine"; 3]);
    assert_eq!(targets(&Fixture::load("vsphere/cosmetic/short-datastore-on-machines")), ["Machine"; 3]);
    let both = Fixture::load("vsphere/cosmetic/double-slash-in-infrastructure")
        .edit_template("/cloneMode", json!("fullClone"));
    assert_eq!(targets(&both), ["ControlPlaneMachineSet", "Infrastructure"]);
}

#[test]
fn a_lone_differing_machine_is_patched_rather_than_everything_else() {
    let cluster =
        Fixture::load("gcp/sync/inactive").edit_config(0, "/apiVersion", json!("gcpprovider.openshift.io/v1beta1"));
    assert_eq!(targets(&cluster), ["Machine"]);
}

#[test]
fn a_real_change_is_undone_only_on_request() {
    for (case, target) in [
        ("aws/change/volume-size", "ControlPlaneMachineSet"),
        ("aws/change/tag-added", "ControlPlaneMachineSet"),
        ("aws/domains/unbalanced-aab", "ControlPlaneMachineSet"),
        ("azure/change/size-one-machine", "Machine"),
        ("nutanix/change/infrastructure-subnet", "Infrastructure"),
        ("vsphere/change/infrastructure-second-network", "Infrastructure"),
    ] {
        assert_eq!(targets(&Fixture::load(case)), [""; 0], "{case}");
        assert_eq!(targets(&keeping_machines(case)), [target], "{case}");
    }
}

#[test]
fn a_machines_placement_is_never_rewritten() {
    assert_eq!(targets(&keeping_machines("aws/domains/none-machines-spread")), [""; 0]);
}

#[test]
fn a_patch_uses_the_key_as_it_was_written() {
    let cluster = Fixture::load("vsphere/sync/active").edit_template("/CloneMode", json!("fullClone"));
    let fix = cluster.finding("cpms/rollout").fixes.remove(0);
    assert_eq!(fix.patches[0].1, json!([{"op": "remove", "path": format!("{CONFIG}/CloneMode")}]));
}

#[test]
fn halfway_through_a_rollout_no_step_makes_the_new_machine_outdated() {
    let path = "/dc1/vm/hazel-t5j7s/hazel-t5j7s-rhcos-generated-region-generated-zone";
    let halfway =
        Fixture::load("vsphere/report/day-two-inactive").on_release("4.15").edit_config(0, "/template", json!(path));
    assert_eq!(targets(&halfway), ["Infrastructure", "Machine"]);
    assert_eq!(targets(&halfway.active()), ["Machine"; 2]);
}

#[test]
fn a_fix_for_a_proposal_spares_the_machines_of_the_stored_active_set() {
    let outcome =
        Fixture::load("vsphere/sync/active").propose(|cluster| cluster.edit_template("/cloneMode", json!("fullClone")));
    let patches = outcome.findings[0].fixes.iter().flat_map(|fix| &fix.patches);
    assert_eq!(patches.map(|(target, _)| &*target.kind).collect::<Vec<_>>(), ["ControlPlaneMachineSet"]);
}
