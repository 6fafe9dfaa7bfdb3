//! JUnit XML: a suite for each policy, and one for the input.
//!
//! A finding that fails the run is a failure. What is unreadable is an error and so, unless it is allowed, is what
//! is undecided, since CI systems show skipped tests as green.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io::{self, Write},
};

use quick_junit::{NonSuccessKind, Property, TestCase, TestCaseStatus, TestSuite};

use super::{
    clusters,
    context::ReportContext,
    details::{detail_lines, join_lines, undecided_name},
    summary::{NOTHING_CHECKED, accounting_line, result_line, why_unchecked},
};
use crate::{
    common::text::escape_control,
    model::{CheckState, ClusterResult, Finding, Report},
};

const INPUT_SUITE: &str = "plimsoll";
/// No policy can have these names, which are not DNS labels.
const CLUSTERS_SUITE: &str = "Clusters";
const CHECKLIST_SUITE: &str = "Checklist";

pub(super) fn write(context: &ReportContext, out: &mut dyn Write) -> io::Result<()> {
    let mut suites = Suites::default();
    add_findings(context, &mut suites);
    add_undecided_and_errors(context, &mut suites);
    add_coverage(context.report, &mut suites);
    add_clusters(context, &mut suites);

    let properties = summary_properties(context);
    let mut junit = quick_junit::Report::new("plimsoll");
    for (name, cases) in suites.cases {
        let mut suite = TestSuite::new(escape_control(&name));
        // quick-junit updates a suite's totals only in its `add_` methods.
        suite.add_test_cases(cases);
        suite.add_properties(properties.clone());
        junit.add_test_suite(suite);
    }
    out.write_all(junit.to_string().map_err(io::Error::other)?.as_bytes())
}

fn add_findings(context: &ReportContext, suites: &mut Suites) {
    for finding in &context.report.findings {
        let status = if context.threshold.is_reached_by(finding.severity) {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        } else {
            TestCaseStatus::skipped()
        };
        suites.add_finding(context.report, finding, status, &finding.severity.to_string(), &finding.message);
    }
    for waived in &context.report.waived {
        let message = format!("waived ({}): {}", waived.reason, waived.finding.message);
        suites.add_finding(context.report, &waived.finding, TestCaseStatus::skipped(), "waived", &message);
    }
}

fn add_undecided_and_errors(context: &ReportContext, suites: &mut Suites) {
    let error_status = TestCaseStatus::non_success(NonSuccessKind::Error);
    let undecided_status =
        if context.threshold.allow_undecided { TestCaseStatus::skipped() } else { error_status.clone() };
    for undecided in &context.report.undecided {
        let name = match &undecided.object {
            Some(object) => format!("{}: {object}", undecided_name(undecided)),
            None => undecided_name(undecided).into(),
        };
        let status = describe(undecided_status.clone(), "undecided", &undecided.reason, &undecided.help);
        suites.add(&undecided.policy, &(clusters::prefix(context.report, &undecided.cluster) + &name), status);
    }
    for problem in &context.report.errors {
        let name = problem.source.as_ref().map_or("run", |source| &source.file);
        let name = clusters::prefix(context.report, &problem.cluster) + name;
        suites.add(INPUT_SUITE, &name, describe(error_status.clone(), "problem", &problem.to_string(), &[]));
    }
    if context.must_say_nothing_checked() {
        suites.add(INPUT_SUITE, "coverage", describe(undecided_status, "undecided", NOTHING_CHECKED, &[]));
    }
}

/// Adds a case for each kind of each policy. It passes only if the policy reported nothing, and no error can have
/// hidden an object from it.
fn add_coverage(report: &Report, suites: &mut Suites) {
    let policies_with_results: HashSet<_> = suites.cases.keys().cloned().collect();
    let skipped = |why| describe(TestCaseStatus::skipped(), "", why, &[]);
    for coverage in &report.summary.kinds {
        for policy in &coverage.policies {
            if let Some((why, _)) = why_unchecked(coverage) {
                suites.add(policy, &coverage.kind, skipped(why));
            } else if !report.errors.is_empty() {
                suites.add(policy, &coverage.kind, skipped("the check is incomplete"));
            } else if !policies_with_results.contains(policy) {
                suites.add(policy, &coverage.kind, TestCaseStatus::success());
            }
        }
    }
}

