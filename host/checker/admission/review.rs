//! One request on its way through one version of the policies.
//!
//! A driver asks each matching policy, in whatever way suits it, and then has the results decided. A mutation takes a
//! further round for each policy that changes the object, since the next must see what that one left.

use std::{ops::ControlFlow, sync::Arc};

use jiff::Timestamp;

use super::{
    decision::Decision,
    request::{AdmissionRequest, Write},
};
use crate::{
    checker::{
        environment::Environment,
        evaluation::{EvalContext, EvalKey, Evaluation, ReadAnswers, Trigger, Unanswered},
        verify::FixVerifier,
    },
    model::{Cause, Finding, Object, ObjectReader, Operation, Phase, Query, Unknown, carries_other_kind},
    policy::{
        ConfiguredPolicy, PolicySet,
        call::{CallError, Deadline, Occasion},
        config::{namespace_of, today},
    },
};

/// It never writes to the store.
pub(crate) struct Review {
    environment: Environment,
    pub write: Write,
    phase: Phase,
    /// The findings whose fixes are already applied to the object.
    mutations: Vec<Finding>,
    /// The last policy to have changed the object. Those up to it have had their turn.
    last_mutator: Option<Arc<str>>,
}

/// What a driver supplies for one call of a policy.
#[derive(Clone)]
pub(crate) struct CallOptions {
    pub time: Timestamp,
    /// The uncached reads made so far, or `None` if the driver makes none and the store must answer.
    pub answers: Option<Arc<ReadAnswers>>,
    pub deadline: Option<Deadline>,
}

/// Why a policy must be called again.
pub(crate) enum Interruption {
    NeedsUncachedRead(Query),
    DeadlineExceeded,
}

/// What one policy says of a request.
#[derive(Debug, Default)]
pub(crate) struct PolicyResult {
    /// When mutating, only those whose fixes were applied.
    pub findings: Vec<Finding>,
    /// The object with those fixes.
    pub mutated: Option<Arc<Object>>,
    /// The reason for each thing that it could not decide.
    pub undecided: Vec<String>,
    pub failure: Option<String>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only policy tests show it"))]
    pub log: Vec<String>,
}

impl PolicyResult {
    pub fn failed(cause: impl ToString) -> Self {
        Self { failure: Some(cause.to_string()), ..Self::default() }
    }
}

impl Review {
    pub(super) fn new(environment: Environment, write: Write, phase: Phase) -> Self {
        Self { environment, write, phase, mutations: Vec::new(), last_mutator: None }
    }

    /// Parses a request's objects, or decides at once if no policy can be asked.
    pub(super) fn start(
        environment: Environment,
        request: &AdmissionRequest,
        phase: Phase,
    ) -> ControlFlow<Decision, Self> {
        let Some(kind) = request.kind(&environment.policies) else { return ControlFlow::Break(Decision::default()) };
        let reviews_kind =
            |policy: &&Arc<ConfiguredPolicy>| policy.view(&kind).is_some_and(|view| !view.usage.admit.is_empty());
        let mut reviewing = environment.policies.enabled.iter().filter(reviews_kind).peekable();
        let mut decision = Decision::default();
        // The objects of a kind that no policy reviews are not even parsed: they may be Secrets.
        if reviewing.peek().is_some() {
            match request.parse_write(&kind) {
                Ok(Some(write)) => return ControlFlow::Continue(Self::new(environment.clone(), write, phase)),
                Err(cause) if phase == Phase::Validate => {
                    reviewing.for_each(|policy| decision.add_failure(policy, &format!("could not decide: {cause}")));
                }
                Ok(None) | Err(_) => {}
            }
        }
        ControlFlow::Break(decision)
    }

    pub fn policies(&self) -> &Arc<PolicySet> {
        &self.environment.policies
    }

    /// The policies that asked for requests like this one.
    pub fn matching_policies(&self) -> impl Iterator<Item = &Arc<ConfiguredPolicy>> {
        self.policies().enabled.iter().filter(|policy| self.matches(policy))
    }

    fn matches(&self, policy: &ConfiguredPolicy) -> bool {
        let Write { info, object, old } = &self.write;
        let Some(view) = policy.view(&object.key.kind) else { return false };
        if self.phase == Phase::Mutate && !self.may_be_mutated_by(policy) {
            return false;
        }
        // A delete's one object is also its old one.
        let old = if info.operation == Operation::Delete { Some(object) } else { old.as_ref() };
        // The labels behind a request that carries another kind take a lookup, which the call makes.
        let has_labels = |object| carries_other_kind(&info.subresource) || policy.matching.includes_labels(object);
        let is_selected = [object].into_iter().chain(old).any(|object| view.spec.selects(object) && has_labels(object));
        let is_spared =
            namespace_of(&object.key).is_some_and(|own| policy.spared_namespaces.iter().any(|spared| spared == own));
        is_selected
            && !is_spared
            && policy.matching.includes(&object.key)
            && view.usage.admit.iter().any(|admit| {
                admit.subresource == info.subresource
                    && admit.operations.contains(&info.operation)
                    && (self.phase == Phase::Validate || admit.can_mutate(info.operation))
                    && admit.filter.passes(&object.json, old.map(|old| &*old.json))
            })
    }

