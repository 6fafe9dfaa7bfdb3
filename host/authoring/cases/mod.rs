//! Policy tests: cases in YAML, run against real components by the checker that every command uses.

mod block;
mod cut;
mod expect;
mod format;
pub(crate) mod results;
mod run;
mod stage;
mod transcript;

use std::path::{Path, PathBuf};

pub(crate) use cut::{Selection, cut};
use rayon::prelude::*;
use results::{Outcome, Suite};
use run::Setting;
use wildmatch::WildMatch;

use super::project::files_in;
use crate::{
    model::{Problem, Source},
    policy::Policy,
    sandbox::Sandbox,
};

/// The policies that cases may use.
pub(crate) struct Bench<'a> {
    /// For files that name none.
    pub under_test: &'a [Policy],
    /// Its bundled policies are for files that name them.
    pub sandbox: &'a Sandbox,
}

impl Bench<'_> {
    /// Runs the cases whose names contain `filter`. Of a folder, only the YAML files directly in it are cases, which
    /// leaves the folders below for their inputs.
    pub fn run(&self, paths: &[PathBuf], filter: &str) -> Vec<Suite> {
        let mut suites = Vec::new();
        for path in paths {
            let suite = |path: &Path, cases| Suite { file: path.display().to_string(), cases };
            match if path.is_dir() { files_in(path, &["yaml", "yml"]) } else { Ok(vec![path.clone()]) } {
                Ok(files) => suites.extend(files.iter().map(|file| suite(file, self.run_file(file, filter)))),
                Err(error) => {
                    let problem =
                        Problem::input(Source::file(path.to_string_lossy()), format!("cannot read it: {error}"));
                    suites.push(suite(path, Err(problem)));
                }
            }
        }
        suites
    }

    fn run_file(&self, path: &Path, filter: &str) -> Result<Vec<Outcome>, Problem> {
        let (file, document) = format::read(path, self.sandbox.limits())?;
        let (mut policies, bundled) = if file.policies.is_empty() {
            (self.under_test.to_vec(), Vec::new())
        } else {
            (Vec::new(), self.sandbox.bundled()?)
        };
        for (index, pattern) in file.policies.iter().enumerate() {
            let (before, wanted) = (policies.len(), WildMatch::new(pattern));
            policies.extend(bundled.iter().chain(self.under_test).filter(|it| wanted.matches(it.name())).cloned());
            if policies.len() == before {
                let place = document.locate(&format!("/policies/{index}"));
                return Err(Problem::input(place, format!("no policy is called `{pattern}`")));
            }
        }
        if policies.is_empty() {
            let problem = Problem::input(Source::file(path.to_string_lossy()), "there is no component to test");
            return Err(problem.with_help("run `plimsoll policy build`, or name one with `--policies`"));
        }
        policies.iter().try_for_each(Policy::compile)?;

        let setting =
            Setting { policies: &policies, folder: path.parent().unwrap_or(path), limits: self.sandbox.limits() };
        let chosen = file.cases.par_iter().enumerate().filter(|(_, case)| case.name.contains(filter));
        let outcomes = chosen.map(|(index, case)| {
            let played = run::play(case, &setting);
            let problem =
                |(pointer, message)| Problem::input(document.locate(&format!("/cases/{index}{pointer}")), message);
            Outcome {
                name: case.name.clone(),
                failures: played.faults.into_iter().map(problem).collect(),
                log: played.log,
            }
        });
        Ok(outcomes.collect())
    }
}
