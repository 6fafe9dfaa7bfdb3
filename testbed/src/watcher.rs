//! Runs `plimsoll watch`, and reads what it prints.

use std::path::Path;

use serde_json::Value;

use crate::{cluster::Cluster, process::Process};

/// A running `watch -o json`.
pub struct Watcher {
    /// The process.
    pub process: Process,
}

impl Watcher {
    /// Starts `watch` with further arguments, and waits until it has judged the initial lists.
    pub fn start(cluster: &Cluster, plimsoll: &Path, arguments: &[&str]) -> Self {
        let process = Process::start(cluster.command(plimsoll).args(["watch", "-o", "json"]).args(arguments));
        process.wait_for_log("watching");
        Self { process }
    }

    /// Every line so far.
    pub fn lines(&self) -> Vec<Value> {
        self.process.output_from(0).iter().map(|line| serde_json::from_str(&line.text).unwrap()).collect()
    }

    /// The lines so far with one `event`, such as `raised`.
    pub fn events(&self, event: &str) -> Vec<Value> {
        self.lines().into_iter().filter(|line| line["event"] == event).collect()
    }

    /// Waits for a line about a rule and an object.
    #[track_caller]
    pub fn wait_for_event(&self, event: &str, rule: &str, name: &str) -> Value {
        let is_match = |line: &Value| line["rule"] == rule && line["object"]["name"] == name;
        self.process.until(&format!("{rule} is {event} on {name}"), || self.events(event).into_iter().find(is_match))
    }
}
