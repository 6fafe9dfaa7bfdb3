use std::path::PathBuf;

use anyhow::Result;

use super::registry::RegistryArgs;
use crate::{
    authoring,
    cli::{exit::Exit, output},
    loader::oci,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// Where to: oci://HOST/REPOSITORY:TAG
    reference: String,
    /// The component [default: the one .wasm file in this folder]
    file: Option<PathBuf>,
    #[command(flatten)]
    registry: RegistryArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let file = args.file.map_or_else(authoring::only_component, Ok)?;
    let sandbox = args.registry.sandbox()?;
    let policy = sandbox.load(&file)?;
    super::stale::warn_if_stale(&policy);
    let pinned = oci::push(&args.reference, policy.bytes(), policy.manifest(), &args.registry.options(&sandbox))?;
    output::print(|out| writeln!(out, "{pinned}"))?;
    Ok(Exit::Clean)
}
