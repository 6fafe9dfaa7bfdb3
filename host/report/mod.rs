//! Writes a report for people and for programs, one file per format.
//!
//! Two things hold in every format. Text from the input or a policy stays text. And whatever is undecided, unreadable
//! or unchecked never looks like a pass.

mod escape;
mod github;
mod html;
pub(crate) mod json;
mod junit;
mod markdown;
mod sarif;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod verdict;

use std::io;

pub(crate) use escape::oc_patch;
pub(crate) use verdict::count;

use crate::{
    checker::Checker,
    model::{NormalForm, Report, Severity},
    model::{Problem, Threshold},
    policy::manifest::{Manifest, Rule},
};

/// A form in which a report can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For a person at a terminal. It has ANSI styles, for the caller's stream to keep or strip.
    Text,
    /// For programs.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// JUnit XML, for a CI system's test view.
    Junit,
    /// GitHub Actions annotations.
    Github,
    /// One self-contained page, to attach to a support case.
    Html,
}

/// Writes reports in one format.
#[derive(Clone, Debug)]
#[must_use]
pub struct ReportWriter {
    format: Format,
    threshold: Threshold,
    show_skipped: bool,
    manifests: Vec<Manifest>,
    normal_forms: Vec<NormalForm>,
}

impl ReportWriter {
    /// A writer with the default threshold and no details.
    pub fn new(format: Format) -> Self {
        let threshold = Threshold::default();
        Self { format, threshold, show_skipped: false, manifests: Vec::new(), normal_forms: Vec::new() }
    }

    /// What counts as a failure, in the formats that tell failures from passes.
    pub fn threshold(self, threshold: Threshold) -> Self {
        Self { threshold, ..self }
    }

    /// Whether the text format names each skipped file. JSON always does.
    pub fn show_skipped(self, show_skipped: bool) -> Self {
        Self { show_skipped, ..self }
    }

    /// Takes from a checker what explains its report: the rules' documentation and, for HTML, each object as its
    /// operator sees it. For a merged report, call it with each checker.
    pub fn add_details(&mut self, checker: &mut Checker) {
        if matches!(self.format, Format::Sarif | Format::Junit | Format::Html) {
            self.manifests = checker.policies().enabled.iter().map(|policy| policy.manifest.clone()).collect();
        }
        if self.format == Format::Html {
            self.normal_forms.extend(checker.normalize().0);
        }
    }

    /// Writes a report.
    pub fn write(&self, report: &Report, out: &mut dyn io::Write) -> io::Result<()> {
        let Threshold { fail_on, allow_undecided } = self.threshold;
        let manifests = Vec::from_iter(&self.manifests);
        let page = Page { report, manifests: &manifests, normal_forms: &self.normal_forms, fail_on, allow_undecided };
        write(self.format, &page, out)
    }

    /// Writes one error as the text format does, with its place and help.
    pub fn write_problem(problem: &Problem, out: &mut dyn io::Write) -> io::Result<()> {
        text::problem(problem, out)
    }
}

/// A report, with what the writers need to explain it.
#[derive(Clone, Copy)]
pub(crate) struct Page<'a> {
    pub report: &'a Report,
    pub manifests: &'a [&'a Manifest],
    pub normal_forms: &'a [NormalForm],
    /// The least severity that fails the run; `None` if no finding does.
    pub fail_on: Option<Severity>,
    /// What is undecided does not fail the run.
    pub allow_undecided: bool,
}

impl<'a> Page<'a> {
    /// Of several policies that declare a rule, the one that documents it speaks for all.
    fn rule(&self, name: &str) -> Option<&'a Rule> {
        self.manifests.iter().filter_map(|manifest| manifest.rule(name)).max_by_key(|rule| rule.documentation.len())
    }
}

/// Text carries ANSI styles, for the caller's stream to keep or strip.
pub(crate) fn write(format: Format, page: &Page, out: &mut dyn io::Write) -> io::Result<()> {
    match format {
        Format::Text => text::write(page, out),
        Format::Json => json::pretty(page.report, out),
        Format::Sarif => json::pretty(&sarif::log(page), out),
        Format::Junit => junit::write(page, out),
        Format::Github => github::write(page, out),
        Format::Html => html::write(page, out),
    }
}
