//! `check --live`, `plan --live`, `watch`, `serve` and the Helm chart, against a real etcd and kube-apiserver.
//!
//! The tests take turns on one cluster, which is emptied between them.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

mod audit;
mod cases;
mod chart;
mod describe;
mod faults;
mod findings;
mod fleet;
mod gate;
mod instances;
mod kubeconfig;
mod objects;
mod plan;
mod platform;
mod repair;
mod swap;
mod vap;
mod watch;

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
};

use plimsoll_testbed::{
    Cluster, Crds, Watcher, Worker, has_programs, plimsoll_from_environment, read_objects, repository,
};
use serde_json::Value;

const AHEAD: &str = "mcn/status-ahead-of-spec";
const BYPASSED: &str = "olm/gate-bypassed";
const CLOSED: &str = "olm/gate-closed";

/// The cluster, for this test alone, or `None` if the test must be skipped.
fn cluster() -> Option<MutexGuard<'static, Cluster>> {
    static CLUSTER: LazyLock<Mutex<Cluster>> = LazyLock::new(|| Cluster::start(Crds::Upstream).unwrap().into());
    has_programs(&[Cluster::PROGRAMS, &["helm"]].concat()).then(|| {
        let cluster = CLUSTER.lock().unwrap_or_else(PoisonError::into_inner);
        cluster.clear();
        cluster
    })
}

fn plimsoll() -> &'static Path {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| plimsoll_from_environment(env!("CARGO_BIN_EXE_plimsoll")));
    &BINARY
}

/// How a command ended.
struct CommandOutput {
    code: i32,
    stdout: String,
    stderr: String,
}

impl CommandOutput {
    fn from(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(&self, words: &str) {
        let printed = [&*self.stdout, &self.stderr].concat();
        assert!(printed.contains(words), "`{words}` is not in:\n{printed}");
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }

    #[track_caller]
    fn findings(&self) -> Vec<Value> {
        self.json()["findings"].as_array().unwrap().clone()
    }
}

fn run(cluster: &Cluster, arguments: &[&str]) -> CommandOutput {
    CommandOutput::from(cluster.command(plimsoll()).args(arguments))
}

/// `check -o json`, with further arguments.
fn check(cluster: &Cluster, arguments: &[&str]) -> CommandOutput {
    run(cluster, &[&["check", "-o", "json"], arguments].concat())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn utf8(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// A finding's rule and object.
fn label(finding: &Value) -> String {
    format!("{} {}/{}", text(&finding["rule"]), text(&finding["object"]["namespace"]), text(&finding["object"]["name"]))
}

fn labels(findings: &[Value]) -> Vec<String> {
    let mut labels: Vec<_> = findings.iter().map(label).collect();
    labels.sort();
    labels
}

/// The findings that a watcher has raised and not cleared.
fn standing(watcher: &Watcher) -> Vec<String> {
    let mut standing = BTreeSet::new();
    for line in watcher.lines() {
        let identity = (label(&line), line["key"].to_string());
        match text(&line["event"]) {
            "raised" => assert!(standing.insert(identity), "raised twice: {line}"),
            "cleared" => assert!(standing.remove(&identity), "cleared and never raised: {line}"),
            _ => {}
        }
    }
    standing.into_iter().map(|(label, _)| label).collect()
}

/// Waits until a watcher has judged every write to a MachineConfigNode so far, by making one more that is at fault.
fn catch_up(watcher: &Watcher, marker: &mut Worker) {
    marker.update_out_of_order();
    let is_last = |line: &Value| {
        line["object"]["name"] == *marker.name && line["data"]["status"] == Worker::config_name(marker.config)
    };
    watcher.process.until("the last write is judged", || watcher.events("raised").into_iter().find(is_last));
}

fn json_lines(path: &str) -> Vec<Value> {
    fs::read_to_string(repository(path)).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Stores the objects in a file or folder of the repository, and gives them.
fn store_all(cluster: &Cluster, path: &str) -> Vec<Value> {
    read_objects(&repository(path)).iter().map(|object| cluster.api.store(object)).collect()
}

/// A ClusterVersion of a release.
fn store_release(cluster: &Cluster, release: &str) {
    let mut version = read_objects(&repository("examples/cpms-recreate-loop/faulty/clusterversion.yaml")).remove(0);
    version["status"]["desired"]["version"] = release.into();
    cluster.api.store(&version);
}
