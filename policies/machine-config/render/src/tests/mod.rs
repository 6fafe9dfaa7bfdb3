//! The operator's rules, one step of an update in each module.

mod actions;
mod contents;
mod merge;
mod read;
mod refusals;

use openshift::release::Release;
use serde_json::{Value, json};

use crate::*;

const NEWEST: u32 = 23;

fn release(minor: u32) -> Release {
    Release::new(4, minor)
}

/// A spec whose `config` has these sections.
fn versioned(version: &str, mut sections: Value) -> Value {
    sections["ignition"] = json!({"version": version});
    json!({"config": sections})
}

fn spec(sections: Value) -> Value {
    versioned("3.4.0", sections)
}

fn file(path: &str, text: &str) -> Value {
    json!({"path": path, "contents": {"source": format!("data:,{text}")}})
}

fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

fn files(files: impl Into<Vec<Value>>) -> Value {
    spec(json!({"storage": {"files": files.into()}}))
}

fn units(units: impl Into<Vec<Value>>) -> Value {
    spec(json!({"systemd": {"units": units.into()}}))
}

fn users(users: Value) -> Value {
    spec(json!({"passwd": {"users": users}}))
}

fn object(name: &str, role: &str, spec: &Value) -> Value {
    json!({"metadata": {"name": name, "labels": {"machineconfiguration.openshift.io/role": role}}, "spec": spec})
}

fn merge_objects(minor: u32, objects: &[Value]) -> Result<Rendered, Refusal> {
    let configs: Result<Vec<_>, _> = objects.iter().map(|it| MachineConfig::from_object(it, release(minor))).collect();
    Rendered::merge(&configs?, &BaseImages { os: "base".into(), extensions: "extensions".into() }, release(minor))
}

/// Merges specs in the order given.
fn merge(minor: u32, specs: &[Value]) -> Result<Rendered, Refusal> {
    let named = specs.iter().enumerate().map(|(index, spec)| object(&format!("{index:02}"), "worker", spec));
    merge_objects(minor, &named.collect::<Vec<_>>())
}

fn rendered(specs: &[Value]) -> Rendered {
    merge(NEWEST, specs).unwrap()
}

fn paths(config: &Rendered) -> Vec<&str> {
    config.files().map(File::path).collect()
}

fn text_of(config: &Rendered, path: &str) -> String {
    String::from_utf8(config.file(path).unwrap().contents(DEFAULT_SIZE_LIMIT).unwrap()).unwrap()
}

/// A file's `contents`, compressed.
fn gzipped(bytes: &[u8]) -> Value {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    let escaped: String = encoder.finish().unwrap().iter().map(|byte| format!("%{byte:02X}")).collect();
    json!({"compression": "gzip", "source": format!("data:,{escaped}")})
}
