use anyhow::Result;

use super::{Exit, input::Input, settings::Settings};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    args.input.judge(&args.settings, |_| {}).map(|_| Exit::Failed)
}
