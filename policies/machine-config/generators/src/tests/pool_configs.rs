//! KubeletConfigs and ContainerRuntimeConfigs.

use super::*;

const KUBELET_CONF: &str = "/etc/kubernetes/kubelet.conf";

fn for_pool(pool: &str, mut spec: Value) -> Value {
    spec["machineConfigPoolSelector"] = json!({"matchLabels": {"pool": pool}});
    spec
}

fn kubelet(spec: Value) -> State {
    state().with::<KubeletConfig>("tune", for_pool("worker", spec))
}

fn runtime(settings: Value) -> State {
    state().with::<ContainerRuntimeConfig>("tune", for_pool("worker", json!({"containerRuntimeConfig": settings})))
}

/// A KubeletConfig that the operator has acted on.
fn settled(suffix: &str) -> State {
    let metadata = json!({
        "annotations": {"machineconfiguration.openshift.io/mc-name-suffix": suffix},
        "finalizers": ["99-worker-generated-kubelet"],
    });
    let spec = for_pool("worker", json!({"kubeletConfig": {"maxPods": 300}}));
    state().with_object::<KubeletConfig>("first", json!({"metadata": metadata, "spec": spec}))
}

#[test]
fn an_object_writes_one_config_for_each_pool_that_it_selects() {
    let everywhere = json!({"machineConfigPoolSelector": {"matchExpressions": [{"key": "pool", "operator": "NotIn", "values": ["master"]}]}});
    let prediction = creating(state().with::<KubeletConfig>("tune", everywhere));
    assert_eq!(names(&prediction), ["99-infra-generated-kubelet", "99-worker-generated-kubelet"]);
    assert_eq!(names(&creating(runtime(json!({"pidsLimit": 20})))), ["99-worker-generated-containerruntime"]);
    let nowhere = creating(state().with::<KubeletConfig>("tune", for_pool("gpu", json!({}))));
    assert!(nowhere.written.is_empty() && nowhere.ignored.len() == 1);
}

#[test]
fn a_later_object_takes_the_next_suffix_up_to_9_and_replaces_the_whole_file() {
    let second = |suffix| {
        let after = settled(suffix)
            .with::<KubeletConfig>("second", for_pool("worker", json!({"kubeletConfig": {"podsPerCore": 5}})));
        predict_on(23, &[], &settled(suffix), &after)
    };
    assert_eq!(names(&second("")), ["99-worker-generated-kubelet-1"]);
    assert_eq!(names(&second("8")), ["99-worker-generated-kubelet-9"]);
    assert_eq!(second("9").refused.len(), 1);
    let (_, text) = &files(&second(""))[0];
    assert!(text.contains("podsPerCore") && !text.contains("maxPods"), "{text}");
}

#[test]
fn a_deletion_removes_the_configs_in_the_finalizers() {
    let stored = creating(settled("")).written.remove(0).machine_config;
    let prediction = predict_on(23, &[&stored], &settled(""), &state());
    assert_eq!(prediction.deleted.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["99-worker-generated-kubelet"]);
    assert_eq!(predict_on(23, &[&stored], &settled(""), &settled("")), Prediction::default());
}

#[test]
fn each_setting_writes_its_own_files() {
    let sizing = "/etc/node-sizing-enabled.env";
    let drop_in = |field| format!("/etc/crio/crio.conf.d/01-ctrcfg-{field}");
    assert_eq!(paths(&creating(kubelet(json!({"kubeletConfig": {"maxPods": 300}})))), [KUBELET_CONF]);
    let logging = "/etc/systemd/system/kubelet.service.d/20-logging.conf";
    assert_eq!(paths(&creating(kubelet(json!({"logLevel": 4})))), [logging, KUBELET_CONF]);
    assert_eq!(paths(&creating(kubelet(json!({"autoSizingReserved": true})))), [sizing, KUBELET_CONF]);
    assert_eq!(
        paths(&creating(kubelet(json!({"kubeletConfig": {"systemReserved": {"cpu": "1"}}})))),
        [sizing, KUBELET_CONF]
    );
    let all = json!({"logLevel": "debug", "pidsLimit": 2048, "logSizeMax": "10Mi", "defaultRuntime": "crun"});
    assert_eq!(paths(&creating(runtime(all))), ["logLevel", "pidsLimit", "logSizeMax", "defaultRuntime"].map(drop_in));
    assert_eq!(paths(&creating(runtime(json!({"overlaySize": "8G"})))), ["/etc/containers/storage.conf"]);
}

#[test]
fn a_refused_object_writes_nothing_and_stalls_its_pools() {
    let setting = |settings| kubelet(json!({"kubeletConfig": settings}));
    let swap = [setting(json!({"failSwapOn": false})), setting(json!({"memorySwap": {"swapBehavior": "LimitedSwap"}}))];
    let always = [
        setting(json!({"cgroupDriver": "cgroupfs"})),
        setting(json!({"clusterDNS": ["10.0.0.1"]})),
        setting(json!({"clusterDomain": "corp"})),
        setting(json!({"featureGates": {"A": true}})),
        setting(json!({"staticPodPath": "/a"})),
        runtime(json!({"pidsLimit": 19})),
        runtime(json!({"logSizeMax": 1})),
        runtime(json!({"logSizeMax": "8Ki"})),
        runtime(json!({"logLevel": "loud"})),
        runtime(json!({"defaultRuntime": "kata"})),
    ];
    for after in always.iter().chain(&swap) {
        let prediction = predict_on(21, &[], &state(), after);
        assert!(prediction.written.is_empty() && prediction.refused[0].stalls == ["worker"], "{prediction:?}");
    }
    for after in swap.iter().chain(&[runtime(json!({"pidsLimit": 0})), runtime(json!({"logSizeMax": 8193}))]) {
        assert_eq!(predict_on(20, &[], &state(), after).refused, []);
    }
}
