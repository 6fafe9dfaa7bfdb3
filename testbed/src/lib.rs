//! A real etcd and kube-apiserver on loopback, and stand-ins for the controllers that write to them.
//!
//! Everything here blocks, and panics when it fails. Whatever it starts ends with the process that started it.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used,
    reason = "test support fails by panicking"
)]

mod api;
mod certificate;
mod chart;
mod cluster;
mod component;
mod crds;
mod load;
pub mod measure;
mod mount;
mod objects;
mod process;
mod relay;
mod tools;
mod upgrade;
mod watcher;
mod worker;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
    thread,
    time::{Duration, Instant},
};

pub use api::{Api, Reply};
pub use certificate::Authority;
pub use chart::{Installation, Replica, helm, render};
pub use cluster::Cluster;
pub use component::Component;
pub use crds::Crds;
pub use load::{Load, Tally};
pub use mount::Mount;
pub use objects::path_of;
pub use process::{Line, Process};
pub use relay::Relay;
use serde_json::Value;
pub use tools::{has, plimsoll_from_environment};
pub use upgrade::Upgrade;
pub use watcher::Watcher;
pub use worker::Worker;

/// How long to wait for what must happen. It is generous, since only a failure lasts this long.
const PATIENCE: Duration = Duration::from_secs(90);

static RUNTIME: LazyLock<tokio::runtime::Runtime> =
    LazyLock::new(|| tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap());

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// The objects in YAML text, with lists unpacked.
pub fn parse_objects(yaml: &str) -> Vec<Value> {
    let documents: Vec<Value> = serde_saphyr::from_multiple(yaml).unwrap();
    let unpack = |document: Value| document["items"].as_array().cloned().unwrap_or_else(|| vec![document]);
    documents.into_iter().filter(Value::is_object).flat_map(unpack).collect()
}

/// The objects in a YAML file, or in those of a folder in order of name.
pub fn read_objects(path: &Path) -> Vec<Value> {
    let Ok(entries) = fs::read_dir(path) else { return parse_objects(&fs::read_to_string(path).unwrap()) };
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();
    files.iter().flat_map(|file| read_objects(file)).collect()
}

/// Waits until something holds.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    assert!(poll(|| holds().then_some(())).is_some(), "gave up waiting until {what}");
}

fn poll<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match attempt() {
            None if start.elapsed() < PATIENCE => thread::sleep(Duration::from_millis(25)),
            outcome => return outcome,
        }
    }
}

fn now() -> String {
    jiff::Timestamp::now().strftime("%FT%TZ").to_string()
}
