use anyhow::Result;

use super::{exit::Exit, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub(super) fn run(args: Args, mut command: clap::Command) -> Result<Exit> {
    // The generator panics if it cannot write, so it does not get stdout itself.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "plimsoll", &mut script);
    output::print(|out| out.write_all(&script)).map(|_| Exit::Clean)
}
