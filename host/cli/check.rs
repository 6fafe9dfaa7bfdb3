//! `plimsoll check`.

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::ArgAction;

use super::{
    exit::{self, Exit, ThresholdArgs},
    fleet,
    input::InputArgs,
    output,
    settings::{self, PolicyArgs},
};
use crate::{Checker, Config, Format, Input, Loaded, Problem, ProblemKind, Report, ReportWriter, Trace};

/// The parameter through which the policies learn of `--target`.
const TARGET_PARAMETER: &str = "update-to";

#[derive(clap::Args)]
#[command(
    after_help = exit::CODES,
    mut_arg("context", |flag| flag.action(ArgAction::Append).help("The kubeconfig's context; `check` takes several")),
)]
pub(super) struct Args {
    /// The form of the report
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: ReportFormat,
    /// Can the cluster update to this release? What would refuse or stall the update is an error, and a risk a warning
    #[arg(long, value_name = "X.Y[.Z]", value_parser = settings::release)]
    target: Option<String>,
    /// Show each evaluation on standard error, with its lookups, memory, log and time
    #[arg(long)]
    trace: bool,
    /// Name each file in a folder or archive that was skipped
    #[arg(long)]
    show_skipped: bool,
    /// Judge each path as a cluster of its own, instead of laying one over another
    #[arg(long, conflicts_with = "live", requires = "paths")]
    each: bool,
    /// With --live, judge the cluster of every context in the kubeconfig
    #[arg(long, conflicts_with = "context", requires = "live")]
    all_contexts: bool,
    /// How many clusters are read at once; the rest wait
    #[arg(long, value_name = "COUNT", default_value = "8", hide_short_help = true)]
    max_clusters: NonZeroUsize,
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

pub(super) fn run(mut args: Args) -> Result<Exit> {
    args.input.validate()?;
    if let Some(target) = &args.target {
        args.settings = args.settings.with_parameter(TARGET_PARAMETER, target);
    }
    let fleet = fleet_inputs(&args)?;
    let policies = args.settings.load_policies()?;
    let limits = args.settings.limits();
    let threshold = args.threshold.threshold();
    let writer = ReportWriter::new(args.output.into()).threshold(threshold).show_skipped(args.show_skipped);
    let mut writer = writer.width(output::terminal_width());

    let report = if let Some(inputs) = fleet {
        // Several progress bars would overwrite each other.
        let check_one =
            |input: &InputArgs| check(input, &input.files(limits).show_progress(false), &policies, args.trace);
        fleet::check(&inputs, args.max_clusters, &mut writer, check_one)
    } else {
        let (mut report, mut checker) = check(&args.input, &args.input.files(limits), &policies, args.trace)?;
        report.attribute_to(&args.input.source());
        writer.add_details(&mut checker);
        // The process is about to end, and freeing thousands of objects one by one would only delay that.
        std::mem::forget(checker);
        report
    };
    output::print(|out| writer.write(&report, out))?;
    Ok(report.verdict(threshold).into())
}

/// The input of each cluster. `None` if the flags ask for only one.
fn fleet_inputs(Args { input, each, all_contexts, .. }: &Args) -> Result<Option<Vec<InputArgs>>, Problem> {
    let usage = |message, help| Err(Problem::new(ProblemKind::Config, message).with_help(help));
    if *each {
        return Ok(Some(input.paths.iter().map(|path| input.with_only(path)).collect()));
    }
    let contexts = match &input.connection.context {
        _ if *all_contexts => input.connection.options().all_contexts()?,
        several if several.len() > 1 => several.clone(),
        _ => return Ok(None),
    };
    if contexts.is_empty() {
        return usage("the kubeconfig has no context", "log in with `oc login`, or name another with `--kubeconfig`");
    }
    if input.paths.iter().any(|path| path.as_os_str() == "-" || path.exists() && !path.is_file() && !path.is_dir()) {
        return usage("a pipe can be read only once, and there are several clusters", "save it in a file");
    }
    Ok(Some(contexts.into_iter().map(|context| input.with_context(context)).collect()))
}

fn check(
    input: &InputArgs,
    files: &Input,
    (loaded, config): &(Loaded, Config),
    trace: bool,
) -> Result<(Report, Checker)> {
    let mut checker = loaded.clone().into_checker(config.clone());
    if trace {
        checker.trace(|trace| print_trace(&trace));
    }
    input.read_into(&mut checker, files)?;
    let mut report = checker.report();
    report.condense();
    Ok((report, checker))
}

fn print_trace(trace: &Trace) {
    let bold = anstyle::Style::new().bold();
    let text = trace.to_string();
    let (heading, details) = text.split_once('\n').unwrap_or((&text, ""));
    output::eprint(|out| write!(out, "{bold}{heading}{bold:#}\n{details}"));
}
