//! What a Constraint means.

use serde_json::{Value, json};

use crate::folder::{ALWAYS, Folder, check, constraint, object, pod, template};

fn on(kind: &str) -> Value {
    json!({"match": {"kinds": [{"apiGroups": [""], "kinds": [kind]}]}})
}

#[test]
fn every_part_of_a_match_narrows_it() {
    let objects = [
        object("v1", "Namespace", "shop", json!({"metadata": {"labels": {"env": "prod"}}})),
        object("v1", "Namespace", "lab", json!({})),
        pod("shop/web-1", json!({"tier": "web"})),
        pod("lab/job", json!({})),
        object("apps/v1", "Deployment", "shop/web", json!({})),
        object("v1", "Node", "node", json!({})),
        object("sea.example/v1", "Pod", "lab/orcas", json!({})),
    ];
    let cases = [
        (json!({}), "job lab node orcas shop web web-1"),
        (json!({"kinds": [{"apiGroups": [""], "kinds": ["Pod"]}]}), "job web-1"),
        (json!({"kinds": [{"kinds": ["Pod"]}]}), "job orcas web-1"),
        (json!({"kinds": [{"apiGroups": ["", "apps"], "kinds": ["Deployment", "Node"]}]}), "node web"),
        (json!({"kinds": [{"apiGroups": ["sea.example"], "kinds": ["*"]}]}), "orcas"),
        (json!({"scope": "Cluster"}), "lab node shop"),
        (json!({"scope": "Namespaced", "namespaces": ["*op"]}), "web web-1"),
        (json!({"excludedNamespaces": ["sh*"]}), "job lab node orcas"),
        (json!({"labelSelector": {"matchExpressions": [{"key": "tier", "operator": "Exists"}]}}), "web-1"),
        (json!({"namespaceSelector": {"matchLabels": {"env": "prod"}}}), "node shop web web-1"),
        (json!({"name": "web-*", "source": "Original"}), "web-1"),
    ];
    let constraints =
        cases.iter().zip('a'..).map(|((matching, _), name)| constraint(&name.to_string(), json!({"match": matching})));
    let output = check(&Vec::from_iter(constraints.chain([template(ALWAYS)])), &objects);
    for ((matching, expected), name) in cases.iter().zip('a'..) {
        let own = output
            .found()
            .into_iter()
            .filter_map(|it| it.strip_prefix(&format!("gatekeeper/{name} ")).map(String::from));
        assert_eq!(Vec::from_iter(own).join(" "), *expected, "{matching}: {}", output.stdout);
    }
}

#[test]
fn a_namespace_that_is_needed_and_not_there_is_undecided() {
    let matching = json!({"match": {"namespaceSelector": {"matchLabels": {"env": "prod"}}}});
    check(&[template(ALWAYS), constraint("c", matching)], &[pod("shop/web", json!({}))]).ends(3, "Namespace");
}

#[test]
fn the_enforcement_action_sets_the_severity() {
    let scoped = |point| json!({"enforcementAction": "scoped", "scopedEnforcementActions": [{"action": "deny", "enforcementPoints": [{"name": point}]}]});
    let specs = [
        json!({}),
        json!({"enforcementAction": "warn"}),
        json!({"enforcementAction": "dryrun"}),
        scoped("*"),
        scoped("validation.gatekeeper.sh"),
    ];
    let constraints = specs.into_iter().zip('a'..).map(|(spec, name)| constraint(&name.to_string(), spec));
    let report = check(&Vec::from_iter(constraints.chain([template(ALWAYS)])), &[pod("shop/web", json!({}))]).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let mut severities =
        Vec::from_iter(findings.map(|it| format!("{} {}", it["rule"], it["severity"]).replace('"', "")));
    severities.sort();
    assert_eq!(
        severities,
        ["gatekeeper/a error", "gatekeeper/b warning", "gatekeeper/c warning", "gatekeeper/d error"]
    );
}

#[test]
fn a_finding_has_the_objects_line_and_the_violations_details() {
    let rules = r#"violation[{"msg": input.review.kind.kind, "details": input.parameters}] { true }"#;
    let report =
        check(&[template(rules), constraint("c", json!({"parameters": {"a": [1]}}))], &[pod("shop/web", json!({}))])
            .json();
    let finding = &report["findings"][0];
    assert_eq!((&finding["message"], &finding["data"]["details"]), (&json!("Pod"), &json!({"a": [1]})));
    assert_eq!((&finding["source"]["file"], &finding["source"]["line"]), (&json!("objects.yaml"), &json!(3)));
}

