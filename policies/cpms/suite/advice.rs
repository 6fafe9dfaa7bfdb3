//! Following a finding's help must not start a rollout unannounced, or cost etcd its quorum.

use plimsoll_sdk::{Finding, Operation};

use crate::fixture::*;

fn resized(cluster: Fixture) -> Fixture {
    cluster.edit_template("/instanceType", json!("m6i.large"))
}

fn find(findings: Vec<Finding>, rule: &str) -> Finding {
    findings.into_iter().find(|finding| finding.rule == rule).unwrap()
}

#[test]
fn advice_to_activate_names_the_machines_that_would_go() {
    let inactive = Fixture::load("aws/sync/inactive");
    let help = |cluster: Fixture| cluster.finding("cpms/regenerated").help.concat();
    assert!(help(resized(inactive.clone())).ends_with("cannot be undone and replaces master-0, master-1 and master-2"));
    assert!(help(inactive.clone().edit_set("/spec/machineNamePrefix", json!("cp"))).ends_with("cannot be undone"));
    assert!(help(inactive.edit_template("/ami", Value::Null).on_release("4.20")).ends_with("may replace Machines"));
}

#[test]
fn no_finding_on_a_recorded_case_mentions_activation_without_a_warning() {
    let mut mentions = 0;
    for case in CASES.iter() {
        for finding in Fixture::from_case(case).inactive().on_release("4.19").judge().findings {
            for help in finding.help.iter().filter(|help| help.contains("activat") || help.contains("state: Active")) {
                assert!(help.contains("cannot be undone"), "{help}");
                mentions += 1;
            }
        }
    }
    assert!(mentions > 100, "only {mentions} lines were read");
}

#[test]
fn the_denial_of_the_generators_delete_does_not_advise_activation() {
    let cluster = Fixture::load("gcp/report/authoritative-api-defaulted").inactive().on_release("4.19");
    let outcome = cluster.scenario().admit(Operation::Delete, "", cpms_model::OPERATOR_USER, cluster.set.clone());
    assert!(outcome.findings[0].help[0].starts_with("nothing need be done; activation cannot be undone"));
}

#[test]
fn a_rollouts_first_advice_is_the_step_that_protects_the_machines() {
    let active = Fixture::load("aws/sync/active");
    for (finding, start) in [
        (resized(active.clone().inactive()).finding("cpms/rollout"), "activation cannot be undone"),
        (find(active.propose(resized).findings, "cpms/rollout"), "applying this set starts the rollout"),
        (resized(active.clone()).with_status(0).finding("cpms/rollout"), "to keep the operator from replacing"),
    ] {
        assert!(finding.help[0].starts_with(start) && finding.help[0].contains("OnDelete"), "{:?}", finding.help);
    }
}

#[test]
fn advice_that_sets_an_active_operator_going_follows_a_safeguard() {
    let refused = Fixture::load("gcp/sync/inactive").edit_everywhere("/disks/0/type", json!("pd-extreme"));
    for rule in ["cpms/operator-error", "cpms/refused"] {
        let help = refused.clone().active().finding(rule).help;
        assert!(help[0].contains("can start a rollout") && help[1].starts_with("correct the field"), "{help:?}");
        assert_eq!(refused.finding(rule).help.len(), 1);
    }
    let label = "/metadata/labels/machine.openshift.io~1cluster-api-machine-type";
    let blocked = Fixture::load("aws/sync/active").edit_machine(2, label, Value::Null);
    assert_eq!(blocked.finding("cpms/stuck").help.len(), 1);
    let help = resized(blocked).finding("cpms/stuck").help;
    assert!(help[0].starts_with("once this is cleared the operator replaces master-0 and master-1"), "{help:?}");
}

#[test]
fn advice_to_edit_a_failure_domain_says_that_it_replaces_machines() {
    let outcome = Fixture::load("vsphere/sync/active").propose(|new| new.edit_template("/template", json!("next")));
    assert!(find(outcome.findings, "cpms/overridden").help[0].contains("an edit there replaces Machines"));
}

#[test]
fn advice_to_delete_machines_or_the_set_says_what_is_at_stake() {
    let with_fourth = |name: &str| {
        let mut cluster = Fixture::load("aws/sync/inactive");
        cluster.machines.push(cluster.machines[0].clone());
        cluster.edit_machine(3, "/metadata/name", json!(name))
    };
    let on_delete = with_fourth("extra-0").active().edit_set("/spec/strategy/type", json!("OnDelete"));
    for finding in [
        with_fourth("extra-0").finding("cpms/unsettled"),
        with_fourth("extra-3").finding("cpms/unsettled"),
        with_fourth("extra-3").active().finding("cpms/stuck"),
        on_delete.finding("cpms/stuck"),
    ] {
        assert!(finding.help[0].contains("one at a time, and only while `oc get clusteroperator etcd` is healthy"));
    }
    let deactivated = Fixture::load("aws/sync/active").propose(Fixture::inactive);
    assert!(find(deactivated.findings, "cpms/refused").help[0].contains("`--cascade=foreground`"));
}

#[test]
fn a_fix_patches_stored_objects_before_the_proposed_set_that_would_start_the_rollout() {
    let stored = Fixture::load("vsphere/report/day-two-inactive").on_release("4.15");
    let outcome = stored.propose(|new| new.active().edit_template("/cloneMode", json!("fullClone")));
    let fix = find(outcome.findings, "cpms/rollout").fixes.remove(0);
    let kinds: Vec<_> = fix.patches.iter().map(|(target, _)| &*target.kind).collect();
    assert_eq!(kinds, ["Infrastructure", "ControlPlaneMachineSet"]);
    assert_eq!(
        fix.description,
        "before the set is applied, make `topology.template` in Infrastructure match the Machines; \
         then make `cloneMode` in the set match the Machines"
    );
}
