//! What a one-off command judges: files, a cluster, or files laid over a cluster.

use std::{
    io::{IsTerminal, stderr, stdin},
    path::PathBuf,
};

use anyhow::Result;

use super::settings::{Loaded, Settings};
use crate::{
    checker::Checker,
    model::{Happening, Problem, Report},
    sources::{self, Intake},
};

#[derive(Clone, Debug, clap::Args)]
pub(super) struct Input {
    /// Files, folders and archives, or `-` for standard input; a later path is laid over the earlier ones
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// A checker that has been given a whole input.
pub(super) struct Judged {
    pub checker: Checker,
    intake: Intake,
}

impl Input {
    /// `after_event` runs as the input goes by.
    pub fn judge(&self, settings: &Settings, mut after_event: impl FnMut(&mut Checker)) -> Result<Judged> {
        let Loaded { mut checker, errors, notices } = settings.load()?;
        after_event(&mut checker);
        let paths = self.paths()?;
        let (lineup, limits) = (checker.lineup().clone(), settings.limits());
        let options = sources::Options {
            wanted: &lineup.wanted,
            limits: &limits,
            over_cluster: false,
            progress: stderr().is_terminal(),
        };
        let mut intake = sources::read(&paths, &options, &mut |happening| {
            checker.happen(happening);
            after_event(&mut checker);
        });
        checker.happen(Happening::End);
        intake.errors.splice(..0, errors);
        intake.notices.splice(..0, notices);
        Ok(Judged { checker, intake })
    }

    fn paths(&self) -> Result<Vec<PathBuf>, Problem> {
        match self.paths.as_slice() {
            [] if stdin().is_terminal() => Err(Problem::new(None, "there is nothing to read")
                .help("name a file, a folder or an archive, or add `--live`")),
            [] => Ok(vec!["-".into()]),
            paths => Ok(paths.to_vec()),
        }
    }
}

impl Judged {
    pub fn report(&mut self) -> Report {
        let report = self.checker.report();
        self.with_intake(report)
    }

    /// Adds what reading the input had to say.
    pub fn with_intake(&self, mut report: Report) -> Report {
        report.errors.splice(..0, self.intake.errors.iter().cloned());
        report.notices.extend(self.intake.notices.iter().cloned());
        report.summary.read = report.summary.read.max(self.intake.read);
        report.summary.skipped = self.intake.skipped;
        report
    }
}
