//! Carries a plan out: the cluster first, since applying a file before its fix is in place may start what the fix was
//! to prevent.

use std::{collections::HashSet, path::PathBuf};

use tokio::runtime::Runtime;

use super::{
    file::StagedFile,
    plan::{Plan, is_for_cluster},
    rehearsal::rehearse,
};
use crate::{
    checker::Checker,
    cluster::{Cluster, write_step},
    model::{Patch, Problem, ProblemKind},
    policy::Requirements,
};

/// What writing came to.
#[derive(Default)]
pub(crate) struct Outcome {
    /// The objects and the files that were changed, in order.
    pub changed: Vec<String>,
    pub failures: Vec<Problem>,
    /// What the user has yet to do, in order.
    pub next: Vec<String>,
}

/// The cluster that a plan was made against.
pub(crate) struct Target<'a> {
    pub cluster: &'a Cluster,
    pub runtime: &'a Runtime,
    pub requirements: &'a Requirements,
}

impl Plan<'_> {
    pub fn changes_cluster(&self) -> bool {
        self.cluster_steps().next().is_some()
    }

    /// For a plan that was made with files laid over the cluster. `cluster_alone` has read the cluster without them.
    pub fn rehearse(&self, target: &Target, cluster_alone: &mut Checker) -> Result<(), Problem> {
        rehearse(self.cluster_steps(), cluster_alone, |checker| {
            target.runtime.block_on(target.cluster.answer_reads(checker));
        })
    }

    /// Changes nothing unless every file can be staged. `paths` are those from the command line.
    pub fn write(&self, target: Option<&Target>, paths: &[PathBuf]) -> Outcome {
        let mut outcome = Outcome { failures: self.refusals.clone(), ..Outcome::default() };
        let mut staged = Vec::new();
        for edit in &self.edits {
            match StagedFile::new(&edit.path, &edit.before, &edit.after) {
                Ok(file) => staged.push((edit.path.to_string_lossy(), file)),
                Err(problem) => outcome.failures.push(problem),
            }
        }
        if let Some(target) = target.filter(|_| outcome.failures.is_empty()) {
            self.write_cluster(target, &mut outcome);
        }
        let mut edited = Vec::new();
        for (name, file) in staged {
            if !outcome.failures.is_empty() {
                break;
            }
            match file.commit() {
                Ok(()) => edited.push(name.into_owned()),
                Err(problem) => outcome.failures.push(problem),
            }
        }
        outcome.next = self.next_steps(target.is_some(), paths, &edited, !outcome.failures.is_empty());
        outcome.changed.append(&mut edited);
        outcome
    }

    /// Each fix stops at its first step that fails. Those before it made nothing worse.
    fn write_cluster(&self, target: &Target, outcome: &mut Outcome) {
        for (finding, fix) in self.chosen.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?))) {
            for step in fix.patches.iter().filter(|step| is_for_cluster(step)) {
                match target.runtime.block_on(write_step(target.cluster, target.requirements, finding, step)) {
                    Ok(()) => outcome.changed.push(step.object.to_string()),
                    Err(cause) => {
                        outcome.failures.push(Problem::new(ProblemKind::Cluster, cause));
                        break;
                    }
                }
            }
        }
    }

    fn next_steps(&self, is_live: bool, paths: &[PathBuf], edited: &[String], has_failed: bool) -> Vec<String> {
        if paths.is_empty() {
            return Vec::new();
        }
        if has_failed {
            return vec!["do not apply the files until the fix is in place".into()];
        }
        if !is_live && self.steps().any(|step| !step.on_proposal) {
            let advice =
                "only saved copies were edited: run the `oc patch` lines above before you apply any other change";
            return vec![advice.into()];
        }
        // The order of the objects in a file need not be the one in which the fix was verified.
        let mut seen = HashSet::new();
        let describe = |step: &Patch| Some(format!("{} from `{}`", step.object, step.origin.as_ref()?.locate("").file));
        let mut parts = Vec::from_iter(self.steps().filter_map(describe).filter(|part| seen.insert(part.clone())));
        parts.extend(edited.iter().map(|file| format!("anything else in `{file}`")));
        if is_live {
            let others = paths.iter().map(|path| path.to_string_lossy().into_owned());
            parts.extend(others.filter(|path| !edited.contains(path)).map(|path| format!("`{path}`")));
        }
        let in_order = |(index, part): (usize, &String)| match index {
            0 => format!("apply {part}"),
            _ => format!("then apply {part}"),
        };
        parts.iter().enumerate().map(in_order).collect()
    }
}
