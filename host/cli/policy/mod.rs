//! `plimsoll policy`, a file for each subcommand.

mod inspect;
mod list;

use anyhow::Result;

use super::Exit;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the policies that would be loaded
    List(list::Args),
    /// Show what a policy may read and deny, before you trust it
    Inspect(inspect::Args),
}

pub(super) fn run(command: Command) -> Result<Exit> {
    match command {
        Command::List(args) => list::run(args),
        Command::Inspect(args) => inspect::run(args),
    }
}
