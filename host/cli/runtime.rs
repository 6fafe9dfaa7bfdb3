//! What the commands that talk to a network share: a runtime, a log, and a way to be stopped.

use std::io;

use anyhow::{Context, Result};
use tokio::runtime::{Builder, Runtime};
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum LogFormat {
    #[default]
    Text,
    Json,
}

pub(super) fn start() -> Result<Runtime> {
    Builder::new_multi_thread().enable_all().build().context("cannot start the async runtime")
}

/// Logs to stderr, at the level in `$PLIMSOLL_LOG`. Only our own events pass: a library's may quote credentials.
pub(super) fn start_logging(format: LogFormat) {
    let level = std::env::var("PLIMSOLL_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(Level::INFO);
    let ours = tracing_subscriber::registry().with(Targets::new().with_target("plimsoll", level));
    let lines = fmt::layer().with_writer(io::stderr).with_target(false);
    drop(match format {
        LogFormat::Text => ours.with(lines.fmt_fields(fmt::format::debug_fn(write_field).delimited(" "))).try_init(),
        LogFormat::Json => ours.with(lines.json().flatten_event(true)).try_init(),
    });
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

/// Resolves at SIGINT or SIGTERM. They are caught from this call on.
#[cfg(unix)]
pub(super) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub(super) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
