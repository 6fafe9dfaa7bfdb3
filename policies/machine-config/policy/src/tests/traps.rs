//! Changes that are accepted, and do something else than was meant.

use plimsoll_sdk::Severity;

use super::fixtures::*;

#[test]
fn a_decimal_mode_is_a_warning_where_it_is_not_refused() {
    let decimal = config("99-a", "worker", files([set(file("/a", "a"), "/mode", 644)]));
    let outcome = cluster([]).propose(decimal.clone()).survey();
    assert_eq!(outcome.rules(), ["pool/rollout", "machineconfig/decimal-mode"]);
    assert_eq!(outcome.findings[1].help, ["write `mode: 420`"]);
    assert_eq!(only(cluster([version("4.23.0")]).propose(decimal).survey()).rule, "pool/refused");
}

#[test]
fn a_config_that_no_pool_selects_or_that_ignition_drops_has_no_effect() {
    assert_eq!(only(cluster([]).propose(chrony("wroker")).survey()).data["cause"], "unselected");
    let unlabelled = set(chrony("worker"), "/metadata/labels", json!({}));
    assert_eq!(only(scenario([unlabelled]).survey()).data["cause"], "unselected");
    let misspelt = config("99-a", "worker", set(files([]), "/config/storge", json!({"files": [file("/a", "a")]})));
    assert_eq!(only(cluster([]).propose(misspelt).survey()).path.unwrap(), "/spec/config/storge");
}

#[test]
fn a_value_is_hidden_only_if_every_pool_overrides_it() {
    let early = config("0-motd", "worker", files([file("/etc/motd", "mine")]));
    let finding = only(cluster([]).propose(early).survey());
    assert_eq!(finding.message, "`00-worker` overrides what `0-motd` sets for file `/etc/motd`");

    let own = config("50-infra", "infra", files([file(CHRONY, "other")]));
    let outcome = cluster(custom_pool("infra")).propose(own).propose(chrony("worker")).survey();
    assert_eq!(outcome.rules(), ["pool/rollout"; 2]);
}

#[test]
fn a_custom_pools_own_kubelet_defaults_hide_the_workers_kubelet_config() {
    let defaults = file("/etc/kubernetes/kubelet.conf", "maxPods: 250\n");
    let own = stored(config("97-infra-generated-kubelet", "infra", files([defaults.clone()])));
    let infra = [own, rendered("rendered-infra-1", [base(), vec![defaults]].concat())];
    let spec =
        json!({"machineConfigPoolSelector": {"matchLabels": {"pool": "worker"}}, "kubeletConfig": {"maxPods": 300}});
    let outcome = cluster(custom_pool("infra").into_iter().chain(infra))
        .propose(object(GROUP, "KubeletConfig", "a", spec))
        .survey();
    assert_eq!(only(outcome).data["pool"], "worker");
}

#[test]
fn the_operators_own_configs_are_not_to_be_edited() {
    let edited = set(template("worker"), "/spec/kernelArguments", json!(["quiet"]));
    assert_eq!(cluster([]).propose(edited).survey().rules(), ["machineconfig/generated", "pool/rollout"]);
    let in_use = rendered("rendered-worker-1", base());
    assert_eq!(only(cluster([]).propose_deletion(in_use).survey()).rule, "machineconfig/generated");
    let unused = rendered("rendered-worker-0", Vec::new());
    assert_clean(cluster([unused.clone()]).propose_deletion(unused).survey());
}

#[test]
fn a_custom_pool_needs_the_workers_configs() {
    assert_eq!(only(scenario([]).judge(pool_manifest("infra", &["infra"]))).rule, "pool/without-worker-configs");
    for sound in
        [pool_manifest("infra", &["worker", "infra"]), pool_manifest("arbiter", &["arbiter"]), pool("master", 3)]
    {
        assert_clean(scenario([]).judge(sound));
    }
}

#[test]
fn only_one_master_may_update_at_a_time() {
    let judge = |name, size, limit: Value| scenario([]).judge(set(pool(name, size), "/spec/maxUnavailable", limit));
    assert_eq!(only(judge("master", 3, json!("67%"))).data["atOnce"], 2);
    assert_clean(judge("master", 3, json!("50%")));
    assert_clean(judge("master", 1, json!(2)));
    assert_clean(judge("worker", 3, json!(2)));
}

#[test]
fn a_node_in_two_pools_or_in_none_is_never_updated() {
    let pools = || cluster(custom_pool("infra").into_iter().chain(custom_pool("gpu")));
    let in_two = || with_role(with_role(node("infra-0"), "worker"), "gpu");
    for finding in [only(pools().given(in_two()).survey()), only(pools().propose(in_two()).survey())] {
        assert_eq!(finding.data, json!({"nodes": ["infra-0"], "pools": ["gpu", "infra"]}));
    }
    assert_clean(pools().given(pool("infra", 0)).given(in_two()).propose(node("infra-0")).survey());
    assert_eq!(only(pools().given(with_role(node("master-0"), "gpu")).survey()).severity, Severity::Note);
    let unlabelled = set(node("worker-0"), "/metadata/labels", json!({}));
    assert!(only(cluster([]).propose(unlabelled).survey()).message.contains("would match no pool"));
}
