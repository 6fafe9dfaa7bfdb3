//! The Helm chart and `plimsoll manifests`.

use plimsoll_testbed::{Authority, Installation, Upgrade, eventually, helm, parse_objects, render};
use serde_json::json;

use super::*;

fn manifests(arguments: &[&str]) -> CommandOutput {
    CommandOutput::from(Command::new(plimsoll()).env_remove("PLIMSOLL_CONFIG").arg("manifests").args(arguments))
}

/// The objects that both the chart and `manifests` make, without the chart's labels.
fn registration_and_rbac(mut objects: Vec<Value>) -> Vec<Value> {
    objects.retain(|it| {
        ["Role", "Webhook", "ServiceAccount", "Definition"].iter().any(|word| text(&it["kind"]).contains(word))
    });
    objects.iter_mut().for_each(|object| drop(object["metadata"].as_object_mut().unwrap().remove("labels")));
    objects.sort_by_key(plimsoll_testbed::path_of);
    objects
}

#[test]
fn the_charts_needs_are_those_of_the_bundled_policies() {
    let committed = fs::read_to_string(repository("deploy/needs.yaml")).unwrap();
    assert!(
        manifests(&["-o", "helm"]).exits(0).stdout == committed,
        "run `plimsoll manifests -o helm > deploy/needs.yaml`"
    );
}

