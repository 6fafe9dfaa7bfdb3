//! A policy's folder: its Cargo package, and the component that is built beside it.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result, anyhow, ensure};

use super::toolchain::Toolchain;
use crate::{
    model::{Problem, ProblemKind, Source},
    policy::Policy,
    sandbox::Sandbox,
};

/// Builds the package in a folder, and leaves `NAME.wasm` there if it is a policy that loads.
pub(crate) fn build(folder: &Path, install_toolchain: bool, sandbox: &Sandbox) -> Result<PathBuf> {
    let shown = folder.display();
    ensure!(
        folder.join("Cargo.toml").is_file(),
        "`{shown}` holds no Cargo.toml; start a policy with `plimsoll policy new NAME`"
    );
    let toolchain = match Toolchain::any() {
        Err(_) if install_toolchain => Toolchain::install()?,
        found => found.map_err(|error| anyhow!("{error} or, with micromamba, add `--install-toolchain`"))?,
    };
    let component = toolchain.build_component(&folder.canonicalize()?, &["--release"])?;
    let policy = sandbox.load_bytes(&shown.to_string(), component)?;
    let path = folder.join(format!("{}.wasm", policy.name()));
    write_component(&path, &policy)?;
    Ok(path)
}

/// Writes a component in one step, since `serve` may be watching the file.
pub(crate) fn write_component(path: &Path, policy: &Policy) -> Result<()> {
    write_atomically(path, policy.bytes()).with_context(|| format!("cannot write `{}`", path.display()))
}

fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(std::path::absolute(path)?.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// The one `.wasm` file in the current folder.
pub(crate) fn only_component() -> Result<PathBuf, Problem> {
    let (message, help) = match files_in(Path::new("."), &["wasm"]).unwrap_or_default().as_slice() {
        [only] => return Ok(only.clone()),
        [] => ("this folder holds no component", "run `plimsoll policy build`, or name a file after the reference"),
        _ => ("this folder holds several components", "name one after the reference"),
    };
    Err(Problem::new(ProblemKind::Config, message).with_help(help))
}

/// The files directly in a folder that have one of the extensions, in order of name.
pub(super) fn files_in(folder: &Path, extensions: &[&str]) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_file() && extensions.iter().any(|extension| path.extension() == Some(extension.as_ref())) {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

/// A notice if the source beside a component has changed since it was built, lest an old build be tested or pushed.
pub(crate) fn stale_build_notice(policy: &Policy) -> Option<Problem> {
    let component = Path::new(policy.origin());
    if last_modified(&component.with_file_name("src")) <= last_modified(component) {
        return None;
    }
    let notice = Problem::input(Source::file(policy.origin()), "the source has changed since this was built");
    Some(notice.with_help("run `plimsoll policy build`"))
}

/// When a file, or any file below a folder, was last modified.
fn last_modified(path: &Path) -> Option<SystemTime> {
    let metadata = path.symlink_metadata().ok()?;
    if metadata.is_dir() {
        fs::read_dir(path).ok()?.flatten().filter_map(|entry| last_modified(&entry.path())).max()
    } else {
        metadata.modified().ok()
    }
}
