//! JUnit XML: a suite for each policy, and one for the input.
//!
//! A finding that fails the run is a failure. What is unreadable is an error and so, unless it is allowed, is what
//! is undecided, since CI systems show skipped tests as green.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io::{self, Write},
};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{
    Page,
    escape::{escape_control, escape_lines},
    verdict::{NOTHING_CHECKED, Verdict, details, undecided_name, why_unchecked},
};
use crate::model::Finding;

const INPUT: &str = "plimsoll";

pub(super) fn write(page: &Page, out: &mut dyn Write) -> io::Result<()> {
    let report = page.report;
    let error = || TestCaseStatus::non_success(NonSuccessKind::Error);
    let doubt = || if page.allow_undecided { TestCaseStatus::skipped() } else { error() };
    let mut suites = Suites::default();
    for finding in &report.findings {
        let status = if page.fail_on.is_some_and(|least| finding.severity >= least) {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        } else {
            TestCaseStatus::skipped()
        };
        suites.add_finding(finding, status, &finding.severity.to_string(), &finding.message);
    }
    for waived in &report.waived {
        let message = format!("waived ({}): {}", waived.reason, waived.finding.message);
        suites.add_finding(&waived.finding, TestCaseStatus::skipped(), "waived", &message);
    }
    for undecided in &report.undecided {
        let object = undecided.object.as_ref().map(|object| format!(": {object}")).unwrap_or_default();
        let name = format!("{}{object}", undecided_name(undecided));
        suites.add(&undecided.policy, &name, described(doubt(), "undecided", &undecided.reason, ""));
    }
    for problem in &report.errors {
        let name = problem.source.as_ref().map_or("run", |source| &source.file);
        suites.add(INPUT, name, described(error(), "problem", &problem.to_string(), ""));
    }
    if Verdict(report).checked_nothing() {
        suites.add(INPUT, "coverage", described(doubt(), "undecided", NOTHING_CHECKED, ""));
    }

    // A policy passes only if it had nothing at all to say, and no problem can have hidden something from it.
    let spoke: HashSet<_> = suites.suites.keys().cloned().collect();
    for coverage in &report.summary.kinds {
        for policy in &coverage.policies {
            let unchecked = why_unchecked(coverage).map(|(why, _)| why);
            match unchecked.or((!report.errors.is_empty()).then_some("the check is incomplete")) {
                Some(why) => suites.add(policy, &coverage.kind, described(TestCaseStatus::skipped(), "", why, "")),
                None if spoke.contains(policy) => continue,
                None => suites.add(policy, &coverage.kind, TestCaseStatus::success()),
            };
        }
    }

    let mut junit = quick_junit::Report::new("plimsoll");
    // Adding cases one by one is what keeps each suite's totals.
    junit.add_test_suites(suites.suites.into_iter().map(|(name, cases)| {
        let mut suite = TestSuite::new(escape_control(&name));
        suite.add_test_cases(cases);
        suite
    }));
    out.write_all(junit.to_string().map_err(io::Error::other)?.as_bytes())
}

#[derive(Default)]
struct Suites {
    suites: BTreeMap<String, Vec<TestCase>>,
    /// CI systems keep only one of the cases that share a name.
    uses: HashMap<(String, String), usize>,
}

impl Suites {
    fn add(&mut self, suite: &str, name: &str, status: TestCaseStatus) -> &mut TestCase {
        let name = match *self.uses.entry((suite.into(), name.into())).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => escape_control(name).into_owned(),
            uses => format!("{} ({uses})", escape_control(name)),
        };
        let cases = self.suites.entry(suite.into()).or_default();
        cases.push_mut(TestCase::new(name, status)).set_classname(escape_control(suite))
    }

    fn add_finding(&mut self, finding: &Finding, status: TestCaseStatus, kind: &str, message: &str) {
        let name = format!("{}: {} {}", finding.rule, finding.object, finding.key);
        let place = finding.source.as_ref().map(|source| format!("at {source}\n")).unwrap_or_default();
        let status = described(status, kind, message, &(place + &details(finding)));
        let case = self.add(&finding.policy, name.trim_end(), status);
        if let Some(source) = &finding.source {
            case.extra.insert("file".into(), escape_control(&source.file).into());
            case.extra.extend(source.line.map(|line| ("line".into(), line.to_string().into())));
        }
    }
}

/// Some viewers show only the description, so it repeats the message.
fn described(mut status: TestCaseStatus, kind: &str, message: &str, details: &str) -> TestCaseStatus {
    if !kind.is_empty() {
        status.set_type(kind);
    }
    status
        .set_message(escape_control(message))
        .set_description(escape_lines(format!("{message}\n{details}").trim_end()));
    status
}
