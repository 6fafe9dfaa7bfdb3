//! The sandbox, the checker and the commands that need no cluster, with real components.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

mod cache;
mod commands;
mod config;
mod fix;
mod instances;
mod library;
mod misbehaving;
mod pasted;
mod plan;
mod recordings;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::{CommandOutput, TEST_POLICY, plimsoll, run, write_objects};

/// Checks objects with the test policy alone.
fn check(objects: &[Value], flags: &[&str]) -> CommandOutput {
    let folder = tempfile::tempdir().unwrap();
    let file = write_objects(&folder.path().join("objects.yaml"), objects);
    run(plimsoll().args(["check", "-o", "json", "--no-bundled", "--policies", TEST_POLICY]).args(flags).arg(file))
}
