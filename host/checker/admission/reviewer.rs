//! Reviews requests with no server and no runtime.

use std::{fmt, ops::ControlFlow, sync::Arc};

use jiff::Timestamp;

use super::{
    decision::Decision,
    request::AdmissionRequest,
    review::{CallOptions, Interruption, PolicyResult, Review},
};
use crate::{
    checker::{Checker, environment::SharedEnvironment, evaluation::ReadAnswers},
    model::{ObjectReader, Phase, Problem},
    policy::{ConfiguredPolicy, call::CallError},
};

/// Reviews admission requests with a [`Checker`]'s policies, from any thread. It is cheap to clone.
///
/// Lookups see the checker's objects as they change, and each request gets the policies of the checker's last
/// [`swap`](Checker::swap).
///
/// ```
/// use plimsoll::{AdmissionRequest, Checker, Config, Limits, Phase, Reviewer, Sandbox};
///
/// # let body = br#"{"apiVersion": "admission.k8s.io/v1", "request": {"uid": "1", "kind": {"kind": "Pod"}, "operation": "CONNECT"}}"#;
/// let checker = Checker::new(Sandbox::new()?.bundled()?, Config::default().only("mcn/*"));
/// let reviewer = Reviewer::new(&checker)?;
///
/// let request = AdmissionRequest::from_json(body, &Limits::default())?;
/// let decision = reviewer.review(&request, Phase::Validate);
/// assert!(decision.is_allowed());
/// let response_body = decision.to_json(&request);
/// # Ok::<(), plimsoll::Problem>(())
/// ```
#[derive(Clone)]
pub struct Reviewer(SharedEnvironment);

impl Reviewer {
    /// Compiles the checker's policies, so that no request waits for that.
    pub fn new(checker: &Checker) -> Result<Self, Problem> {
        checker.policies().compile()?;
        Ok(Self(checker.shared_environment().clone()))
    }

    /// Decides a request. The checker's objects answer every lookup, even one that asks for an uncached read.
    pub fn review(&self, request: &AdmissionRequest, phase: Phase) -> Decision {
        let mut round = self.start(request, phase);
        loop {
            let review = match round {
                ControlFlow::Continue(review) => review,
                ControlFlow::Break(decision) => return decision,
            };
            let results = review.matching_policies().map(|policy| {
                let result = review.call(policy, options(None));
                (&**policy, result.unwrap_or_else(|_| PolicyResult::failed(CallError::DeadlineExceeded)))
            });
            round = review.decide(results);
        }
    }

    /// Decides a request, and makes the uncached reads that policies ask for. It runs on any executor.
    ///
    /// Policies run on the calling task, for microseconds as a rule and for [`Limits::evaluation_time`] at worst. The
    /// reader should give up before the webhook's timeout.
    ///
    /// [`Limits::evaluation_time`]: crate::Limits::evaluation_time
    pub async fn review_with(
        &self,
        request: &AdmissionRequest<'_>,
        phase: Phase,
        reader: &impl ObjectReader,
    ) -> Decision {
        let mut round = self.start(request, phase);
        loop {
            let review = match round {
                ControlFlow::Continue(review) => review,
                ControlFlow::Break(decision) => return decision,
            };
            let mut results = Vec::new();
            for policy in Vec::from_iter(review.matching_policies()) {
                results.push((&**policy, call_with_reads(&review, policy, reader).await));
            }
            round = review.decide(results);
        }
    }

    pub(crate) fn start(&self, request: &AdmissionRequest, phase: Phase) -> ControlFlow<Decision, Review> {
        Review::start(self.0.get(), request, phase)
    }

    /// The policies that a new request would get.
    #[cfg(feature = "server")]
    pub(crate) fn policies(&self) -> Arc<crate::policy::PolicySet> {
        self.0.get().policies
    }

    /// The kinds that a policy lists, and of which lookups have no answer now. A kind that is not served has one.
    #[cfg(feature = "server")]
    pub(crate) fn unsynced_kinds<'a>(
        &self,
        policy: &'a ConfiguredPolicy,
    ) -> Vec<(&'a crate::policy::KindView, crate::model::Unknown)> {
        use crate::model::{Cause, Query};

        let store = self.0.get().store;
        let unsynced = policy.views().filter(|view| view.usage.is_listed()).filter_map(|view| {
            let nothing = Query { name: Some("".into()), ..Query::list(view.usage.api.kind.clone(), None) };
            let why = store.look_up(&nothing, &view.spec).err()?;
            // A kind that a user's match names, and that is not served, may well be mistyped.
            let is_optional = why.cause == Cause::NotServed && !view.usage.may_be_mistyped;
            (!is_optional && why.cause != Cause::NotCollected).then_some((view, why))
        });
        unsynced.collect()
    }
}

#[cfg(feature = "cli")]
impl Checker {
    /// Starts to validate a write that a policy test describes.
    pub(crate) fn review(&self, write: super::Write) -> Review {
        Review::new(self.shared_environment().get(), write, Phase::Validate)
    }
}

impl fmt::Debug for Reviewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reviewer").finish_non_exhaustive()
    }
}

async fn call_with_reads(review: &Review, policy: &Arc<ConfiguredPolicy>, reader: &impl ObjectReader) -> PolicyResult {
    let mut answers = Arc::<ReadAnswers>::default();
    loop {
        match review.call(policy, options(Some(answers.clone()))) {
            Ok(result) => return result,
            Err(Interruption::DeadlineExceeded) => return PolicyResult::failed(CallError::DeadlineExceeded),
            Err(Interruption::NeedsUncachedRead(query)) => {
                let answer = review.read(&query, reader).await;
                Arc::make_mut(&mut answers).insert(query, answer);
            }
        }
    }
}

#[expect(clippy::disallowed_methods, reason = "a request is about the present, and is never replayed")]
fn options(answers: Option<Arc<ReadAnswers>>) -> CallOptions {
    CallOptions { time: Timestamp::now(), answers, deadline: None }
}
