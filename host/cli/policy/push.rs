use std::path::{Path, PathBuf};

use anyhow::Result;

use super::registry::RegistryArgs;
use crate::{
    authoring,
    cli::{Exit, output},
    loader::oci,
    model::{Problem, ProblemKind},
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
    let file = args.file.map_or_else(only_component, Ok)?;
    let sandbox = args.registry.sandbox()?;
    let policy = sandbox.load(&file)?;
    super::warn_if_stale(&policy);
    let pinned = oci::push(&args.reference, policy.bytes(), policy.manifest(), &args.registry.options(&sandbox))?;
    output::print(|out| writeln!(out, "{pinned}"))?;
    Ok(Exit::Clean)
}

fn only_component() -> Result<PathBuf, Problem> {
    let (message, help) = match authoring::components_in(Path::new(".")).as_slice() {
        [only] => return Ok(only.clone()),
        [] => ("this folder holds no component", "run `plimsoll policy build`, or name a file after the reference"),
        _ => ("this folder holds several components", "name one after the reference"),
    };
    Err(Problem::new(ProblemKind::Config, message).with_help(help))
}
