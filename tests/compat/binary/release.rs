//! A release's frozen inputs and facts.

use std::{
    env, fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use plimsoll_testbed::{plimsoll_from_environment, repository};
use serde_json::Value;
use tempfile::TempDir;

use super::facts::Facts;

/// The folders in `tests/compat`.
const RELEASES: [&str; 1] = ["v0.1.0"];

/// Loads the release's frozen components and no others, so that no result depends on a bundled rule.
pub const FROZEN: &str = "--no-bundled --policies components";

/// Asserts that `observe` still finds every fact in each release's `facts/{surface}.txt`.
///
/// For the release that `PLIMSOLL_FREEZE` names, it writes that file instead.
pub fn assert_compatible(surface: &str, observe: impl Fn(&Inputs, &mut Facts)) {
    for release in RELEASES {
        let folder = repository("tests/compat").join(release);
        let mut facts = Facts::default();
        observe(&Inputs::copy_from(&folder.join("inputs")), &mut facts);

        let file = folder.join(format!("facts/{surface}.txt"));
        if env::var("PLIMSOLL_FREEZE").is_ok_and(|name| name == release) {
            fs::write(&file, facts.to_text()).unwrap();
        }
        let frozen = fs::read_to_string(&file).unwrap();
        assert!(!frozen.is_empty(), "{} is empty", file.display());
        let lost: Vec<_> = frozen.lines().filter(|fact| !facts.contains(fact)).collect();
        assert!(lost.is_empty(), "this was true of {release}, and no longer is:\n{}", lost.join("\n"));
    }
}

/// A temporary copy of a release's inputs, in which commands run.
pub struct Inputs(TempDir);

impl Inputs {
    fn copy_from(source: &Path) -> Self {
        let inputs = Self(TempDir::new().unwrap());
        copy_folder(source, inputs.0.path());
        fs::create_dir(inputs.path("bin")).unwrap();
        symlink(plimsoll_from_environment(env!("CARGO_BIN_EXE_plimsoll")), inputs.path("bin/plimsoll")).unwrap();
        inputs
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The paths of a folder's entries, relative to the inputs and in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut paths: Vec<_> =
            entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display())).collect();
        paths.sort();
        paths
    }

    /// A shell command with `plimsoll` on its path, and no cluster or configuration in reach.
    pub fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(&self.0).stdin(Stdio::null()).env_clear();
        command.env("PATH", format!("{}:{}", self.path("bin").display(), env::var("PATH").unwrap()));
        command.env("HOME", self.0.path()).env("PLIMSOLL_CACHE", env!("CARGO_TARGET_TMPDIR")).env("FROZEN", FROZEN);
        command
    }

    /// `plimsoll` as a direct child, so that signals reach it.
    pub fn plimsoll(&self, arguments: &str) -> Command {
        self.shell(&format!("exec plimsoll {arguments}"))
    }

    pub fn stdout(&self, arguments: &str) -> String {
        let output = self.plimsoll(arguments).output().unwrap();
        assert!(!output.stdout.is_empty(), "plimsoll {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("{arguments} -o json"))).unwrap()
    }
}

fn copy_folder(source: &Path, target: &Path) {
    fs::create_dir_all(target).unwrap();
    for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
        let copy = target.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &copy);
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}

/// The items of a JSON array.
pub fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("expected an array, found {array}"))
}

/// The text of a JSON string, or nothing for any other value.
pub fn text(string: &Value) -> &str {
    string.as_str().unwrap_or_default()
}
