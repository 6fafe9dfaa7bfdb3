//! `plimsoll check`.

use anyhow::Result;

use super::{
    exit::{self, Exit, ThresholdArgs},
    input::InputArgs,
    output,
    settings::PolicyArgs,
};
use crate::{Checker, Format, Report, ReportWriter, Trace};

#[derive(clap::Args)]
#[command(after_help = exit::CODES)]
pub(super) struct Args {
    /// The form of the report
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: ReportFormat,
    /// Show each evaluation on standard error, with its lookups, memory, log and time
    #[arg(long)]
    trace: bool,
    /// Name each file in a folder or archive that was skipped
    #[arg(long)]
    show_skipped: bool,
    /// Judge each path as a cluster of its own, instead of laying one over another
    #[arg(long, conflicts_with = "live", requires = "paths")]
    each: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    threshold: ThresholdArgs,
    #[command(flatten)]
    settings: PolicyArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ReportFormat {
    /// For a person at a terminal
    #[default]
    Text,
    /// For programs
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for a CI system's test view
    Junit,
    /// GitHub Actions annotations
    Github,
    /// One self-contained page, to attach to a support case
    Html,
}

impl From<ReportFormat> for Format {
    fn from(format: ReportFormat) -> Self {
        match format {
            ReportFormat::Text => Self::Text,
            ReportFormat::Json => Self::Json,
            ReportFormat::Sarif => Self::Sarif,
            ReportFormat::Junit => Self::Junit,
            ReportFormat::Github => Self::Github,
            ReportFormat::Html => Self::Html,
        }
    }
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let threshold = args.threshold.threshold();
    let mut writer = ReportWriter::new(args.output.into()).threshold(threshold).show_skipped(args.show_skipped);
    let report = if args.each {
        let mut merged = Report::default();
        for path in &args.input.paths {
            let (report, _) = check(&args, &args.input.with_only(path), &mut writer)?;
            merged.merge(&path.to_string_lossy(), report);
        }
        merged
    } else {
        let (report, checker) = check(&args, &args.input, &mut writer)?;
        // The process is about to end, and freeing thousands of objects one by one would only delay that.
        std::mem::forget(checker);
        report
    };
    output::print(|out| writer.write(&report, out))?;
    Ok(report.verdict(threshold).into())
}

fn check(args: &Args, input: &InputArgs, writer: &mut ReportWriter) -> Result<(Report, Checker)> {
    input.validate()?;
    let mut checker = args.settings.load()?.checker;
    if args.trace {
        checker.trace(|trace| print_trace(&trace));
    }
    input.read_into(&mut checker, &input.files(args.settings.limits()))?;
    let report = checker.report();
    writer.add_details(&mut checker);
    Ok((report, checker))
}

fn print_trace(trace: &Trace) {
    let bold = anstyle::Style::new().bold();
    let text = trace.to_string();
    let (heading, details) = text.split_once('\n').unwrap_or((&text, ""));
    output::eprint(|out| write!(out, "{bold}{heading}{bold:#}\n{details}"));
}
