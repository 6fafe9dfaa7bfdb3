//! What the Nodes do, and why.

use plimsoll_sdk::Severity;

use super::fixtures::*;
use crate::kinds::DrainOverride;

const CONFIG: &str = "config.openshift.io";

fn mirror_set(kind: &str, list: &str) -> Value {
    object(CONFIG, kind, "mirrors", json!({list: [{"source": "a.io", "mirrors": ["m.io"]}]}))
}

/// The usual cluster, in which the workers' `99-own` has this file.
fn with_own_file(entry: Value) -> plimsoll_sdk::testing::Scenario {
    let own = stored(config("99-own", "worker", files([entry.clone()])));
    cluster([own, rendered("rendered-worker-1", [base(), vec![entry]].concat())])
}

#[test]
fn a_cluster_at_rest_and_a_config_that_is_applied_again_are_clean() {
    assert_clean(cluster([]).survey());
    let entry = file(CHRONY, "a");
    assert_clean(with_own_file(entry.clone()).propose(config("99-own", "worker", files([entry]))).survey());
}

#[test]
fn a_new_file_reboots_its_pool_and_is_named_with_its_source() {
    let finding = only(cluster([]).propose(chrony("worker")).survey());
    assert_eq!(
        finding.message,
        "2 Nodes of pool `worker` will drain and reboot, one at a time, because of the new file `/etc/chrony.conf` \
         (MachineConfig `99-worker-chrony`)"
    );
    let data = &finding.data;
    assert_eq!(
        (finding.severity, &data["actions"], &data["drain"]),
        (Severity::Warning, &json!(["reboot"]), &json!(true))
    );
    assert_eq!((&data["nodes"], &data["files"]), (&json!(["worker-0", "worker-1"]), &json!([CHRONY])));
    assert_eq!(data["changes"][0]["diff"], json!(["+pool ntp.example.com iburst"]));
    assert_eq!(finding.related[0].path, "/spec/config/storage/files/0");
}

#[test]
fn the_policy_that_is_advised_spares_the_reboot() {
    let advice = only(cluster([]).propose(chrony("worker")).survey()).help.join("\n");
    assert!(advice.contains(
        r#"{path: "/etc/chrony.conf", actions: [{type: Restart, restart: {serviceName: "chronyd.service"}}]}"#
    ));
    let entry =
        json!({"path": CHRONY, "actions": [{"type": "Restart", "restart": {"serviceName": "chronyd.service"}}]});
    let policy = settings(json!({"nodeDisruptionPolicy": {"files": [entry]}}));
    assert_clean(cluster([]).propose(policy.clone()).survey());
    let finding = only(cluster([]).propose(policy).propose(chrony("worker")).survey());
    assert_eq!((finding.severity, &finding.data["actions"]), (Severity::Note, &json!(["restart:chronyd.service"])));

    assert!(only(cluster([version("4.16.0")]).propose(chrony("worker")).survey()).help.is_empty());
    let arguments = set(chrony("worker"), "/spec/kernelArguments", json!(["quiet"]));
    assert!(only(cluster([]).propose(arguments).survey()).help.is_empty());
}

#[test]
fn the_published_policies_count_and_not_the_stored_spec() {
    let published = json!({"files": [{"path": CHRONY, "actions": [{"type": "Drain"}]}]});
    let settings = set(settings(json!({})), "/status/nodeDisruptionPolicyStatus/clusterPolicies", published);
    assert_eq!(only(cluster([settings]).propose(chrony("worker")).survey()).data["actions"], json!(["drain"]));
}

#[test]
fn the_same_bytes_in_another_encoding_reboot_needlessly() {
    let encoded = set(file(CHRONY, ""), "/contents/source", "data:;base64,YQ==");
    let finding = only(with_own_file(file(CHRONY, "a")).propose(config("99-own", "worker", files([encoded]))).survey());
    assert!(finding.data["actions"] == json!(["reboot"]) && says(&finding, "the reboot is needless"));
}

