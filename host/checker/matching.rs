//! The parts of a policy's match that take a lookup. The host makes them on the policy's behalf, so they are recorded,
//! and a change to a Namespace's labels brings another evaluation.

use std::mem;

use super::{evaluation::Evaluation, lookups::LookupContext};
use crate::{
    common::selector::Selector,
    model::{GroupKind, ObjectKey, Query, carries_other_kind},
    policy::call::{CallError, Freshness, Lookup, Lookups, Occasion, Outcome, UndecidedRule},
};

pub(super) struct Matcher<'a> {
    cluster: &'a LookupContext,
    pub lookups: Vec<Lookup>,
    /// Why it could not be told whether some object matches.
    pub undecided: Vec<UndecidedRule>,
}

impl<'a> Matcher<'a> {
    pub fn new(cluster: &'a LookupContext) -> Self {
        Self { cluster, lookups: Vec::new(), undecided: Vec::new() }
    }

    /// Whether the policy is to be called. A survey always is.
    pub fn includes_subject(&mut self, evaluation: &Evaluation) -> Result<bool, CallError> {
        let Some(subject) = &evaluation.key.object else { return Ok(true) };
        let matching = &evaluation.policy.matching;
        let lacks_labels =
            evaluation.trigger.admission.as_ref().is_some_and(|info| carries_other_kind(&info.subresource));
        // A Namespace goes before the last of its objects has been judged.
        let is_gone = evaluation.trigger.occasion == Occasion::Deleted;
        Ok(matching.includes(subject)
            && (is_gone || self.includes_namespace(subject)?)
            && (!lacks_labels || self.has_labels(subject, &matching.label_selector, Freshness::Uncached)?))
    }

    /// Drops a survey's findings about objects that do not match.
    pub fn filter_findings(&mut self, outcome: &mut Outcome) -> Result<(), CallError> {
        let LookupContext { policy, store, .. } = self.cluster;
        for unverified in mem::take(&mut outcome.findings) {
            let object = unverified.finding.object.key();
            if policy.matching.includes(&object)
                && store.get(&object).is_none_or(|stored| policy.matching.includes_labels(&stored))
                && self.includes_namespace(&object)?
            {
                outcome.findings.push(unverified);
            }
        }
        Ok(())
    }

    fn includes_namespace(&mut self, object: &ObjectKey) -> Result<bool, CallError> {
        let selector = &self.cluster.policy.matching.namespace_selector;
        let Some(name) = object.namespace.clone().filter(|_| !selector.0.is_empty()) else { return Ok(true) };
        self.has_labels(&ObjectKey { kind: GroupKind::namespace(), namespace: None, name }, selector, Freshness::Cached)
    }

    fn has_labels(&mut self, object: &ObjectKey, selector: &Selector, freshness: Freshness) -> Result<bool, CallError> {
        if selector.0.is_empty() {
            return Ok(true);
        }
        let lookup = self.lookups.push_mut(self.cluster.look_up(Query::get(object), freshness)?);
        let cause = match lookup.answer.as_deref() {
            Ok([found, ..]) => return Ok(found.object.has_labels(selector)),
            Ok([]) => format!("there is no {} `{}`", object.kind, object.name),
            Err(unknown) => unknown.message.clone(),
        };
        self.undecided.push(UndecidedRule {
            rule: None,
            reason: format!("its match needs the labels of a {}, and {cause}", object.kind),
        });
        Ok(false)
    }
}
