//! What every format is given.

use crate::{
    model::{NormalForm, Report, Threshold},
    policy::manifest::{Manifest, Rule},
};

/// A report, with what the writers need to explain it.
pub(super) struct ReportContext<'a> {
    pub report: &'a Report,
    pub threshold: Threshold,
    pub show_skipped: bool,
    /// The number of columns to wrap text to.
    pub width: Option<usize>,
    pub manifests: &'a [Manifest],
    pub normal_forms: &'a [NormalForm],
}

impl<'a> ReportContext<'a> {
    /// A rule's declaration. Where several policies declare it, the one with the longest documentation is used.
    pub fn rule(&self, name: &str) -> Option<&'a Rule> {
        self.manifests.iter().filter_map(|manifest| manifest.rule(name)).max_by_key(|rule| rule.documentation.len())
    }

    /// Whether the report must say that no object was checked. A finding that fails the run makes that needless: it
    /// may come from a log, or be about an object that was deleted.
    pub fn must_say_nothing_checked(&self) -> bool {
        let fails = self.report.findings.iter().any(|finding| self.threshold.is_reached_by(finding.severity));
        self.report.summary.checked == 0 && !fails
    }

    /// The skipped files that were asked for by name.
    pub fn listed_skipped_files(&self) -> &'a [String] {
        if self.show_skipped { &self.report.summary.skipped_files } else { &[] }
    }
}
