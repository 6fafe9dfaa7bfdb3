//! The public entry to every format.

use std::io;

use super::{context::ReportContext, format::Format, github, html, json, junit, sarif, text};
use crate::{
    checker::Checker,
    model::{NormalForm, Problem, Report, Threshold},
    policy::manifest::Manifest,
};

/// Writes reports in one format.
#[derive(Clone, Debug)]
#[must_use]
pub struct ReportWriter {
    format: Format,
    threshold: Threshold,
    show_skipped: bool,
    width: Option<usize>,
    pub(super) manifests: Vec<Manifest>,
    pub(super) normal_forms: Vec<NormalForm>,
}

impl ReportWriter {
    /// A writer with the default threshold and no details.
    pub fn new(format: Format) -> Self {
        let threshold = Threshold::default();
        Self { format, threshold, show_skipped: false, width: None, manifests: Vec::new(), normal_forms: Vec::new() }
    }

    /// What counts as a failure, in the formats that tell failures from passes.
    pub fn threshold(self, threshold: Threshold) -> Self {
        Self { threshold, ..self }
    }

    /// Whether to name each skipped file. JSON and SARIF always do.
    pub fn show_skipped(self, show_skipped: bool) -> Self {
        Self { show_skipped, ..self }
    }

    /// The number of columns to which the text format wraps its sentences. By default it wraps none.
    pub fn width(self, width: Option<usize>) -> Self {
        Self { width, ..self }
    }

    /// Takes from a checker what explains its report: the rules' documentation and, for HTML, each object as its
    /// operator sees it. For a merged report, call it with each checker.
    pub fn add_details(&mut self, checker: &mut Checker) {
        if matches!(self.format, Format::Sarif | Format::Html) {
            self.manifests = checker.policies().enabled.iter().map(|policy| policy.manifest.clone()).collect();
        }
        if self.format == Format::Html {
            let (normal_forms, _) = checker.normalize();
            self.normal_forms.extend(normal_forms);
        }
    }

    /// Writes a report.
    pub fn write(&self, report: &Report, out: &mut dyn io::Write) -> io::Result<()> {
        let context = ReportContext {
            report,
            threshold: self.threshold,
            show_skipped: self.show_skipped,
            width: self.width,
            manifests: &self.manifests,
            normal_forms: &self.normal_forms,
        };
        match self.format {
            Format::Text => text::write(&context, out),
            Format::Json => json::pretty(report, out),
            Format::Sarif => json::pretty(&sarif::log(&context), out),
            Format::Junit => junit::write(&context, out),
            Format::Github => github::write(&context, out),
            Format::Html => html::write(&context, out),
        }
    }

    /// Writes one error as the text format does, with its place and help.
    pub fn write_problem(problem: &Problem, out: &mut dyn io::Write) -> io::Result<()> {
        text::problem(problem, out)
    }
}
