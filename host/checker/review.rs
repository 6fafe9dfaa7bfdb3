//! Admission: the same policies and objects, asked about a write that has not happened.

use std::{sync::Arc, time::Instant};

use jiff::Timestamp;

use super::{
    FreshAnswers, Lineup, Member,
    fix::{Baseline, MOST_STEPS},
    judge::{Circumstances, Job, Judge},
    run::{MOST_FRESH_READS, Task},
};
use crate::{
    config::OnFailure,
    manifest::Operation,
    model::{Finding, Kind, Object},
    sandbox::{Caller, Halt, Occasion, Proposal},
};

/// Reviews requests with one version of the policies. It never writes to the store.
#[derive(Clone)]
pub(crate) struct Reviewer(Judge);

/// A write that awaits a decision.
#[derive(Debug)]
pub(crate) struct Request {
    caller: Arc<Caller>,
    object: Arc<Object>,
    old: Option<Arc<Object>>,
    /// It came to `/mutate`, which asks only for fixes.
    mutating: bool,
}

/// One policy's view of a request.
#[derive(Debug, Default)]
pub(crate) struct Opinion {
    pub findings: Vec<Finding>,
    /// What it could not decide.
    pub undecided: Vec<String>,
    pub failure: Option<String>,
    pub log: Vec<String>,
}

/// The answer to a request.
#[derive(Debug, Default)]
pub(crate) struct Decision {
    /// Why it is refused; empty if it is allowed.
    pub denials: Vec<String>,
    pub warnings: Vec<String>,
    /// An RFC 6902 patch to the object, known to apply.
    pub patch: Option<serde_json::Value>,
    /// The findings that count, waived ones apart.
    pub findings: Vec<Finding>,
}

impl Request {
    /// For a delete, `object` is the stored one and there is no `old`.
    pub fn new(caller: Caller, mut object: Object, old: Option<Object>, mutating: bool) -> Self {
        object.proposal = caller.operation != Operation::Delete;
        Self { caller: caller.into(), object: object.into(), old: old.map(Arc::new), mutating }
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn object(&self) -> &Object {
        &self.object
    }

    /// A controller would undo a mutation of its own write, and be mutated again, for ever.
    fn may_be_mutated(&self) -> bool {
        let by_controller = ["system:serviceaccount:", "system:node:", "system:kube-"]
            .iter()
            .any(|it| self.caller.user.starts_with(it));
        !by_controller && self.caller.operation != Operation::Delete
    }
}

impl Reviewer {
    pub(super) fn new(judge: Judge) -> Self {
        Self(judge)
    }

    pub fn lineup(&self) -> &Arc<Lineup> {
        &self.0.lineup
    }

    /// The policies that asked for requests like this one.
    pub fn panel<'a>(&'a self, request: &'a Request) -> impl Iterator<Item = &'a Arc<Member>> {
        let Request { caller, object, old, mutating } = request;
        self.0.lineup.members.iter().filter(move |member| {
            let Some(view) = member.view(&object.key.kind) else { return false };
            // A delete's one object is also its old one.
            let old = old.as_ref().or((caller.operation == Operation::Delete).then_some(object));
            (!mutating || member.mutates && request.may_be_mutated())
                && (view.scope.selects(object) || old.is_some_and(|old| view.scope.selects(old)))
                && view.usage.admit.iter().any(|admit| {
                    admit.subresource == caller.subresource
                        && admit.operations.contains(&caller.operation)
                        && admit.filter.passes(&object.json, old.map(|old| &*old.json))
                })
        })
    }

