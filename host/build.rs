//! Lists the bundled components with their digests, so that no run has to hash them.

use std::{env, error::Error, fs, io, path::Path};

use sha2::{Digest, Sha256};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=host/bundled");
    let entries = fs::read_dir("host/bundled")?;
    let mut names =
        entries.map(|entry| Ok(entry?.file_name().display().to_string())).collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| name.ends_with(".wasm"));
    names.sort();
    let policies = names.iter().map(|name| component(name)).collect::<io::Result<Vec<_>>>()?;

    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("bundled.rs"), format!("&[{}]", policies.join(",")))?;
    for language in ["cel", "rego"] {
        fs::write(
            Path::new(&out).join(format!("{language}.rs")),
            component(&format!("interpreters/{language}.wasm"))?,
        )?;
    }
    Ok(())
}

/// An expression for a component's digest and bytes.
fn component(name: &str) -> io::Result<String> {
    let path = format!("host/bundled/{name}");
    let digest: [u8; 32] = Sha256::digest(fs::read(&path)?).into();
    // Cargo does not run this again when the checkout moves, so the expression holds no absolute path.
    let bytes = format!(r#"include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))"#);
    Ok(format!("(Digest({digest:?}), {bytes})"))
}