    fn may_be_mutated_by(&self, policy: &ConfiguredPolicy) -> bool {
        let info = &self.write.info;
        policy.may_mutate(&info.user) && self.last_mutator.as_ref().is_none_or(|last| policy.name > *last)
    }

    /// Calls one policy. When mutating, it also applies the fixes that patch only the request's own object.
    pub fn call(&self, policy: &Arc<ConfiguredPolicy>, options: CallOptions) -> Result<PolicyResult, Interruption> {
        let evaluation = self.evaluation(policy);
        let mut context = EvalContext {
            time: Some(options.time),
            order_guessed: true,
            unanswered: if options.answers.is_some() { Unanswered::Suspend } else { Unanswered::UseStore },
            answers: options.answers.unwrap_or_default(),
            deadline: options.deadline,
            ..EvalContext::default()
        };
        let result = self.environment.evaluate(&evaluation, &context);
        for line in &result.log {
            tracing::debug!(policy = &*policy.name, line);
        }
        context.unanswered = Unanswered::UseStore;
        let answer = result.outcome.and_then(|outcome| match self.phase {
            Phase::Validate => Ok(PolicyResult {
                findings: outcome.findings.into_iter().map(|unverified| unverified.finding).collect(),
                undecided: outcome.undecided.into_iter().map(|entry| entry.reason).collect(),
                ..PolicyResult::default()
            }),
            Phase::Mutate => {
                let verifier = FixVerifier {
                    environment: &self.environment,
                    evaluation: &evaluation,
                    context: &context,
                    earlier: &[],
                };
                let (findings, mutated) = verifier.apply_fixes(outcome, |finding| !self.is_waived(finding))?;
                Ok(PolicyResult { findings, mutated, ..PolicyResult::default() })
            }
        });
        match answer {
            Ok(answer) => Ok(PolicyResult { log: result.log, ..answer }),
            Err(CallError::NeedsUncachedRead(query)) => Err(Interruption::NeedsUncachedRead(query)),
            Err(CallError::DeadlineExceeded) => Err(Interruption::DeadlineExceeded),
            Err(error) => Ok(PolicyResult { log: result.log, ..PolicyResult::failed(error) }),
        }
    }

    /// Makes the read that a call was interrupted for.
    pub async fn read(&self, query: &Query, reader: &impl ObjectReader) -> Result<Vec<Arc<Object>>, Unknown> {
        let undeclared = || Unknown::new(Cause::Forbidden, format!("no policy may read {} objects", query.kind));
        let read = self.policies().requirements.uncached_read(query.clone()).ok_or_else(undeclared)?;
        Ok(reader.read(&read).await?.into_iter().map(Arc::new).collect())
    }

    fn evaluation(&self, policy: &Arc<ConfiguredPolicy>) -> Evaluation {
        let Write { info, object, old } = &self.write;
        let key = EvalKey::new(policy, &object.key);
        let trigger = Trigger {
            old: old.clone(),
            admission: Some(info.clone()),
            ..Trigger::with_object(Occasion::Admission, object)
        };
        Evaluation { memory: self.environment.store.recall(&key), key, policy: policy.clone(), trigger }
    }

    fn is_waived(&self, finding: &Finding) -> bool {
        self.policies().config.waivers.covering(finding, today()).is_some()
    }

    /// Decides the request by the policies' results, or gives the next round of a mutation.
    pub fn decide<'a>(
        &self,
        results: impl IntoIterator<Item = (&'a ConfiguredPolicy, PolicyResult)>,
    ) -> ControlFlow<Decision, Self> {
        if self.phase == Phase::Validate {
            return ControlFlow::Break(self.validate(results));
        }
        let mut mutations = self.mutations.clone();
        let mut changes =
            results.into_iter().filter_map(|(policy, result)| Some((policy, result.mutated?, result.findings)));
        let Some((policy, object, findings)) = changes.next() else {
            return ControlFlow::Break(Decision::mutation(mutations));
        };
        mutations.extend(findings);
        let next = Self::new(self.environment.clone(), Write { object, ..self.write.clone() }, self.phase);
        ControlFlow::Continue(Self { mutations, last_mutator: Some(policy.name.clone()), ..next })
    }

    /// Applies waivers and `on-failure` to the policies' results.
    pub fn validate<'a>(&self, results: impl IntoIterator<Item = (&'a ConfiguredPolicy, PolicyResult)>) -> Decision {
        let mut decision = Decision::default();
        let mut findings = Vec::new();
        for (policy, result) in results {
            findings.extend(result.findings.into_iter().map(|finding| (policy, finding)));
            for reason in result.undecided {
                decision.add_failure(policy, &format!("could not decide: {reason}"));
            }
            if let Some(cause) = result.failure {
                decision.add_failure(policy, &format!("failed: {cause}"));
            }
        }
        for (policy, finding) in findings.into_iter().filter(|(_, finding)| !self.is_waived(finding)) {
            decision.add_finding(policy, finding);
        }
        decision
    }
}
