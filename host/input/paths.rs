//! Reads a list of paths through every layer.

use std::{path::PathBuf, sync::Arc};

use super::{
    consistency,
    decode::{InputPath, Progress},
    merge, replay,
    types::{Options, Tap},
};
use crate::{
    checker::Checker,
    model::{EventKind, InputSummary, Limits, Problem},
    policy::Requirements,
};

/// The paths that `plimsoll check` reads: files, folders, archives, streams, logs and recordings.
///
/// ```no_run
/// use plimsoll::{Checker, Config, Input, Sandbox};
///
/// let mut checker = Checker::new(Sandbox::new()?.bundled()?, Config::default());
/// Input::new(["must-gather.tar.gz", "edited.yaml"]).read_into(&mut checker);
/// let report = checker.finish();
/// # Ok::<(), plimsoll::Problem>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Input {
    paths: Vec<InputPath>,
    limits: Limits,
    over_cluster: bool,
    show_progress: bool,
    tap: Option<Arc<dyn Tap>>,
}

impl Input {
    /// A later path is laid over the earlier ones, and `-` is standard input.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let paths = paths.into_iter().map(|path| InputPath::from(path.into())).collect();
        Self { paths, limits: Limits::default(), over_cluster: false, show_progress: false, tap: None }
    }

    /// The limits on objects and archives.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Whether the checker already holds a cluster, over which every object is laid as a proposal.
    pub fn over_cluster(self, over_cluster: bool) -> Self {
        Self { over_cluster, ..self }
    }

    /// Whether to show a bar on standard error once reading has taken a while.
    pub fn show_progress(self, show_progress: bool) -> Self {
        Self { show_progress, ..self }
    }

    /// Gives a checker everything in the paths. What cannot be read never stops the rest: it is returned, and is also
    /// among the errors of every later report.
    pub fn read_into(&self, checker: &mut Checker) -> Vec<Problem> {
        let policies = checker.policies().clone();
        let options = self.options(&policies.requirements);
        let summary = checker.replay(|sink| read_paths(&self.paths, &options, sink));
        let errors = summary.errors.clone();
        checker.add_input_summary(summary);
        errors
    }

    fn options<'a>(&'a self, requirements: &'a Requirements) -> Options<'a> {
        Options {
            requirements,
            limits: &self.limits,
            over_cluster: self.over_cluster,
            is_laid_over: false,
            progress: self.show_progress,
            tap: self.tap.as_deref(),
        }
    }
}

#[cfg(feature = "cli")]
impl Input {
    /// What a program has written to a nameless file. Reports call it `name`.
    pub(crate) fn of_output(name: String, output: std::fs::File) -> Self {
        Self { paths: vec![InputPath::of_output(name, output)], ..Self::new(Vec::<PathBuf>::new()) }
    }

    /// Reads standard input and pipes to their end now, so that this can be given to more than one checker.
    pub(crate) fn repeatable(self) -> Result<Self, Problem> {
        let paths = self.paths.into_iter().map(|path| path.spooled(&self.limits)).collect::<Result<_, _>>()?;
        Ok(Self { paths, ..self })
    }

    pub(crate) fn tapped(self, tap: Arc<dyn Tap>) -> Self {
        Self { tap: Some(tap), ..self }
    }

    /// Reads the paths for the tap and the diagnostics alone.
    pub(crate) fn scan(&self, requirements: &Requirements) -> InputSummary {
        read_paths(&self.paths, &self.options(requirements), &mut drop)
    }
}

/// Reads each path, where `-` is standard input. What cannot be read is reported, and never stops the rest.
#[cfg(any(feature = "cli", test))]
pub(crate) fn read(paths: &[PathBuf], options: &Options, sink: &mut dyn FnMut(EventKind)) -> InputSummary {
    read_paths(&Vec::from_iter(paths.iter().cloned().map(InputPath::from)), options, sink)
}

fn read_paths(paths: &[InputPath], options: &Options, sink: &mut dyn FnMut(EventKind)) -> InputSummary {
    let progress = Progress::new(options.progress);
    let layers = merge::load(paths, options, &progress);
    let across_paths = consistency::check(&layers, options.over_cluster);
    let mut summary = replay::replay(layers, options, sink);
    summary.merge(across_paths);
    summary
}
