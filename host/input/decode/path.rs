//! A path from the command line.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(Clone, Debug)]
pub(crate) struct InputPath {
    pub(in crate::input) path: PathBuf,
    /// A nameless copy of what a pipe gave, which is read in its place.
    pub(super) spool: Option<Arc<File>>,
}

impl From<PathBuf> for InputPath {
    fn from(path: PathBuf) -> Self {
        Self { path, spool: None }
    }
}

impl InputPath {
    pub(in crate::input) fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    /// What reports call it.
    pub(in crate::input) fn name(&self) -> String {
        if self.is_stdin() { "stdin".into() } else { self.path.to_string_lossy().into() }
    }

    #[cfg(feature = "cli")]
    pub(in crate::input) fn of_output(name: String, output: File) -> Self {
        Self { path: name.into(), spool: Some(output.into()) }
    }

    /// Copies a pipe, which gives its bytes only once.
    #[cfg(feature = "cli")]
    pub(in crate::input) fn spooled(self, limits: &crate::model::Limits) -> Result<Self, crate::model::Problem> {
        use std::io;

        use super::budget::{Budget, CountingReader};

        if !self.is_stdin() && self.path.metadata().ok().is_none_or(|found| found.is_file() || found.is_dir()) {
            return Ok(self);
        }
        let copy = || {
            let reader: Box<dyn io::Read> =
                if self.is_stdin() { Box::new(io::stdin()) } else { Box::new(File::open(&self.path)?) };
            let mut spool = tempfile::tempfile()?;
            io::copy(&mut CountingReader { reader, budget: Budget::new(limits) }, &mut spool)?;
            Ok(spool)
        };
        let spool = copy().map_err(|error| crate::input::types::io_problem(&self.name(), &error))?;
        Ok(Self { spool: Some(spool.into()), ..self })
    }
}
