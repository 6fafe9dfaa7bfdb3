use std::path::PathBuf;

use anyhow::Result;

use crate::{
    authoring,
    cli::{exit::Exit, output},
    common::text::quote_for_shell,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The folder to create, whose name the policy takes
    #[arg(value_name = "NAME")]
    folder: PathBuf,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let name = authoring::scaffold(&args.folder)?;
    let folder = args.folder.to_string_lossy();
    let next = format!("cd {}\n    plimsoll policy build\n    plimsoll policy test", quote_for_shell(&folder));
    output::print(|out| writeln!(out, "Started the policy `{name}`; its rule is in src/lib.rs. Next:\n\n    {next}"))?;
    Ok(Exit::Clean)
}