#[test]
fn an_edit_and_a_deletion_show_the_decoded_lines() {
    let entry = file(CHRONY, "a\nb\nc\nd\n");
    let edited = config("99-own", "worker", files([file(CHRONY, "a\nb\nc\ne\n")]));
    assert_eq!(
        only(with_own_file(entry.clone()).propose(edited.clone()).survey()).data["changes"][0]["diff"],
        json!([" c", "-d", "+e"])
    );
    let finding = only(with_own_file(entry).propose_deletion(edited).survey());
    assert!(
        finding.message.ends_with("the removal of file `/etc/chrony.conf` (MachineConfig `99-own`)"),
        "{finding:?}"
    );
}

#[test]
fn no_secret_is_shown_whatever_changes() {
    const SECRET: &str = "hunter2";
    let private = |text: &str| set(file("/etc/private", text), "/mode", 0o600);
    let mut spec = files([
        file("/etc/private", "now public"),
        file("/var/lib/kubelet/config.json", SECRET),
        file("/etc/auth.json", &json!({"auths": {"a.io": {"auth": SECRET}}}).to_string()),
        file("/etc/key.pem", &format!("-----BEGIN PRIVATE KEY-----\n{SECRET}\n")),
        file("/etc/app.conf", &format!("password = {SECRET}\n")),
        set(file("/etc/new", SECRET), "/mode", 0o640),
    ]);
    spec["kernelArguments"] = json!([format!("rd.iscsi.password={SECRET}")]);
    spec["config"]["passwd"] =
        json!({"users": [{"name": "core", "passwordHash": SECRET, "sshAuthorizedKeys": [SECRET]}]});
    let unit = format!("[Service]\nEnvironment=HTTP_PROXY=http://me:{SECRET}@proxy\n");
    spec["config"]["systemd"] = json!({"units": [{"name": "a.service", "contents": unit}]});
    let finding = only(with_own_file(private(SECRET)).propose(config("99-own", "worker", spec)).survey());
    assert_eq!(finding.data["changes"].as_array().unwrap().len(), 9);
    assert!(!says(&finding, SECRET), "{finding:#?}");
}

#[test]
fn a_custom_pool_inherits_the_workers_configs_and_does_not_pause_with_them() {
    let paused = set(pool("worker", 2), "/spec/paused", true);
    let outcome = cluster(custom_pool("infra")).given(paused).propose(chrony("worker")).survey();
    let nodes: Vec<_> =
        outcome.findings.iter().map(|finding| (&finding.data["pool"], &finding.data["nodes"])).collect();
    assert_eq!(nodes, [(&json!("infra"), &json!(["infra-0"])), (&json!("worker"), &json!([]))]);
    assert!(
        outcome.findings[1].message.starts_with("pool `worker` will wait while it is paused; then 2 Nodes will drain")
    );
    assert_eq!(only(cluster(custom_pool("infra")).propose(chrony("infra")).survey()).data["pool"], "infra");
}

#[test]
fn a_node_that_changes_pool_starts_from_its_own_config() {
    let joining = || with_role(node("worker-0"), "infra");
    let finding = only(cluster([]).propose(pool_manifest("infra", &["worker", "infra"])).propose(joining()).survey());
    assert_eq!((&finding.data["actions"], &finding.data["nodes"]), (&json!(["none"]), &json!(["worker-0"])));

    let own = file(CHRONY, "pool ntp.example.com iburst\n");
    let infra = [stored(chrony("infra")), rendered("rendered-infra-1", [base(), vec![own]].concat())];
    let finding = only(cluster(custom_pool("infra").into_iter().chain(infra)).propose(joining()).survey());
    assert!(
        finding.message.starts_with("1 Node of pool `infra` will drain and reboot")
            && says(&finding, "99-infra-chrony")
    );
    assert_clean(cluster([]).propose(set(node("worker-0"), "/metadata/labels/rack", "7")).survey());
}

