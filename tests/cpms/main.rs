//! The bundled ControlPlaneMachineSet components, run through the binary.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

mod admission;
mod cases;
mod examples;
mod real;
mod recorded;
mod watch;

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

/// The exit code and the report of a command run with `-o json`.
struct JsonOutput {
    code: i32,
    report: Value,
}

impl JsonOutput {
    fn list(&self, name: &str) -> &[Value] {
        self.report[name].as_array().unwrap()
    }

    fn rules(&self) -> Vec<&str> {
        self.list("findings").iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
    }

    fn finding(&self, rule: &str) -> Option<&Value> {
        self.list("findings").iter().find(|finding| finding["rule"] == rule)
    }

    /// Why the ControlPlaneMachineSet policies are undecided, a reason to a line.
    fn undecided_reasons(&self) -> String {
        let own = self.list("undecided").iter().filter(|entry| entry["policy"].as_str().unwrap().starts_with("cpms"));
        own.map(|entry| format!("{}\n", entry["reason"].as_str().unwrap())).collect()
    }
}

fn plimsoll() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_plimsoll"));
    command.current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

fn run(command: &str, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> JsonOutput {
    let output = plimsoll().args([command, "-o", "json"]).args(arguments).output().unwrap();
    let report = serde_json::from_slice(&output.stdout);
    let report = report.unwrap_or_else(|_| panic!("no report: {}", String::from_utf8_lossy(&output.stderr)));
    JsonOutput { code: output.status.code().unwrap(), report }
}

fn check(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> JsonOutput {
    let output = run("check", arguments);
    assert_eq!(output.list("errors"), [Value::Null; 0]);
    output
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}
