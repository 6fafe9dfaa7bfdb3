//! Runs the evaluations that are due, on every core, and records their results in a fixed order.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    mem,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;

use super::{
    environment::Environment,
    evaluation::{EvalContext, EvalKey, Evaluation, Trigger, Unanswered},
    results::{COOLDOWN, ResultStore, Update},
    scheduler::{RequeueReason, Scheduler},
    trace::{Trace, Tracer},
    verify::FixVerifier,
};
use crate::{
    model::{Finding, ObjectKey, Problem, Related, Source, Undecided},
    policy::call::{CallError, CallResult, Occasion, Outcome, UnverifiedFinding},
};

/// Fewer calls than this are quicker on one thread.
const MIN_PARALLEL_CALLS: usize = 32;
/// Bounds the results held at once, with all that they looked up.
const MAX_BATCH: usize = 512;
/// A policy that asks for a recheck at once must not spin the watcher.
const MIN_RECHECK_DELAY: Duration = Duration::from_millis(50);

pub(super) struct Runner<'a> {
    pub environment: &'a Environment,
    pub scheduler: &'a mut Scheduler,
    pub results: &'a mut ResultStore,
    pub context: EvalContext,
    pub tracer: Option<&'a Tracer>,
}

impl Runner<'_> {
    /// Runs until nothing is due, or all that is waits for an uncached read.
    pub fn run(&mut self) {
        loop {
            self.run_due();
            if !self.scheduler.start_final_round() {
                return;
            }
        }
    }

    fn prepare(&self, key: EvalKey, mut trigger: Trigger) -> Option<Evaluation> {
        trigger.follows_gap |= self.results.follows_gap(&key);
        self.environment.prepare(key, trigger)
    }

    fn run_due(&mut self) {
        let due = self.scheduler.take_due();
        let budget = self.prepare_policies(due.keys());
        let (environment, context) = (self.environment, self.context.clone());
        let call = |evaluation: Evaluation| {
            let result = match budget.check(&evaluation) {
                Ok(()) => budget.charge(&evaluation, environment.evaluate(&evaluation, &context)),
                Err(error) => CallResult::not_run(error),
            };
            (evaluation, result)
        };
        let mut due = due.into_iter().peekable();
        let mut called = Vec::new();
        while due.peek().is_some() {
            let batch = due.by_ref().take(MAX_BATCH).filter_map(|(key, trigger)| self.prepare(key, trigger));
            let batch = Vec::from_iter(batch);
            let earlier = mem::take(&mut called);
            if batch.len() < MIN_PARALLEL_CALLS {
                self.record_batch(earlier, &budget);
                called.extend(batch.into_iter().map(call));
            } else {
                // Recording takes one thread, to keep its order, so the others call the next batch meanwhile.
                rayon::in_place_scope(|scope| {
                    scope.spawn(|_| called.par_extend(batch.into_par_iter().map(call)));
                    self.record_batch(earlier, &budget);
                });
            }
        }
        self.record_batch(called, &budget);
    }

    fn record_batch(&mut self, batch: Vec<(Evaluation, CallResult)>, budget: &TimeoutBudget) {
        let mut finished = Vec::with_capacity(batch.len());
        for (evaluation, result) in batch {
            if let Err(CallError::NeedsUncachedRead(query)) = &result.outcome {
                self.scheduler.suspend(evaluation.key, evaluation.trigger, query);
            } else {
                self.record_dependencies(&evaluation, &result);
                finished.push((evaluation, result));
            }
        }
        // A fix is tried on every evaluation that reads what it patches, so all the dependencies must be known first.
        self.complete_findings(&mut finished, budget);
        for (evaluation, result) in finished {
            self.record(&evaluation, result);
        }
    }

    /// Compiles the policies that are due, and gives each its budget.
    fn prepare_policies<'k>(&self, due: impl Iterator<Item = &'k EvalKey>) -> TimeoutBudget {
        let mut timeouts_left = BTreeMap::new();
        for policy in due.filter_map(|key| self.environment.policies.get(&key.policy)) {
            if !timeouts_left.contains_key(&policy.name) {
                // Compiling uses every core by itself, so it comes before the calls spread out. A failure shows in the call.
                drop(policy.policy.compile());
                timeouts_left
                    .insert(policy.name.clone(), self.results.timeouts_left(&policy.name, self.context.time).into());
            }
        }
        TimeoutBudget(timeouts_left)
    }

    fn record_dependencies(&mut self, evaluation: &Evaluation, result: &CallResult) {
        let reads = || result.lookups.iter().map(|lookup| lookup.query.clone()).collect();
        match evaluation.trigger.occasion {
            Occasion::Log | Occasion::Audit => {}
            Occasion::Deleted => self.scheduler.untrack(&evaluation.key),
            _ if result.outcome.is_ok() => self.scheduler.record_success(&evaluation.key, reads()),
            _ => self.scheduler.record_failure(&evaluation.key, reads()),
        }
    }

    /// Gives findings their verified fixes and their places in the input.
    fn complete_findings(&self, finished: &mut [(Evaluation, CallResult)], budget: &TimeoutBudget) {
        let context = EvalContext { unanswered: Unanswered::UseStore, ..self.context.clone() };
        let complete = |(evaluation, result): &mut (Evaluation, CallResult)| {
            let Ok(outcome) = &mut result.outcome else { return };
            match budget.check(evaluation).and_then(|()| self.verify_fixes(evaluation, outcome, &context)) {
                Ok(()) => self.locate_findings(evaluation, outcome),
                Err(error) => {
                    budget.charge_for(evaluation, &error);
                    result.outcome = Err(error);
                }
            }
        };
        let with_findings: Vec<_> = finished
            .iter_mut()
            .filter(|(_, result)| result.outcome.as_ref().is_ok_and(|outcome| !outcome.findings.is_empty()))
            .collect();
        if with_findings.len() < MIN_PARALLEL_CALLS {
            with_findings.into_iter().for_each(complete);
        } else {
            with_findings.into_par_iter().for_each(complete);
        }
    }

    fn verify_fixes(
        &self,
        evaluation: &Evaluation,
        outcome: &mut Outcome,
        context: &EvalContext,
    ) -> Result<(), CallError> {
        let earlier = self.results.findings_of(&evaluation.key);
        let verifier = FixVerifier { environment: self.environment, evaluation, context, earlier };
        verifier.attach_fixes(outcome, |candidate| {
            let targets = candidate.patches.iter().map(|(target, _)| target.key());
            Some(self.dependents_of(targets, &evaluation.key))
        })
    }

    /// The other evaluations that patching these objects could change. Surveys are left out: one over thousands of
    /// objects would run again for each of thousands of fixes.
    fn dependents_of(&self, targets: impl Iterator<Item = ObjectKey>, own_key: &EvalKey) -> Vec<Evaluation> {
        let mut keys = BTreeSet::new();
        for target in targets.filter_map(|key| self.environment.store.get(&key)) {
            keys.extend(self.scheduler.dependencies().dependents(&target.key, &[&target]).cloned());
            let judging = self.environment.policies.enabled.iter().filter(|policy| policy.judges(&target));
            keys.extend(judging.map(|policy| EvalKey::new(policy, &target.key)));
        }
        keys.into_iter()
            .filter(|key| key.object.is_some() && key != own_key)
            .filter_map(|key| self.prepare(key, Trigger::new(Occasion::DependencyChanged)))
            .collect()
    }

    fn locate_findings(&self, evaluation: &Evaluation, outcome: &mut Outcome) {
        for UnverifiedFinding { finding, quotes, .. } in &mut outcome.findings {
            let object = finding.object.key();
            finding.uid = self.environment.store.get(&object).and_then(|object| object.uid.clone());
            finding.source = self.locate(evaluation, &object, finding.path.as_deref().unwrap_or_default());
            if evaluation.trigger.log_entry.is_none() {
                for related in &mut finding.related {
                    related.source = self.locate(evaluation, &related.object.key(), &related.path);
                }
            }
            for (id, label) in quotes.drain(..) {
                let Some(quoted) = self.environment.store.line(id) else { continue };
                let source = Some(quoted.line.origin.locate(""));
                if finding.source.is_none() && finding.path.is_none() {
                    (finding.source, finding.label) = (source, label);
                } else {
                    let object = finding.object.clone();
                    finding.related.push(Related { object, path: String::new(), label, source });
                }
            }
        }
    }

    /// Where a field of an object is written or, for a log entry, where that entry is.
    fn locate(&self, Evaluation { trigger, .. }: &Evaluation, object: &ObjectKey, path: &str) -> Option<Source> {
        let origin = match (&trigger.log_entry, &trigger.object) {
            (Some(entry), _) => entry.origin.clone(),
            (None, Some(own)) if own.key == *object => own.origin.clone(),
            (None, _) => self.environment.store.get(object)?.origin.clone(),
        };
        Some(origin?.locate(path))
    }

    fn record(&mut self, evaluation: &Evaluation, result: CallResult) {
        let trace = self.tracer.map(|tracer| (tracer, Trace::new(evaluation, &self.context, &result)));
        match result.outcome {
            Ok(outcome) => self.record_outcome(evaluation, outcome),
            Err(error) => self.record_failure(evaluation, &error),
        }
        if evaluation.trigger.occasion == Occasion::Deleted {
            for expired in self.results.tombstone(&evaluation.key, self.context.time) {
                self.environment.store.forget(&expired);
            }
        }
        if let Some((tracer, trace)) = trace {
            tracer(trace);
        }
    }

    fn record_outcome(&mut self, evaluation: &Evaluation, outcome: Outcome) {
        let Evaluation { key, trigger, .. } = evaluation;
        let is_from_log = trigger.log_entry.is_some();
        let mut update = Update { withdrawn: outcome.withdrawn, is_additive: is_from_log, ..Update::default() };
        update.checklist = outcome.checklist.filter(|_| key.object.is_none());
        for mut finding in outcome.findings.into_iter().map(|unverified| unverified.finding) {
            finding.historical |= is_from_log;
            finding.denies = false;
            if finding.historical || trigger.occasion != Occasion::Deleted {
                update.findings.push(finding);
            }
        }
        tell_apart(&mut update.findings);
        for entry in outcome.undecided {
            let undecided = Undecided::by_policy(&key.policy, entry.reason);
            update.undecided.push(Undecided { rule: entry.rule, object: evaluation.subject(), ..undecided });
        }
        self.results.record(key, update);

        if let Some(memory) = outcome.memory {
            self.environment.store.remember(key, memory);
        }
        let may_recheck = !is_from_log && !matches!(trigger.occasion, Occasion::Deleted | Occasion::EndOfInput);
        if may_recheck && let Some(delay) = outcome.recheck_after {
            let delay = SignedDuration::try_from(delay.max(MIN_RECHECK_DELAY)).unwrap_or(SignedDuration::MAX);
            self.scheduler.requeue(key, self.time_after(delay), RequeueReason::Recheck);
        }
    }

    fn record_failure(&mut self, evaluation: &Evaluation, error: &CallError) {
        let key = &evaluation.key;
        match evaluation.trigger.occasion {
            Occasion::Log | Occasion::Audit => {}
            Occasion::Deleted => self.results.clear_current(key),
            _ => self.scheduler.requeue(key, self.time_after(COOLDOWN), RequeueReason::Retry),
        }
        if matches!(error, CallError::TimedOut(_)) {
            self.results.record_timeout(&key.policy, self.context.time);
        }
        let subject = evaluation.subject().map_or("its survey".into(), |object| object.to_string());
        let source = key.object.as_ref().and_then(|object| self.locate(evaluation, object, ""));
        let message = format!("policy `{}` failed on {subject}: {error}", key.policy);
        self.results.record_failure(key, Problem::new(error.problem_kind(), message).at(source));
    }

    fn time_after(&self, delay: SignedDuration) -> Option<Timestamp> {
        self.context.time?.checked_add(delay).ok()
    }
}