#[test]
fn the_chart_agrees_with_manifests() {
    if !has_programs(&["helm"]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let [config, needs] = ["plimsoll.yaml", "needs.yaml"].map(|name| folder.path().join(name));
    let managed = (&["--manage-registration"][..], "--set=webhook.managed=true,policyObjects=false");
    let plain = (&["--policy-objects"][..], "--set=webhook.managed=false");
    for (settings, (flags, values), mutating) in [
        ("", plain, 0),
        ("", managed, 1),
        ("policies: {cpms-vsphere: {mutate: true}}", plain, 1),
        ("skip: [cpms/*, mcn/*, olm/*]", plain, 0),
    ] {
        fs::write(&config, settings).unwrap();
        let print = |format| manifests(&[&["--config", utf8(&config), "-o", format], flags].concat()).exits(0).stdout;
        fs::write(&needs, print("helm")).unwrap();
        let objects = parse_objects(&print("yaml"));
        assert_eq!(objects, parse_objects(&print("json")));
        assert_eq!(objects.iter().filter(|it| it["kind"] == "MutatingWebhookConfiguration").count(), mutating);
        assert_eq!(registration_and_rbac(render(&["--values", utf8(&needs), values])), registration_and_rbac(objects));
    }
}

#[test]
fn the_pods_take_variables_and_volumes_and_every_webhook_the_namespace_selector() {
    if !has_programs(&["helm"]) {
        return;
    }
    let objects = render(&[
        r#"--set-json=extraEnv=[{"name": "SSL_CERT_FILE", "value": "/ca/ca.crt"}]"#,
        r#"--set-json=extraVolumes=[{"name": "ca", "configMap": {"name": "ca"}}]"#,
        r#"--set-json=extraVolumeMounts=[{"name": "ca", "mountPath": "/ca"}]"#,
        r#"--set-json=webhook.namespaceSelector={"matchExpressions": [{"key": "skip", "operator": "DoesNotExist"}]}"#,
    ]);
    let of_kind = |kind| objects.iter().find(|object| object["kind"] == kind).unwrap();
    let pod = &of_kind("Deployment")["spec"]["template"]["spec"];
    let last = |list: &Value| list.as_array().unwrap().last().unwrap()["name"].clone();
    let container = &pod["containers"][0];
    assert_eq!(
        [&container["env"], &container["volumeMounts"], &pod["volumes"]].map(last),
        ["SSL_CERT_FILE", "ca", "ca"]
    );
    let webhooks = of_kind("ValidatingWebhookConfiguration")["webhooks"].as_array().unwrap();
    assert!(webhooks.iter().all(|webhook| webhook["namespaceSelector"]["matchExpressions"][0]["key"] == "skip"));
    assert!(
        webhooks.iter().any(|webhook| webhook["namespaceSelector"]["matchLabels"].is_object()),
        "its own part stays"
    );
}

#[test]
fn helm_lints_it_and_refuses_a_misspelt_or_missing_value() {
    if !has_programs(&["helm"]) {
        return;
    }
    helm(&["lint", "--strict", ".", "--set=image=plimsoll:test"]).unwrap();
    let refusal = |value: &str| helm(&["template", ".", "--set", value]).unwrap_err();
    assert!(refusal("image=x,webhook.failurPolicy=Fail").contains("failurPolicy"));
    assert!(refusal("image=x,tls.source=manual").contains("tls.caBundle"));
    assert!(refusal("replicas=2").contains("Containerfile"));
}

#[test]
fn the_api_server_accepts_all_that_it_renders_as_a_restricted_workload() {
    let Some(cluster) = cluster() else { return };
    cluster.api.namespace("plimsoll");
    cluster.api.namespace("openshift-machine-api");
    let restricted = json!({"metadata": {"labels": {"pod-security.kubernetes.io/warn": "restricted"}}});
    cluster.api.merge("/api/v1/namespaces/plimsoll", &restricted).ok();
    let others = [
        ("cert-manager.io", "Certificate"),
        ("cert-manager.io", "Issuer"),
        ("monitoring.coreos.com", "PrometheusRule"),
        ("monitoring.coreos.com", "ServiceMonitor"),
    ];
    cluster.install_crds(&others.map(|(group, kind)| Crds::schemaless(group, kind, "Namespaced", &["v1"])));
    let (ca, authority) = (cluster.file("ca.crt"), Authority::default());
    fs::write(&ca, authority.pem()).unwrap();
    let manual = ["--set=tls.source=manual", &format!("--set-file=tls.caBundle={}", utf8(&ca))];
    for values in [&["--set=monitoring=true"][..], &["--set=tls.source=cert-manager,policyConfigMaps=null"], &manual] {
        for mut object in render(values) {
            // These would send the writes of other tests to a Service that is not there.
            if object["webhooks"].is_array() {
                let path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
                object["metadata"]["name"] = "rehearsed".into();
                cluster.api.post(&format!("{path}?dryRun=All&fieldValidation=Strict"), &object).ok();
                continue;
            }
            let reply = cluster.api.apply(&object);
            assert!(reply.is_ok() && reply.warnings.is_empty(), "{reply:?}");
        }
    }
}

#[test]
fn manifests_registers_a_gate_outside_the_cluster_and_deleting_that_removes_it() {
    let Some(cluster) = cluster() else { return };
    let installation = Installation::new(&cluster, plimsoll(), &[]);
    let replica = installation.replica("outside", &[]);
    let (bundle, key) =
        (cluster.file("bundle.pem"), fs::read_to_string(installation.tls.path().join("tls.key")).unwrap());
    fs::write(&bundle, key + &installation.authority.pem()).unwrap();
    let objects = parse_objects(&manifests(&["--url", &replica.url, "--ca-bundle", utf8(&bundle)]).exits(0).stdout);
    let registration = objects.last().unwrap();
    assert_eq!(registration["webhooks"][0]["clientConfig"]["caBundle"], installation.authority.bundle(), "and no key");
    objects.iter().for_each(|object| drop(cluster.api.apply(object).ok()));
    eventually("the gate is called", || installation.is_called());

    // A family of metrics is served once it has a sample.
    Upgrade::create(&cluster.api, "ledger").set_gate(false).ok();
    eventually("a finding is counted", || replica.metric("plimsoll_findings") > 0.0);
    let metrics = replica.api.get("/metrics").text;
    let alerts = fs::read_to_string(repository("deploy/alerts.yaml")).unwrap();
    for name in alerts.split(|c: char| !c.is_ascii_lowercase() && c != '_').filter(|it| it.starts_with("plimsoll_")) {
        // No policy has failed here, and no finding is an error.
        let family = name.trim_end_matches("_total").trim_end_matches("_bucket");
        assert!(
            metrics.contains(&format!("# TYPE {family} "))
                || ["plimsoll_policy_failures", "plimsoll_warn_mode_errors"].contains(&family),
            "an alert reads `{name}`, which is not served"
        );
    }

    cluster.api.remove(registration);
    eventually("the gate is no longer called", || !installation.is_called());
}

#[test]
fn the_service_account_may_change_nothing_that_it_judges() {
    let Some(cluster) = cluster() else { return };
    let _installation = Installation::new(&cluster, plimsoll(), &[]);
    let pod = cluster.client(&cluster.token("plimsoll", "plimsoll"));
    eventually("the role is bound", || pod.get("/api/v1/nodes").is_ok());
    let report =
        json!({"apiVersion": "openreports.io/v1alpha1", "kind": "ClusterReport", "metadata": {"name": "other"}});
    let refused = [
        pod.get("/api/v1/namespaces/plimsoll/secrets"),
        pod.get("/apis/machine.openshift.io/v1beta1/machines"),
        pod.merge("/api/v1/nodes/probe", &json!({})),
        pod.merge("/apis/machineconfiguration.openshift.io/v1/machineconfignodes/probe", &json!({})),
        pod.delete("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/plimsoll"),
        pod.apply(&report),
    ];
    assert_eq!(refused.map(|reply| reply.code), [403; 6]);
}

#[test]
fn manifests_prints_nothing_that_would_be_wrong_to_apply() {
    let not_pem = repository("Cargo.toml");
    let refusals = [
        (["--url", "http://127.0.0.1:8443"], "https"),
        (["--namespace", "a/b"], "lower-case"),
        (["--ca-bundle", utf8(&not_pem)], "no certificate"),
        (["--policies", "missing.wasm"], "missing.wasm"),
    ];
    for (arguments, words) in refusals {
        let ran = manifests(&arguments).exits(2);
        ran.says(words);
        assert_eq!(ran.stdout, "");
    }
}
