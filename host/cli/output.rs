//! Results go to stdout, and everything else to stderr.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};

use crate::{Problem, ProblemKind, ReportWriter};

/// For commands whose result is not a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum OutputFormat {
    /// For a person at a terminal
    #[default]
    Text,
    /// For programs
    Json,
}

/// Writes to stdout, in colour if that is wanted. Gives false if the reader has gone, as `head` does, which is no error.
pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    let stdout: Box<dyn Write> = Box::new(BufWriter::with_capacity(64 << 10, io::stdout().lock()));
    let mut out = anstream::AutoStream::new(stdout, anstream::AutoStream::choice(&io::stdout()));
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        result => result.map(|()| true).context("cannot write the output"),
    }
}

/// Writes to stderr. A failure is ignored, since there is nowhere left to report it.
pub(super) fn eprint(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    drop(write(&mut anstream::stderr().lock()));
}

pub(super) fn print_error(problem: &Problem) {
    eprint(|out| ReportWriter::write_problem(problem, out));
}

pub(super) fn problem_of(error: anyhow::Error) -> Problem {
    error.downcast().unwrap_or_else(|error| Problem::new(ProblemKind::System, format!("{error:#}")))
}

/// The width to wrap to: `$COLUMNS`, or that of the terminal. A pipe has none, so that `grep` finds whole sentences.
pub(super) fn terminal_width() -> Option<usize> {
    let of_terminal = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).or_else(of_terminal)
}
