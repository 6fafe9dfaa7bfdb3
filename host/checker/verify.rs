//! Verifies a fix by applying it to a copy, one step at a time, since a real write can fail halfway.

use std::sync::Arc;

use json_patch::PatchOperation;
use serde_json::Value;

use super::{
    environment::Environment,
    evaluation::{EvalContext, Evaluation},
};
use crate::{
    common::json::{self, Projection},
    model::{Finding, Fix, Object, ObjectKey, Patch, Query, Severity},
    policy::call::{CallError, FixCandidate, Outcome},
};

/// Each step costs evaluations, so the fixes of one outcome get this many between them.
const MAX_STEPS: usize = 64;

pub(super) struct FixVerifier<'a> {
    pub environment: &'a Environment,
    pub evaluation: &'a Evaluation,
    pub context: &'a EvalContext,
    /// The evaluation's findings so far. The historical ones count as baseline, since a fix may make the policy report
    /// them again.
    pub earlier: &'a [Arc<Finding>],
}

/// A fix that holds up, and where it leads.
struct Verified {
    fix: Fix,
    outcome: Outcome,
    context: EvalContext,
}

impl FixVerifier<'_> {
    /// Applies one fix after another to the evaluation's own object, each verified on what the last one left. Returns
    /// the findings that were mended, with their fixes, and the object that results.
    pub fn apply_fixes(
        &self,
        mut outcome: Outcome,
        is_wanted: impl Fn(&Finding) -> bool,
    ) -> Result<(Vec<Finding>, Option<Arc<Object>>), CallError> {
        let own_key = self.evaluation.key.object.as_ref();
        let mut context = self.context.clone();
        let mut mended = Vec::new();
        let mut steps_left = MAX_STEPS;
        loop {
            let wanted = outcome.findings.iter().filter(|unverified| is_wanted(&unverified.finding));
            let candidates =
                wanted.flat_map(|unverified| unverified.fixes.iter().map(|fix| (&unverified.finding, fix)));
            let mut next = None;
            for (finding, candidate) in candidates {
                let steps = candidate.patches.len().max(1);
                if steps <= steps_left && candidate.patches.iter().all(|(target, _)| Some(&target.key()) == own_key) {
                    steps_left -= steps;
                    let verified =
                        FixVerifier { context: &context, ..*self }.verify(&outcome, finding, candidate, &[])?;
                    next = verified.map(|verified| (finding.clone(), verified));
                }
                if next.is_some() {
                    break;
                }
            }
            let Some((finding, verified)) = next else {
                return Ok((mended, own_key.and_then(|key| context.patched.get(key)).cloned()));
            };
            mended.push(Finding { fix: Some(verified.fix), ..finding });
            (outcome, context) = (verified.outcome, verified.context);
        }
    }

    /// Gives each finding the first of its candidates that holds up. Running out of time is the policy's failure.
    ///
    /// `dependents` names the other evaluations that a candidate must not make worse, or with `None` rules it out.
    pub fn attach_fixes(
        &self,
        outcome: &mut Outcome,
        dependents: impl Fn(&FixCandidate) -> Option<Vec<Evaluation>>,
    ) -> Result<(), CallError> {
        let mut steps_left = MAX_STEPS;
        let mut fixes = Vec::new();
        for unverified in &outcome.findings {
            let mut fix = None;
            for candidate in &unverified.fixes {
                let steps = candidate.patches.len().max(1);
                if steps <= steps_left
                    && let Some(dependents) = dependents(candidate)
                {
                    steps_left -= steps;
                    fix =
                        self.verify(outcome, &unverified.finding, candidate, &dependents)?.map(|verified| verified.fix);
                }
                if fix.is_some() {
                    break;
                }
            }
            fixes.push(fix);
        }
        for (unverified, fix) in outcome.findings.iter_mut().zip(fixes) {
            unverified.finding.fix = fix;
            unverified.finding.proposes_fix = !unverified.fixes.is_empty();
        }
        Ok(())
    }

    /// Repeats the evaluation after each step. The fix holds if no step makes anything worse, and the finding ends up gone.
    fn verify(
        &self,
        before: &Outcome,
        finding: &Finding,
        candidate: &FixCandidate,
        dependents: &[Evaluation],
    ) -> Result<Option<Verified>, CallError> {
        let evaluate = |evaluation, context: &EvalContext| self.environment.evaluate(evaluation, context).outcome;
        let baselines: Vec<(&Evaluation, Outcome)> = dependents
            .iter()
            .filter_map(|dependent| Some((dependent, evaluate(dependent, self.context).ok()?)))
            .collect();
        let mut context = self.context.clone();
        let mut patches = Vec::new();
        let mut last = None;
        for (target, patch) in &candidate.patches {
            let Some(step) = self.apply_step(&target.key(), patch, &mut context) else { return Ok(None) };
            patches.push(step);
            let after = match evaluate(self.evaluation, &context) {
                Ok(after) if !is_worse(before, self.earlier, &after) => after,
                Err(error @ (CallError::TimedOut(_) | CallError::DeadlineExceeded)) => return Err(error),
                _ => return Ok(None),
            };
            for (dependent, baseline) in &baselines {
                if !evaluate(dependent, &context).is_ok_and(|after| !is_worse(baseline, &[], &after)) {
                    return Ok(None);
                }
            }
            last = Some(after);
        }
        // Several findings may share a key, and then one of them must have gone.
        let count =
            |outcome: &Outcome| outcome.findings.iter().filter(|other| other.finding.is_same_as(finding)).count();
        let fix = Fix { description: candidate.description.clone(), patches };
        Ok(last.filter(|after| count(after) < count(before)).map(|outcome| Verified { fix, outcome, context }))
    }

    /// Patches the context's copy of an object. `None` if the patch does not apply.
    fn apply_step(&self, key: &ObjectKey, patch: &json_patch::Patch, context: &mut EvalContext) -> Option<Patch> {
        let view = self.evaluation.policy.view(&key.kind)?;
        let original = self.latest_copy(key, context)?;
        let patched = apply(&original, patch, &view.fields)?;
        Arc::make_mut(&mut context.patched).insert(key.clone(), patched.into());
        Some(Patch {
            object: original.reference(),
            patch: serde_json::json!(patch),
            on_proposal: original.proposal,
            before: original.json.clone(),
            origin: original.origin.clone(),
        })
    }

    /// The newest copy of an object that the evaluation could have seen.
    fn latest_copy(&self, key: &ObjectKey, context: &EvalContext) -> Option<Arc<Object>> {
        let own = self.evaluation.trigger.object.as_ref().filter(|own| own.key == *key);
        let uncached = || context.answers.get(&Query::get(key))?.as_ref().ok()?.first();
        context.patched.get(key).or(own).or_else(uncached).cloned().or_else(|| self.environment.store.get(key))
    }
}