    /// Asks one policy. It fails only to want a fresh read, which it does only if `fresh` is given, or at the deadline.
    pub fn ask(
        &self,
        member: &Arc<Member>,
        request: &Request,
        time: Timestamp,
        fresh: Option<&Arc<FreshAnswers>>,
        deadline: Option<Instant>,
    ) -> Result<Opinion, Halt> {
        let subject = member.subject(Some(&request.object.key));
        let job = Job {
            old: request.old.clone(),
            caller: Some(request.caller.clone()),
            memory: self.0.store.recall(&subject),
            ..Job::about(Occasion::Admission, &request.object)
        };
        let mut now = Circumstances {
            time: Some(time),
            order_guessed: true,
            can_fetch: fresh.is_some(),
            fresh: fresh.cloned().unwrap_or_default(),
            deadline,
            ..Circumstances::default()
        };
        let answer = self.0.evaluate(member, Some(&request.object.key), &job, &now);
        for line in &answer.log {
            tracing::debug!(policy = &*member.name, line);
        }
        let outcome = match answer.outcome {
            Ok(outcome) => outcome,
            Err(Halt::Wants(_)) if now.fresh.len() >= MOST_FRESH_READS => {
                return Ok(Opinion::failed(format!("it wanted more than {MOST_FRESH_READS} fresh reads")));
            }
            Err(halt @ (Halt::Wants(_) | Halt::Deadline)) => return Err(halt),
            Err(halt) => return Ok(Opinion { log: answer.log, ..Opinion::failed(halt.to_string()) }),
        };
        now.can_fetch = false;
        let task = Task { subject, member: member.clone(), job };
        let before = Baseline { outcome: &outcome, standing: &[] };
        let is_own = |fix: &&Proposal| {
            request.mutating
                && fix.patches.len() <= MOST_STEPS
                && fix.patches.iter().all(|(it, _)| it.key() == request.object.key)
        };
        let mut findings = Vec::new();
        for draft in &outcome.findings {
            let verify = |fix| self.0.verify(&task, before, &[], &draft.finding, fix, &now).transpose();
            match draft.fixes.iter().filter(is_own).find_map(verify).transpose() {
                Ok(fix) => findings.push(Finding { fix, ..draft.finding.clone() }),
                Err(Halt::Deadline) => return Err(Halt::Deadline),
                Err(halt) => return Ok(Opinion::failed(halt.to_string())),
            }
        }
        Ok(Opinion {
            findings,
            undecided: outcome.undecided.into_iter().map(|(_, reason)| reason).collect(),
            failure: None,
            log: answer.log,
        })
    }

    /// The policies that review some requests about a kind.
    pub fn reviewers_of<'a>(&'a self, kind: &'a Kind) -> impl Iterator<Item = &'a Arc<Member>> {
        self.0.lineup.members.iter().filter(|member| member.view(kind).is_some_and(|view| !view.usage.admit.is_empty()))
    }

    /// The answer to a request whose objects cannot be read.
    pub fn decide_blind(&self, kind: &Kind, cause: &str) -> Decision {
        let mut decision = Decision::default();
        for member in self.reviewers_of(kind) {
            decision.doubt(member, format!("policy `{}` could not decide: {cause}", member.name));
        }
        decision
    }

    /// Applies waivers and `on-failure`, and words the answer.
    pub fn decide<'a>(&self, request: &Request, opinions: impl IntoIterator<Item = (&'a Member, Opinion)>) -> Decision {
        let mut decision = Decision::default();
        for (member, Opinion { findings, undecided, failure, .. }) in opinions {
            decision.findings.extend(findings.into_iter().filter(|finding| self.0.lineup.waiver(finding).is_none()));
            let undecided =
                undecided.iter().map(|reason| format!("policy `{}` could not decide: {reason}", member.name));
            let doubts = undecided.chain(failure.map(|cause| format!("policy `{}` failed: {cause}", member.name)));
            doubts.for_each(|doubt| decision.doubt(member, doubt));
        }
        if request.mutating {
            // Two fixes were not verified together, so only the first is applied. `/validate` then has the last word.
            let fixed = decision.findings.into_iter().find(|finding| finding.fix.is_some());
            let Some((finding, fix)) = fixed.as_ref().and_then(|it| Some((it, it.fix.as_ref()?))) else {
                return Decision::default();
            };
            let steps = fix.patches.iter().filter_map(|step| step.patch.as_array()).flatten().cloned().collect();
            let warnings = vec![format!("{}: changed the object: {}", finding.rule, fix.description)];
            return Decision {
                denials: Vec::new(),
                warnings,
                patch: Some(steps),
                findings: fixed.into_iter().collect(),
            };
        }
        for finding in &decision.findings {
            let said = format!("{}: {}", finding.rule, finding.message);
            if finding.denies {
                decision.denials.push(finding.help.iter().fold(said, |said, help| format!("{said}; {help}")))
            } else {
                decision.warnings.push(said)
            }
        }
        decision
    }
}

impl Decision {
    /// Only a policy that could have denied does so by failing.
    fn doubt(&mut self, member: &Member, doubt: String) {
        if member.on_failure == OnFailure::Deny && member.granted.rules.iter().any(|rule| rule.may_deny) {
            self.denials.push(format!("{doubt}; try again, or set `on-failure: allow` for it"))
        } else {
            self.warnings.push(doubt)
        }
    }
}

impl Opinion {
    pub fn failed(cause: String) -> Self {
        Self { failure: Some(cause), ..Self::default() }
    }
}
