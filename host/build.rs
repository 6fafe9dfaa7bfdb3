//! Lists the bundled components with their digests, so that no run has to hash them.

use std::{env, error::Error, fmt::Write, fs, path::Path};

use sha2::{Digest, Sha256};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=host/bundled");
    let folder = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("host/bundled");
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "wasm"));
    paths.sort();
    let mut table = String::from("&[");
    for path in paths {
        let digest: [u8; 32] = Sha256::digest(fs::read(&path)?).into();
        write!(table, "(Digest({digest:?}), include_bytes!({path:?})),")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("bundled.rs"), table + "]")?)
}
