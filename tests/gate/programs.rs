//! Constraints in a gate: their requests, and their swaps.

use std::fs;

use serde_json::{Value, json};

use crate::{
    server::{ServeDir, create_review, eventually},
    support::repository,
};

fn example(name: &str) -> String {
    fs::read_to_string(repository(&format!("examples/gatekeeper/policies/{name}.yaml"))).unwrap()
}

fn pod(namespace: &str, image: &str) -> Value {
    let spec = json!({"containers": [{"name": "web", "image": image}]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": namespace, "name": "web"}, "spec": spec})
}

#[test]
fn a_constraint_swaps_and_a_bad_version_leaves_the_last_good_one() {
    let (dir, good) = (ServeDir::new(""), example("registries"));
    dir.put("policies/registries.yaml", &good);
    let server = dir.serve(&[]);
    let stranger = pod("shop", "example.org/web:1");
    assert!(server.denial(&stranger).starts_with("gatekeeper/trusted-registries: web runs example.org/web:1"));

    for bad in [good.replace("sprintf(", "sprintf(("), good.replace("  crd:", " crd:"), String::new()] {
        let before = server.logged("the last good version").len();
        dir.put("policies/registries.yaml", bad);
        eventually("it is refused", || server.logged("the last good version").len() > before);
        assert_ne!(server.denial(&stranger), "");
    }
    dir.put("policies/registries.yaml", good.replace("[registry.example.com/]", "[example.org/]"));
    eventually("the new parameters apply", || server.denial(&stranger).is_empty());
    assert_ne!(server.denial(&pod("shop", "example.org/web")), "");
    fs::remove_file(dir.path("policies/registries.yaml")).unwrap();
    eventually("it is gone", || server.denial(&pod("shop", "example.org/web")).is_empty());
}

#[test]
fn a_template_sees_the_whole_request_and_each_action_does_as_it_says() {
    let template = "
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: echo}
spec:
  crd: {spec: {names: {kind: Echo}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package echo
        violation[{\"msg\": msg}] {
          request := input.review
          msg := sprintf(\"%v %v %v\", [request.operation, request.userInfo.extra.team[0], request.options.fieldManager])
        }
";
    let constraint = |action| {
        format!(
            "---\n{{apiVersion: constraints.gatekeeper.sh/v1, kind: Echo, metadata: {{name: {action}}}, spec: {{enforcementAction: {action}}}}}\n"
        )
    };
    let dir = ServeDir::new("");
    dir.put("policies/echo.yaml", template.to_owned() + &["deny", "warn", "dryrun"].map(constraint).concat());
    // Gatekeeper reviews `kube-system`, so these do too.
    let mut review = create_review(&pod("kube-system", "web"));
    review["request"]["userInfo"]["extra"] = json!({"team": ["shop"]});
    review["request"]["options"] = json!({"fieldManager": "oc"});
    let response = dir.serve(&[]).review("/validate?timeout=30s", &review);
    assert_eq!(response["status"]["message"], "gatekeeper/deny: CREATE shop oc");
    assert_eq!(response["warnings"], json!(["gatekeeper/warn: CREATE shop oc"]));
}
