//! `Policy` objects with signed modules, from `oc apply` to `oc delete`.

use plimsoll_testbed::{Component, Registry, SignatureFormat, Signer, eventually, example_policy, program};
use serde_json::json;

use super::{platform::*, *};

const RULE: &str = "images/registry";
const POLICIES: &str = "/apis/plimsoll.dev/v1/policies";

fn push(cluster: &Cluster, tag: &str, component: &str) -> String {
    run(cluster, &["policy", "push", tag, component]).exits(0).stdout.trim().into()
}

fn policy(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "plimsoll.dev/v1", "kind": "Policy", "metadata": {"name": name}, "spec": spec})
}

fn images(module: &str, registries: Value) -> Value {
    let matching = json!({"kinds": ["Pod"], "namespaces": ["store"]});
    policy(
        "images",
        json!({"module": module, "mode": "enforce", "match": matching, "parameters": {"registries": registries}}),
    )
}

/// Waits until an object's condition has a reason, and a message with these words. Gives the status.
#[track_caller]
fn wait_for_status(cluster: &Cluster, name: &str, reason: &str, words: &str) -> Value {
    let status = || cluster.api.get(&format!("{POLICIES}/{name}")).ok()["status"].take();
    eventually(&format!("{name} is {reason}: {words}"), || {
        let condition = status()["conditions"][0].clone();
        condition["reason"] == reason && text(&condition["message"]).contains(words)
    });
    status()
}

#[test]
fn a_signed_module_denies_an_unsigned_push_changes_nothing_and_deleting_it_ends_the_denials() {
    let (Some(cluster), Some(registry), Some(signer), Some(oc)) =
        (cluster(), Registry::start(), Signer::new(), program("oc"))
    else {
        return;
    };
    let tag = registry.reference("team/images:1");
    signer.sign(&push(&cluster, &tag, &example_policy("allowed-images")), SignatureFormat::Bundle);
    let installation = install(&cluster, &[&format!("--set-file=verifyKeys[0]={}", signer.public_key())]);
    let [first, second] = ["first", "second"].map(|name| installation.replica(name, &["--registry-interval=200ms"]));
    installation.apply_registration(&second);
    namespace(&cluster, "store", json!({}));
    let bad = pod("store", "other.example/app");
    rehearse(&cluster, &bad).ok();

    let oc = |arguments: &[&str]| {
        CommandOutput::from(cluster.command(&oc).arg("--cache-dir=policy-cache").args(arguments)).exits(0)
    };
    fs::write(cluster.file("policy.json"), images(&tag, json!(["a.example"])).to_string()).unwrap();
    oc(&["apply", "-f", "policy.json"]);
    wait_for_denial(&cluster, &bad, RULE);
    rehearse(&cluster, &pod("store", "a.example/app")).ok();
    wait_for_status(&cluster, "images", "NotSynced", "--resource=pods");
    grant_what_is_missing(&cluster, &first, "images");
    eventually("both enforce", || wait_for_status(&cluster, "images", "Running", "")["enforcing"] == "2/2");
    oc(&["get", "policies.plimsoll.dev"]).says("enforce   2/2");
    let running = first.policy("images").unwrap()["digest"].take();

    let variant = cluster.file("variant.wasm");
    fs::write(&variant, Component::at(example_policy("allowed-images")).variant(1)).unwrap();
    let unsigned = push(&cluster, &tag, utf8(&variant));
    let status = wait_for_status(&cluster, "images", "NotUpToDate", "has no signature");
    assert!(status["replicas"].as_array().unwrap().iter().all(|replica| replica["digest"] == running), "{status}");
    assert!(rehearse(&cluster, &bad).is_denied_by(RULE));

    // A rollout must not replace the replicas that enforce it with one that cannot.
    let mut third = installation.start("third", &["--registry-interval=200ms", "--drain=2s"]);
    third.process.wait_for_log("\"synced\"");
    third.process.until("it says why", || third.api.get("/readyz").text.contains("has no signature").then_some(()));
    assert_eq!(third.api.get("/readyz").code, 503);
    signer.sign(&unsigned, SignatureFormat::Legacy);
    eventually("all run the new version", || wait_for_status(&cluster, "images", "Running", "")["enforcing"] == "3/3");
    assert!(third.api.get("/readyz").is_ok() && second.policy("images").unwrap()["digest"] != running);
    third.process.terminate();
    eventually("its entry is gone", || wait_for_status(&cluster, "images", "Running", "")["enforcing"] == "2/2");

    oc(&["delete", "-f", "policy.json"]);
    eventually("the denials end", || rehearse(&cluster, &bad).is_ok());
    let webhooks = || {
        cluster.api.get("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/plimsoll").ok()["webhooks"].take()
    };
    eventually("only the template is left", || webhooks().as_array().unwrap().len() == 1);
}

