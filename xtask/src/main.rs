//! Chores of the repository. Run `cargo xtask` for the list.

mod bundle;
mod sdk;
#[path = "../../host/authoring/toolchain.rs"]
mod toolchain;

use std::{path::Path, process::Command};

use anyhow::{Result, bail, ensure};

const USAGE: &str = "usage: cargo xtask TASK
  bundle [NAME...]      rebuild the components and the copy of the SDK in host/bundled
  bundle --check        fail if a rebuilt component would differ
  generate              rewrite the files that are made from the code, as a whole `bundle` also does
  sdk                   renew only the copy of the SDK
  components [NAME...]  build into target/components only, to try with --policies";

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap_or(Path::new("."));
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["bundle", "--check"] => sdk::check(root).and_then(|()| bundle::check(root)),
        ["bundle"] => sdk::write(root).and_then(|()| bundle::write(root, &[], None)).and_then(|()| generate(root)),
        ["bundle", names @ ..] => sdk::write(root).and_then(|()| bundle::write(root, names, None)),
        ["generate"] => generate(root),
        ["sdk"] => sdk::write(root),
        ["components", names @ ..] => bundle::write(root, names, Some(&root.join("target/components"))),
        _ => bail!(USAGE),
    }
}

/// The tests that notice a stale file also know what it should hold.
fn generate(root: &Path) -> Result<()> {
    let mut tests = Command::new(env!("CARGO"));
    tests.args(["test", "--quiet", "--package", "plimsoll", "--lib", "cli::generated"]).current_dir(root);
    ensure!(tests.env("PLIMSOLL_GENERATE", "1").status()?.success(), "cannot generate the files");
    Ok(())
}
