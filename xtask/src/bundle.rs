//! Builds the committed components, the same byte for byte from any folder.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::toolchain::Toolchain;

pub const FOLDER: &str = "host/bundled";

/// A package with a `package.metadata.plimsoll.component`.
struct Component {
    name: String,
    package: String,
    profile: String,
    /// Where it is committed: in the bundle, unless the package names a `folder`.
    path: PathBuf,
}

/// Builds the named components, or all, into their own places or into `folder`.
pub fn write(root: &Path, names: &[&str], folder: Option<&Path>) -> Result<()> {
    let components = components(root)?;
    for name in names {
        ensure!(components.iter().any(|it| it.name == *name), "no component is called `{name}`");
    }
    strays(root, &components)?.iter().try_for_each(fs::remove_file)?;
    for component in components.iter().filter(|it| names.is_empty() || names.contains(&it.name.as_str())) {
        let path = folder.map_or(component.path.clone(), |folder| folder.join(format!("{}.wasm", component.name)));
        let bytes = component.build(root)?;
        // An untouched file does not make cargo rebuild the host.
        if fs::read(&path).ok().as_ref() != Some(&bytes) {
            fs::create_dir_all(path.parent().unwrap_or(root))?;
            fs::write(&path, &bytes).with_context(|| format!("cannot write {}", path.display()))?;
        }
        eprintln!("{}: {} KiB", component.name, bytes.len() / 1024);
    }
    Ok(())
}

pub fn check(root: &Path) -> Result<()> {
    let components = components(root)?;
    let mut differing = strays(root, &components)?;
    for component in &components {
        if fs::read(&component.path).ok() != Some(component.build(root)?) {
            differing.push(component.path.clone());
        }
    }
    ensure!(differing.is_empty(), "{differing:?} do not match their source: run `cargo xtask bundle`");
    eprintln!("{} components match their source", components.len());
    Ok(())
}

impl Component {
    fn build(&self, root: &Path) -> Result<Vec<u8>> {
        let toolchain = Toolchain::pinned().or_else(|_| Toolchain::install())?;
        toolchain.build_component(root, &["--locked", "--profile", &self.profile, "--package", &self.package])
    }
}

fn components(root: &Path) -> Result<Vec<Component>> {
    let text = |package: &Value, path| Some(package.pointer(path)?.as_str()?.to_owned());
    let component = |package| {
        let name = text(package, "/metadata/plimsoll/component")?;
        let folder = text(package, "/metadata/plimsoll/folder").unwrap_or(FOLDER.into());
        Some(Component {
            path: root.join(folder).join(format!("{name}.wasm")),
            name,
            package: text(package, "/name")?,
            profile: text(package, "/metadata/plimsoll/profile").unwrap_or("component".into()),
        })
    };
    Ok(workspace(root)?.iter().filter_map(component).collect())
}

/// Components in the bundle that no package builds.
fn strays(root: &Path, components: &[Component]) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(root.join(FOLDER))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| {
        path.extension().is_some_and(|it| it == "wasm") && !components.iter().any(|it| it.path == *path)
    });
    Ok(paths)
}

/// What `cargo metadata` says of each package.
pub fn workspace(root: &Path) -> Result<Vec<Value>> {
    let arguments = ["metadata", "--no-deps", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(root).output()?;
    ensure!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    metadata.get("packages").and_then(Value::as_array).cloned().context("cargo metadata lists no packages")
}
