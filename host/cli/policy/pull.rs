use std::path::PathBuf;

use anyhow::Result;

use super::registry::RegistryArgs;
use crate::{
    authoring,
    cli::{exit::Exit, output},
    common::text::escape_control,
    loader::oci,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// Where from: oci://HOST/REPOSITORY:TAG or oci://HOST/REPOSITORY@sha256:DIGEST
    reference: String,
    /// The file or folder to write to [default: NAME.wasm, after the policy]
    file: Option<PathBuf>,
    /// Refuse it unless it has a cosign signature by this public key, or by another given so
    #[arg(long, value_name = "FILE")]
    verify_key: Vec<String>,
    #[command(flatten)]
    registry: RegistryArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let sandbox = args.registry.sandbox()?;
    let options = oci::Options { keys: oci::PublicKey::read_all(&args.verify_key)?, ..args.registry.options(&sandbox) };
    let pulled = oci::pull(&args.reference, &options)?;
    let policy = sandbox.load_bytes(&args.reference, pulled.bytes)?;
    oci::approve(&args.reference, policy.digest(), &options);
    let default_name = PathBuf::from(format!("{}.wasm", policy.name()));
    let path = match args.file {
        Some(folder) if folder.is_dir() => folder.join(default_name),
        Some(file) => file,
        None => default_name,
    };
    authoring::write_component(&path, &policy)?;
    output::print(|out| writeln!(out, "{}", pulled.pinned))?;
    output::eprint(|out| {
        writeln!(out, "Wrote {} {} to {}", policy.name(), policy.version(), escape_control(&path.to_string_lossy()))
    });
    Ok(Exit::Clean)
}
