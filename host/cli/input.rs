//! What a one-off command judges: files, a cluster, or files laid over a cluster.

use std::{
    io::{IsTerminal, stderr, stdin},
    path::PathBuf,
};

use anyhow::Result;
use tokio::runtime::Runtime;

use super::{
    service,
    settings::{Loaded, Settings},
};
use crate::{
    checker::Checker,
    live::{self, Cluster, Connection},
    model::{Happening, Problem, Report},
    sources::{self, Intake},
};

#[derive(Clone, Debug, clap::Args)]
pub(super) struct Input {
    /// Files, folders and archives, or `-` for standard input; a later path is laid over the earlier ones
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Read the cluster, and lay any paths over it
    #[arg(long)]
    pub live: bool,
    #[command(flatten)]
    connection: Connection,
}

/// A checker that has been given a whole input.
pub(super) struct Judged {
    pub checker: Checker,
    pub cluster: Option<(Runtime, Cluster)>,
    intake: Intake,
}

impl Input {
    /// `after_event` runs as the input goes by.
    pub fn judge(&self, settings: &Settings, mut after_event: impl FnMut(&mut Checker)) -> Result<Judged> {
        let paths = self.paths()?;
        let Loaded { mut checker, errors, notices } = settings.load()?;
        after_event(&mut checker);
        let cluster = self.live.then(|| self.list_cluster(&mut checker)).transpose()?;
        let (lineup, limits) = (checker.lineup().clone(), settings.limits());
        let progress = stderr().is_terminal();
        let options = sources::Options { wanted: &lineup.wanted, limits: &limits, over_cluster: self.live, progress };
        let mut intake = sources::read(&paths, &options, &mut |happening| {
            checker.happen(happening);
            after_event(&mut checker);
        });
        checker.happen(Happening::End);
        if let Some((runtime, cluster)) = &cluster {
            runtime.block_on(live::answer_fresh_reads(cluster, &mut checker));
        }
        intake.errors.splice(..0, errors);
        intake.notices.splice(..0, notices);
        Ok(Judged { checker, cluster, intake })
    }

    pub fn one_for_each_path(&self) -> Vec<Self> {
        self.paths.iter().map(|path| Self { paths: vec![path.clone()], ..self.clone() }).collect()
    }

    fn list_cluster(&self, checker: &mut Checker) -> Result<(Runtime, Cluster)> {
        let runtime = service::runtime()?;
        let cluster = runtime.block_on(Cluster::connect(self.connection.clone()))?;
        runtime.block_on(live::list_all(&cluster, checker))?;
        Ok((runtime, cluster))
    }

    fn paths(&self) -> Result<Vec<PathBuf>, Problem> {
        let Connection { kubeconfig, context, namespace } = &self.connection;
        if !self.live && (kubeconfig.is_some() || context.is_some() || namespace.is_some()) {
            let message =
                "`--kubeconfig`, `--context` and `--namespace` say how to read a cluster, and none is being read";
            return Err(Problem::new(None, message).help("add `--live`"));
        }
        match self.paths.as_slice() {
            [] if self.live => Ok(Vec::new()),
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
        report.undecided.extend(self.intake.undecided.iter().cloned());
        report.summary.read = report.summary.read.max(self.intake.read);
        report.summary.skipped = self.intake.skipped;
        report
    }
}
