//! Verifies a fix by applying it to a copy, a step at a time, since a write can fail halfway.

use std::{collections::BTreeSet, sync::Arc};

use json_patch::PatchOperation;
use serde_json::Value;

use super::{
    Checker,
    judge::{Circumstances, Job, Judge},
    run::Task,
};
use crate::{
    json::{self, Projection},
    model::{Finding, Fix, Key, Object, Patch, Query, Severity},
    sandbox::{Draft, Halt, Occasion, Outcome, Proposal},
};

/// Each step costs evaluations, so one verdict's fixes get this many between them.
pub(super) const MOST_STEPS: usize = 64;

/// What a fix must not make worse.
#[derive(Clone, Copy)]
pub(super) struct Baseline<'a> {
    pub outcome: &'a Outcome,
    /// Earlier findings. One about the past is repeated only when there is more to say of it, as a fix may cause.
    pub standing: &'a [Finding],
}

impl Checker {
    /// For each finding, the first of its fixes that holds up. Running out of time is the policy's failure.
    pub(super) fn verified_fixes(
        &self,
        task: &Task,
        outcome: &Outcome,
        now: &Circumstances,
    ) -> Result<Vec<Option<Fix>>, Halt> {
        let standing = self.ledger.verdicts.get(&task.subject).map(|verdict| verdict.findings.as_slice());
        let before = Baseline { outcome, standing: standing.unwrap_or_default() };
        let mut steps_left = MOST_STEPS;
        let mut verify = |draft: &Draft, proposal: &Proposal| {
            let Some(left) = steps_left.checked_sub(proposal.patches.len().max(1)) else { return Ok(None) };
            steps_left = left;
            self.judge.verify(task, before, &self.bystanders(task, proposal), &draft.finding, proposal, now)
        };
        let first =
            |draft: &Draft| draft.fixes.iter().find_map(|proposal| verify(draft, proposal).transpose()).transpose();
        outcome.findings.iter().map(first).collect()
    }

    /// The other verdicts that a fix could change. Surveys are left out: one over thousands of objects would run again
    /// for each of thousands of fixes.
    fn bystanders(&self, task: &Task, proposal: &Proposal) -> Vec<Task> {
        let mut subjects = BTreeSet::new();
        for target in proposal.patches.iter().filter_map(|(target, _)| self.judge.store.get(&target.key())) {
            subjects.extend(self.agenda.readers_of(&target.key, &[&target]));
            let judges =
                |member: &&Arc<super::Member>| member.view(&target.key.kind).is_some_and(|it| it.judges(&target));
            subjects.extend(self.judge.lineup.members.iter().filter(judges).map(|it| it.subject(Some(&target.key))));
        }
        let others = subjects.into_iter().filter(|subject| subject.key.is_some() && *subject != task.subject);
        others.filter_map(|subject| self.prepare(subject, Job::new(Occasion::DependencyChanged))).collect()
    }
}

impl Judge {
    /// Asks the same question again after each step. `before` is the answer that it had.
    pub(super) fn verify(
        &self,
        task: &Task,
        before: Baseline,
        bystanders: &[Task],
        finding: &Finding,
        proposal: &Proposal,
        now: &Circumstances,
    ) -> Result<Option<Fix>, Halt> {
        let ask = |task: &Task, now: &Circumstances| {
            self.evaluate(&task.member, task.subject.key.as_ref(), &task.job, now).outcome
        };
        let undisturbed: Vec<_> = bystanders.iter().filter_map(|task| Some((task, ask(task, now).ok()?))).collect();
        let (mut now, mut patches, mut cleared) = (now.clone(), Vec::new(), false);
        for (target, patch) in &proposal.patches {
            let key = target.key();
            let Some((view, original)) = task.member.view(&key.kind).zip(self.target(task, &key, &now)) else {
                return Ok(None);
            };
            let Some(patched) = apply(&original, patch, &view.fields) else { return Ok(None) };
            Arc::make_mut(&mut now.patched).insert(key, patched.into());
            let after = match ask(task, &now) {
                Ok(after) if !is_worse(before, &after) => after,
                Err(halt @ (Halt::TooSlow(_) | Halt::Deadline)) => return Err(halt),
                _ => return Ok(None),
            };
            let unharmed = |(task, outcome): &(&Task, Outcome)| {
                ask(task, &now).is_ok_and(|after| !is_worse(Baseline { outcome, standing: &[] }, &after))
            };
            if !undisturbed.iter().all(unharmed) {
                return Ok(None);
            }
            cleared = !after.findings.iter().any(|draft| draft.finding.identity() == finding.identity());
            patches.push(Patch {
                object: original.reference(),
                patch: serde_json::json!(patch),
                on_proposal: original.proposal,
                before: original.json.clone(),
                origin: original.origin.clone(),
            });
        }
        Ok(cleared.then(|| Fix { description: proposal.description.clone(), patches }))
    }

    /// The newest copy of an object that the verdict could have seen.
    fn target(&self, task: &Task, key: &Key, now: &Circumstances) -> Option<Arc<Object>> {
        let fresh = || now.fresh.get(&Query::for_one(key))?.as_ref().ok()?.first();
        let own = task.job.object.as_ref().filter(|own| own.key == *key);
        now.patched.get(key).or(own).or_else(fresh).cloned().or_else(|| self.store.get(key))
    }
}

fn apply(object: &Object, patch: &json_patch::Patch, declared: &Projection) -> Option<Object> {
    let mut tree = json::tree(&object.json).ok()?;
    for operation in patch.iter() {
        stays_within(operation, &tree, declared).then_some(())?;
        json_patch::patch(&mut tree, std::slice::from_ref(operation)).ok()?;
    }
    let parsed = Object::from_compact_json(&tree.to_string()).ok()?;
    let changed = |path| json::at(&object.json, path) != json::at(&parsed.json, path);
    let is_another = json::IDENTITY.into_iter().any(changed);
    let labels = if changed("/metadata/labels") { parsed.labels.clone() } else { object.labels.clone() };
    (!is_another).then(|| Object { json: parsed.json, labels, ..object.clone() })
}

/// The copy holds only declared fields. What an operation did to any other would go unverified, and be written.
fn stays_within(operation: &PatchOperation, object: &Value, declared: &Projection) -> bool {
    let path = operation.path().as_str();
    match operation {
        PatchOperation::Test(_) => true,
        // Copies can double an object at every step, and no fix needs one.
        PatchOperation::Copy(_) => false,
        PatchOperation::Move(moved) => declared.holds(moved.from.as_str(), None) && declared.holds(path, None),
        PatchOperation::Add(added) if object.pointer(path).is_none() => {
            declared.holds(path, Some(&added.value.to_string()))
        }
        _ => declared.holds(path, None),
    }
}

/// A new or graver finding, one that affects more, or a new doubt.
fn is_worse(Baseline { outcome: before, standing }: Baseline, after: &Outcome) -> bool {
    let no_worse = |new: &Finding| {
        let past = standing.iter().filter(|finding| finding.happened);
        let mut earlier = before.findings.iter().map(|draft| &draft.finding).chain(past);
        new.severity == Severity::Note
            || earlier
                .any(|old| old.identity() == new.identity() && new.severity <= old.severity && new.extent <= old.extent)
    };
    let doubted = |rule: &Option<String>| before.undecided.iter().any(|(earlier, _)| earlier == rule);
    !after.findings.iter().all(|draft| no_worse(&draft.finding))
        || !after.undecided.iter().all(|(rule, _)| doubted(rule))
}