/// `None` if the patch fails, reaches an undeclared field, or changes which object it is.
fn apply(object: &Object, patch: &json_patch::Patch, declared: &Projection) -> Option<Object> {
    let mut tree = json::parse(&object.json).ok()?;
    for operation in patch.iter() {
        if !stays_within(operation, &tree, declared) {
            return None;
        }
        json_patch::patch(&mut tree, std::slice::from_ref(operation)).ok()?;
    }
    let patched = Object::from_compact_json(&tree.to_string()).ok()?;
    let has_changed = |path| json::pointer(&object.json, path) != json::pointer(&patched.json, path);
    if json::IDENTITY.into_iter().any(has_changed) {
        return None;
    }
    // The labels may have been trimmed from the text, and then only the original knows them.
    let labels = if has_changed("/metadata/labels") { &patched.labels } else { &object.labels };
    Some(Object { json: patched.json.clone(), labels: labels.clone(), ..object.clone() })
}

/// The copy holds only declared fields. What an operation did to any other would go unverified, and still be written.
fn stays_within(operation: &PatchOperation, object: &Value, declared: &Projection) -> bool {
    let path = operation.path().as_str();
    match operation {
        PatchOperation::Test(_) => true,
        // Copies can double an object at every step, and no fix needs one.
        PatchOperation::Copy(_) => false,
        PatchOperation::Move(moved) => declared.covers(moved.from.as_str(), None) && declared.covers(path, None),
        PatchOperation::Add(added) if object.pointer(path).is_none() => {
            declared.covers(path, Some(&added.value.to_string()))
        }
        _ => declared.covers(path, None),
    }
}

/// Whether a warning or an error is new, more severe or of a greater extent, or a rule is newly undecided.
fn is_worse(before: &Outcome, earlier: &[Arc<Finding>], after: &Outcome) -> bool {
    let historical = earlier.iter().map(Arc::as_ref).filter(|finding| finding.historical);
    let baseline = before.findings.iter().map(|unverified| &unverified.finding).chain(historical);
    let is_in_baseline = |new: &Finding| baseline.clone().any(|old| new.is_no_worse_than(old));
    let mut findings = after.findings.iter().map(|unverified| &unverified.finding);
    findings.any(|new| new.severity > Severity::Note && !is_in_baseline(new))
        || after.undecided.iter().any(|new| before.undecided.iter().all(|old| old.rule != new.rule))
}
