//! Builds the bundled components, the same byte for byte from any folder.

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::toolchain::Toolchain;

pub const FOLDER: &str = "host/bundled";

pub fn write(root: &Path, names: &[&str], folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let built = build(root, names)?;
    if names.is_empty() {
        for stale in components_in(folder)?.keys().filter(|file| !built.contains_key(*file)) {
            fs::remove_file(folder.join(stale))?;
        }
    }
    for (file, bytes) in built {
        let path = folder.join(&file);
        // An untouched file does not make cargo rebuild the host.
        if fs::read(&path).ok().as_ref() != Some(&bytes) {
            fs::write(&path, &bytes).with_context(|| format!("cannot write {}", path.display()))?;
        }
        eprintln!("{file}: {} KiB", bytes.len() / 1024);
    }
    Ok(())
}

pub fn check(root: &Path) -> Result<()> {
    let (built, committed) = (build(root, &[])?, components_in(&root.join(FOLDER))?);
    let mut differing: Vec<_> =
        built.keys().chain(committed.keys()).filter(|file| built.get(*file) != committed.get(*file)).collect();
    differing.sort();
    differing.dedup();
    ensure!(differing.is_empty(), "{FOLDER} is out of date for {differing:?}: run `cargo xtask bundle`");
    eprintln!("{} bundled components match their source", built.len());
    Ok(())
}

fn components_in(folder: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut components = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if let Some(file) = entry.file_name().to_str().filter(|file| file.ends_with(".wasm")) {
            components.insert(file.to_owned(), fs::read(entry.path())?);
        }
    }
    Ok(components)
}

fn build(root: &Path, names: &[&str]) -> Result<BTreeMap<String, Vec<u8>>> {
    let toolchain = Toolchain::pinned().or_else(|_| Toolchain::install())?;
    let packages = packages(root)?;
    for name in names {
        ensure!(packages.contains_key(*name), "no component is called `{name}`; there are {:?}", packages.keys());
    }
    packages
        .iter()
        .filter(|(name, _)| names.is_empty() || names.contains(&name.as_str()))
        .map(|(name, package)| {
            let arguments = ["--locked", "--profile", "component", "--package", package];
            Ok((format!("{name}.wasm"), toolchain.build_component(root, &arguments)?))
        })
        .collect()
}

/// The packages with a `package.metadata.plimsoll.component`, by that name.
fn packages(root: &Path) -> Result<BTreeMap<String, String>> {
    let text = |package: &Value, path| Some(package.pointer(path)?.as_str()?.to_owned());
    let named = |package| Some((text(package, "/metadata/plimsoll/component")?, text(package, "/name")?));
    Ok(workspace(root)?.iter().filter_map(named).collect())
}

/// What `cargo metadata` says of each package.
pub fn workspace(root: &Path) -> Result<Vec<Value>> {
    let arguments = ["metadata", "--no-deps", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(root).output()?;
    ensure!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    metadata.get("packages").and_then(Value::as_array).cloned().context("cargo metadata lists no packages")
}
