//! Starts a policy in a new folder, with the contract and the SDK that it needs to build.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, ensure};

const TEMPLATE: [(&str, &str); 5] = [
    (".gitignore", include_str!("template/gitignore.in")),
    ("Cargo.toml", include_str!("template/Cargo.toml.in")),
    ("README.md", include_str!("template/README.md.in")),
    ("src/lib.rs", include_str!("template/lib.rs.in")),
    ("tests/replicas.yaml", include_str!("template/replicas.yaml.in")),
];
const WIT: &str = include_str!("../../wit/policy.wit");
const SDK: &str = include_str!("../bundled/sdk.json");
/// The SDK looks for the contract in `../../wit`.
const SDK_FOLDER: &str = "vendor/plimsoll-sdk";

/// The policy takes the folder's name, which is returned. Nothing that exists is overwritten.
pub(crate) fn scaffold(folder: &Path) -> Result<String> {
    let name = std::path::absolute(folder)?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    ensure!(
        is_valid_name(&name),
        "`{name}` cannot name a policy: use up to 63 lower-case letters, digits and `-`, starting with a letter"
    );
    ensure!(name != "plimsoll-sdk", "`{name}` cannot name a policy: it is the SDK's name");

    let sdk: BTreeMap<String, String> = serde_json::from_str(SDK)?;
    let mut files = vec![(folder.join("wit/policy.wit"), WIT.to_owned())];
    files.extend(TEMPLATE.map(|(path, text)| (folder.join(path), text.replace("{{name}}", &name))));
    files.extend(sdk.into_iter().map(|(path, text)| (folder.join(SDK_FOLDER).join(path), text)));
    for (path, _) in &files {
        ensure!(path.symlink_metadata().is_err(), "`{}` exists already", path.display());
    }
    for (path, text) in files {
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
        written.with_context(|| format!("cannot write `{}`", path.display()))?;
    }
    Ok(name)
}

/// Whether a name suits both a DNS label and a Cargo package.
fn is_valid_name(name: &str) -> bool {
    name.len() <= 63
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && !name.ends_with('-')
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
}
