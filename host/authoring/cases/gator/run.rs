//! Runs the tests of one suite.

use std::{collections::BTreeMap, fs, path::Path};

use super::{
    format::{Case, GatorSuite, Test},
    inventory::Inventory,
    review::{object_of, violations},
};
use crate::{
    authoring::cases::results::CaseReport,
    common::json,
    loader::programs::{Part, Program, Role},
    model::{Problem, Source},
    policy::{Policy, config::deserialize_document},
    sandbox::{Language, Sandbox},
    yaml::{self, Document},
};

pub(in crate::authoring::cases) struct SuiteRunner<'a> {
    sandbox: &'a Sandbox,
    prefers_rego: bool,
    interpreters: BTreeMap<Language, Policy>,
}

/// A suite's file.
struct SuiteFile<'a> {
    path: &'a Path,
    document: Document,
}

impl<'a> SuiteRunner<'a> {
    pub fn new(sandbox: &'a Sandbox, prefers_rego: bool) -> Self {
        Self { sandbox, prefers_rego, interpreters: BTreeMap::new() }
    }

    /// Runs the cases whose names, as `TEST/CASE`, contain `filter`.
    pub fn run(&mut self, path: &Path, filter: &str) -> Result<Vec<CaseReport>, Problem> {
        let name = path.to_string_lossy();
        let about_file = |message: String| Problem::input(Source::file(&*name), message);
        let bytes = fs::read(path).map_err(|error| about_file(format!("cannot read it: {error}")))?;
        let documents = yaml::documents(&name, &yaml::decode(&bytes).map_err(about_file)?, self.sandbox.limits())?;
        let [document] = documents.try_into().map_err(|_| about_file("a suite must be one YAML document".into()))?;
        let suite: GatorSuite = deserialize_document(&document, json::parse(document.json()).map_err(about_file)?)?;
        let file = SuiteFile { path, document };

        let mut reports = Vec::new();
        for (index, test) in suite.tests.iter().enumerate().filter(|(_, test)| !suite.skip && !test.skip) {
            let at = format!("/tests/{index}");
            let policy = self.load(&file, test, &at);
            if test.invalid {
                let is_refused =
                    |problem: &Problem| problem.source.as_ref().is_some_and(|at| at.file.ends_with(&test.constraint));
                let failure = match policy {
                    Ok(_) => Some(file.problem(&format!("{at}/invalid"), "the Constraint was not refused")),
                    Err(problem) => Some(problem).filter(|problem| !is_refused(problem)),
                };
                reports.push(CaseReport {
                    name: test.name.clone(),
                    failures: Vec::from_iter(failure),
                    log: Vec::new(),
                });
                continue;
            }
            for (index, case) in test.cases.iter().enumerate().filter(|(_, case)| !case.skip) {
                let at = format!("{at}/cases/{index}");
                let mut report =
                    CaseReport { name: format!("{}/{}", test.name, case.name), failures: Vec::new(), log: Vec::new() };
                match policy.clone().and_then(|policy| self.review(&file, &policy, case, &at)) {
                    Ok(messages) => (report.failures, report.log) = (file.check(case, &messages, &at), messages),
                    Err(problem) => report.failures.push(problem),
                }
                reports.push(report);
            }
        }
        reports.retain(|report| report.name.contains(filter));
        Ok(reports)
    }

    fn load(&mut self, file: &SuiteFile, test: &Test, at: &str) -> Result<Policy, Problem> {
        if test.expansion.is_some() {
            return Err(file.problem(&format!("{at}/expansion"), "Plimsoll does not run ExpansionTemplates"));
        }
        let only = |field: &str, name: &str, role| {
            let at = format!("{at}/{field}");
            let parts = self.read(file, name, &at)?;
            parts
                .into_iter()
                .find(|part| part.role == role)
                .ok_or_else(|| file.problem(&at, format!("it holds no {field}")))
        };
        let program = Program {
            definition: only("template", &test.template, Role::Template)?,
            usage: only("constraint", &test.constraint, Role::Constraint)?,
            params: Vec::new(),
        };
        let language = program.language(self.prefers_rego);
        let interpreter = match self.interpreters.get(&language) {
            Some(interpreter) => interpreter.clone(),
            None => self.sandbox.interpreter(language)?,
        };
        program.build(self.interpreters.entry(language).or_insert(interpreter), "under-test", true)
    }

    fn review(&self, file: &SuiteFile, policy: &Policy, case: &Case, at: &str) -> Result<Vec<String>, Problem> {
        let mut inventory = Vec::new();
        for (index, name) in case.inventory.iter().enumerate() {
            let parts = self.read(file, name, &format!("{at}/inventory/{index}"))?;
            inventory.extend(parts.iter().map(|part| object_of(&part.value)));
        }
        let at = format!("{at}/object");
        match self.read(file, &case.object, &at)?.as_slice() {
            [subject] => {
                violations(policy, &subject.value, Inventory(inventory)).map_err(|cause| file.problem(&at, cause))
            }
            _ => Err(file.problem(&at, "it must hold one object, other than a Secret")),
        }
    }

    /// The objects of a file that the suite names at some field.
    fn read(&self, file: &SuiteFile, name: &str, at: &str) -> Result<Vec<Part>, Problem> {
        let path = file.path.with_file_name(name);
        let bytes = self.sandbox.read(&path).map_err(|problem| file.problem(at, problem.message))?;
        Part::read_all(&path.to_string_lossy(), &bytes, self.sandbox.limits())
    }
}

impl SuiteFile<'_> {
    fn problem(&self, pointer: &str, message: impl Into<String>) -> Problem {
        Problem::input(self.document.locate(pointer), message)
    }

    fn check(&self, case: &Case, messages: &[String], at: &str) -> Vec<Problem> {
        if case.assertions.is_empty() {
            return vec![self.problem(&format!("{at}/assertions"), "a case needs an assertion")];
        }
        let failures = case.assertions.iter().enumerate().filter_map(|(index, assertion)| {
            Some(self.problem(&format!("{at}/assertions/{index}"), assertion.check(messages).err()?))
        });
        failures.collect()
    }
}
