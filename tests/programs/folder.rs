//! Writes policies and objects, and checks the ones by the others.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{CommandOutput, plimsoll, run};

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> &Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    pub fn write_all(&self, name: &str, objects: &[Value]) -> &Self {
        self.write(name, Vec::from_iter(objects.iter().map(|it| format!("{it:#}\n"))).join("---\n"))
    }

    pub fn run(&self, arguments: &str) -> CommandOutput {
        run(plimsoll().current_dir(self.0.path()).args(arguments.split(' ')))
    }
}

pub fn check(policies: &[Value], objects: &[Value]) -> CommandOutput {
    let folder = Folder::new();
    folder.write_all("policies.yaml", policies).write_all("objects.yaml", objects);
    folder.run("check -o json --no-bundled --policies policies.yaml objects.yaml")
}

impl CommandOutput {
    /// Each finding as `RULE NAME`, sorted.
    pub fn found(&self) -> Vec<String> {
        let findings = self.json()["findings"].take();
        let label = |it: &Value| format!("{} {}", it["rule"].as_str().unwrap(), it["object"]["name"].as_str().unwrap());
        let mut labels = Vec::from_iter(findings.as_array().unwrap().iter().map(label));
        labels.sort();
        labels
    }

    #[track_caller]
    pub fn ends(&self, code: i32, words: &str) {
        let printed = [&*self.stdout, &self.stderr].concat();
        assert!(
            self.code == code && printed.contains(words),
            "exit {}, and `{words}` is wanted in:\n{printed}",
            self.code
        );
    }
}

pub fn object(api_version: &str, kind: &str, place: &str, rest: Value) -> Value {
    let metadata = match place.split_once('/') {
        Some((namespace, name)) => json!({"namespace": namespace, "name": name}),
        None => json!({"name": place}),
    };
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata});
    json_patch::merge(&mut object, &rest);
    object
}

pub fn pod(place: &str, labels: Value) -> Value {
    object("v1", "Pod", place, json!({"metadata": {"labels": labels}, "spec": {"containers": []}}))
}

/// A template of the kind `Test`, with these rules.
pub fn template(rules: &str) -> Value {
    let target = json!({"target": "admission.k8s.gatekeeper.sh", "rego": format!("package test\n{rules}")});
    let spec = json!({"crd": {"spec": {"names": {"kind": "Test"}}}, "targets": [target]});
    object("templates.gatekeeper.sh/v1", "ConstraintTemplate", "test", json!({"spec": spec}))
}

pub fn constraint(name: &str, spec: Value) -> Value {
    object("constraints.gatekeeper.sh/v1beta1", "Test", name, json!({"spec": spec}))
}

pub const ALWAYS: &str = r#"violation[{"msg": "no"}] { true }"#;
