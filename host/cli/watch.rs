use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use tokio::time::{Instant, sleep_until};

use super::{
    Exit,
    connection::ConnectionArgs,
    output::{self, OutputFormat},
    runtime::{self, LogFormat},
    settings::PolicyArgs,
};
use crate::{
    cluster::{Cluster, Repairer, Session},
    common::text::escape_control,
    input::recording::Recorder,
    model::{Change, Problem, ProblemKind},
    policy::config::today,
    policy::names::matches_any,
    report::{
        json,
        text::{self, DIM, GREEN, YELLOW},
    },
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The form of the output; `json` prints one finding a line
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: OutputFormat,
    /// Append every event to a recording, which `check FILE` replays
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write the verified fixes of these rules to the cluster [default: mcn/spec-behind-node]
    #[arg(long, value_name = "RULE", num_args = 0.., value_delimiter = ',', default_missing_value = "mcn/spec-behind-node")]
    repair: Vec<String>,
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    settings: PolicyArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    runtime::start_logging(LogFormat::Text);
    let mut loaded = args.settings.load()?;
    if let Some(last) = loaded.errors.pop() {
        loaded.errors.iter().for_each(output::print_error);
        return Err(last.into());
    }
    loaded
        .notices
        .iter()
        .chain(&loaded.checker.policies().notices(today()))
        .for_each(|notice| tracing::warn!("{notice}"));
    let rules = || loaded.checker.policies().enabled.iter().flat_map(|member| &member.manifest.rules);
    if let Some(unknown) =
        args.repair.iter().find(|it| !rules().any(|rule| matches_any(std::slice::from_ref(it), &rule.name)))
    {
        return Err(Problem::new(
            ProblemKind::Config,
            format!("`--repair` names `{unknown}`, which matches no rule that runs"),
        )
        .into());
    }
    // Compiling at the first event would delay its finding.
    loaded.checker.policies().compile()?;
    runtime::start()?.block_on(async {
        let mut stop = std::pin::pin!(runtime::stop_signal()?);
        let cluster = Cluster::connect(args.connection.options()).await?;
        let open =
            |path: &PathBuf| Recorder::open(path).with_context(|| format!("cannot record to `{}`", path.display()));
        let mut session = Session::start(loaded.checker, cluster, args.record.as_ref().map(open).transpose()?)?;
        let mut repairer = Repairer::new(args.repair.clone());
        loop {
            let (was_synced, repair_at) = (session.is_synced(), repairer.next());
            let changes = tokio::select! {
                () = &mut stop => break,
                work = session.wait() => session.take(work).await,
                () = sleep_until(repair_at.unwrap_or_else(Instant::now)), if repair_at.is_some() => {
                    repairer.repair_one(&mut session).await
                }
            };
            let changes = changes.context("cannot write the recording")?;
            for change in &changes {
                repairer.note(change);
            }
            if !changes.is_empty()
                && !output::print(|out| changes.iter().try_for_each(|it| write(args.output, it, out)))?
            {
                break;
            }
            if session.is_synced() && !was_synced {
                announce(&mut session);
            }
        }
        // Being told to stop is no verdict, but a policy that failed has missed events.
        Ok(if !session.checker.report().errors.is_empty() { Exit::Failed } else { Exit::Clean })
    })
}

fn announce(session: &mut Session) {
    let summary = session.checker.report().summary;
    let absent = summary.kinds.iter().filter(|kind| kind.presence == crate::model::Presence::NotServed);
    let not_served: Vec<_> = absent.map(|coverage| coverage.kind.as_str()).collect();
    tracing::info!(objects = summary.checked, not_served = not_served.join(","), "watching");
}

#[derive(Serialize)]
struct Line<'a, T> {
    event: &'a str,
    at: Timestamp,
    #[serde(flatten)]
    details: &'a T,
}

fn write(format: OutputFormat, change: &Change, out: &mut dyn Write) -> io::Result<()> {
    let at = Timestamp::now();
    let event = match change {
        Change::Raised(_) => "raised",
        Change::Updated(_) => "updated",
        Change::Cleared(_) => "cleared",
        Change::Undecided(_) => "undecided",
        Change::Decided(_) => "decided",
        Change::Failed { .. } => "error",
    };
    if format == OutputFormat::Json {
        return match change {
            Change::Raised(details) | Change::Updated(details) | Change::Cleared(details) => {
                json::line(&Line { event, at, details }, out)
            }
            Change::Undecided(details) | Change::Decided(details) => json::line(&Line { event, at, details }, out),
            Change::Failed { problem, .. } => json::line(&Line { event, at, details: problem }, out),
        };
    }
    write!(out, "{DIM}{at:.3}{DIM:#} ")?;
    match change {
        Change::Raised(finding) => text::finding(finding, out),
        Change::Undecided(undecided) => text::undecided(undecided, out),
        Change::Failed { problem, .. } => text::problem(problem, out),
        Change::Updated(it) => writeln!(
            out,
            "{YELLOW}{event}[{}]{YELLOW:#}: {}",
            it.rule,
            escape_control(&format!("{}: {}", it.object, it.message))
        ),
        Change::Cleared(it) => {
            writeln!(out, "{GREEN}{event}[{}]{GREEN:#}: {}", it.rule, escape_control(&it.object.to_string()))
        }
        Change::Decided(it) => {
            writeln!(out, "{GREEN}{event}[{}]{GREEN:#}: no longer so: {}", it.policy, escape_control(&it.reason))
        }
    }
}