/// Numbers the keys of an outcome's findings that share one and say different things, since a key names one finding.
fn tell_apart(findings: &mut Vec<Finding>) {
    if findings.len() < 2 {
        return;
    }
    let mut statements = HashSet::new();
    let mut counts = HashMap::new();
    findings.retain_mut(|finding| {
        // A historical finding is reported again to replace it.
        if finding.historical {
            return true;
        }
        if !statements.insert((finding.id(), finding.message.clone(), finding.path.clone())) {
            return false;
        }
        if let count @ 2.. = *counts.entry(finding.id()).and_modify(|count| *count += 1).or_insert(1) {
            finding.key = format!("{}#{count}", finding.key);
        }
        true
    });
}

/// How many more timeouts each policy may have among the calls that are due. The threads share it.
struct TimeoutBudget(BTreeMap<Arc<str>, AtomicU32>);

impl TimeoutBudget {
    fn check(&self, evaluation: &Evaluation) -> Result<(), CallError> {
        match self.0.get(&evaluation.key.policy).map(|left| left.load(Ordering::Relaxed)) {
            Some(0) => Err(CallError::Failed("it was not run, having run out of time again and again".into())),
            _ => Ok(()),
        }
    }

    fn charge(&self, evaluation: &Evaluation, result: CallResult) -> CallResult {
        if let Err(error) = &result.outcome {
            self.charge_for(evaluation, error);
        }
        result
    }

    fn charge_for(&self, evaluation: &Evaluation, error: &CallError) {
        if let (CallError::TimedOut(_), Some(left)) = (error, self.0.get(&evaluation.key.policy)) {
            left.update(Ordering::Relaxed, Ordering::Relaxed, |left| left.saturating_sub(1));
        }
    }
}