#[test]
fn a_bad_object_says_why_and_neither_replaces_a_working_one_nor_harms_another() {
    let (Some(cluster), Some(registry)) = (cluster(), Registry::start()) else { return };
    let tag = registry.reference("images:1");
    push(&cluster, &tag, &example_policy("allowed-images"));
    let (installation, replica) = managed(&cluster, &["unique-hosts"], "mode: warn");
    namespace(&cluster, "store", json!({}));
    let bad = pod("store", "other.example/app");
    cluster.api.apply(&images(&tag, json!(["a.example"]))).ok();
    wait_for_denial(&cluster, &bad, RULE);

    let mut bad_selector = images(&tag, json!(["other.example"]));
    bad_selector["spec"]["match"]["labelSelector"] = "a in b".into();
    for (edit, cause) in [
        (images(&tag, json!("other.example")), "`registries` cannot be"),
        (bad_selector, "`spec.match.labelSelector`"),
        (images(&registry.reference("images:2"), json!(["other.example"])), "no such repository, tag or digest"),
        (images("/etc/passwd", json!([])), "must start with `oci://`"),
    ] {
        cluster.api.apply(&edit).ok();
        wait_for_status(&cluster, "images", "NotUpToDate", cause);
        assert!(rehearse(&cluster, &bad).is_denied_by(RULE), "{cause}");
    }
    for (name, spec, cause) in [
        ("empty", json!({}), "needs a `module`"),
        ("unique-hosts", json!({"module": tag, "parameters": {"registries": []}}), "has that name"),
        ("typo", json!({"policy": "unique-host"}), "did you mean `unique-hosts`?"),
    ] {
        cluster.api.apply(&policy(name, spec)).ok();
        wait_for_status(&cluster, name, "NotLoaded", cause);
    }
    push(&cluster, &registry.reference("labels:1"), &example_policy("required-labels"));
    let (matching, parameters) = (json!({"kinds": ["Route.route.openshitf.io"]}), json!({"labels": ["a"]}));
    let spec = json!({"module": registry.reference("labels:1"), "match": matching, "parameters": parameters});
    cluster.api.apply(&policy("mistyped", spec)).ok();
    wait_for_status(&cluster, "mistyped", "NotSynced", "does not serve");
    assert!(replica.api.get("/readyz").is_ok() && replica.policy("unique-hosts").unwrap()["upToDate"] == true);
    cluster.api.apply(&images(&tag, json!(["a.example"]))).ok();
    installation.replica("unhindered", &[]);
}

#[test]
fn an_object_that_would_widen_a_watch_beyond_rbac_waits_for_the_grant() {
    let (Some(cluster), Some(registry), Some(oc)) = (cluster(), Registry::start(), program("oc")) else { return };
    let tag = registry.reference("labels:1");
    push(&cluster, &tag, &example_policy("required-labels"));
    let installation = plimsoll_testbed::Installation::new(&cluster, plimsoll(), &["--set=webhook.managed=true"]);
    let replica = installation.replica("plimsoll-0", &[]);
    installation.apply_registration(&replica);
    let matching = json!({"kinds": ["Machine.machine.openshift.io"]});
    cluster
        .api
        .apply(&policy("owners", json!({"module": tag, "match": matching, "parameters": {"labels": ["a"]}})))
        .ok();

    let status = wait_for_status(&cluster, "owners", "NotLoaded", "--resource=machines.machine.openshift.io");
    assert_eq!(replica.policy("cpms").unwrap()["synced"], true);
    for command in text(&status["conditions"][0]["message"]).split('`').filter_map(|quoted| quoted.strip_prefix("oc "))
    {
        CommandOutput::from(cluster.command(&oc).args(command.split(' '))).exits(0);
    }
    wait_for_status(&cluster, "owners", "Running", "");
    assert_eq!(replica.policy("cpms").unwrap()["synced"], true);
}
