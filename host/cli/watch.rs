//! `plimsoll watch`: prints findings as they come and go.

use std::{
    io::{self, Write},
    ops::ControlFlow,
    path::PathBuf,
    process, thread,
    time::Duration,
};

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use tokio::sync::oneshot;

use super::{
    connection::ConnectionArgs,
    exit::Exit,
    log::{self, LogFormat},
    output::{self, OutputFormat},
    runtime,
    settings::PolicyArgs,
};
use crate::{
    cluster::{Cluster, Monitor},
    common::text::escape_control,
    model::Change,
    report::{
        json,
        text::{self, DIM, GREEN, YELLOW},
    },
};

const STOP_DEADLINE: Duration = Duration::from_secs(5);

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
    let _log = log::start(LogFormat::Text)?;
    let mut loaded = args.settings.load()?;
    if let Some(last) = loaded.errors.pop() {
        loaded.errors.iter().for_each(output::print_error);
        return Err(last.into());
    }
    for notice in &loaded.notices {
        tracing::warn!("{notice}");
    }
    let monitor = Monitor::new(loaded.checker, args.repair, args.record)?;
    let mut has_failures = false;
    let stop = stop_signal_with_deadline()?;
    runtime::start()?.block_on(async {
        let cluster = Cluster::connect(args.connection.options()).await?;
        let on_changes = |changes: &[Change]| {
            has_failures |= changes.iter().any(|change| matches!(change, Change::Failed { .. }));
            print(changes, args.output)
        };
        monitor.run(cluster, stop, on_changes).await
    })?;
    // Being told to stop is no verdict, but a policy that failed has missed events.
    Ok(if has_failures { Exit::Failed } else { Exit::Clean })
}

/// Resolves at a stop signal, and ends the process if it is still there after [`STOP_DEADLINE`]. The signal has a thread
/// and a runtime of its own, because a reader that has stopped reading blocks every thread that prints or logs.
fn stop_signal_with_deadline() -> Result<impl Future<Output = ()>> {
    let signal_runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let signal = {
        let _entered = signal_runtime.enter();
        runtime::stop_signal()?
    };
    let (notify, stopped) = oneshot::channel();
    thread::Builder::new().name("plimsoll-signal".into()).spawn(move || {
        signal_runtime.block_on(signal);
        let _ = notify.send(());
        thread::sleep(STOP_DEADLINE);
        process::exit(Exit::Failed as i32);
    })?;
    Ok(async { drop(stopped.await) })
}

/// Breaks when the reader has gone.
fn print(changes: &[Change], format: OutputFormat) -> Result<ControlFlow<()>> {
    let write = match format {
        OutputFormat::Text => write_text,
        OutputFormat::Json => write_json,
    };
    let has_reader = output::print(|out| changes.iter().try_for_each(|change| write(change, out)))?;
    Ok(if has_reader { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
}

fn event_name(change: &Change) -> &'static str {
    match change {
        Change::Raised(_) => "raised",
        Change::Updated(_) => "updated",
        Change::Cleared(_) => "cleared",
        Change::Undecided(_) => "undecided",
        Change::Decided(_) => "decided",
        Change::Failed { .. } => "error",
    }
}

#[derive(Serialize)]
struct JsonLine<'a, T> {
    event: &'a str,
    at: Timestamp,
    #[serde(flatten)]
    details: &'a T,
}

fn write_json(change: &Change, out: &mut dyn Write) -> io::Result<()> {
    let event = event_name(change);
    let at = Timestamp::now();
    match change {
        Change::Raised(details) | Change::Updated(details) | Change::Cleared(details) => {
            json::line(&JsonLine { event, at, details }, out)
        }
        Change::Undecided(details) | Change::Decided(details) => json::line(&JsonLine { event, at, details }, out),
        Change::Failed { problem, .. } => json::line(&JsonLine { event, at, details: problem }, out),
    }
}

fn write_text(change: &Change, out: &mut dyn Write) -> io::Result<()> {
    let event = event_name(change);
    write!(out, "{DIM}{:.3}{DIM:#} ", Timestamp::now())?;
    match change {
        Change::Raised(finding) => text::finding(finding, out),
        Change::Undecided(undecided) => text::undecided(undecided, out),
        Change::Failed { problem, .. } => text::problem(problem, out),
        Change::Updated(finding) => {
            let message = format!("{}: {}", finding.object, finding.message);
            writeln!(out, "{YELLOW}{event}[{}]{YELLOW:#}: {}", finding.rule, escape_control(&message))
        }
        Change::Cleared(finding) => {
            let object = finding.object.to_string();
            writeln!(out, "{GREEN}{event}[{}]{GREEN:#}: {}", finding.rule, escape_control(&object))
        }
        Change::Decided(undecided) => {
            let reason = escape_control(&undecided.reason);
            writeln!(out, "{GREEN}{event}[{}]{GREEN:#}: no longer so: {reason}", undecided.policy)
        }
    }
}
