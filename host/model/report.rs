//! The result of a check.

use std::{cmp::Reverse, mem};

use serde::Serialize;

use super::{
    ClusterResult, ClusterSummary, Finding, MissingPermission, Problem, ProblemKind, Severity, Summary, Tally,
    Threshold, Undecided, Verdict, permission, symptoms,
};

/// The verdict on an input. It serialises as the JSON report, and every list is in a stable order.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub(crate) format: FormatVersion,
    /// The cluster that it is about or, after a [`merge`](Self::merge), each of them.
    pub clusters: Vec<ClusterSummary>,
    /// What the rules found, the most severe first.
    pub findings: Vec<Finding>,
    /// What they could not decide.
    pub undecided: Vec<Undecided>,
    /// Inputs that could not be read, and policies that failed.
    pub errors: Vec<Problem>,
    /// Findings that the configuration waives.
    pub waived: Vec<Waived>,
    /// Oddities that did not stop anything from being judged, such as a repeated key or an expired waiver.
    pub notices: Vec<Problem>,
    /// What was checked, and what was not.
    pub summary: Summary,
    #[serde(skip)]
    pub(crate) missing_permissions: Vec<MissingPermission>,
}

impl Report {
    /// Something was checked, and nothing was found, undecided or unreadable.
    pub fn is_clean(&self) -> bool {
        self.verdict(Threshold::STRICTEST) == Verdict::Clean
    }

    /// What the report comes to. The command's exit code is this.
    pub fn verdict(&self, threshold: Threshold) -> Verdict {
        let is_undecided = !self.undecided.is_empty() || self.summary.checked == 0 || self.has_open_check(threshold);
        if !self.errors.is_empty() {
            Verdict::Failed
        } else if self.findings.iter().any(|finding| threshold.is_reached_by(finding.severity)) {
            Verdict::Found
        } else if is_undecided && !threshold.allow_undecided {
            Verdict::Undecided
        } else {
            Verdict::Clean
        }
    }

    /// Whether a check that could not be told would have counted, had it failed.
    fn has_open_check(&self, threshold: Threshold) -> bool {
        let checklists = self.clusters.iter().filter_map(|cluster| cluster.checklist.as_ref());
        checklists.flat_map(|checklist| checklist.unknown()).any(|check| threshold.is_reached_by(check.severity))
    }

    /// The report on a cluster that could not be read at all.
    pub fn of_failure(problem: Problem) -> Self {
        let mut report = Self { clusters: vec![ClusterSummary::default()], errors: vec![problem], ..Self::default() };
        report.sum_up();
        report
    }

    /// Lists each finding that another explains among that one's `symptoms`, and makes one entry of all that is
    /// undecided for want of a permission. A cause takes the severity of its worst symptom, so the verdict stays.
    ///
    /// Call it before a [`merge`](Self::merge): one cluster's findings explain nothing in another.
    pub fn condense(&mut self) {
        self.findings = symptoms::fold(mem::take(&mut self.findings));
        self.gather_permissions();
        self.sum_up();
    }

    pub(crate) fn gather_permissions(&mut self) {
        permission::gather(&mut self.undecided, &self.missing_permissions);
    }

    /// Says where one cluster's report comes from, such as a context or a path, and puts that in each of its entries.
    pub fn attribute_to(&mut self, source: &str) {
        let cluster = || Some(source.to_owned());
        for finding in self.findings.iter_mut().chain(self.waived.iter_mut().map(|waived| &mut waived.finding)) {
            finding.cluster = cluster();
            finding.symptoms.iter_mut().for_each(|symptom| symptom.cluster = cluster());
        }
        self.undecided.iter_mut().for_each(|undecided| undecided.cluster = cluster());
        self.errors.iter_mut().chain(&mut self.notices).for_each(|problem| problem.cluster = cluster());
        self.clusters.iter_mut().for_each(|summary| summary.source = cluster());
        self.sum_up();
    }

    /// Adds the report on another cluster, [attributed](Self::attribute_to) to `source`.
    pub fn merge(&mut self, source: &str, mut other: Self) {
        // A cluster with nothing to check must not hide behind the others' counts.
        if other.summary.checked == 0 && other.undecided.is_empty() && other.errors.is_empty() {
            other.undecided.push(Undecided::by_host("it holds no object that a loaded policy judges"));
        }
        other.attribute_to(source);
        self.clusters.extend(other.clusters);
        self.undecided.extend(other.undecided);
        self.findings.extend(other.findings);
        self.findings.sort_by_key(|finding| Reverse(finding.severity));
        self.waived.extend(other.waived);
        // A policy that does not load, or an expired waiver, is the same problem for every cluster.
        add_problems(&mut self.errors, other.errors, &[ProblemKind::Load, ProblemKind::Registry]);
        add_problems(&mut self.notices, other.notices, &[ProblemKind::Config, ProblemKind::Registry]);
        self.summary.merge(other.summary);
    }

    /// How many entries of each sort it has.
    pub(crate) fn tally(&self) -> Tally {
        let found = |severity| self.findings.iter().filter(|finding| finding.severity == severity).count();
        Tally {
            errors: found(Severity::Error),
            warnings: found(Severity::Warning),
            notes: found(Severity::Note),
            undecided: self.undecided.len(),
            problems: self.errors.len(),
            waived: self.waived.len(),
        }
    }

    /// Brings the result of a report on one cluster up to date with its entries.
    pub(crate) fn sum_up(&mut self) {
        let tally = self.tally();
        let result = match self.verdict(Threshold::default()) {
            Verdict::Failed => ClusterResult::Failed,
            Verdict::Found => ClusterResult::Error,
            Verdict::Undecided => ClusterResult::Undecided,
            Verdict::Clean if tally.warnings > 0 => ClusterResult::Warning,
            Verdict::Clean => ClusterResult::Clean,
        };
        if let [cluster] = self.clusters.as_mut_slice() {
            cluster.result = result;
            cluster.tally = tally;
        }
    }
}

/// A problem of one of the `shared` kinds belongs to no one cluster, and is kept once.
fn add_problems(known: &mut Vec<Problem>, more: Vec<Problem>, shared: &[ProblemKind]) {
    for mut problem in more {
        if shared.contains(&problem.kind) {
            problem.cluster = None;
        }
        if problem.cluster.is_some() || !known.contains(&problem) {
            known.push(problem);
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct FormatVersion(u32);

impl Default for FormatVersion {
    fn default() -> Self {
        Self(1)
    }
}

/// A finding that a waiver covers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Waived {
    /// The finding.
    #[serde(flatten)]
    pub finding: Finding,
    /// The waiver's reason.
    pub reason: String,
    /// Its last day, as `YYYY-MM-DD`.
    pub expires: Option<String>,
}

/// An object as its operator sees it.
#[cfg(feature = "report")]
#[derive(Clone, Debug, Serialize)]
pub(crate) struct NormalForm {
    pub policy: String,
    pub object: super::Reference,
    pub normalized: serde_json::Value,
    #[serde(skip)]
    pub tables: Vec<super::Table>,
}
