//! Shared by the host's tests: running the binary, and objects for the policy in `tests/test-policy`.
#![allow(dead_code, reason = "each test program uses a part")]

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};

pub const TEST_POLICY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/test-policy/test-policy.wasm");

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary, with a compile cache that the tests share and no cluster in reach.
pub fn plimsoll() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_plimsoll"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).env("PLIMSOLL_CACHE", env!("CARGO_TARGET_TMPDIR"));
    command.env("HOME", env!("CARGO_TARGET_TMPDIR")).env_remove("KUBECONFIG").env_remove("KUBERNETES_SERVICE_HOST");
    command
}

/// An object that the test policy judges.
pub fn widget(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "test.example/v1", "kind": "Widget", "metadata": metadata(name), "spec": spec})
}

/// A Widget that asks for an action, and is named after it.
pub fn widget_doing(action: &str) -> Value {
    widget(action, json!({"action": action}))
}

/// An object that the test policy only looks up.
pub fn dependency(name: &str, broken: bool) -> Value {
    json!({"apiVersion": "test.example/v1", "kind": "Dependency", "metadata": metadata(name), "broken": broken})
}

fn metadata(name: &str) -> Value {
    json!({"name": name, "namespace": "shop", "resourceVersion": "1"})
}

/// The test policy's component, with `old` replaced by `new`, which must be of the same length.
pub fn test_policy_with(old: &str, new: &str) -> Vec<u8> {
    let mut bytes = fs::read(TEST_POLICY).unwrap();
    let offsets: Vec<_> = memchr::memmem::find_iter(&bytes, old).collect();
    assert!(!offsets.is_empty(), "the test policy does not hold `{old}`");
    for offset in offsets {
        bytes[offset..offset + old.len()].copy_from_slice(new.as_bytes());
    }
    bytes
}

/// The test policy's component, with the version `0.0.0-buildNNN`.
pub fn test_policy_build(number: usize) -> Vec<u8> {
    test_policy_with("build000", &format!("build{number:03}"))
}

pub fn write_objects(path: &Path, objects: &[Value]) -> PathBuf {
    fs::write(path, objects.iter().map(|object| format!("---\n{object:#}\n")).collect::<String>()).unwrap();
    path.into()
}

/// What a command printed, and its exit code.
pub struct CommandOutput {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> CommandOutput {
    let output = command.output().unwrap();
    CommandOutput {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

impl CommandOutput {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {}{}", self.stdout, self.stderr))
    }

    /// One field of each entry in one of the report's lists.
    pub fn each(&self, list: &str, field: &str) -> Vec<String> {
        self.json()[list].as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap().into()).collect()
    }
}
