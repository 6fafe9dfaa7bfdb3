//! The bundled `mcn`, `olm`, `pool` and `upgrade` components, run through the binary.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

mod cases;
mod examples;
mod real;
mod recorded;

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

/// What `plimsoll check -o json` answered.
struct Checked {
    code: i32,
    report: Value,
}

impl Checked {
    /// The findings of the rules whose names start so.
    fn findings(&self, prefix: &str) -> Vec<&Value> {
        let all = self.report["findings"].as_array().unwrap().iter();
        all.filter(|finding| finding["rule"].as_str().unwrap().starts_with(prefix)).collect()
    }

    fn rules(&self) -> Vec<&str> {
        self.findings("").iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
    }

    fn is_undecided(&self, policy: &str) -> bool {
        self.report["undecided"].as_array().unwrap().iter().any(|entry| entry["policy"] == policy)
    }
}

fn check(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Checked {
    let output = plimsoll().args(["check", "-o", "json"]).args(arguments).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("no report: {}", String::from_utf8_lossy(&output.stderr)));
    assert_eq!(report["errors"], Value::Array(Vec::new()));
    Checked { code: output.status.code().unwrap(), report }
}

fn plimsoll() -> Command {
    Command::new(env!("CARGO_BIN_EXE_plimsoll"))
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
