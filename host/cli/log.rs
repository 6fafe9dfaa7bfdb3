//! The log of `watch` and `serve`. A thread of its own writes it, so a reader that stalls holds up nothing else.

use std::{
    io::{self, Write},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
    time::Duration,
};

use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use crate::{Problem, ProblemKind};

/// Room for a first audit's findings. Past it, lines are dropped and counted.
const MAX_QUEUED_LINES: usize = 16_384;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum LogFormat {
    #[default]
    Text,
    Json,
}

enum Entry {
    Line(Vec<u8>),
    /// To be answered once the lines before it are written.
    Flush(mpsc::Sender<()>),
}

#[derive(Clone)]
struct Queue {
    entries: SyncSender<Entry>,
    dropped: Arc<AtomicU64>,
}

/// Dropping it waits a moment for the last lines to be written.
#[must_use]
pub(super) struct Log(Queue);

/// Logs to stderr, at the level in `$PLIMSOLL_LOG`. Only our own events pass: a library's may quote credentials.
pub(super) fn start(format: LogFormat) -> Result<Log, Problem> {
    let (entries, receiver) = mpsc::sync_channel(MAX_QUEUED_LINES);
    let queue = Queue { entries, dropped: Arc::default() };
    let dropped = queue.dropped.clone();
    let writing = thread::Builder::new().name("plimsoll-log".into()).spawn(move || write_entries(receiver, &dropped));
    writing.map_err(|error| Problem::new(ProblemKind::System, format!("cannot start a thread: {error}")))?;

    let level = std::env::var("PLIMSOLL_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(Level::INFO);
    let ours = tracing_subscriber::registry().with(Targets::new().with_target("plimsoll", level));
    let writer = queue.clone();
    let lines = fmt::layer().with_writer(move || writer.clone()).with_target(false);
    drop(match format {
        LogFormat::Text => ours.with(lines.fmt_fields(fmt::format::debug_fn(write_field).delimited(" "))).try_init(),
        LogFormat::Json => ours.with(lines.json().flatten_event(true)).try_init(),
    });
    Ok(Log(queue))
}

fn write_entries(entries: Receiver<Entry>, dropped: &AtomicU64) {
    while let Ok(first) = entries.recv() {
        for entry in [first].into_iter().chain(entries.try_iter()) {
            match entry {
                Entry::Line(line) => drop(io::stderr().write_all(&line)),
                Entry::Flush(done) => done.send(()).unwrap_or_default(),
            }
        }
        if let lines @ 1.. = dropped.swap(0, Ordering::Relaxed) {
            tracing::warn!(lines, "dropped lines of this log, since it was not being read");
        }
    }
}

/// The subscriber writes each event whole, in one call.
impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.entries.try_send(Entry::Line(line.into())).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let (done, flushed) = mpsc::channel();
        if self.0.entries.try_send(Entry::Flush(done)).is_ok() {
            flushed.recv_timeout(FLUSH_TIMEOUT).unwrap_or_default();
        }
    }
}

/// Names and messages come from the cluster, and must not be able to start a line or drive the terminal.
fn write_field(
    out: &mut fmt::format::Writer,
    field: &tracing::field::Field,
    value: &dyn std::fmt::Debug,
) -> std::fmt::Result {
    let value = format!("{value:?}");
    match (field.name(), crate::common::text::escape_control(&value)) {
        ("message", value) => write!(out, "{value}"),
        (name, value) => write!(out, "{name}={value}"),
    }
}
