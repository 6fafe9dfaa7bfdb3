//! `plimsoll policy`, a file for each subcommand.

mod build;
mod cut;
mod inspect;
mod list;
mod new;
mod pull;
mod push;
mod registry;
mod stale;
mod test;

use anyhow::Result;

use super::exit::Exit;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the policies that would be loaded
    List(list::Args),
    /// Show what a policy may read and deny, before you trust it
    Inspect(inspect::Args),
    /// Start a policy in Rust, with one rule and its tests
    New(new::Args),
    /// Build the policy in a folder into NAME.wasm
    Build(build::Args),
    /// Run YAML cases against a built policy
    Test(test::Args),
    /// Cut a must-gather or a recording down to a case for `policy test`
    Cut(cut::Args),
    /// Upload a policy to an OCI registry, and print the reference that pins it
    Push(push::Args),
    /// Download a policy from an OCI registry, and print the reference that pins it
    Pull(pull::Args),
}

pub(super) fn run(command: Command) -> Result<Exit> {
    match command {
        Command::List(args) => list::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::New(args) => new::run(args),
        Command::Build(args) => build::run(args),
        Command::Test(args) => test::run(args),
        Command::Cut(args) => cut::run(args),
        Command::Push(args) => push::run(args),
        Command::Pull(args) => pull::run(args),
    }
}