#[test]
fn the_inventory_is_looked_up_and_an_uncollected_kind_is_undecided() {
    let rules = r#"violation[{"msg": "no account"}] {
        name := input.review.object.metadata.labels.account
        not data.inventory.namespace[input.review.object.metadata.namespace].v1.ServiceAccount[name]
    }"#;
    let policies = [template(rules), constraint("c", on("Pod"))];
    let pods = [pod("shop/a", json!({"account": "known"})), pod("shop/b", json!({"account": "other"}))];
    let account = |place| object("v1", "ServiceAccount", place, json!({}));
    assert_eq!(check(&policies, &[&pods[..], &[account("shop/known")]].concat()).found(), ["gatekeeper/c b"]);
    check(&policies, &[&pods[..], &[account("lab/known")]].concat()).ends(3, "ServiceAccount");
    // A lookup that is never reached costs nothing.
    check(&policies, &[pod("shop/c", json!({}))]).ends(0, "");
}

#[test]
fn a_must_gather_cannot_show_that_something_is_unique() {
    let rules = r#"violation[{"msg": "taken"}] {
        other := data.inventory.namespace[_][_].Service[_]
        other.spec.port == input.review.object.spec.port
        other.metadata.name != input.review.object.metadata.name
    }"#;
    let service = |name: &str, port| {
        object("v1", "Service", name, json!({"metadata": {"resourceVersion": "1"}, "spec": {"port": port}}))
    };
    let policies = [template(rules), constraint("c", on("Service"))];
    assert_eq!(
        check(&policies, &[service("a/x", 1), service("b/y", 1), service("b/z", 2)]).found(),
        ["gatekeeper/c x", "gatekeeper/c y"]
    );

    let folder = Folder::new();
    folder
        .write_all("policies.yaml", &policies)
        .write("must-gather/image/timestamp", "2026-03-04 14:05:24.1 +0000 UTC m=+0.1\n");
    folder.write_all("must-gather/image/namespaces/a/core/services.yaml", &[service("a/x", 1)]);
    folder.run("check --no-bundled --policies policies.yaml must-gather").ends(3, "only some");
}

#[test]
fn a_plan_is_also_reviewed_as_the_update_that_it_is() {
    let rules = r#"violation[{"msg": "the tier is fixed"}] {
        input.review.operation == "UPDATE"
        input.review.oldObject.metadata.labels.tier != input.review.object.metadata.labels.tier
    }"#;
    let mut stored = pod("shop/web", json!({"tier": "web"}));
    stored["metadata"]["resourceVersion"] = "1".into();
    let folder = Folder::new();
    folder
        .write_all("policies.yaml", &[template(rules), constraint("c", on("Pod"))])
        .write_all("cluster.yaml", &[stored]);
    let plan = "plan --no-bundled --policies policies.yaml cluster.yaml -f change.yaml";
    folder
        .write_all("change.yaml", &[pod("shop/web", json!({"tier": "batch"}))])
        .run(plan)
        .ends(1, "the tier is fixed");
    folder.write_all("change.yaml", &[pod("shop/web", json!({"owner": "ann"}))]).run(plan).ends(0, "");
}

#[test]
fn a_policy_that_loops_or_hoards_costs_only_its_own_verdict() {
    let named = |kind: &str, rules: &str| {
        let (mut template, mut constraint) = (template(rules), constraint(&kind.to_lowercase(), json!({})));
        template["metadata"]["name"] = kind.to_lowercase().into();
        template["spec"]["crd"]["spec"]["names"]["kind"] = kind.into();
        constraint["kind"] = kind.into();
        [template, constraint]
    };
    let policies = [
        named("Loops", r#"violation[{"msg": "x"}] { n := numbers.range(1, 2000); n[_] + n[_] + n[_] == 0 }"#),
        named("Hoards", r#"violation[{"msg": "x"}] { count(numbers.range(1, 40000000)) == 0 }"#),
        named("Vast", r#"violation[{"msg": "x"}] { count(numbers.range(1, 400000000)) > 0 }"#),
        named("Sound", ALWAYS),
    ];
    let output = check(policies.as_flattened(), &[pod("shop/web", json!({}))]);
    assert_eq!(output.found(), ["gatekeeper/sound web"]);
    output.ends(2, "`loops.loops` failed on Pod shop/web: it ran for more than");
    output.ends(2, "`hoards.hoards` failed on Pod shop/web");
    output.ends(2, "so long a range");
}
