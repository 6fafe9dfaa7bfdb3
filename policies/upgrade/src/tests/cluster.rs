use serde_json::{Value, json};

use super::fixtures::{at, condition, each, findings, olm, scenario};

pub fn version(release: &str, conditions: &[Value]) -> Value {
    json!({
        "apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": {"name": "version"},
        "status": {"desired": {"version": release}, "conditions": conditions},
    })
}

pub fn operator(name: &str, condition: Value) -> Value {
    json!({
        "apiVersion": "config.openshift.io/v1", "kind": "ClusterOperator", "metadata": {"name": name},
        "status": {"conditions": [condition]},
    })
}

fn capped(values: &[&str]) -> Value {
    let properties: Vec<_> =
        values.iter().map(|value| format!(r#"{{"type":"olm.maxOpenShiftVersion","value":{value}}}"#)).collect();
    let mut csv = olm("ClusterServiceVersion", "v1", json!({}), json!({"phase": "Succeeded"}));
    csv["metadata"]["annotations"] =
        json!({"operatorframework.io/properties": format!(r#"{{"properties":[{}]}}"#, properties.join(","))});
    csv
}

#[test]
fn each_blocker_is_reported_once_by_whichever_object_is_in_the_input() {
    let message = "Cluster should not be upgraded between minor versions for multiple reasons: A,B\n\
        * An administrator must acknowledge removed APIs\n\
        * Multiple cluster operators should not be upgraded between minor versions:\n\
        * Cluster operator etcd should not be upgraded between minor versions: Unsafe: no quorum\n\
        * Cluster operator dns should not be upgraded between minor versions: Odd: unmanaged";
    let objects = [
        version("4.18.3", &[condition("Upgradeable", "False", message)]),
        operator("etcd", condition("Upgradeable", "False", "no quorum")),
    ];
    let messages: Vec<_> = findings(&mut scenario(), &objects).into_iter().map(|finding| finding.message).collect();
    assert_eq!(
        messages,
        [
            "the cluster refuses the update to 4.19: An administrator must acknowledge removed APIs",
            "cluster operator `dns` blocks the update to 4.19: Odd: unmanaged",
            "cluster operator `etcd` blocks the update to 4.19: no quorum",
        ]
    );
    assert_eq!(findings(scenario().set("target", "4.18.9"), &objects), []);
    assert!(scenario().set("target", "soon").judge(objects[0].clone()).failure.unwrap().contains("`target` cannot be"));
}

#[test]
fn an_update_under_way_is_a_blocker_only_for_a_named_target() {
    let busy = [version("4.18.3", &[condition("Upgradeable", "False", "An update is already in progress and ...")])];
    assert_eq!(findings(&mut scenario(), &busy), []);
    assert_eq!(findings(scenario().set("target", "4.19"), &busy).len(), 1);
}

#[test]
fn overrides_block_patches_too_before_4_22() {
    for (release, blocks_patches) in [("4.21.5", true), ("4.22.0", false)] {
        let mut cluster = version(release, &[condition("Upgradeable", "False", "via cluster version overrides")]);
        cluster["spec"] = json!({"overrides": [{"kind": "Deployment", "name": "dns", "unmanaged": true}]});
        assert_eq!(each("blocksPatchUpdates", &mut scenario(), &[cluster.clone()]), json!([blocks_patches]));
        assert_eq!(findings(scenario().set("target", release), &[cluster]).len(), usize::from(blocks_patches));
    }
}

#[test]
fn a_degraded_operator_gets_time_where_there_is_a_clock_or_an_update() {
    let degraded = [operator("ingress", condition("Degraded", "True", "no routers"))];
    assert_eq!(each("blocksPatchUpdates", &mut scenario(), &degraded), json!([true]));
    assert_eq!((findings(&mut at(14), &degraded).len(), findings(&mut at(15), &degraded).len()), (0, 1));
    let updating = version("4.18.3", &[condition("Progressing", "True", "")]);
    assert_eq!(findings(at(5).given(updating.clone()), &degraded).len(), 1);
    assert_eq!(scenario().given(updating).judge(degraded[0].clone()).undecided.len(), 1);
}

#[test]
fn a_maximum_is_compared_with_the_target() {
    let blocks = |release: &str, values: &[&str]| {
        !findings(&mut scenario(), &[version(release, &[]), capped(values)]).is_empty()
    };
    assert!(blocks("4.18.3", &[r#""4.18""#]) && !blocks("4.18.3", &[r#""4.19""#]) && !blocks("4.18.3", &[]));
    assert!(!blocks("4.9.0", &["4.10"]), "an unquoted 4.10 is not 4.1");
    assert!(!blocks("4.22.0", &[r#""4.23""#]) && !blocks("4.22.0", &[r#""5.0""#]) && blocks("5.0.1", &[r#""4.23""#]));
    for invalid in [&[r#""""#][..], &[r#""4.30.1""#], &[r#""4.30.0-rc""#], &["null"], &["4.30", "4.30"]] {
        assert!(blocks("4.18.3", invalid), "{invalid:?}");
    }
    let far = [version("4.18.3", &[]), capped(&[r#""4.19""#])];
    assert_eq!(each("target", scenario().set("target", "4.20"), &far), json!(["4.20"]));
    assert!(findings(&mut scenario(), &far[1..])[0].notes[1].contains("4.22 is assumed"));
}

#[test]
fn a_release_may_have_a_suffix_after_its_minor_number() {
    let capped = [capped(&[r#""4.19""#])];
    assert_eq!(each("target", scenario().set("openshift-version", "4.19-rc.1"), &capped), json!(["4.20"]));
    assert_eq!(each("target", scenario().set("target", "4.21-ec.2"), &capped), json!(["4.21"]));
}

#[test]
fn the_advice_for_a_blocker_loses_nothing_without_a_warning() {
    let mut cluster = version("4.18.3", &[condition("Upgradeable", "False", "An administrator must acknowledge")]);
    cluster["spec"] = json!({"overrides": [{"kind": "Deployment", "name": "dns", "unmanaged": true}]});
    let found = findings(&mut scenario(), &[cluster, capped(&[r#""4.18""#])]);
    assert!(found[0].help[0].starts_with("once the manual changes to these objects may be lost"));
    assert!(found[1].help[0].contains("before you acknowledge"));
    assert!(!found[2].help[0].contains("uninstall"));
}
