//! A policy's folder: its Cargo package, and the component that is built beside it.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result, anyhow, ensure};

use super::toolchain::Toolchain;
use crate::sandbox::Sandbox;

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
    replace(&path, policy.bytes()).with_context(|| format!("cannot write `{}`", path.display()))?;
    Ok(path)
}

/// Writes a component in one step, since `serve` may be watching the file.
pub(crate) fn replace(path: &Path, component: &[u8]) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(std::path::absolute(path)?.parent().unwrap_or(path))?;
    file.write_all(component)?;
    file.persist(path)?;
    Ok(())
}

/// The `.wasm` files in a folder, in order of name.
pub(crate) fn components_in(folder: &Path) -> Vec<PathBuf> {
    files_in(folder, &["wasm"]).unwrap_or_default()
}

pub(super) fn files_in(folder: &Path, extensions: &[&str]) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.is_file() && path.extension().is_some_and(|own| extensions.iter().any(|it| own == *it)));
    paths.sort();
    Ok(paths)
}

/// Whether the source beside a component has changed since it was built.
pub(crate) fn is_stale(component: &Path) -> bool {
    fn last_change(path: &Path) -> Option<SystemTime> {
        let metadata = path.symlink_metadata().ok()?;
        if metadata.is_dir() {
            fs::read_dir(path).ok()?.flatten().filter_map(|entry| last_change(&entry.path())).max()
        } else {
            metadata.modified().ok()
        }
    }
    last_change(&component.with_file_name("src")) > last_change(component)
}
