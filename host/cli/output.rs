//! Results go to stdout, and everything else to stderr.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};

use crate::{Problem, ReportWriter};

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
