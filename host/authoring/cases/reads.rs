//! Records what each evaluation of an input read, to learn which objects a verdict depends on.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use wildmatch::WildMatch;

use crate::{
    checker::{Checker, Trace},
    model::{Cause, EventKind, Finding, GroupKind, ObjectKey, Reference, Report},
};

/// Which verdicts to keep. `*` matches anything.
pub(crate) struct Selection {
    pub rule: Option<String>,
    /// Such as `Deployment shop/web`. With no rule, the object's verdict is kept even if it is clean.
    pub object: Option<String>,
}

impl Selection {
    fn matches_object(&self, object: &Reference) -> bool {
        self.object.as_ref().is_none_or(|pattern| WildMatch::new(pattern).matches(&object.to_string()))
    }

    pub(super) fn matches_finding(&self, finding: &Finding) -> bool {
        self.matches_object(&finding.object)
            && self.rule.as_ref().is_none_or(|pattern| WildMatch::new(pattern).matches(&finding.rule))
    }
}

/// What a verdict is by and about.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct VerdictKey {
    policy: Arc<str>,
    /// `None` for the policy's survey.
    object: Option<ObjectKey>,
}

/// Objects, and the kinds in which they were looked up.
#[derive(Default)]
pub(super) struct ReadSet {
    pub objects: BTreeSet<ObjectKey>,
    /// Each with the cause, if a lookup had no answer.
    pub kinds: BTreeMap<GroupKind, Option<Cause>>,
}

/// All the evaluations for one [`VerdictKey`], taken together.
#[derive(Default)]
struct Evaluations {
    reads: ReadSet,
    has_selected_finding: bool,
    is_about_selected_object: bool,
}

pub(super) struct ReadLog(BTreeMap<VerdictKey, Evaluations>);

impl ReadLog {
    /// Gives a checker the events, and returns what it read and its report.
    pub fn record(checker: &mut Checker, events: &[EventKind], selection: &Selection) -> (Self, Report) {
        let mut log = Self(BTreeMap::new());
        let traces = checker.collect_traces();
        for event in events.iter().cloned().chain([EventKind::EndOfInput]) {
            checker.handle(event);
            for trace in traces.try_iter() {
                log.add(trace, selection);
            }
        }
        let report = checker.report();
        for trace in traces.try_iter() {
            log.add(trace, selection);
        }
        (log, report)
    }

    fn add(&mut self, trace: Trace, selection: &Selection) {
        let key = VerdictKey { policy: trace.policy, object: trace.subject.as_ref().map(Reference::key) };
        let entry = self.0.entry(key).or_default();
        entry.has_selected_finding |= trace.findings.iter().any(|finding| selection.matches_finding(finding));
        // A survey's verdict is about every object that it read.
        let mut looked_up = trace.lookups.iter().flat_map(|lookup| lookup.answer.iter().flatten());
        entry.is_about_selected_object |= match &trace.subject {
            Some(subject) => selection.matches_object(subject),
            None => looked_up.any(|found| selection.matches_object(&found.object.reference())),
        };
        for lookup in trace.lookups {
            let cause = entry.reads.kinds.entry(lookup.query.kind).or_default();
            match lookup.answer {
                Ok(found) => entry.reads.objects.extend(found.iter().map(|found| found.object.key.clone())),
                Err(unknown) => *cause = Some(unknown.cause),
            }
        }
    }

    pub fn with_selected_finding(&self) -> Vec<&VerdictKey> {
        self.0.iter().filter(|(_, entry)| entry.has_selected_finding).map(|(key, _)| key).collect()
    }

    pub fn about_selected_object(&self) -> Vec<&VerdictKey> {
        self.0.iter().filter(|(_, entry)| entry.is_about_selected_object).map(|(key, _)| key).collect()
    }

    /// The policies behind some verdicts, and all others that judge the same objects. Those may rely on each other, as
    /// a provider and its platform-independent half do.
    pub fn policies_for(&self, verdicts: &[&VerdictKey]) -> BTreeSet<Arc<str>> {
        let objects: BTreeSet<_> = verdicts.iter().filter_map(|verdict| verdict.object.as_ref()).collect();
        let on_same_objects = self.0.keys().filter(|key| key.object.as_ref().is_some_and(|key| objects.contains(key)));
        verdicts.iter().copied().chain(on_same_objects).map(|key| key.policy.clone()).collect()
    }

    /// All that some verdicts read, transitively: an object that is kept is judged too, and needs its own lookups.
    pub fn closure(&self, verdicts: &[&VerdictKey], policies: &BTreeSet<Arc<str>>) -> ReadSet {
        let mut closure = ReadSet::default();
        let mut pending: Vec<_> = verdicts.iter().map(|verdict| verdict.object.clone()).collect();
        // The policies' surveys run in any case.
        pending.push(None);
        while let Some(object) = pending.pop() {
            if let Some(key) = &object
                && !closure.objects.insert(key.clone())
            {
                continue;
            }
            for policy in policies {
                let Some(entry) = self.0.get(&VerdictKey { policy: policy.clone(), object: object.clone() }) else {
                    continue;
                };
                pending.extend(entry.reads.objects.iter().cloned().map(Some));
                for (kind, cause) in &entry.reads.kinds {
                    let known = closure.kinds.entry(kind.clone()).or_default();
                    *known = known.or(*cause);
                }
            }
        }
        closure
    }
}
