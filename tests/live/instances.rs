//! Everyday policies behind the real API server, under the chart's RBAC and a registration that the leader keeps.

use plimsoll_testbed::{Crds, Installation, eventually, example_policy, path_of, program, skip_unsupported};
use serde_json::json;

use super::{platform::*, *};

const REFUSED: &str = "guard/refused";
const MISSING: &str = "labels/missing";

fn config_map(namespace: &str, labels: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": namespace, "name": "map", "labels": labels}})
}

#[test]
fn a_match_narrows_the_registration_and_a_wildcard_is_never_sent_a_secret() {
    let Some(cluster) = cluster() else { return };
    let mut octopus = Crds::schemaless("sea.example", "Octopus", "Cluster", &["v1"]);
    octopus["metadata"]["name"] = "octopodes.sea.example".into();
    octopus["spec"]["names"]["plural"] = "octopodes".into();
    cluster.api.apply(&octopus).ok();
    for (name, env) in [("mart-a", "prod"), ("mart-b", "test"), ("mart-lab", "prod"), ("depot", "prod")] {
        namespace(&cluster, name, json!({"env": env}));
    }
    let config = "
instances:
  - name: owners
    policy: required-labels
    match: {namespaces: [mart-*], excluded-namespaces: [mart-lab], namespace-selector: env=prod, label-selector: tier!=batch}
    parameters: {labels: [owner]}
  - {name: arms, policy: required-labels, match: {kinds: [Octopus.sea.example]}, parameters: {labels: [arms]}}
";
    let (_installation, replica) = managed(&cluster, &["required-labels"], config);
    grant_what_is_missing(&cluster, &replica, "owners");
    wait_for_denial(&cluster, &config_map("mart-a", json!({})), MISSING);
    rehearse(&cluster, &config_map("mart-a", json!({"owner": "a"}))).ok();
    let custom = json!({"apiVersion": "sea.example/v1", "kind": "Octopus", "metadata": {"name": "a"}});
    let denial = cluster.api.post("/apis/sea.example/v1/octopodes?dryRun=All", &custom).text;
    assert!(denial.contains("`arms` is missing") && denial.contains("`owner` is missing"), "{denial}");

    let sent = || replica.metric("plimsoll_admission_decisions_total");
    let before = sent();
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "mart-a", "name": "a"}});
    let others = ["mart-b", "mart-lab", "depot"].map(|name| config_map(name, json!({})));
    for object in others.into_iter().chain([config_map("mart-a", json!({"tier": "batch"})), secret]) {
        rehearse(&cluster, &object).ok();
    }
    assert_eq!(sent(), before);
    replica.process.until("it enforces", || (replica.policy("owners")?["enforcing"] == true).then_some(()));
}

