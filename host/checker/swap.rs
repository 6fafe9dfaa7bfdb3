//! Changes the policies or the configuration of a running checker.

use std::sync::Arc;

use super::{Checker, Lineup, judge::Job, judge::Judge, ledger, run::Unanswered};
use crate::{config::Config, sandbox::Occasion, sandbox::Policy};

impl Checker {
    /// Objects and memory carry over. A kind of which more is wanted than was kept is unknown to those who want more,
    /// until it is listed again. The verdicts of changed policies are due, and come with the next `Settle`.
    pub(crate) fn swap(&mut self, policies: Vec<Policy>, config: Config) {
        self.run(Unanswered::UseStored);
        let lineup = Arc::new(Lineup::new(policies, config));
        let store = self.judge.store.carry_over(self.wanted(), &lineup.wanted).into();
        let old = std::mem::replace(&mut self.judge, Judge { lineup: lineup.clone(), store }).lineup;
        let unchanged =
            |name: &str| lineup.member(name).zip(old.member(name)).is_some_and(|(new, old)| new.is_like(old));
        self.ledger.failures.retain(|policy, _| unchanged(policy));

        let affected: Vec<_> =
            self.ledger.verdicts.keys().filter(|subject| !unchanged(&subject.policy)).cloned().collect();
        for subject in affected {
            self.agenda.forget(&subject);
            let Some(member) = lineup.member(&subject.policy) else {
                self.ledger.close(&subject);
                self.judge.store.remember(&subject, Arc::default());
                continue;
            };
            let findings = self.ledger.verdicts.get(&subject).into_iter().flat_map(|verdict| &verdict.findings);
            let of_dropped_rules = findings.filter(|finding| member.granted.rule(&finding.rule).is_none());
            let withdrawn = of_dropped_rules.map(|finding| (finding.rule.clone(), finding.key.clone())).collect();
            self.ledger.enter(&subject, ledger::Entry { withdrawn, adds_only: true, ..Default::default() });
            let still_judged = match &subject.key {
                Some(key) => {
                    member.view(&key.kind).zip(self.judge.store.get(key)).is_some_and(|(view, it)| view.judges(&it))
                }
                None => member.granted.kinds.iter().any(|usage| usage.survey),
            };
            match (still_judged, &subject.key) {
                (false, _) => self.retire(&subject),
                (true, None) => self.enqueue(subject, Job::new(Occasion::Seen)),
                (true, Some(_)) => {}
            }
        }
        for kind in lineup.wanted.kinds.keys() {
            // A policy that defers to another must look again when that one comes or goes.
            let changed = |it: &Lineup| {
                it.members
                    .iter()
                    .any(|it| !unchanged(&it.name) && it.view(kind).is_some_and(|view| view.usage.is_checked()))
            };
            if changed(&lineup) || changed(&old) {
                self.judge
                    .store
                    .all(kind)
                    .iter()
                    .for_each(|object| self.judge_anew(object, Occasion::DependencyChanged));
            }
        }
    }
}
