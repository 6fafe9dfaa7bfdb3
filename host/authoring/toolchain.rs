//! Finds a Rust toolchain that has the Wasm target, and builds components with it. `cargo xtask` shares this file.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

/// The Rust version that builds the bundled components. Another would give other bytes.
const PINNED_VERSION: &str = "1.96.0";
const TARGET: &str = "wasm32-unknown-unknown";
/// The default of 1 MiB makes every fresh instance slower to reset.
const STACK_BYTES: u32 = 128 * 1024;

/// A Rust installation with the Wasm target.
pub struct Toolchain {
    sysroot: PathBuf,
}

impl Toolchain {
    /// The pinned version: rustup's if it has it, else the one that [`Self::install`] left.
    pub fn pinned() -> Result<Self> {
        let from_rustup = sysroot_of(Command::new("rustup").args(["run", PINNED_VERSION, "rustc"]));
        from_rustup.into_iter().chain(install_folder().ok()).find_map(Self::if_has_target).ok_or_else(|| {
            anyhow!("no Rust toolchain has the Wasm target; run `rustup toolchain install {PINNED_VERSION} --target {TARGET}`")
        })
    }

    /// The user's own toolchain if it has the Wasm target, else the pinned one.
    #[allow(dead_code, reason = "`cargo xtask` takes only the pinned version")]
    pub fn any() -> Result<Self> {
        sysroot_of(&mut Command::new("rustc")).and_then(Self::if_has_target).map_or_else(Self::pinned, Ok)
    }

    /// Installs the pinned version from conda-forge into the user's cache folder.
    pub fn install() -> Result<Self> {
        let folder = install_folder()?;
        let host = host_target().context("cannot ask rustc for its host target")?;
        let packages = ["rust".into(), format!("rust-std-{TARGET}"), format!("rust-std-{host}")];
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--quiet", "-y", "-c", "conda-forge", "--no-deps", "-p"]).arg(&folder);
        match micromamba.args(packages.map(|package| format!("{package}={PINNED_VERSION}"))).status() {
            Ok(status) => ensure!(status.success(), "micromamba could not install Rust {PINNED_VERSION}"),
            Err(_) => return Self::pinned(),
        }
        Self::pinned()
    }

    fn if_has_target(sysroot: PathBuf) -> Option<Self> {
        sysroot.join("lib/rustlib").join(TARGET).is_dir().then_some(Self { sysroot })
    }

    /// Builds a library of the workspace in `root` and encodes it as a component. No path of this machine ends up in it.
    pub fn build_component(&self, root: &Path, cargo_arguments: &[&str]) -> Result<Vec<u8>> {
        // Fetching first makes the registry's folder exist, so that it can be remapped below.
        ensure!(
            self.cargo(root).args(["fetch", "--quiet"]).status().context("cannot run cargo")?.success(),
            "cargo cannot fetch the dependencies"
        );
        let mut flags = vec![format!("-Clink-arg=-zstack-size={STACK_BYTES}")];
        flags.push(format!("--remap-path-prefix={}=", root.display()));
        flags.push(format!("--remap-path-prefix={}=/rust", self.sysroot.display()));
        for registry in registry_folders() {
            flags.push(format!("--remap-path-prefix={}=/crates", registry.display()));
        }
        let output = self
            .cargo(root)
            .args(["rustc", "--lib", "--crate-type=cdylib", "--target", TARGET])
            .arg("--message-format=json-render-diagnostics")
            .args(cargo_arguments)
            .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
            .stderr(Stdio::inherit())
            .output()
            .context("cannot run cargo")?;
        ensure!(output.status.success(), "the build failed");
        let module = built_module(&output.stdout).context("cargo built no Wasm module")?;
        let module = fs::read(&module).with_context(|| format!("cannot read {}", module.display()))?;
        wit_component::ComponentEncoder::default().validate(true).module(&module)?.encode()
    }

    fn cargo(&self, root: &Path) -> Command {
        let mut cargo = Command::new(self.sysroot.join("bin/cargo"));
        cargo.current_dir(root).env("RUSTC", self.sysroot.join("bin/rustc"));
        // An outer cargo points these at its own toolchain.
        cargo.env_remove("RUSTUP_TOOLCHAIN").env_remove("LD_LIBRARY_PATH").env_remove("RUSTC_WORKSPACE_WRAPPER");
        cargo
    }
}

/// The folders in which cargo unpacks each registry's crates.
fn registry_folders() -> Vec<PathBuf> {
    let default_home = env::home_dir().map(|home| home.join(".cargo"));
    let Some(cargo_home) = env::var_os("CARGO_HOME").map(PathBuf::from).or(default_home) else { return Vec::new() };
    let Ok(entries) = fs::read_dir(cargo_home.join("registry/src")) else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).collect()
}

fn built_module(cargo_messages: &[u8]) -> Option<PathBuf> {
    serde_json::Deserializer::from_slice(cargo_messages)
        .into_iter::<Value>()
        .map_while(Result::ok)
        .filter_map(|message| Some(PathBuf::from(message.pointer("/filenames/0")?.as_str()?)))
        .filter(|file| file.extension().is_some_and(|extension| extension == "wasm"))
        .last()
}

fn install_folder() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or(env::home_dir().map(|home| home.join(".cache")));
    Ok(cache.context("there is no home folder")?.join(format!("plimsoll/rust-{PINNED_VERSION}")))
}

fn sysroot_of(rustc: &mut Command) -> Option<PathBuf> {
    rustc_print(rustc, "sysroot").map(PathBuf::from)
}

fn host_target() -> Option<String> {
    rustc_print(&mut Command::new("rustc"), "host-tuple")
}

fn rustc_print(rustc: &mut Command, what: &str) -> Option<String> {
    let output = rustc.args(["--print", what]).env("RUSTUP_AUTO_INSTALL", "0").output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
