use plimsoll_sdk::testing::Scenario;
use serde_json::{Value, json};

use super::fixtures::{McnWriter, early_status_findings, node, scenario};

#[test]
fn the_timeline_shows_status_moving_first() {
    let mut mcn = McnWriter::idle_on("a");
    let [finding] =
        &early_status_findings(&mut scenario(), [mcn.json(), mcn.start("b"), mcn.prepare("b"), mcn.spec("b")])[..]
    else {
        panic!("expected one finding");
    };
    assert_eq!(finding.message, "status moved to `b` while spec still named `a`");
    assert_eq!(finding.path.as_deref(), Some("/status/configVersion/desired"));
    assert_eq!(finding.data["certainty"], "proven");
    let steps: Vec<_> = finding.timeline.iter().map(|step| (&*step.when, &*step.what, step.at_fault)).collect();
    assert_eq!(
        steps,
        [
            ("generation 2", "spec names `a`", false),
            ("generation 2", "status moves to `b`", true),
            ("generation 2", "UpdatePrepared turns True", false),
            ("generation 3", "spec follows to `b`", false),
        ]
    );
}

#[test]
fn excerpts_with_no_generation_name_the_fault_as_likely() {
    let excerpt = |spec, desired, prepared| {
        json!({
            "apiVersion": "machineconfiguration.openshift.io/v1", "kind": "MachineConfigNode", "metadata": {"name": "w"},
            "spec": {"configVersion": {"desired": spec}},
            "status": {
                "conditions": [{"type": "UpdatePrepared", "status": prepared}],
                "configVersion": {"current": "a", "desired": desired},
            },
        })
    };
    let copies = [excerpt("a", "a", "False"), excerpt("a", "b", "False"), excerpt("b", "b", "True")];
    let findings = early_status_findings(scenario().excerpts(), copies.clone());
    assert_eq!((findings.len(), &findings[0].data["certainty"]), (1, &json!("likely")));

    let alone = scenario().excerpts().judge(copies[1].clone());
    assert!(!alone.rules().contains(&"mcn/status-ahead-of-spec") && alone.undecided.len() == 1);
}

#[test]
fn an_object_without_its_status_is_undecided_unless_it_is_a_manifest_or_its_node_is_joining() {
    let mut mcn = McnWriter::idle_on("a");
    let bare = mcn.set("/status", json!({}));
    for outcome in [scenario().excerpts().judge(bare.clone()), scenario().judge(bare)] {
        assert_eq!(outcome.undecided[0].0, Some("mcn/status-ahead-of-spec"));
        assert!(outcome.undecided[0].1.contains("oc get machineconfignode worker-0 -o yaml"));
    }
    assert!(scenario().judge(mcn.clone().set("/metadata/resourceVersion", Value::Null)).is_clean());
    assert!(scenario().judge(mcn.set("/spec/configVersion/desired", json!("not-yet-set"))).is_clean());
    assert!(!scenario().judge(mcn.set("/spec", json!({}))).is_clean());
}

#[test]
fn a_fault_that_repeats_with_no_write_to_spec_is_found_each_time() {
    let mut mcn = McnWriter::idle_on("a");
    let mut copies = vec![mcn.json()];
    for count in 1..=3 {
        copies.extend([mcn.start("b"), mcn.prepare("a"), mcn.start("b"), mcn.prepare("a"), mcn.finish("a")]);
        assert_eq!(early_status_findings(&mut scenario(), copies.clone()).len(), count);
    }
}

#[test]
fn writes_to_spec_that_the_first_copy_hides_excuse_as_many_targets() {
    let mut mcn = McnWriter::idle_on("a");
    mcn.spec("b");
    let copies = [mcn.spec("a"), mcn.start("b")];
    assert_eq!(early_status_findings(&mut scenario(), copies.clone()), []);
    assert_eq!(early_status_findings(&mut scenario(), copies.into_iter().chain([mcn.start("c")])).len(), 1);
}

#[test]
fn in_a_watch_that_starts_in_mid_update_the_node_tells_a_flap_from_the_fault() {
    let mut mcn = McnWriter::idle_on("a");
    mcn.spec("c");
    let copies = [mcn.prepare("c"), mcn.prepare("b")];
    let last_outcome = |scenario: &mut Scenario| {
        scenario.judge(copies[0].clone());
        scenario.judge(copies[1].clone())
    };
    assert!(last_outcome(scenario().given(node("a", "c"))).is_clean());
    assert_eq!(last_outcome(scenario().given(node("a", "b"))).findings[0].data["certainty"], "likely");
    let without_node = last_outcome(&mut scenario());
    assert!(without_node.findings.is_empty() && without_node.undecided[0].1.contains("`plimsoll watch`"));
    assert_eq!(early_status_findings(&mut scenario(), copies.into_iter().chain([mcn.spec("b")])).len(), 1);
}

