//! Where policies are found, and what is said of bad ones.

use std::fs;

use serde_json::json;

use crate::{
    folder::{ALWAYS, Folder, check, constraint, pod, template},
    support::repository,
};

const CHECK: &str = "check --no-bundled --policies policies objects.yaml";

fn example(name: &str) -> String {
    fs::read_to_string(repository(&format!("examples/gatekeeper/{name}"))).unwrap()
}

#[test]
fn parts_come_from_lists_folders_and_several_places() {
    let folder = Folder::new();
    let stored = |mut object: serde_json::Value| {
        json_patch::merge(&mut object, &json!({"metadata": {"resourceVersion": "7"}, "status": {"byPod": []}}));
        json!({"apiVersion": "v1", "kind": "List", "items": [object]})
    };
    folder.write_all("objects.yaml", &[pod("shop/web", json!({}))]).write_all("dump.json", &[stored(template(ALWAYS))]);
    folder
        .write_all("policies/team/a/c.yml", &[stored(constraint("c", json!({})))])
        .write("policies/values.yaml", "{{ a");
    folder.run(&format!("{CHECK} --policies dump.json")).ends(1, "error[gatekeeper/c]: no");
    folder.run(CHECK).ends(2, "policies/team/a/c.yml:7:15");
    folder.run(CHECK).ends(2, "no ConstraintTemplate for the kind `Test` is loaded");
    folder.run("check --policies objects.yaml objects.yaml").ends(2, "this file holds no policy");
    folder.run("check --policies dump.json objects.yaml").ends(3, "no Constraint is loaded for `test`");
}

#[test]
fn a_file_as_another_system_saves_it_gives_the_same_verdict_or_names_the_cause() {
    let text = example("policies/registries.yaml").replace('\n', "\r\n");
    let folder = Folder::new();
    folder.write("objects.yaml", example("objects/pod.yaml"));
    let utf_16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    folder.write("policies/p.yaml", utf_16).run(CHECK).ends(1, "which is from none of");
    folder.write("policies/p.yaml", text.replace('\n', "")).run(CHECK).ends(1, "which is from none of");
    folder
        .write("policies/p.yaml", text.replacen(": ", ":\u{a0}", 1))
        .run(CHECK)
        .ends(2, "line 1 has a no-break space");
}

#[test]
fn policies_in_the_input_are_data() {
    let folder = Folder::new();
    folder.write_all("objects.yaml", &[template(ALWAYS), constraint("c", json!({})), pod("shop/web", json!({}))]);
    assert!(folder.run("check -o json objects.yaml").found().is_empty());
}

#[test]
fn a_fault_is_shown_in_the_users_yaml_and_the_others_still_run() {
    for (file, old, new, place, words) in [
        (
            "registries",
            "pods.containers[_]\n          not",
            "pods.containers[_]]\n          not",
            ":25:42",
            "expecting",
        ),
        ("registries", "strings.any_prefix_match", "http.send", ":26:19", "needs the network"),
        ("registries", "input.review.object.spec", "input.review.object..spec", ":37:33", "expecting"),
        ("registries", "[registry.example.com/]", "registry.example.com/", ":51:17", "schema expects a list"),
        ("registries", "    registries: [registry", "    registry: [registry", ":50:3", "requires `registries`"),
        ("registries", "excludedNamespaces", "excludeNamespaces", ":49:5", "unknown field `excludeNamespaces`"),
        ("registries", "kinds: [Pod]", "kinds: [Pod, Secret]", ":48:27", "matches Secrets"),
        ("owner", "size(variables.missing)", "size(variables.lacking)", ":25:43", "no variable `lacking`"),
        ("replicas", "orValue(1) <= 5", "orValue(1) <= ", ":10:", "Syntax error"),
        (
            "replicas",
            "object.spec.?replicas",
            "authorizer.path('/').?replicas",
            ":10:19",
            "`authorizer` asks the API server",
        ),
        ("replicas", "object.spec.?replicas", "size('%.1f'.format([1.0])).?replicas", ":10:", "`%f` or `%e`"),
        ("replicas", "policyName: replicas.", "policyName: replica.", ":18:15", "did you mean `replicas.example.com`?"),
    ] {
        let (folder, text) = (Folder::new(), example(&format!("policies/{file}.yaml")));
        assert!(text.contains(old), "{old}");
        folder
            .write("policies/bad.yaml", text.replacen(old, new, 1))
            .write("objects.yaml", example("objects/pod.yaml"));
        let output = folder.write_all("policies/good.yaml", &[template(ALWAYS), constraint("c", json!({}))]).run(CHECK);
        for words in [&format!("policies/bad.yaml{place}"), words, "error[gatekeeper/c]"] {
            output.ends(2, words);
        }
    }
}

#[test]
fn a_fault_in_a_quoted_source_is_named_by_its_line_there() {
    let policies = [template("violation[{\"msg\": m}] {\n  m := time.now_ns() == \"\"\n}"), constraint("c", json!({}))];
    check(&policies, &[pod("shop/web", json!({}))]).ends(2, "needs the clock, which a policy does not have, at line 3");
}

#[test]
fn a_source_over_the_limit_is_refused() {
    let policies = [template(&format!("{ALWAYS}\n#{}", "x".repeat(4 << 20))), constraint("c", json!({}))];
    check(&policies, &[pod("shop/web", json!({}))]).ends(2, "larger than the limit of 4 MiB");
}

#[test]
fn the_settings_apply_to_a_constraint_as_to_any_policy() {
    let folder = Folder::new();
    folder.write_all("policies/p.yaml", &[template(ALWAYS), constraint("c", json!({}))]);
    folder.write_all("objects.yaml", &[pod("shop/web", json!({}))]);
    folder.write("plimsoll.yaml", "policies: {test.c: {mode: warn}}").run(CHECK).ends(0, "warning[gatekeeper/c]");
    folder.write("plimsoll.yaml", "waivers: [{rule: gatekeeper/c, reason: known}]").run(CHECK).ends(0, "known");
    folder.run("explain gatekeeper/c --policies policies").ends(0, "This rule is the Test `c`");
}
