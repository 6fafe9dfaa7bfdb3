//! Reports tests that cannot run, since Rust's test harness would count them as passed.
//!
//! A skip is a line `SKIPPED name: reason` on stderr. It is also appended to the file that `PLIMSOLL_SKIP_LOG` names,
//! from which `scripts/test` counts them.

use std::{
    collections::BTreeSet,
    env,
    fs::OpenOptions,
    io::{self, Write},
    path::PathBuf,
    sync::Mutex,
    thread,
};

use crate::{files::repository, tools};

/// A path in `../shared`, which holds third-party files that may not be copied into the repository.
///
/// If the path is missing, the calling test is reported as skipped. That is no failure even in CI, which has no copy.
pub fn shared(path: &str) -> Option<PathBuf> {
    shared_for(&test_name(), path)
}

/// As [`shared`], reporting the skip under another name than the calling test's.
pub(crate) fn shared_for(name: &str, path: &str) -> Option<PathBuf> {
    let full_path = repository("../shared").join(path);
    if !full_path.exists() {
        report(name, &format!("`../shared/{path}` is not there"));
        return None;
    }
    Some(full_path)
}

/// The path of a program that `scripts/test` installs. If it is missing, the calling test is [skipped](skip).
pub fn program(name: &str) -> Option<PathBuf> {
    tools::find(name).inspect_err(|reason| skip(reason)).ok()
}

/// Whether all these [`program`]s are installed.
pub fn has_programs(names: &[&str]) -> bool {
    names.iter().all(|name| program(name).is_some())
}

/// Reports the calling test as skipped for lack of a program. CI installs every program, so there this panics.
pub fn skip(reason: &str) {
    assert!(env::var_os("CI").is_none(), "{reason}");
    report(&test_name(), reason);
}

/// Reports the calling test as skipped for lack of something that cannot be installed, such as a file system's feature.
pub fn skip_unsupported(reason: &str) {
    report(&test_name(), reason);
}

/// The harness names each test's thread after the test.
fn test_name() -> String {
    thread::current().name().unwrap_or("unnamed").into()
}

fn report(name: &str, reason: &str) {
    static REPORTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let is_first_skip = REPORTED.lock().unwrap().insert(name.into());
    if !is_first_skip {
        return;
    }
    let line = format!("SKIPPED {name}: {reason}\n");
    // The harness captures `eprintln!`, but not direct writes.
    io::stderr().write_all(line.as_bytes()).unwrap();
    if let Some(log) = env::var_os("PLIMSOLL_SKIP_LOG") {
        OpenOptions::new().append(true).create(true).open(log).unwrap().write_all(line.as_bytes()).unwrap();
    }
}
