use std::path::PathBuf;

use anyhow::Result;

use crate::{
    authoring::cases::{self, Selection},
    cli::{exit::Exit, output, settings::PolicyArgs},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// Whatever `check` reads, such as a must-gather or a recording
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Keep the findings of this rule; `*` matches anything
    #[arg(long)]
    rule: Option<String>,
    /// Keep the verdict on this object, even a clean one; `*` matches anything
    #[arg(long, value_name = "KIND [NAMESPACE/]NAME")]
    object: Option<String>,
    /// The name of the case
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    settings: PolicyArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let loaded = args.settings.load()?;
    if let Some(error) = loaded.errors.into_iter().next() {
        return Err(error.into());
    }
    let selection = Selection { rule: args.rule, object: args.object };
    let case = cases::cut(loaded.checker, &args.paths, &selection, args.name.as_deref(), &args.settings.limits())?;
    output::print(|out| out.write_all(case.as_bytes()))?;
    Ok(Exit::Clean)
}