#[test]
fn an_update_under_way_is_explained_and_unpausing_or_undoing_it_is_planned() {
    let own = file(CHRONY, "pool ntp.example.com iburst\n");
    let behind = set(pool("worker", 2), "/spec/configuration/name", "rendered-worker-2");
    let pending = |pool: &Value| {
        cluster([
            stored(chrony("worker")),
            rendered("rendered-worker-2", [base(), vec![own.clone()]].concat()),
            pool.clone(),
        ])
    };
    let finding = only(pending(&behind).survey());
    assert!(
        finding.severity == Severity::Note
            && finding.message.contains("is updating")
            && says(&finding, "99-worker-chrony")
    );

    let paused = set(behind.clone(), "/spec/paused", true);
    let finding = only(pending(&paused).propose(behind.clone()).survey());
    assert_eq!((finding.severity, &finding.data["nodes"]), (Severity::Warning, &json!(["worker-0", "worker-1"])));
    assert_eq!(only(pending(&behind).propose(paused.clone()).survey()).severity, Severity::Note);
    assert_eq!(only(pending(&paused).propose_deletion(chrony("worker")).survey()).data["actions"], json!([]));
}

#[test]
fn a_digest_mirror_reloads_and_a_tag_mirror_drains_too() {
    let actions = |cluster: &mut plimsoll_sdk::testing::Scenario, set| {
        let outcome = cluster.propose(set).survey();
        assert!(outcome.undecided.is_empty() && says(&outcome.findings[0], "MirrorSet `mirrors`"), "{outcome:#?}");
        outcome.findings[0].data["actions"].clone()
    };
    let by_tag = || mirror_set("ImageTagMirrorSet", "imageTagMirrors");
    assert_eq!(
        actions(&mut cluster([]), mirror_set("ImageDigestMirrorSet", "imageDigestMirrors")),
        json!(["reload:crio.service"])
    );
    assert_eq!(actions(&mut cluster([]), by_tag()), json!(["drain", "reload:crio.service"]));

    let metadata = json!({"name": DrainOverride::NAME, "namespace": DrainOverride::NAMESPACE});
    let map = stored(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}));
    assert_eq!(actions(&mut cluster([map.clone(), version("4.19.0")]), by_tag()), json!(["reload:crio.service"]));
    assert_eq!(actions(&mut cluster([map]), by_tag())[0], "drain");
}

#[test]
fn from_4_22_an_edit_of_labels_alone_waits_for_the_next_sync() {
    let unselected = stored(set(chrony("worker"), "/metadata/labels", json!({ROLE: "nobody"})));
    let waits = |others: Vec<Value>| says(&only(cluster(others).propose(chrony("worker")).survey()), "next sync");
    assert!(waits(vec![unselected.clone()]));
    assert!(!waits(vec![unselected, version("4.21.0")]) && !waits(Vec::new()));
}

#[test]
fn a_single_node_reboots_without_a_drain() {
    let single = set(node("master-0"), &annotation("controlPlaneTopology"), "SingleReplica");
    let finding = only(cluster([single]).propose(chrony("master")).survey());
    assert!(finding.data["drain"] == false && finding.message.contains("reboot without a drain"));
}

#[test]
fn what_only_the_templates_could_tell_is_likely() {
    let proxy = object(CONFIG, "Proxy", "cluster", json!({"httpProxy": "http://me:hunter2@proxy"}));
    let outcome = cluster(custom_pool("infra")).propose(proxy).survey();
    assert_eq!(outcome.findings.len(), 3);
    for finding in &outcome.findings {
        assert!(finding.data["certain"] == false && finding.message.contains("will probably drain and reboot"));
        assert!(!says(finding, "hunter2"));
    }
}

#[test]
fn a_plan_that_drains_names_the_pods_in_its_way() {
    let metadata = |name| json!({"name": name, "namespace": "shop", "labels": {"app": "db"}, "generation": 1});
    let budget = json!({
        "apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": metadata("db"),
        "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "db"}}},
        "status": {"observedGeneration": 1, "disruptionsAllowed": 0, "currentHealthy": 1, "desiredHealthy": 1, "expectedPods": 1},
    });
    let pod = json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": metadata("db-0"), "spec": {"nodeName": "worker-1"},
        "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    });
    let plan = |role| cluster([stored(budget.clone()), stored(pod.clone())]).propose(chrony(role)).survey();
    assert_eq!(plan("worker").findings[1].data["pods"], json!(["shop/db-0"]));
    assert_eq!(plan("master").rules(), ["pool/rollout"]);
}
