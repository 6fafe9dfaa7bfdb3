use std::path::PathBuf;

use anyhow::Result;

use crate::{
    authoring,
    cli::{exit::Exit, output},
    common::text::escape_control,
    sandbox::Sandbox,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The policy's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// If no Rust toolchain has the Wasm target, install one from conda-forge into the cache folder, with micromamba
    #[arg(long)]
    install_toolchain: bool,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let path = authoring::build(&args.folder, args.install_toolchain, &Sandbox::new()?)?;
    output::print(|out| {
        writeln!(out, "{}", escape_control(&path.strip_prefix(".").unwrap_or(&path).to_string_lossy()))
    })?;
    Ok(Exit::Clean)
}
