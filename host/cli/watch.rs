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
    exit::Threshold,
    output::{self, Plain},
    service::{self, LogFormat},
    settings::Settings,
};
use crate::{
    checker::Change,
    config::matches_any,
    live::{Cluster, Connection, Repairer, Session},
    model::Problem,
    recording::Recorder,
    report::{
        json,
        text::{self, DIM, GREEN, YELLOW, plain},
    },
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The form of the output; `json` prints one finding a line
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Plain,
    /// Append every event to a recording, which `check FILE` replays
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write the verified fixes of these rules to the cluster [default: mcn/spec-behind-node]
    #[arg(long, value_name = "RULE", num_args = 0.., value_delimiter = ',', default_missing_value = "mcn/spec-behind-node")]
    repair: Vec<String>,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    service::start_logging(LogFormat::Text);
    let mut loaded = args.settings.load()?;
    if let Some(last) = loaded.errors.pop() {
        loaded.errors.iter().for_each(output::complain);
        return Err(last.into());
    }
    loaded.notices.iter().chain(&loaded.checker.lineup().notices()).for_each(|notice| tracing::warn!("{notice}"));
    let rules = || loaded.checker.lineup().members.iter().flat_map(|member| &member.granted.rules);
    if let Some(unknown) =
        args.repair.iter().find(|it| !rules().any(|rule| matches_any(std::slice::from_ref(it), &rule.name)))
    {
        return Err(Problem::new(None, format!("`--repair` names `{unknown}`, which matches no rule that runs")).into());
    }
    // Compiling at the first event would delay its finding.
    for member in &loaded.checker.lineup().members {
        member.policy.compile()?;
    }
    service::runtime()?.block_on(async {
        let mut stop = std::pin::pin!(service::stop_signal()?);
        let cluster = Cluster::connect(args.connection.clone()).await?;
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
            let mut changes = changes.context("cannot write the recording")?;
            changes.retain(|change| change.finding().is_none_or(|it| session.checker.lineup().waiver(it).is_none()));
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
        Ok(if Threshold::default().exit(&session.checker.report()) == Exit::Failed {
            Exit::Failed
        } else {
            Exit::Clean
        })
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

fn write(format: Plain, change: &Change, out: &mut dyn Write) -> io::Result<()> {
    let at = Timestamp::now();
    let event = match change {
        Change::Raised(_) => "raised",
        Change::Updated(_) => "updated",
        Change::Cleared(_) => "cleared",
        Change::Undecided(_) => "undecided",
        Change::Decided(_) => "decided",
        Change::Failed { .. } => "error",
    };
    if format == Plain::Json {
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
            plain(&format!("{}: {}", it.object, it.message))
        ),
        Change::Cleared(it) => writeln!(out, "{GREEN}{event}[{}]{GREEN:#}: {}", it.rule, plain(&it.object.to_string())),
        Change::Decided(it) => {
            writeln!(out, "{GREEN}{event}[{}]{GREEN:#}: no longer so: {}", it.policy, plain(&it.reason))
        }
    }
}
