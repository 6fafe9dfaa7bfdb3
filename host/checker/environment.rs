//! One version of the policies, and the store that they read.

use std::sync::{Arc, PoisonError, RwLock};

use jiff::Timestamp;

use super::{
    evaluation::{EvalContext, EvalKey, Evaluation, MAX_UNCACHED_READS, Trigger},
    lookups::LookupContext,
    store::Store,
};
use crate::{
    model::Operation,
    policy::{
        PolicySet,
        call::{Call, CallError, CallResult, Freshness, ProposedChange},
    },
};

/// It is cheap to clone. A swap makes a new one, and requests in flight finish on the old.
#[derive(Clone)]
pub(super) struct Environment {
    pub policies: Arc<PolicySet>,
    pub store: Arc<Store>,
}

impl Environment {
    pub fn new(policies: PolicySet) -> Self {
        Self { store: Store::new(&policies.requirements).into(), policies: policies.into() }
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

    /// Calls a policy, and applies its mode to the outcome.
    pub fn evaluate(&self, evaluation: &Evaluation, context: &EvalContext) -> CallResult {
        let policy = &evaluation.policy;
        let mut result = policy.policy.call(self.call(evaluation, context));
        match &mut result.outcome {
            Ok(outcome) => policy.apply_mode(outcome),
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

    fn call(&self, evaluation: &Evaluation, context: &EvalContext) -> Call {
        let Evaluation { key, policy, trigger, memory } = evaluation;
        let view = key.object.as_ref().and_then(|key| policy.view(&key.kind));
        let patched = key.object.as_ref().and_then(|key| context.patched.get(key));
        let object = patched.or(trigger.object.as_ref());
        let time = evaluation.time(context);
        Call {
            occasion: trigger.occasion,
            subject: evaluation.subject(),
            object: view.zip(object).map(|(view, object)| view.project(object)),
            old: view.zip(trigger.old.as_ref()).map(|(view, old)| view.project(old)),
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
            lookups: Box::new(LookupContext {
                policies: self.policies.clone(),
                store: self.store.clone(),
                policy: policy.clone(),
                object: object.cloned(),
                request: trigger.admission.as_ref().map(|request| match request.operation {
                    Operation::Delete => ProposedChange { stored: object.cloned(), proposed: None },
                    _ => ProposedChange { stored: trigger.old.clone(), proposed: object.cloned() },
                }),
                context: context.clone(),
            }),
        }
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

    pub fn set(&self, environment: Environment) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = environment;
    }
}