#[test]
fn a_flapping_target_is_one_finding_and_a_repeated_fault_is_two() {
    let mut mcn = McnWriter::idle_on("a");
    let mut copies = vec![mcn.json(), mcn.start("b"), mcn.fail_validation(), mcn.start("b")];
    assert_eq!(early_status_findings(&mut scenario(), copies.clone()).len(), 1);
    copies.extend([mcn.spec("b"), mcn.finish("b"), mcn.spec("a"), mcn.start("a"), mcn.finish("a"), mcn.start("b")]);
    assert_eq!(early_status_findings(&mut scenario(), copies).len(), 2);
}

#[test]
fn a_rollback_before_the_daemons_first_write_is_sound() {
    let mut mcn = McnWriter::idle_on("a");
    assert_eq!(early_status_findings(&mut scenario(), [mcn.json(), mcn.spec("b"), mcn.spec("a"), mcn.start("b")]), []);
}

#[test]
fn a_value_missed_in_a_gap_may_reach_status_long_after() {
    let mut mcn = McnWriter::idle_on("a");
    let (first, _missed) = (mcn.json(), mcn.spec("b"));
    let copies = [first, mcn.spec("c"), mcn.start("b"), mcn.prepare("b")];
    assert_eq!(early_status_findings(&mut scenario(), copies.clone()), []);
    assert_eq!(early_status_findings(&mut scenario(), copies.into_iter().chain([mcn.start("d")])).len(), 1);
}

#[test]
fn a_gap_that_skips_no_generation_hides_nothing() {
    let mut scenario = scenario();
    let mut mcn = McnWriter::idle_on("a");
    scenario.judge(mcn.json());
    assert_eq!(early_status_findings(scenario.gap(), [mcn.prepare("b")])[0].data["certainty"], "proven");
}

#[test]
fn a_recreated_object_starts_afresh() {
    let mut mcn = McnWriter::idle_on("a");
    let first = mcn.json();
    mcn.set("/metadata/uid", json!("second"));
    mcn.spec("c");
    assert_eq!(early_status_findings(&mut scenario(), [first, mcn.prepare("b")]), []);
}

#[test]
fn a_guess_from_one_copy_yields_to_the_node_and_to_a_rollback() {
    let mut mcn = McnWriter::idle_on("a");
    let signature = mcn.start("b");
    assert_eq!(early_status_findings(&mut scenario(), [signature.clone()])[0].data["certainty"], "likely");
    assert_eq!(early_status_findings(scenario().given(node("a", "a")), [signature.clone()]), []);
    assert_eq!(early_status_findings(&mut scenario(), [signature, mcn.finish("a")]), []);
}

#[test]
fn three_names_that_a_rollback_explains_are_undecided_unless_the_node_shows_it() {
    let busy = McnWriter::idle_on("a").prepare("b");
    assert_eq!(scenario().given(node("a", "b")).judge(busy.clone()).undecided.len(), 1);
    assert!(scenario().given(node("a", "a")).judge(busy).is_clean());
}

#[test]
fn an_image_follows_the_same_order() {
    let with_image = |spec: Value, desired: &str| {
        let mut mcn = McnWriter::idle_on("a");
        mcn.set("/spec/configImage", json!({"desiredImage": spec}));
        mcn.set("/status/configImage", json!({"currentImage": "one", "desiredImage": desired}))
    };
    let found =
        early_status_findings(&mut scenario(), [with_image(json!("one"), "one"), with_image(json!("one"), "two")]);
    assert_eq!(found[0].path.as_deref(), Some("/status/configImage/desiredImage"));
    let sound = [with_image(json!("one"), "one"), with_image(json!("two"), "one"), with_image(json!("two"), "two")];
    assert_eq!(early_status_findings(&mut scenario(), sound), []);

    let plain = McnWriter::idle_on("a").json();
    assert_eq!(
        early_status_findings(&mut scenario(), [with_image(json!("one"), "one"), with_image(Value::Null, "one")]),
        []
    );
    assert_eq!(early_status_findings(&mut scenario(), [plain.clone(), with_image(Value::Null, "one")]), []);
    assert_eq!(early_status_findings(&mut scenario(), [plain, with_image(Value::Null, "two")]).len(), 1);
}

#[test]
fn status_before_validation_fires_once_on_a_sound_update() {
    let mut scenario = scenario();
    let mut mcn = McnWriter::idle_on("a");
    let copies = [mcn.json(), mcn.spec("b"), mcn.start("b"), mcn.fail_validation(), mcn.prepare("b"), mcn.finish("b")];
    let rules: Vec<_> = copies.into_iter().flat_map(|copy| scenario.judge(copy).rules()).collect();
    assert_eq!(rules, ["mcn/status-before-validation"]);

    let validated = [mcn.spec("c"), mcn.prepare("c"), mcn.finish("c")];
    assert!(validated.into_iter().all(|copy| scenario.judge(copy).is_clean()));
}
