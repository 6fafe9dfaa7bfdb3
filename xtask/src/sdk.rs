//! Packs the SDK's source into one file for `plimsoll policy new` to embed, since `cargo package` leaves out every
//! folder that holds a Cargo.toml.

use std::{collections::BTreeMap, fmt::Write, fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::bundle::{FOLDER, workspace};

const FILE: &str = "sdk.json";
/// The SDK's module that mounts the files of host/common by `#[path]`.
const COMMON_MODULE: &str = "src/common.rs";

pub fn write(root: &Path) -> Result<()> {
    // An untouched file does not make cargo rebuild the host.
    if check(root).is_err() {
        fs::write(root.join(FOLDER).join(FILE), pack(root)?)?;
    }
    Ok(())
}

pub fn check(root: &Path) -> Result<()> {
    let committed = fs::read_to_string(root.join(FOLDER).join(FILE)).ok();
    ensure!(committed == Some(pack(root)?), "{FOLDER}/{FILE} is out of date: run `cargo xtask bundle`");
    Ok(())
}

/// A JSON object of each file's text by its path.
fn pack(root: &Path) -> Result<String> {
    let packages = workspace(root)?;
    let package = packages.iter().find(|package| package["name"] == "plimsoll-sdk");
    let mut files =
        BTreeMap::from([("Cargo.toml".to_owned(), manifest(package.context("the workspace has no SDK")?)?)]);
    add_sources(&root.join("policies/sdk/src"), "src", &mut files)?;

    // A vendored SDK has no host beside it, so the shared files move to where plain `mod` lines find them.
    add_sources(&root.join("host/common"), "src/common", &mut files)?;
    files.remove("src/common/mod.rs");
    let common = files.get_mut(COMMON_MODULE).with_context(|| format!("the SDK has no {COMMON_MODULE}"))?;
    *common = common.split_inclusive('\n').filter(|line| !line.starts_with("#[path")).collect();
    Ok(serde_json::to_string_pretty(&files)? + "\n")
}

/// Adds the Rust files below `folder`, under the path `prefix`.
fn add_sources(folder: &Path, prefix: &str, files: &mut BTreeMap<String, String>) -> Result<()> {
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let path = format!("{prefix}/{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            add_sources(&entry.path(), &path, files)?;
        } else if path.ends_with(".rs") {
            files.insert(path, fs::read_to_string(entry.path())?);
        }
    }
    Ok(())
}

/// The SDK's Cargo.toml, with what it inherits from this workspace written out. JSON strings and lists are TOML too.
fn manifest(package: &Value) -> Result<String> {
    let mut toml = String::from("[package]\n");
    for key in ["name", "description", "version", "edition", "rust_version", "license"] {
        writeln!(toml, "{} = {}", key.replace('_', "-"), package[key])?;
    }
    toml += "\n[features]\n";
    for (feature, enables) in package["features"].as_object().into_iter().flatten() {
        writeln!(toml, "{feature} = {enables}")?;
    }
    for (table, kind) in [("dependencies", Value::Null), ("dev-dependencies", "dev".into())] {
        writeln!(toml, "\n[{table}]")?;
        let dependencies = package["dependencies"].as_array().into_iter().flatten();
        for dependency in dependencies.filter(|dependency| dependency["kind"] == kind) {
            writeln!(
                toml,
                "{} = {{ version = {}, default-features = {}, features = {} }}",
                dependency["name"].as_str().context("a dependency has no name")?,
                dependency["req"],
                dependency["uses_default_features"],
                dependency["features"]
            )?;
        }
    }
    Ok(toml)
}
