//! Finds the programs that the testbed runs.

use std::{env, path::PathBuf};

/// Searches the folders that `scripts/test` does: `KUBEBUILDER_ASSETS`, `PATH`, then the one that it installs into.
pub(crate) fn find(program: &str) -> Result<PathBuf, String> {
    let mut folders = Vec::from_iter(path_variable("KUBEBUILDER_ASSETS"));
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    if let Some(cache) = path_variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache"))) {
        folders.push(cache.join("plimsoll/tools/bin"));
    }
    let found = folders.iter().map(|folder| folder.join(program)).find(|path| path.is_file());
    found.ok_or_else(|| format!("`{program}` is not installed; `scripts/test --install-only` installs it"))
}

fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The binary that `PLIMSOLL_BIN` names, or else `built`.
pub fn plimsoll_from_environment(built: &str) -> PathBuf {
    std::path::absolute(path_variable("PLIMSOLL_BIN").unwrap_or(built.into())).unwrap()
}
