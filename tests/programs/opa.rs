//! The example templates give the real `opa`'s messages, on random Pods.

use std::{collections::BTreeSet, fs, process::Command};

use plimsoll_testbed::{program, random_pods, read_objects};
use serde_json::{Value, json};

use crate::{
    folder::Folder,
    support::{repository, run},
};

const QUERY: &str = r#"{[pod.metadata.name, found.msg] |
    pod := input.pods[_]
    own := {"review": {"object": pod}, "parameters": input.parameters}
    data.PACKAGE.violation[found] with input as own
}"#;

#[test]
fn each_template_agrees_with_opa_on_random_pods() {
    let Some(opa) = program("opa") else { return };
    let pods = random_pods(17, 300, "shop");
    for (name, defaults) in [("registries", json!({})), ("memory", json!({"ceiling": "1Gi"})), ("users", json!({}))] {
        let policies = read_objects(&repository(&format!("examples/gatekeeper/policies/{name}.yaml")));
        let folder = Folder::new();
        let report = folder
            .write_all("p.yaml", &policies)
            .write_all("pods.yaml", &pods)
            .run("check -o json --no-bundled --policies p.yaml pods.yaml")
            .json();
        assert_eq!((&report["errors"], &report["undecided"]), (&json!([]), &json!([])));
        let findings = report["findings"].as_array().unwrap().iter();
        let own = BTreeSet::from_iter(findings.map(|it| json!([it["object"]["name"], it["message"]]).to_string()));

        let target = &policies[0]["spec"]["targets"][0];
        let source = target.pointer("/code/0/source").unwrap_or(target);
        let modules = tempfile::tempdir().unwrap();
        for (index, module) in
            [&source["rego"]].into_iter().chain(source["libs"].as_array().into_iter().flatten()).enumerate()
        {
            fs::write(modules.path().join(format!("{index}.rego")), module.as_str().unwrap()).unwrap();
        }
        let mut parameters = defaults;
        json_patch::merge(&mut parameters, &policies[1]["spec"]["parameters"]);
        fs::write(modules.path().join("input"), json!({"pods": pods, "parameters": parameters}).to_string()).unwrap();
        let query = QUERY.replace("PACKAGE", policies[0]["metadata"]["name"].as_str().unwrap());
        let version = if source["version"] == "v1" { "--v0-compatible=false" } else { "--v0-compatible" };
        let answer =
            run(Command::new(&opa).current_dir(&modules).args(["eval", version, "--data=.", "--input=input", &query]))
                .json();
        let expected = BTreeSet::from_iter(
            answer["result"][0]["expressions"][0]["value"].as_array().unwrap().iter().map(Value::to_string),
        );
        assert!(expected.len() > 100, "{name}: {answer}");
        let differences = Vec::from_iter(own.symmetric_difference(&expected));
        assert!(differences.is_empty(), "{name}: {differences:#?}");
    }
}
