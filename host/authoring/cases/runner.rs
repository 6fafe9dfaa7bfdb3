//! Finds files of cases, and runs each against its policies.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use wildmatch::WildMatch;

use super::{
    format::{self, CaseFile},
    results::{CaseReport, Suite},
    run::{TestEnv, run_case},
};
use crate::{
    authoring::project::files_in,
    model::{Problem, Source},
    policy::Policy,
    sandbox::Sandbox,
    yaml::Document,
};

pub(crate) struct TestRunner<'a> {
    /// The policies for a file that names none.
    pub under_test: &'a [Policy],
    /// Supplies the limits, and the bundled policies for a file that names them.
    pub sandbox: &'a Sandbox,
}

impl TestRunner<'_> {
    /// Runs the cases whose names contain `filter`. Only the YAML files directly in a folder are cases, which leaves
    /// its subfolders for their inputs.
    pub fn run(&self, paths: &[PathBuf], filter: &str) -> Vec<Suite> {
        let suite = |path: &Path, cases| Suite { file: path.display().to_string(), cases };
        let mut suites = Vec::new();
        for path in paths {
            match case_files(path) {
                Ok(files) => suites.extend(files.iter().map(|file| suite(file, self.run_file(file, filter)))),
                Err(problem) => suites.push(suite(path, Err(problem))),
            }
        }
        suites
    }

    fn run_file(&self, path: &Path, filter: &str) -> Result<Vec<CaseReport>, Problem> {
        let limits = self.sandbox.limits();
        let (file, document) = format::read(path, limits)?;
        let policies = self.policies_for(&file, &document)?;
        if policies.is_empty() {
            let problem = Problem::input(Source::file(path.to_string_lossy()), "there is no component to test");
            return Err(problem.with_help("run `plimsoll policy build`, or name one with `--policies`"));
        }
        policies.iter().try_for_each(Policy::compile)?;

        let env = TestEnv { policies: &policies, folder: path.parent().unwrap_or(path), limits };
        let selected = file.cases.par_iter().enumerate().filter(|(_, case)| case.name.contains(filter));
        let reports = selected.map(|(index, case)| {
            let result = run_case(case, &env);
            let failures = result.failures.into_iter().map(|failure| failure.into_problem(&document, index));
            CaseReport { name: case.name.clone(), failures: failures.collect(), log: result.log }
        });
        Ok(reports.collect())
    }

    fn policies_for(&self, file: &CaseFile, document: &Document) -> Result<Vec<Policy>, Problem> {
        if file.policies.is_empty() {
            return Ok(self.under_test.to_vec());
        }
        let bundled = self.sandbox.bundled()?;
        let mut policies = Vec::new();
        for (index, pattern) in file.policies.iter().enumerate() {
            let matcher = WildMatch::new(pattern);
            let available = bundled.iter().chain(self.under_test);
            let matching: Vec<_> = available.filter(|policy| matcher.matches(policy.name())).cloned().collect();
            if matching.is_empty() {
                let source = document.locate(&format!("/policies/{index}"));
                return Err(Problem::input(source, format!("no policy is called `{pattern}`")));
            }
            policies.extend(matching);
        }
        Ok(policies)
    }
}

fn case_files(path: &Path) -> Result<Vec<PathBuf>, Problem> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    files_in(path, &["yaml", "yml"])
        .map_err(|error| Problem::input(Source::file(path.to_string_lossy()), format!("cannot read it: {error}")))
}
