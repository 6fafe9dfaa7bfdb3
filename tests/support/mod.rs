//! What the tests of the host share: the binary, and objects for the puppet policy in `tests/puppet`.
#![allow(dead_code, reason = "each test program uses a part")]

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::{Value, json};

pub const PUPPET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/puppet/puppet.wasm");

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

pub fn puppet(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "test.example/v1", "kind": "Puppet", "metadata": metadata(name), "spec": spec})
}

pub fn acting(act: &str) -> Value {
    puppet(act, json!({"act": act}))
}

pub fn prop(name: &str, broken: bool) -> Value {
    json!({"apiVersion": "test.example/v1", "kind": "Prop", "metadata": metadata(name), "broken": broken})
}

fn metadata(name: &str) -> Value {
    json!({"name": name, "namespace": "stage", "resourceVersion": "1"})
}

/// The puppet component with some text in it changed to another of the same length.
pub fn puppet_with(old: &str, new: &str) -> Vec<u8> {
    let mut bytes = fs::read(PUPPET).unwrap();
    let places: Vec<_> = memchr::memmem::find_iter(&bytes, old).collect();
    assert!(!places.is_empty(), "the puppet does not hold `{old}`");
    places.into_iter().for_each(|at| bytes[at..at + old.len()].copy_from_slice(new.as_bytes()));
    bytes
}

pub fn write_objects(path: &Path, objects: &[Value]) -> PathBuf {
    fs::write(path, objects.iter().map(|object| format!("---\n{object:#}\n")).collect::<String>()).unwrap();
    path.into()
}

/// What a command printed, and how it ended.
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn run(command: &mut Command) -> Ran {
    let Output { status, stdout, stderr } = command.output().unwrap();
    Ran {
        code: status.code().unwrap(),
        out: String::from_utf8(stdout).unwrap(),
        err: String::from_utf8(stderr).unwrap(),
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {}{}", self.out, self.err))
    }

    /// One field of each entry in one of the report's lists.
    pub fn each(&self, list: &str, field: &str) -> Vec<String> {
        self.json()[list].as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap().into()).collect()
    }
}
