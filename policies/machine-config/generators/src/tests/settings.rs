//! The Proxy, `nodes.config` and the APIServer.

use super::*;

fn likely<T: Generator>(minor: u32, old: Value, new: Value) -> Vec<Likely> {
    predict_on(minor, &[], &state().with::<T>("cluster", old), &state().with::<T>("cluster", new)).likely
}

#[test]
fn a_proxy_touches_every_pool_and_its_units_when_it_is_turned_on_or_off() {
    let on = |exceptions| json!({"httpProxy": "http://me:hunter2@proxy", "noProxy": exceptions});
    let edited = &likely::<Proxy>(23, on("a"), on("a,b"))[0];
    assert_eq!((edited.pools.len(), &*edited.files[0], edited.units), (3, "/etc/mco/proxy.env", false));
    assert!(likely::<Proxy>(23, json!({}), on("a"))[0].units && likely::<Proxy>(23, on("a"), json!({}))[0].units);
    assert_eq!(likely::<Proxy>(23, on("a,b"), on("b, a")), []);
    assert!(!format!("{edited:?}").contains("hunter2"));
    assert!(
        likely::<Proxy>(23, json!({}), json!({"trustedCA": {"name": "a"}}))[0].files[0].ends_with("user-ca-bundle.crt")
    );
}

#[test]
fn the_cgroup_mode_is_kernel_arguments_and_the_latency_profile_is_the_workers() {
    let v1 = json!({"cgroupMode": "v1"});
    assert!(!likely::<NodeConfig>(18, json!({}), v1.clone())[0].kernel_arguments.is_empty());
    assert_eq!(likely::<NodeConfig>(18, json!({}), json!({"cgroupMode": "v2"})), []);
    assert_eq!(predict_on(19, &[], &state(), &state().with::<NodeConfig>("cluster", v1)).refused.len(), 1);
    let slow = &likely::<NodeConfig>(23, json!({}), json!({"workerLatencyProfile": "LowUpdateSlowReaction"}))[0];
    assert_eq!((&*slow.pools, &*slow.files[0]), (&["worker".to_owned()][..], "/etc/kubernetes/kubelet.conf"));
}

#[test]
fn the_tls_profile_reaches_the_nodes_from_4_17() {
    let old = json!({"tlsSecurityProfile": {"type": "Old", "old": {}}});
    assert_eq!(likely::<ApiServer>(17, json!({}), old.clone())[0].files.len(), 2);
    assert_eq!(likely::<ApiServer>(16, json!({}), old), []);
}
