//! Chores of the repository. Run `cargo xtask` for the list.

mod bundle;
mod sdk;
#[path = "../../host/authoring/toolchain.rs"]
mod toolchain;

use std::path::Path;

use anyhow::{Result, bail};

const USAGE: &str = "usage: cargo xtask TASK
  bundle [NAME...]      rebuild the components and the copy of the SDK in host/bundled
  bundle --check        fail if a rebuilt component would differ
  sdk                   renew only the copy of the SDK
  components [NAME...]  build into target/components only, to try with --policies";

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap_or(Path::new("."));
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["bundle", "--check"] => sdk::check(root).and_then(|()| bundle::check(root)),
        ["bundle", names @ ..] => {
            sdk::write(root).and_then(|()| bundle::write(root, names, &root.join(bundle::FOLDER)))
        }
        ["sdk"] => sdk::write(root),
        ["components", names @ ..] => bundle::write(root, names, &root.join("target/components")),
        _ => bail!(USAGE),
    }
}