/// Adds a case for each cluster of a fleet, and for each check. What counts against one is a case of its own already,
/// so these only pass or are skipped.
fn add_clusters(context: &ReportContext, suites: &mut Suites) {
    let report = context.report;
    let status = |has_passed, kind, message: &str| {
        if has_passed { TestCaseStatus::success() } else { describe(TestCaseStatus::skipped(), kind, message, &[]) }
    };
    for cluster in &report.clusters {
        if clusters::is_fleet(report) {
            let status = status(cluster.result == ClusterResult::Clean, "", &clusters::line(cluster));
            suites.add(CLUSTERS_SUITE, clusters::source(cluster), status);
        }
        for check in cluster.checklist.iter().flat_map(|checklist| &checklist.checks) {
            let name = clusters::prefix(report, &cluster.source) + &check.title;
            let status = status(check.state == CheckState::Passed, clusters::state_word(check.state), &check.detail);
            suites.add(CHECKLIST_SUITE, &name, status);
        }
    }
}

/// JUnit has no properties for a whole run, so every suite carries the run's summary.
fn summary_properties(context: &ReportContext) -> Vec<Property> {
    let property = |name: &str, value: &str| Property::new(name, escape_control(value));
    let mut properties = vec![property("result", &result_line(context)), property("input", &accounting_line(context))];
    let named = context.report.clusters.iter().filter(|cluster| cluster.source.is_some());
    properties.extend(named.map(|cluster| property("cluster", &clusters::line(cluster))));
    properties.extend(context.listed_skipped_files().iter().map(|file| property("skipped-file", file)));
    properties
}

#[derive(Default)]
struct Suites {
    /// By the name of their suite.
    cases: BTreeMap<String, Vec<TestCase>>,
    /// How often each name has been used in each suite. CI systems keep only one of the cases that share a name.
    name_counts: HashMap<(String, String), usize>,
}

impl Suites {
    fn add(&mut self, suite: &str, name: &str, status: TestCaseStatus) -> &mut TestCase {
        let uses = self.name_counts.entry((suite.into(), name.into())).or_default();
        *uses += 1;
        let unique_name = if *uses == 1 { name.into() } else { format!("{name} ({uses})") };
        let cases = self.cases.entry(suite.into()).or_default();
        cases.push_mut(TestCase::new(escape_control(&unique_name), status)).set_classname(escape_control(suite))
    }

    fn add_finding(&mut self, report: &Report, finding: &Finding, status: TestCaseStatus, kind: &str, message: &str) {
        let cluster = clusters::prefix(report, &finding.cluster);
        let name = format!("{cluster}{}: {} {}", finding.rule, finding.object, finding.key);
        let mut details = detail_lines(finding);
        if let Some(source) = &finding.source {
            details.insert(0, format!("at {source}"));
        }
        let case = self.add(&finding.policy, name.trim_end(), describe(status, kind, message, &details));
        if let Some(source) = &finding.source {
            case.extra.insert("file".into(), escape_control(&source.file).into());
            if let Some(line) = source.line {
                case.extra.insert("line".into(), line.to_string().into());
            }
        }
    }
}

/// Gives a status its type and text. Some viewers show only the description, so that repeats the message.
fn describe(mut status: TestCaseStatus, kind: &str, message: &str, details: &[String]) -> TestCaseStatus {
    if !kind.is_empty() {
        status.set_type(kind);
    }
    status.set_message(escape_control(message));
    status.set_description(join_lines(&[&[message.to_owned()], details].concat()));
    status
}
