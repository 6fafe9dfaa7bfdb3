use plimsoll_sdk::testing::Scenario;
use serde_json::{Value, json};

use super::fixtures::{at_revision, gate, old, pending, time};

#[test]
fn it_says_by_whom_since_when_what_waits_and_how_to_open_it() {
    let outcome = Scenario::new(crate::policy()).given(old()).given(pending()).judge(gate(2, "False", 10));
    let [finding] = &outcome.findings[..] else { panic!("expected one finding") };
    assert_eq!(finding.message, "`v2` must wait to replace `v1` while the operator says Upgradeable=False: migrating");
    assert_eq!(finding.path.as_deref(), Some("/spec/conditions/0/status"));
    assert_eq!((&finding.data["since"], &finding.data["waiting"]), (&json!(time(10)), &json!(["v2"])));
    assert!(finding.help[0].contains("oc patch operatorcondition v1 -n ledger --type=merge -p '{"));
}

#[test]
fn it_needs_no_csvs() {
    let closed = Scenario::new(crate::policy()).judge(gate(2, "False", 10));
    assert_eq!((closed.rules(), closed.undecided), (vec!["olm/gate-closed"], vec![]));
    assert!(Scenario::new(crate::policy()).judge(gate(2, "True", 10)).is_clean());
}

#[test]
fn an_override_is_advised_only_for_a_waiting_upgrade_and_with_its_risk() {
    let help = |scenario: &mut Scenario, gate| scenario.judge(gate).findings.remove(0).help;
    let scenario = || Scenario::new(crate::policy());
    assert!(help(scenario().given(old()), gate(2, "False", 10)).is_empty());

    let mut overridden = gate(2, "True", 10);
    overridden["spec"]["overrides"] = json!([{"type": "Upgradeable", "status": "False"}]);
    let mut outdated = gate(2, "True", 10);
    outdated["metadata"]["generation"] = json!(3);
    for gate in [gate(2, "False", 10), overridden, outdated] {
        assert!(help(scenario().given(pending()), gate)[0].contains("OLM does not roll back"));
    }
}

#[test]
fn the_advised_patch_keeps_other_overrides() {
    let mut closed = gate(2, "False", 10);
    closed["spec"]["overrides"] = json!([{"type": "Other", "status": "True"}]);
    let outcome = Scenario::new(crate::policy()).judge(closed);
    assert!(outcome.findings[0].help[0].contains(r#"--type=json -p '[{"op":"add","path":"/spec/overrides/-""#));
}

#[test]
fn a_stored_object_without_the_status_that_decides_is_undecided() {
    let without_status = |mut object: Value| {
        object.as_object_mut().unwrap().remove("status");
        object
    };
    let judge = |object| Scenario::new(crate::policy()).judge(object);
    for (object, command) in [
        (gate(2, "True", 10), "`oc get operatorcondition v1 -n ledger -o yaml`"),
        (old(), "`oc get clusterserviceversion v1 -n ledger -o yaml`"),
    ] {
        assert!(judge(without_status(object.clone())).is_clean(), "a manifest has no status");
        assert!(judge(at_revision(7, without_status(object))).undecided[0].1.contains(command));
    }
    // Most operators never write a condition, and OLM then writes no status.
    let mut unused = at_revision(7, without_status(gate(1, "True", 10)));
    unused["spec"] = json!({});
    assert!(judge(unused).is_clean());
}
