//! Verifies a fix by applying it to a copy, a step at a time, since a write can fail halfway.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    Checker,
    judge::{Circumstances, Job, Judge},
    run::Task,
};
use crate::{
    json,
    model::{Finding, Fix, Key, Object, Patch, Query, Severity},
    sandbox::{Draft, Occasion, Outcome, Proposal},
};

/// What a fix must not make worse.
#[derive(Clone, Copy)]
pub(super) struct Baseline<'a> {
    pub outcome: &'a Outcome,
    /// Earlier findings. One about the past is repeated only when there is more to say of it, as a fix may cause.
    pub standing: &'a [Finding],
}

impl Checker {
    /// The first of a finding's fixes that holds up.
    pub(super) fn verified_fix(
        &self,
        task: &Task,
        before: &Outcome,
        draft: &Draft,
        now: &Circumstances,
    ) -> Option<Fix> {
        let standing = self.ledger.verdicts.get(&task.subject).map(|verdict| verdict.findings.as_slice());
        let before = Baseline { outcome: before, standing: standing.unwrap_or_default() };
        draft.fixes.iter().find_map(|proposal| {
            let bystanders = self.bystanders(task, proposal);
            self.judge.verify(task, before, &bystanders, &draft.finding, proposal, now)
        })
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
    ) -> Option<Fix> {
        let ask = |task: &Task, now: &Circumstances| {
            self.evaluate(&task.member, task.subject.key.as_ref(), &task.job, now).outcome.ok()
        };
        let undisturbed: Vec<_> = bystanders.iter().filter_map(|task| Some((task, ask(task, now)?))).collect();
        let (mut now, mut patches, mut cleared) = (now.clone(), Vec::new(), false);
        for (target, patch) in &proposal.patches {
            let key = target.key();
            task.member.view(&key.kind)?;
            let original = self.target(task, &key, &now)?;
            Arc::make_mut(&mut now.patched).insert(key, apply(&original, patch)?.into());
            let after = ask(task, &now).filter(|after| !is_worse(before, after))?;
            if !undisturbed.iter().all(|(task, outcome)| {
                ask(task, &now).is_some_and(|after| !is_worse(Baseline { outcome, standing: &[] }, &after))
            }) {
                return None;
            }
            cleared = !after.findings.iter().any(|draft| draft.finding.identity() == finding.identity());
            patches.push(Patch {
                object: original.reference(),
                patch: serde_json::to_value(patch).ok()?,
                on_proposal: original.proposal,
                before: original.json.clone(),
                origin: original.origin.clone(),
            });
        }
        cleared.then(|| Fix { description: proposal.description.clone(), patches })
    }

    /// The newest copy of an object that the verdict could have seen.
    fn target(&self, task: &Task, key: &Key, now: &Circumstances) -> Option<Arc<Object>> {
        let fresh = || now.fresh.get(&Query::for_one(key))?.as_ref().ok()?.first();
        let own = task.job.object.as_ref().filter(|own| own.key == *key);
        now.patched.get(key).or(own).or_else(fresh).cloned().or_else(|| self.store.get(key))
    }
}

fn apply(object: &Object, patch: &json_patch::Patch) -> Option<Object> {
    // Copies can double an object at every step, and no fix needs one.
    if patch.iter().any(|operation| matches!(operation, json_patch::PatchOperation::Copy(_))) {
        return None;
    }
    let mut tree = json::tree(&object.json).ok()?;
    json_patch::patch(&mut tree, patch).ok()?;
    let parsed = Object::from_compact_json(&tree.to_string()).ok()?;
    let renamed = (&parsed.key.kind, &parsed.key.name) != (&object.key.kind, &object.key.name);
    let relabelled = json::at(&object.json, "/metadata/labels") != json::at(&parsed.json, "/metadata/labels");
    let labels = if relabelled { parsed.labels } else { object.labels.clone() };
    (!renamed).then(|| Object { json: parsed.json, labels, ..object.clone() })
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
