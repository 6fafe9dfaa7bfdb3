//! Prints how the cases went, for a terminal or a CI system.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::{
    common::text::escape_control,
    model::Problem,
    report::{
        count,
        text::{self, BOLD, DIM, GREEN, RED},
    },
};

/// One file of cases.
pub(crate) struct Suite {
    pub file: String,
    pub cases: Result<Vec<CaseReport>, Problem>,
}

pub(crate) struct CaseReport {
    pub name: String,
    /// Empty if the case passed.
    pub failures: Vec<Problem>,
    /// What the policies logged.
    pub log: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Totals {
    pub passed: usize,
    pub failed: usize,
    /// Files that could not be read.
    pub broken: usize,
}

impl Totals {
    pub fn of(suites: &[Suite]) -> Self {
        let mut totals = Self::default();
        for suite in suites {
            match &suite.cases {
                Ok(cases) => {
                    let passed = cases.iter().filter(|case| case.failures.is_empty()).count();
                    totals.passed += passed;
                    totals.failed += cases.len() - passed;
                }
                Err(_) => totals.broken += 1,
            }
        }
        totals
    }

    pub fn is_empty(&self) -> bool {
        self.passed + self.failed + self.broken == 0
    }
}

/// A case that fails always shows its log.
pub(crate) fn write_text(suites: &[Suite], show_log: bool, out: &mut dyn Write) -> io::Result<()> {
    for suite in suites {
        let cases = match &suite.cases {
            Ok(cases) if cases.is_empty() => continue,
            Ok(cases) => cases,
            Err(problem) => {
                text::problem(problem, out)?;
                continue;
            }
        };
        writeln!(out, "{BOLD}{}{BOLD:#}", escape_control(&suite.file))?;
        for case in cases {
            let passed = case.failures.is_empty();
            let (style, word) = if passed { (GREEN, "ok") } else { (RED, "FAILED") };
            writeln!(out, "  {style}{word:6}{style:#}  {}", escape_control(&case.name))?;
            if show_log || !passed {
                for line in &case.log {
                    writeln!(out, "          {DIM}log: {}{DIM:#}", escape_control(line))?;
                }
            }
        }
        writeln!(out)?;
        for failure in cases.iter().flat_map(|case| &case.failures) {
            text::problem(failure, out)?;
        }
    }
    let Totals { passed, failed, broken } = Totals::of(suites);
    let style = if passed > 0 && failed + broken == 0 { GREEN } else { RED };
    let broken = if broken > 0 { format!(", {} not run", count(broken, "file")) } else { String::new() };
    writeln!(out, "{style}{passed} passed, {failed} failed{broken}{style:#}")
}

pub(crate) fn write_junit(suites: &[Suite], out: &mut dyn Write) -> io::Result<()> {
    let status = |kind, problems: &[Problem]| {
        let Some(first) = problems.first() else { return TestCaseStatus::success() };
        let mut status = TestCaseStatus::non_success(kind);
        status.set_message(escape_control(&first.message)).set_description(lines(problems));
        status
    };
    let mut report = quick_junit::Report::new("plimsoll policy test");
    for Suite { file, cases } in suites {
        let mut suite = TestSuite::new(escape_control(file));
        for case in cases.iter().flatten() {
            let mut test = TestCase::new(escape_control(&case.name), status(NonSuccessKind::Failure, &case.failures));
            test.set_classname(escape_control(file));
            if !case.log.is_empty() {
                test.set_system_out(lines(&case.log));
            }
            suite.add_test_case(test);
        }
        if let Err(problem) = cases {
            suite.add_test_case(TestCase::new(
                escape_control(file),
                status(NonSuccessKind::Error, std::slice::from_ref(problem)),
            ));
        }
        report.add_test_suite(suite);
    }
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

fn lines(items: &[impl ToString]) -> String {
    items.iter().map(|item| escape_control(&item.to_string()).into_owned()).collect::<Vec<_>>().join("\n")
}
