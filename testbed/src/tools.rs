//! Finds the programs that the testbed runs.

use std::{
    env,
    io::{self, Write},
    path::PathBuf,
    thread,
};

/// Looks where `scripts/test` does.
pub(crate) fn find(program: &str) -> Result<PathBuf, String> {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = set("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let on_path = env::var_os("PATH").unwrap_or_default();
    let folders = set("KUBEBUILDER_ASSETS").into_iter().chain(env::split_paths(&on_path));
    let mut places = folders.chain(cache.map(|cache| cache.join("plimsoll/tools/bin"))).map(|it| it.join(program));
    let missing = || format!("`{program}` is not installed; `scripts/test --install-only` installs it");
    places.find(|place| place.is_file()).ok_or_else(missing)
}

/// Whether a test has the programs that it needs. Without them it is skipped, but in CI it fails.
pub fn has(programs: &[&str]) -> bool {
    let Some(missing) = programs.iter().find_map(|program| find(program).err()) else { return true };
    assert!(env::var_os("CI").is_none(), "{missing}");
    // The harness would swallow `eprintln!`.
    drop(writeln!(io::stderr(), "SKIPPED {}: {missing}", thread::current().name().unwrap_or_default()));
    false
}

/// The binary that `PLIMSOLL_BIN` names, or else the one given.
pub fn plimsoll_from_environment(built: &str) -> PathBuf {
    std::path::absolute(env::var_os("PLIMSOLL_BIN").unwrap_or(built.into())).unwrap()
}
