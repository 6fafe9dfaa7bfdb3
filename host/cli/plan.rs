//! `plimsoll plan`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;

use super::{
    exit::{self, Exit, ThresholdArgs},
    input::InputArgs,
    output,
    settings::PolicyArgs,
};
use crate::{
    Format, Input, Problem, ProblemKind, ReportWriter, Undecided,
    plan::{self, Edits, PatchFile, Proposal, Request, StoredCopies, Target},
    report::json,
};

#[derive(clap::Args)]
#[command(after_help = exit::CODES)]
pub(super) struct Args {
    /// The form of the plan
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: PlanFormat,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    change: ChangeArgs,
    #[command(flatten)]
    threshold: ThresholdArgs,
    #[command(flatten)]
    settings: PolicyArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The change")]
struct ChangeArgs {
    /// Manifests, merged into the stored objects as by `oc apply`; `-` is standard input
    #[arg(short = 'f', long = "filename", value_name = "FILE|DIR")]
    files: Vec<PathBuf>,
    /// As -f, rendered by `kustomize`, `oc` or `kubectl`
    #[arg(short = 'k', long = "kustomize", value_name = "DIR")]
    kustomizations: Vec<PathBuf>,
    /// The manifests replace the stored objects, as by `oc replace`
    #[arg(long)]
    replace: bool,
    /// The manifests before the change; an object or a field that only these have is deleted
    #[arg(long, value_name = "FILE|DIR")]
    previous: Vec<PathBuf>,
    /// A JSON patch or a merge patch, in JSON or YAML
    #[arg(long = "patch", value_name = "KIND/[NAMESPACE/]NAME=FILE")]
    patches: Vec<PatchFile>,
    /// An object to delete
    #[arg(long = "delete", value_name = "KIND/[NAMESPACE/]NAME")]
    deletions: Vec<Target>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum PlanFormat {
    /// For a person at a terminal
    #[default]
    Text,
    /// A comment for a pull request
    Markdown,
    /// For programs
    Json,
    /// The new findings as SARIF 2.1.0, for code scanning
    Sarif,
    /// The new findings as JUnit XML, for a CI system's test view
    Junit,
    /// The new findings as GitHub Actions annotations
    Github,
    /// The new findings as one self-contained page
    Html,
}

pub(super) fn run(mut args: Args) -> Result<Exit> {
    validate(&args)?;
    let has_cluster = args.input.live || !args.input.paths.is_empty();
    if !has_cluster {
        args.input.paths.clone_from(&args.change.previous);
    }
    let ChangeArgs { files, kustomizations, replace, previous, patches, deletions } = args.change;
    let namespace = args.input.connection.options().namespace;
    let request = Request { files, kustomizations, previous, patches, deletions, replace, namespace };

    let limits = args.settings.limits();
    let mut checker = args.settings.load()?.checker;
    let proposal = Proposal::read(request, &checker.policies().requirements, limits)?;
    let copies = Arc::new(StoredCopies::of(&proposal, &checker.policies().requirements));
    let files = if args.input.paths.is_empty() { Input::new(&args.input.paths) } else { args.input.files(limits) };
    let live = args.input.read_into(&mut checker, &files.tapped(copies.clone()))?;
    let live = live.as_ref().map(|live| (&live.runtime, &live.cluster));

    let edits = Edits::new(proposal, &checker, &copies, live);
    let mut plan = plan::compare(&mut checker, edits, |checker| {
        checker.end_input();
        if let Some((runtime, cluster)) = live {
            runtime.block_on(cluster.answer_reads(checker));
        }
    });
    if !has_cluster {
        let reason =
            "no cluster was given, so only the manifests themselves were judged; add `--live` or a must-gather";
        plan.report.undecided.push(Undecided::by_input(reason));
    }

    plan.report.gather_permissions();
    plan.attribute_to(&args.input.source());

    let threshold = args.threshold.threshold();
    let mut as_report = |format, out: &mut dyn std::io::Write| {
        let mut writer = ReportWriter::new(format).threshold(threshold);
        writer.add_details(&mut checker);
        writer.write(&plan.report, out)
    };
    output::print(|out| match args.output {
        PlanFormat::Text => plan::text::write(&plan, threshold, output::terminal_width(), out),
        PlanFormat::Markdown => plan::markdown::write(&plan, threshold, out),
        PlanFormat::Json => json::pretty(&plan, out),
        PlanFormat::Sarif => as_report(Format::Sarif, out),
        PlanFormat::Junit => as_report(Format::Junit, out),
        PlanFormat::Github => as_report(Format::Github, out),
        PlanFormat::Html => as_report(Format::Html, out),
    })?;
    // The process is about to end, and freeing thousands of objects one by one would only delay that.
    std::mem::forget(checker);
    Ok(plan.report.verdict(threshold).into())
}

fn validate(Args { input, change, .. }: &Args) -> Result<(), Problem> {
    input.validate_connection()?;
    let usage = |message, help| Err(Problem::new(ProblemKind::Config, message).with_help(help));
    let has_manifests = !change.files.is_empty() || !change.kustomizations.is_empty();
    let is_stdin = |path: &&PathBuf| *path == Path::new("-");
    if !has_manifests && (change.replace || !change.previous.is_empty()) {
        usage("`--replace` and `--previous` are about manifests, and none is given", "add `-f` or `-k`")
    } else if !has_manifests && change.patches.is_empty() && change.deletions.is_empty() {
        usage(
            "there is no change to plan",
            "add `-f`, `-k`, `--patch` or `--delete`; the paths before them are the cluster",
        )
    } else if change.previous.iter().any(|path| is_stdin(&path)) {
        usage("`--previous` cannot read standard input", "save the manifests in a file")
    } else if input.paths.iter().chain(&change.files).filter(is_stdin).count() > 1 {
        usage("standard input can be read only once", "save the cluster or the manifests in a file")
    } else {
        Ok(())
    }
}