#[test]
fn a_policy_that_is_not_registered_or_cannot_read_does_not_show_as_enforcing() {
    let (Some(cluster), true) = (cluster(), has_programs(&["oc"])) else { return };
    let (installation, replica) =
        gate::enforcing(&cluster, &["--set=webhook.namespaceSelector.matchLabels.reviewed=yes"]);
    let state = |name: &str| {
        replica.policy(name).map(|it| json!([it["loaded"], it["registered"], it["synced"], it["enforcing"]]))
    };
    replica.process.until("all is well", || (replica.api.get("/readyz").text == "ok\n").then_some(()));
    assert_eq!(state("olm"), Some(json!([true, true, true, true])));

    installation.policies.project(&[("hosts.wasm", fs::read(example_policy("unique-hosts")).unwrap())]);
    replica.process.until("it says why not", || {
        let why = replica.api.get("/readyz").text;
        (why.contains("does not send CREATE of `ingresses.networking.k8s.io`") && why.contains("oc create"))
            .then_some(())
    });
    assert_eq!(state("unique-hosts"), Some(json!([true, false, false, false])));
    assert_eq!(state("olm"), Some(json!([true, true, true, true])));
    assert_eq!(replica.metric(r#"plimsoll_policy_state{policy="unique-hosts""#), 1.0);

    cluster.api.delete("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/plimsoll").ok();
    replica.process.until("it notices", || (state("olm")? == json!([true, false, true, false])).then_some(()));
}

#[test]
fn scale_eviction_and_exec_are_reviewed_by_their_parents_labels() {
    let (Some(cluster), Some(oc)) = (cluster(), program("oc")) else { return };
    namespace(&cluster, "yard", json!({}));
    let [guarded, free] = ["guarded", "free"].map(|name| {
        let mut pod = pod("yard", "app");
        pod["metadata"] = json!({"namespace": "yard", "name": name, "labels": {name: "yes"}});
        let template = json!({"metadata": {"labels": {name: "yes"}}, "spec": pod["spec"]});
        let spec = json!({"replicas": 1, "selector": {"matchLabels": {name: "yes"}}, "template": template});
        let deployment =
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": pod["metadata"], "spec": spec});
        [pod, deployment].map(|object| path_of(&cluster.api.store(&object)))
    });
    let (_installation, replica) =
        managed(&cluster, &["guard"], "policies: {guard: {match: {label-selector: guarded}}}");
    replica.process.until("it has asked what it may read", || {
        replica.policy("guard")?["reasons"].to_string().contains("deployments").then_some(())
    });
    grant_what_is_missing(&cluster, &replica, "guard");

    let scale = |[_, deployment]: &[String; 2]| {
        cluster.api.merge(&format!("{deployment}/scale?dryRun=All"), &json!({"spec": {"replicas": 9}}))
    };
    let evict = |[pod, _]: &[String; 2]| {
        let eviction =
            json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.rsplit('/').next()}});
        cluster.api.post(&format!("{pod}/eviction?dryRun=All"), &eviction)
    };
    eventually("it denies", || scale(&guarded).is_denied_by(REFUSED));
    assert!(scale(&guarded).text.contains("Deployment yard/guarded goes from 1 to 9"));
    assert!(evict(&guarded).text.contains("Pod yard/guarded is evicted"));
    assert!(scale(&free).is_ok() && evict(&free).is_ok());
    let exec = CommandOutput::from(cluster.command(&oc).args(["exec", "-n", "yard", "guarded", "--", "cat", "key"]));
    exec.says("Pod yard/guarded runs cat key");
}

#[test]
fn a_namespace_that_the_watch_has_not_brought_yet_is_found() {
    let (Some(cluster), true) = (cluster(), has_programs(&["oc"])) else { return };
    let relay = plimsoll_testbed::Relay::to(&cluster);
    let installation = install(&cluster, &[]);
    installation
        .policies
        .project(&[("guard.wasm", fs::read(repository("tests/subresource-policy/subresource-policy.wasm")).unwrap())]);
    let user = json!({"token": cluster.token("plimsoll", "plimsoll")});
    let kubeconfig = cluster.write_kubeconfig("relayed", &relay.url(), &user);
    installation.config.project(&[("plimsoll.yaml", "mode: enforce".into())]);
    let replica = installation.replica("plimsoll-0", &["--kubeconfig", utf8(&kubeconfig)]);
    installation.apply_registration(&replica);
    grant_what_is_missing(&cluster, &replica, "guard");
    namespace(&cluster, "thawed", json!({"frozen": "yes"}));
    wait_for_denial(&cluster, &config_map("thawed", json!({})), REFUSED);

    relay.stall_watches();
    for (name, labels, is_denied) in [("new-frozen", json!({"frozen": "yes"}), true), ("new-plain", json!({}), false)] {
        namespace(&cluster, name, labels);
        let reply = rehearse(&cluster, &config_map(name, json!({})));
        assert!(reply.is_denied_by(REFUSED) == is_denied && reply.warnings.is_empty(), "{reply:?}");
    }
}

