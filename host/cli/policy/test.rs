use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::registry::RegistryArgs;
use crate::{
    authoring::cases::{
        TestRunner,
        results::{self, Totals},
    },
    cli::{exit::Exit, output},
    loader::components_in,
    model::{Problem, ProblemKind},
    report::text,
};

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 2 if a file cannot be run or there are no cases, 1 if a case fails, otherwise 0")]
pub(in crate::cli) struct Args {
    /// Files of cases, suites of Gatekeeper's gator, or folders of them
    #[arg(value_name = "PATH", default_value = "tests")]
    paths: Vec<PathBuf>,
    /// The policies to test: a file, a folder or oci://REF. Of `.` only the components count
    #[arg(long, value_name = "PLACE", default_value = ".")]
    policies: Vec<String>,
    /// In gator's suites, run the Rego of a ConstraintTemplate that also has CEL
    #[arg(long)]
    prefer_rego: bool,
    /// Run only the cases whose names contain this
    #[arg(long, value_name = "TEXT")]
    case: Option<String>,
    /// Show what the policies logged in cases that pass, too
    #[arg(long)]
    show_log: bool,
    /// The form of the results
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: ResultFormat,
    #[command(flatten)]
    registry: RegistryArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ResultFormat {
    /// For a person at a terminal
    #[default]
    Text,
    /// JUnit XML, for a CI system's test view
    Junit,
}

pub(super) fn run(mut args: Args) -> Result<Exit> {
    // The YAML below this folder is cases and suites, and a suite loads its own templates.
    if args.policies == ["."] {
        let components = components_in(Path::new(".")).context("cannot list this folder")?;
        args.policies = components.iter().map(|path| path.display().to_string()).collect();
    }
    let sandbox = args.registry.sandbox()?;
    let loaded = args.registry.loader(&sandbox, &args.policies).load();
    // Otherwise a bundled policy could stand in for its own broken replacement, and pass.
    if let Some(error) = loaded.errors.into_iter().next() {
        return Err(error.into());
    }
    output::eprint(|out| loaded.notices.iter().try_for_each(|notice| text::notice(notice, out)));
    loaded.policies.iter().for_each(super::stale::warn_if_stale);

    let runner = TestRunner { under_test: &loaded.policies, sandbox: &sandbox, prefers_rego: args.prefer_rego };
    let suites = runner.run(&args.paths, args.case.as_deref().unwrap_or_default());
    let totals = Totals::of(&suites);
    if totals.is_empty() {
        let help = if args.case.is_some() { "check `--case`" } else { "cases are YAML files in `tests/`" };
        return Err(Problem::new(ProblemKind::Config, "there are no cases to run").with_help(help).into());
    }
    output::print(|out| match args.output {
        ResultFormat::Text => results::write_text(&suites, args.show_log, out),
        ResultFormat::Junit => results::write_junit(&suites, out),
    })?;
    Ok(match totals {
        Totals { broken: 1.., .. } => Exit::Failed,
        Totals { failed: 1.., .. } => Exit::Findings,
        _ => Exit::Clean,
    })
}
