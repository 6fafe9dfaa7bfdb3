//! Finds files of cases, and runs each against its policies.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use wildmatch::WildMatch;

use super::{
    format::{self, CaseFile},
    gator::{SuiteRunner, is_suite},
    results::{CaseReport, Suite},
    run::{TestEnv, run_case},
};
use crate::{
    authoring::project::files_in,
    loader,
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
    /// gator's suites test the Rego of a template that also has CEL.
    pub prefers_rego: bool,
}

impl TestRunner<'_> {
    /// Runs the cases whose names contain `filter`. Only the YAML files directly in a folder are cases, which leaves
    /// its subfolders for their inputs. gator's suites are found at any depth.
    pub fn run(&self, paths: &[PathBuf], filter: &str) -> Vec<Suite> {
        let suite = |path: &Path, cases| Suite { file: path.display().to_string(), cases };
        let mut suites = Vec::new();
        let mut gator = SuiteRunner::new(self.sandbox, self.prefers_rego);
        let mut run = |file: &Path| if is_suite(file) { gator.run(file, filter) } else { self.run_file(file, filter) };
        for path in paths {
            match case_files(path) {
                Ok(files) => suites.extend(files.iter().map(|file| suite(file, run(file)))),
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
    // gator's way to say "at any depth".
    let path = if path.ends_with("...") { path.parent().unwrap_or(path) } else { path };
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let unreadable = |error| Problem::input(Source::file(path.to_string_lossy()), format!("cannot read it: {error}"));
    let mut files = files_in(path, &["yaml", "yml"]).map_err(unreadable)?;
    let suites: Vec<_> =
        loader::text_files(path).map_err(unreadable)?.into_iter().filter(|file| is_suite(file)).collect();
    if !suites.is_empty() {
        // Templates and objects lie beside gator's suites.
        files.retain(|file| {
            fs::read_to_string(file).is_ok_and(|text| text.lines().any(|line| line.starts_with("cases:")))
        });
    }
    Ok([files, suites].concat())
}
