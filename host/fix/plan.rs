//! Chooses the fixes that can be applied together.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    diff::Diff,
    edit::{self, FileEdit},
};
use crate::model::{Finding, Patch, Problem, Report};

pub(crate) struct Plan<'a> {
    /// The findings whose fixes are to be applied.
    pub chosen: Vec<&'a Finding>,
    /// Each fix was verified alone, so one that touches an object which another changes must wait for the next run.
    pub deferred: usize,
    pub(super) edits: Vec<FileEdit>,
    /// Why some files cannot be changed.
    pub refusals: Vec<Problem>,
}

impl<'a> Plan<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut chosen = Vec::<&Finding>::new();
        // Each object that is to change, with the steps that change it.
        let mut touched = BTreeMap::new();
        let mut deferred = 0;
        for finding in report.findings.iter().filter(|finding| finding.fix.is_some()) {
            let mut targets: BTreeSet<_> = steps(finding).iter().map(|step| step.object.key()).collect();
            targets.insert(finding.object.key());
            let earlier = Vec::from_iter(targets.iter().filter_map(|target| touched.get(target).copied()));
            if earlier.is_empty() {
                touched.extend(targets.into_iter().map(|target| (target, steps(finding))));
                chosen.push(finding);
            } else if !earlier.contains(&steps(finding)) {
                deferred += 1;
            }
        }
        let in_files = chosen.iter().flat_map(|finding| steps(finding)).filter(|step| !is_for_cluster(step));
        let (edits, refusals) = edit::plan(in_files);
        Self { chosen, deferred, edits, refusals }
    }

    /// Every step, in the order in which it was verified.
    pub(super) fn steps(&self) -> impl Iterator<Item = &'a Patch> {
        self.chosen.iter().flat_map(|finding| steps(finding))
    }

    /// The steps that change an object which was read from the cluster.
    pub(super) fn cluster_steps(&self) -> impl Iterator<Item = &'a Patch> {
        self.steps().filter(|step| is_for_cluster(step))
    }

    /// The diffs of the files, if they can all be edited.
    pub fn file_diffs(&self) -> impl Iterator<Item = &Diff> {
        self.edits.iter().filter(|_| self.refusals.is_empty()).flat_map(|edit| &edit.diffs)
    }

    /// Whether [`Self::file_diffs`] shows a step.
    pub fn has_file_diff(&self, step: &Patch) -> bool {
        self.refusals.is_empty() && !is_for_cluster(step)
    }
}

fn steps(finding: &Finding) -> &[Patch] {
    finding.fix.as_ref().map_or(&[], |fix| &fix.patches)
}

pub(super) fn is_for_cluster(step: &Patch) -> bool {
    step.origin.is_none()
}
