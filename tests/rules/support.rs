//! Runs the binary, and reads its report.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

/// What `plimsoll check` or `plimsoll plan` answered.
pub struct Checked {
    pub code: i32,
    pub report: Value,
}

impl Checked {
    /// The findings of the rules whose names have this prefix.
    pub fn findings(&self, prefix: &str) -> Vec<&Value> {
        let all = self.report["findings"].as_array().unwrap().iter();
        all.filter(|finding| finding["rule"].as_str().unwrap().starts_with(prefix)).collect()
    }

    pub fn rules(&self) -> Vec<&str> {
        self.findings("").iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
    }

    /// As [`Self::rules`], each followed by those of its symptoms.
    pub fn rules_with_symptoms(&self) -> Vec<&str> {
        let all = self
            .findings("")
            .into_iter()
            .flat_map(|root| [root].into_iter().chain(root["symptoms"].as_array().unwrap()));
        all.map(|finding| finding["rule"].as_str().unwrap()).collect()
    }

    pub fn is_undecided(&self, policy: &str) -> bool {
        self.report["undecided"].as_array().unwrap().iter().any(|entry| entry["policy"] == policy)
    }
}

pub fn check(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Checked {
    judge("check", arguments)
}

pub fn plan(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Checked {
    judge("plan", arguments)
}

fn judge(command: &str, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Checked {
    let output = plimsoll().args([command, "-o", "json"]).args(arguments).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("no report: {}", String::from_utf8_lossy(&output.stderr)));
    assert_eq!(report["errors"], Value::Array(Vec::new()));
    Checked { code: output.status.code().unwrap(), report }
}

pub fn plimsoll() -> Command {
    Command::new(env!("CARGO_BIN_EXE_plimsoll"))
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