#[test]
fn admission_sees_a_write_while_the_audit_is_held_up() {
    let (Some(cluster), true) = (cluster(), has_programs(&["oc"])) else { return };
    cluster.api.apply(&Crds::schemaless("test.example", "Widget", "Namespaced", &["v1"])).ok();
    namespace(&cluster, "mall", json!({}));
    let installation = install(&cluster, &[]);
    let [hosts, test] = [example_policy("unique-hosts").into(), repository("tests/test-policy/test-policy.wasm")]
        .map(|file| fs::read(file).unwrap());
    installation.policies.project(&[("hosts.wasm", hosts), ("test.wasm", test)]);
    installation.config.project(&[("plimsoll.yaml", "policies: {test: {kinds: [Widget]}}".into())]);
    let replica = installation.replica("plimsoll-0", &["--max-evaluation-time=1h"]);
    installation.apply_registration(&replica);
    for policy in ["unique-hosts", "test"] {
        grant_what_is_missing(&cluster, &replica, policy);
    }
    cluster.api.store(&ingress("mall", "first", "first.example"));
    wait_for_denial(&cluster, &ingress("mall", "copy", "first.example"), "hosts/taken");

    // The audit never finishes judging this Widget, and nor would a review, so the gate is now asked directly.
    cluster.api.delete("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/plimsoll").ok();
    let widget = json!({"apiVersion": "test.example/v1", "kind": "Widget", "metadata": {"namespace": "mall", "name": "endless"}, "spec": {"action": "loop"}});
    eventually("the gate is no longer called", || {
        rehearse(&cluster, &ingress("mall", "copy", "first.example")).is_ok()
    });
    cluster.api.apply(&widget).ok();
    for number in 0..300 {
        cluster
            .api
            .post(
                "/apis/networking.k8s.io/v1/namespaces/mall/ingresses",
                &ingress("mall", &format!("i{number}"), &format!("h{number}.example")),
            )
            .ok();
    }
    let request = json!({"uid": "1", "kind": {"group": "networking.k8s.io", "kind": "Ingress"}, "operation": "CREATE", "object": ingress("mall", "copy", "h299.example")});
    let review = json!({"apiVersion": "admission.k8s.io/v1", "request": request});
    replica.process.until("the copy is denied", || {
        (replica.api.post("/validate", &review).ok()["response"]["allowed"] == false).then_some(())
    });
    cluster.api.remove(&widget);
}

#[test]
fn a_defaulter_fills_in_every_container_of_a_workload() {
    let Some(cluster) = cluster() else { return };
    namespace(&cluster, "plant", json!({}));
    let (_installation, _replica) =
        managed(&cluster, &["default-requests"], "policies: {default-requests: {mutate: true}}");
    let containers = ["a", "b"].map(|name| json!({"name": name, "image": "app"}));
    let template = json!({"spec": {"restartPolicy": "Never", "containers": containers}});
    let spec = json!({"schedule": "@daily", "jobTemplate": {"spec": {"template": template}}});
    let job = json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"namespace": "plant", "name": "a"}, "spec": spec});
    eventually("both have requests", || rehearse(&cluster, &job).ok().to_string().matches("128Mi").count() == 2);
}

#[test]
fn the_gate_runs_as_an_arbitrary_user_on_a_read_only_root_with_no_home() {
    let (Some(cluster), Some(bwrap), Some(registry)) =
        (cluster(), program("bwrap"), plimsoll_testbed::Registry::start())
    else {
        return;
    };
    let confinement = "--die-with-parent --unshare-user --uid 1000730000 --gid 0 --cap-drop ALL --ro-bind / / --tmpfs /var/cache \
        --unsetenv HOME --unsetenv XDG_CACHE_HOME --unsetenv XDG_CONFIG_HOME --unsetenv XDG_RUNTIME_DIR";
    let wrapper: Vec<String> =
        [utf8(&bwrap)].into_iter().chain(confinement.split_whitespace()).map(Into::into).collect();
    if CommandOutput::from(Command::new(&bwrap).args(&wrapper[1..]).arg("true")).code != 0 {
        return skip_unsupported("this machine allows no user namespace");
    }
    let tag = registry.reference("images:1");
    run(&cluster, &["policy", "push", &tag, &example_policy("allowed-images")]).exits(0);
    let mut installation: Installation = install(&cluster, &[]);
    installation.wrapper = wrapper;
    installation.cache = Some("/var/cache/plimsoll/private".into());
    installation.config.project(&[("plimsoll.yaml", "parameters: {registries: [a.example]}".into())]);
    let replica = installation.replica("confined", &["--policies", &tag]);
    installation.apply_registration(&replica);
    namespace(&cluster, "cell", json!({}));
    wait_for_denial(&cluster, &pod("cell", "other.example/app"), "images/registry");
    assert_eq!(replica.api.get("/policies").ok()["errors"], json!([]));
}

#[test]
fn a_matched_kind_that_is_not_served_leaves_a_live_check_undecided() {
    let Some(cluster) = cluster() else { return };
    let config = cluster.file("mistyped.yaml");
    let instance = "{name: a, policy: required-labels, match: {kinds: [Namespace, Route.route.openshitf.io]}, parameters: {labels: []}}";
    fs::write(&config, format!("instances: [{instance}]")).unwrap();
    let component = plimsoll_testbed::example_policy("required-labels");
    run(&cluster, &["check", "--live", "--no-bundled", "--policies", &component, "--config", utf8(&config)])
        .exits(3)
        .says("does not serve `routes.route.openshitf.io`");
}
