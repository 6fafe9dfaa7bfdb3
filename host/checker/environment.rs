//! One version of the policies, and the store that they read.

use std::sync::{Arc, PoisonError, RwLock};

use jiff::Timestamp;

use super::{
    evaluation::{EvalContext, EvalKey, Evaluation, MAX_UNCACHED_READS, Trigger},
    lookups::LookupContext,
    matching::Matcher,
    store::Store,
};
use crate::{
    common::json::Projection,
    model::{Object, Operation, carries_other_kind},
    policy::{
        PolicySet,
        call::{Call, CallError, CallResult, Freshness, Outcome, ProjectedObject, ProposedChange},
        config::Match,
    },
};

/// It is cheap to clone. A swap makes a new one, and requests in flight finish on the old.
#[derive(Clone)]
pub(super) struct Environment {
    pub policies: Arc<PolicySet>,
    pub store: Arc<Store>,
}

impl Environment {
    pub fn new(policies: Arc<PolicySet>) -> Self {
        Self { store: Store::new(&policies.requirements).into(), policies }
    }

    /// The same objects and memory under other policies.
    pub fn carry_over(&self, policies: Arc<PolicySet>) -> Self {
        Self { store: self.store.carry_over(&self.policies.requirements, &policies.requirements).into(), policies }
    }

    /// Completes a trigger from the store. `None` if its policy or its object has gone.
    pub fn prepare(&self, key: EvalKey, mut trigger: Trigger) -> Option<Evaluation> {
        let policy = self.policies.get(&key.policy)?.clone();
        if let Some(object_key) = &key.object
            && trigger.object.is_none()
            && trigger.log_entry.is_none()
        {
            trigger.object = Some(self.store.get(object_key)?);
        }
        Some(Evaluation { memory: self.store.recall(&key), key, policy, trigger })
    }

    /// Calls a policy, and applies its settings to the outcome.
    pub fn evaluate(&self, evaluation: &Evaluation, context: &EvalContext) -> CallResult {
        let policy = &evaluation.policy;
        let cluster = self.lookup_context(evaluation, context);
        let mut result = if *policy.matching == Match::default() {
            policy.policy.call(call(evaluation, cluster))
        } else {
            call_if_matched(evaluation, &cluster).unwrap_or_else(CallResult::not_run)
        };
        match &mut result.outcome {
            Ok(outcome) => policy.apply_settings(outcome),
            Err(error @ CallError::NeedsUncachedRead(_)) => {
                let reads = result.lookups.iter().filter(|lookup| lookup.freshness == Freshness::Uncached);
                if reads.count() >= MAX_UNCACHED_READS {
                    *error = CallError::Failed(format!("it wanted more than {MAX_UNCACHED_READS} uncached reads"));
                }
            }
            Err(_) => {}
        }
        result
    }

    fn lookup_context(&self, evaluation: &Evaluation, context: &EvalContext) -> LookupContext {
        let Evaluation { key, policy, trigger, .. } = evaluation;
        let patched = key.object.as_ref().and_then(|key| context.patched.get(key));
        let object = patched.or(trigger.object.as_ref());
        LookupContext {
            policies: self.policies.clone(),
            store: self.store.clone(),
            policy: policy.clone(),
            object: object.cloned(),
            request: trigger.admission.as_ref().map(|request| match request.operation {
                _ if carries_other_kind(&request.subresource) => ProposedChange { stored: None, proposed: None },
                Operation::Delete => ProposedChange { stored: object.cloned(), proposed: None },
                _ => ProposedChange { stored: trigger.old.clone(), proposed: object.cloned() },
            }),
            context: context.clone(),
        }
    }
}

fn call_if_matched(evaluation: &Evaluation, cluster: &LookupContext) -> Result<CallResult, CallError> {
    let mut matcher = Matcher::new(cluster);
    let mut result = if matcher.includes_subject(evaluation)? {
        evaluation.policy.policy.call(call(evaluation, cluster.clone()))
    } else {
        CallResult::answered(Outcome::default())
    };
    if let Ok(outcome) = &mut result.outcome {
        if evaluation.key.object.is_none() {
            matcher.filter_findings(outcome)?;
        }
        outcome.undecided.append(&mut matcher.undecided);
    }
    result.lookups.append(&mut matcher.lookups);
    Ok(result)
}

fn call(evaluation: &Evaluation, cluster: LookupContext) -> Call {
    let Evaluation { key, policy, trigger, memory } = evaluation;
    let context = &cluster.context;
    let view = key.object.as_ref().and_then(|key| policy.view(&key.kind));
    // The declared fields are those of the parent, and not of what a request to `scale` carries.
    let is_carried = trigger.admission.as_ref().is_some_and(|request| carries_other_kind(&request.subresource));
    let project = |object: &Arc<Object>| match view?.project(object) {
        projected if is_carried => Some(ProjectedObject { fields: Projection::everything().into(), ..projected }),
        projected => Some(projected),
    };
    let time = evaluation.time(context);
    Call {
        occasion: trigger.occasion,
        subject: evaluation.subject(),
        object: cluster.object.as_ref().and_then(project),
        old: trigger.old.as_ref().and_then(project),
        admission: trigger.admission.clone(),
        entry: trigger.log_entry.as_ref().map(|entry| entry.json.clone()),
        memory: memory.clone(),
        parameters: policy.parameters.clone(),
        time,
        time_reached: time.map(Timestamp::as_microsecond).or(context.latest_status_time),
        is_creation: trigger.is_creation,
        follows_gap: trigger.follows_gap,
        order_guessed: context.order_guessed,
        deadline: context.deadline,
        lookups: Box::new(cluster),
    }
}

/// The environment that new admission requests get. The checker replaces it, and reviewers on other threads read it.
#[derive(Clone)]
pub(super) struct SharedEnvironment(Arc<RwLock<Environment>>);

impl SharedEnvironment {
    pub fn new(environment: Environment) -> Self {
        Self(Arc::new(environment.into()))
    }

    pub fn get(&self) -> Environment {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// No [`Self::with`] runs meanwhile.
    pub fn replace(&self, replace: impl FnOnce(&Environment) -> Environment) {
        let mut current = self.0.write().unwrap_or_else(PoisonError::into_inner);
        *current = replace(&current);
    }

    /// Uses the environment while it cannot be replaced.
    #[cfg(feature = "service")]
    pub fn with(&self, work: impl FnOnce(&Environment)) {
        work(&self.0.read().unwrap_or_else(PoisonError::into_inner));
    }
}
