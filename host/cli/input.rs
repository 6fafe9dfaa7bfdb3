//! What a one-off command judges: files, a cluster, or files laid over a cluster.

use std::{
    io::{IsTerminal, stderr, stdin},
    path::{Path, PathBuf},
};

use anyhow::Result;
use tokio::runtime::Runtime;

use super::{connection::ConnectionArgs, runtime};
use crate::{Checker, Cluster, Input, Limits, Problem, ProblemKind};

#[derive(Clone, Debug, clap::Args)]
pub(super) struct InputArgs {
    /// Files, folders and archives, or `-` for standard input; a later path is laid over the earlier ones
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Read the cluster, and lay any paths over it
    #[arg(long)]
    pub live: bool,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

/// A cluster, and the runtime on which to talk to it.
pub(super) struct LiveCluster {
    pub runtime: Runtime,
    pub cluster: Cluster,
}

impl InputArgs {
    pub fn validate(&self) -> Result<(), Problem> {
        self.validate_connection()?;
        if !self.live && self.paths.is_empty() && stdin().is_terminal() {
            let problem = Problem::new(ProblemKind::Config, "there is nothing to read");
            return Err(problem.with_help("name a file, a folder or an archive, or add `--live`"));
        }
        Ok(())
    }

    pub fn validate_connection(&self) -> Result<(), Problem> {
        if !self.live && self.connection.any_given() {
            let message =
                "`--kubeconfig`, `--context` and `--namespace` say how to read a cluster, and none is being read";
            return Err(Problem::new(ProblemKind::Config, message).with_help("add `--live`"));
        }
        Ok(())
    }

    pub fn with_only(&self, path: &Path) -> Self {
        Self { paths: vec![path.into()], ..self.clone() }
    }

    pub fn with_context(&self, context: String) -> Self {
        let mut input = self.clone();
        input.connection.context = vec![context];
        input
    }

    /// What a report calls the cluster: its context, or the first path, over which the others are laid.
    pub fn source(&self) -> String {
        if self.live {
            return self.connection.options().context_name().unwrap_or("in-cluster".into());
        }
        self.paths.first().map_or("-".into(), |path| path.to_string_lossy().into())
    }

    /// The paths or, with neither paths nor a cluster, standard input.
    pub fn files(&self, limits: Limits) -> Input {
        let paths = if self.paths.is_empty() && !self.live { vec!["-".into()] } else { self.paths.clone() };
        Input::new(paths).limits(limits).over_cluster(self.live).show_progress(stderr().is_terminal())
    }

    /// Gives a checker the cluster and the files, and ends its input. Returns the cluster, if one was read.
    pub fn read_into(&self, checker: &mut Checker, files: &Input) -> Result<Option<LiveCluster>> {
        let live = if self.live { Some(self.connect()?) } else { None };
        if let Some(LiveCluster { runtime, cluster }) = &live {
            runtime.block_on(cluster.list_into(checker))?;
        }
        files.read_into(checker);
        checker.end_input();
        if let Some(LiveCluster { runtime, cluster }) = &live {
            runtime.block_on(cluster.answer_reads(checker));
        }
        Ok(live)
    }

    fn connect(&self) -> Result<LiveCluster> {
        let runtime = runtime::start()?;
        let cluster = runtime.block_on(Cluster::connect(self.connection.options()))?;
        Ok(LiveCluster { runtime, cluster })
    }
}
