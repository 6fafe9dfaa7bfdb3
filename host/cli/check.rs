use anyhow::Result;

use super::{
    Exit,
    exit::{self, Threshold},
    input::Input,
    output,
    settings::Settings,
    trace,
};
use crate::{
    checker::Checker,
    report::{self, Format, Page},
};

#[derive(clap::Args)]
#[command(after_help = exit::CODES)]
pub(super) struct Args {
    /// The form of the report
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    /// Show each evaluation on standard error, with its lookups, memory, log and time
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    threshold: Threshold,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let show_traces = |checker: &mut Checker| {
        if args.trace {
            output::remark(|out| checker.take_traces().iter().try_for_each(|it| trace::write(it, out)));
        }
    };
    let mut judged = args.input.judge(&args.settings, show_traces)?;
    let report = judged.report();
    show_traces(&mut judged.checker);
    let normal_forms = if args.output == Format::Html { judged.checker.normalize().0 } else { Vec::new() };
    let manifests: Vec<_> = judged.checker.lineup().members.iter().map(|member| &member.granted).collect();
    let page = Page {
        report: &report,
        manifests: &manifests,
        normal_forms: &normal_forms,
        fail_on: args.threshold.severity(),
    };
    output::print(|out| report::write(args.output, &page, out))?;
    // The process is about to end, and freeing thousands of objects one by one would only delay that.
    std::mem::forget(judged);
    Ok(args.threshold.exit(&report))
}
