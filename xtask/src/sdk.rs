//! Packs the SDK's source into one file for `plimsoll policy new` to embed, since `cargo package` leaves out every
//! folder that holds a Cargo.toml.

use std::{collections::BTreeMap, fmt::Write, fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::bundle::{FOLDER, workspace};

const FILE: &str = "sdk.json";

pub fn write(root: &Path) -> Result<()> {
    // An untouched file does not make cargo rebuild the host.
    check(root).or_else(|_| Ok(fs::write(root.join(FOLDER).join(FILE), pack(root)?)?))
}

pub fn check(root: &Path) -> Result<()> {
    let committed = fs::read_to_string(root.join(FOLDER).join(FILE)).ok();
    ensure!(committed == Some(pack(root)?), "{FOLDER}/{FILE} is out of date: run `cargo xtask bundle`");
    Ok(())
}

/// A JSON object of each file's text by its path.
fn pack(root: &Path) -> Result<String> {
    let packages = workspace(root)?;
    let package = packages.iter().find(|it| it["name"] == "plimsoll-sdk").context("the workspace has no SDK")?;
    let mut files = BTreeMap::from([("Cargo.toml".to_owned(), manifest(package)?)]);
    gather(&root.join("policies/sdk"), "src", &mut files)?;
    Ok(serde_json::to_string_pretty(&files)? + "\n")
}

fn gather(sdk: &Path, folder: &str, files: &mut BTreeMap<String, String>) -> Result<()> {
    for entry in fs::read_dir(sdk.join(folder))? {
        let entry = entry?;
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            gather(sdk, &path, files)?;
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
    toml += "\n[dependencies]\n";
    for it in package["dependencies"].as_array().into_iter().flatten().filter(|it| it["kind"].is_null()) {
        let name = it["name"].as_str().context("a dependency has no name")?;
        let (version, defaults, features) = (&it["req"], &it["uses_default_features"], &it["features"]);
        writeln!(toml, "{name} = {{ version = {version}, default-features = {defaults}, features = {features} }}")?;
    }
    Ok(toml)
}
