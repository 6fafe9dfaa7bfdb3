//! Reads the stored MachineConfigs, and writes generated ones over them.

use base64::{Engine, engine::general_purpose::STANDARD};
use mco_render::{DEFAULT_SIZE_LIMIT, MachineConfig};
use openshift::{mco, release::Release};
use serde_json::{Value, json};

use crate::Cluster;

const GENERATED_BY: &str = "machineconfiguration.openshift.io/generated-by-controller-version";

/// A file that a generator writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct File {
    pub path: String,
    pub text: String,
}

impl File {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into() }
    }

    fn entry(&self) -> Value {
        let source = format!("data:text/plain;charset=utf-8;base64,{}", STANDARD.encode(&self.text));
        json!({"path": self.path, "mode": 0o644, "overwrite": true, "contents": {"compression": "", "source": source}})
    }
}

/// The stored MachineConfigs.
pub(crate) struct Stored<'a> {
    configs: &'a [&'a Value],
    release: Release,
}

impl<'a> Stored<'a> {
    pub fn new(cluster: &Cluster<'a>) -> Self {
        Self { configs: cluster.machine_configs, release: cluster.release }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.configs.iter().filter_map(|config| name_of(config))
    }

    /// The paths of a config's files, in order.
    pub fn paths(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.entries(name).iter().filter_map(|entry| entry["path"].as_str())
    }

    /// The decoded text of a config's file.
    pub fn text(&self, name: &str, path: &str) -> Option<String> {
        self.entry(name, path)?;
        let config = MachineConfig::from_object(self.get(name)?, self.release).ok()?;
        let bytes = config.files().find(|file| file.path() == path)?.contents(DEFAULT_SIZE_LIMIT).ok()?;
        String::from_utf8(bytes).ok()
    }

    /// A file as the operator's templates give it for a pool. Custom pools have the workers' templates.
    pub fn template(&self, pool: &str, path: &str) -> Option<String> {
        let role = template_role(pool);
        [format!("01-{role}-container-runtime"), format!("01-{role}-kubelet"), format!("00-{role}")]
            .iter()
            .find_map(|name| self.text(name, path))
    }

    /// The config `name` once its generator writes `after` in place of `before`, or `None` if that changes nothing.
    ///
    /// `before` is `None` if the generator wrote nothing for the old objects. A file that it would write alike both
    /// times keeps its stored entry, so that no flaw in our copy of its text can pass for a change.
    pub fn rewrite(&self, name: &str, pool: &str, before: Option<&[File]>, after: &[File]) -> Option<Value> {
        if before == Some(after) {
            return None;
        }
        let entry = |file: &File| {
            let is_kept = before.is_some_and(|files| files.contains(file))
                || self.text(name, &file.path).is_some_and(|text| text == file.text);
            self.entry(name, &file.path).filter(|_| is_kept).cloned().unwrap_or_else(|| file.entry())
        };
        let entries: Vec<Value> = after.iter().map(entry).collect();
        if entries == self.entries(name) { None } else { Some(self.machine_config(name, pool, entries)) }
    }

    fn machine_config(&self, name: &str, pool: &str, entries: Vec<Value>) -> Value {
        let stored = |pointer: &str| self.get(name)?.pointer(pointer).cloned();
        let version = self.configs.iter().find_map(|config| config.pointer("/metadata/annotations")?.get(GENERATED_BY));
        let labels = stored("/metadata/labels").unwrap_or_else(|| json!({format!("{}/role", mco::GROUP): pool}));
        // The version of Ignition leaves no trace in a rendered config, and every release reads this one.
        let config = json!({"ignition": {"version": "3.2.0"}, "storage": {"files": entries}});
        json!({
            "apiVersion": format!("{}/v1", mco::GROUP),
            "kind": "MachineConfig",
            "metadata": {
                "name": name,
                "labels": labels,
                "annotations": {GENERATED_BY: version.and_then(Value::as_str).unwrap_or("unknown")},
            },
            "spec": {"config": config},
        })
    }

    fn get(&self, name: &str) -> Option<&'a Value> {
        self.configs.iter().copied().find(|config| name_of(config) == Some(name))
    }

    fn entries(&self, name: &str) -> &'a [Value] {
        let files = self.get(name).and_then(|config| config.pointer("/spec/config/storage/files")?.as_array());
        files.map_or(&[], Vec::as_slice)
    }

    fn entry(&self, name: &str, path: &str) -> Option<&'a Value> {
        self.entries(name).iter().find(|entry| entry["path"] == path)
    }
}

/// The role whose templates a pool is built from.
pub(crate) fn template_role(pool: &str) -> &str {
    if matches!(pool, "master" | "arbiter") { pool } else { "worker" }
}

/// A string in double quotes, as JSON, TOML and YAML all read it.
pub(crate) fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// A TOML array of strings, on one line.
pub(crate) fn quoted_list(items: &[String]) -> String {
    format!("[{}]", items.iter().map(|item| quoted(item)).collect::<Vec<_>>().join(", "))
}

fn name_of(config: &Value) -> Option<&str> {
    config.pointer("/metadata/name")?.as_str()
}
