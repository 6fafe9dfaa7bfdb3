//! Lists the bundled components with their digests, so that no run has to hash them.

use std::{env, error::Error, fmt::Write, fs, io, path::Path};

use sha2::{Digest, Sha256};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=host/bundled");
    let entries = fs::read_dir("host/bundled")?;
    let mut names =
        entries.map(|entry| Ok(entry?.file_name().display().to_string())).collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| name.ends_with(".wasm"));
    names.sort();
    let mut table = String::from("&[");
    for path in names.iter().map(|name| format!("host/bundled/{name}")) {
        let digest: [u8; 32] = Sha256::digest(fs::read(&path)?).into();
        // Cargo does not run this again when the checkout moves, so the table holds no absolute path.
        let bytes = format!(r#"include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))"#);
        write!(table, "(Digest({digest:?}), {bytes}),")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("bundled.rs"), table + "]")?)
}
