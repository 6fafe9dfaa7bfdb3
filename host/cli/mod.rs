//! The `plimsoll` command: flags and printing, with a file for each subcommand.
//!
//! `check` and `serve` use only the library's public items. `tests/layers` compiles them outside this crate to prove it.
#![allow(
    clippy::field_reassign_with_default,
    reason = "outside this crate, that is how a non-exhaustive struct is made"
)]

mod check;
mod completions;
mod connection;
mod exit;
mod explain;
mod fix;
mod fleet;
#[cfg(test)]
mod generated;
mod input;
mod limits;
mod log;
mod manifests;
mod normalize;
mod output;
mod plan;
mod policy;
mod runtime;
mod serve;
mod settings;
mod watch;

use std::{env, path::Path, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use exit::Exit;

/// Will this cluster's controllers do, or have they done, something that nobody asked for?
#[derive(Parser)]
#[command(name = "plimsoll", version, max_term_width = 120, after_help = exit::CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge files, folders, archives, streams and logs, or a cluster
    Check(check::Args),
    /// Say what a change would do, without making it
    Plan(plan::Args),
    /// Show the patches that clear findings, and with --write apply them
    Fix(fix::Args),
    /// Print objects as their operator sees them
    Normalize(normalize::Args),
    /// Follow a cluster, and print findings as they come and go
    Watch(watch::Args),
    /// Run the admission webhook and the auditor
    Serve(serve::Args),
    /// Print the webhook configurations and least-privilege RBAC that the loaded policies need
    Manifests(manifests::Args),
    /// Say what a rule checks, why, and what to do
    Explain(explain::Args),
    /// Work with policy components
    #[command(subcommand)]
    Policy(policy::Command),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// Runs the command that the process's arguments give.
pub fn main() -> ExitCode {
    let matches = Cli::command().bin_name(invoked_as()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let result = match cli.command {
        Command::Check(args) => check::run(args),
        Command::Plan(args) => plan::run(args),
        Command::Fix(args) => fix::run(args),
        Command::Normalize(args) => normalize::run(args),
        Command::Watch(args) => watch::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Manifests(args) => manifests::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Policy(command) => policy::run(command),
        Command::Completions(args) => completions::run(args, Cli::command()),
    };
    let exit = result.unwrap_or_else(|error| {
        output::print_error(&output::problem_of(error));
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

/// Linked as `oc-plimsoll` or `kubectl-plimsoll` it is a plugin, and its help should say what the user types.
fn invoked_as() -> &'static str {
    let program = env::args_os().next().unwrap_or_default();
    match Path::new(&program).file_stem().and_then(|name| name.to_str()) {
        Some("oc-plimsoll") => "oc plimsoll",
        Some("kubectl-plimsoll") => "kubectl plimsoll",
        _ => "plimsoll",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }
}
