//! Turns the verdicts that stand into a report.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use foldhash::HashSet;

use super::{Checker, judge::Job, run::Unanswered};
use crate::{
    model::{Cause, Coverage, Finding, Key, Kind, NormalForm, Presence, Problem, Report, Summary, Undecided, Waived},
    sandbox::Occasion,
};

impl Checker {
    pub(super) fn summarise(&self) -> Report {
        let lineup = &self.judge.lineup;
        let mut report = Report::default();
        for finding in self.standing() {
            match lineup.waiver(&finding) {
                None => report.findings.push(finding),
                Some(waiver) => {
                    let expires = waiver.expires.map(|day| day.to_string());
                    report.waived.push(Waived { finding, reason: waiver.reason.clone(), expires });
                }
            }
        }
        report.findings.sort_by_key(|finding| Reverse(finding.severity));
        report.undecided = self.ledger.verdicts.values().flat_map(|verdict| &verdict.undecided).cloned().collect();
        report.undecided.extend(lineup.wanted.kinds.keys().flat_map(|kind| self.unreadable(kind)));
        report.undecided.sort();
        for (policy, failures) in &self.ledger.failures {
            report.errors.extend(failures.first.iter().cloned());
            if let more @ 1.. = failures.count - failures.first.len() {
                report.errors.push(Problem::new(None, format!("policy `{policy}` failed on {more} more")));
            }
        }
        if let dropped @ 1.. = self.ledger.dropped {
            let problem = Problem::new(None, format!("{dropped} more findings were too many to keep"));
            report.errors.push(problem.help("check a shorter stretch of the input"));
        }
        report.notices = lineup.notices();
        report.summary = self.coverage();
        report
    }

    /// For an audit, which outlives any failure: each verdict that is failing now is undecided, and there are no errors.
    pub(crate) fn report_with_failures(&mut self) -> Report {
        let mut report = self.report();
        let mut failing: BTreeMap<&str, usize> = BTreeMap::new();
        for (subject, _) in self.ledger.verdicts.iter().filter(|(_, verdict)| verdict.failing) {
            *failing.entry(&subject.policy).or_default() += 1;
        }
        report.errors.clear();
        if let dropped @ 1.. = self.ledger.dropped {
            let reason = format!("{dropped} findings were too many to keep; a restart forgets those about the past");
            report.undecided.push(Undecided { policy: "plimsoll".into(), rule: None, object: None, reason });
        }
        report.undecided.extend(failing.into_iter().map(|(policy, count)| Undecided {
            policy: policy.into(),
            rule: None,
            object: None,
            reason: format!("the policy is failing, on {count} of its subjects; the log says why"),
        }));
        report
    }

    /// A finding as it stands now, if it does.
    pub(crate) fn standing_finding(&self, earlier: &Finding) -> Option<&Finding> {
        let verdicts =
            self.ledger.verdicts.iter().filter(|(subject, it)| *subject.policy == earlier.policy && !it.failing);
        verdicts.flat_map(|(_, verdict)| &verdict.findings).find(|finding| finding.identity() == earlier.identity())
    }

    /// Every finding, with those that several policies share made one.
    fn standing(&self) -> Vec<Finding> {
        let mut all: Vec<_> = self
            .ledger
            .verdicts
            .iter()
            .flat_map(|(it, verdict)| verdict.findings.iter().zip(std::iter::repeat(it)))
            .collect();
        all.sort_by_key(|(finding, subject)| {
            (finding.identity(), !finding.happened, Reverse(finding.severity), *subject)
        });
        let merged = all.chunk_by(|(a, _), (b, _)| a.identity() == b.identity()).filter_map(|same| {
            let fix = same.iter().find_map(|(finding, _)| finding.fix.clone());
            Some(Finding { fix, ..same.first()?.0.clone() })
        });
        merged.collect()
    }

    /// The verdicts that cannot be given because a kind that they are about cannot be listed.
    pub(super) fn unreadable(&self, kind: &Kind) -> Vec<Undecided> {
        let why = self.judge.store.read(kind).and_then(|shelf| shelf.unavailable.clone());
        let Some(why) = why.filter(|why| !matches!(why.cause, Cause::NotServed | Cause::NotCollected)) else {
            return Vec::new();
        };
        let members = self.judge.lineup.members.iter();
        let checking = members.filter(|member| member.view(kind).is_some_and(|view| view.usage.is_checked()));
        checking
            .map(|it| Undecided { policy: it.name.to_string(), rule: None, object: None, reason: why.message.clone() })
            .collect()
    }

    fn coverage(&self) -> Summary {
        let judged = self.ledger.verdicts.iter().filter(|(_, verdict)| !verdict.failing);
        let mut checked: HashSet<Key> = judged.filter_map(|(subject, _)| subject.key.clone()).collect();
        let mut policies: BTreeMap<&Kind, BTreeSet<String>> = BTreeMap::new();
        for member in &self.judge.lineup.members {
            let surveyed = self.ledger.verdicts.get(&member.subject(None)).is_some_and(|verdict| !verdict.failing);
            for usage in member.granted.kinds.iter().filter(|usage| usage.is_checked()) {
                policies.entry(&usage.api.kind).or_default().insert(member.name.to_string());
                if let Some(view) = member.view(&usage.api.kind).filter(|_| surveyed && usage.survey) {
                    let objects = self.judge.store.all(&usage.api.kind);
                    checked.extend(objects.iter().filter(|it| view.scope.selects(it)).map(|it| it.key.clone()));
                }
            }
        }
        let kinds = policies.into_iter().map(|(kind, policies)| {
            let checked = checked.iter().filter(|key| key.kind == *kind).count();
            let shelf = self.judge.store.read(kind);
            let presence = match shelf.as_ref().and_then(|shelf| shelf.unavailable.as_ref()).map(|why| why.cause) {
                Some(Cause::NotServed) => Presence::NotServed,
                Some(Cause::Forbidden | Cause::Failed | Cause::NotSynced) => Presence::Unreadable,
                _ if checked > 0 || shelf.is_some_and(|shelf| shelf.is_listed(&None)) => Presence::Listed,
                _ => Presence::NotCollected,
            };
            Coverage { kind: kind.to_string(), policies: policies.into_iter().collect(), checked, presence }
        });
        Summary { read: self.read, kinds: kinds.collect(), checked: checked.len(), skipped: 0 }
    }

    /// Each judged object as its operator sees it, from the policies that can say. The report holds what they could not.
    pub(crate) fn normalize(&mut self) -> (Vec<NormalForm>, Report) {
        self.run(Unanswered::UseStored);
        let (mut forms, mut report) = (Vec::new(), Report::default());
        let subjects: BTreeSet<_> = self.ledger.verdicts.keys().filter(|subject| subject.key.is_some()).collect();
        for task in
            subjects.into_iter().filter_map(|subject| self.prepare(subject.clone(), Job::new(Occasion::Normalize)))
        {
            let Some(stored) = &task.job.object else { continue };
            if !task.member.view(&stored.key.kind).is_some_and(|view| view.judges(stored)) {
                continue;
            }
            let (policy, object) = (task.member.name.to_string(), stored.reference());
            match self.judge.evaluate(&task.member, Some(&stored.key), &task.job, &self.now).outcome {
                Ok(outcome) => {
                    report.undecided.extend(outcome.undecided.into_iter().map(|(rule, reason)| Undecided {
                        policy: policy.clone(),
                        rule,
                        object: Some(object.clone()),
                        reason,
                    }));
                    forms.extend(outcome.normal_form.map(|(normalized, tables)| NormalForm {
                        policy,
                        object,
                        normalized,
                        tables,
                    }));
                }
                Err(halt) => {
                    report.errors.push(Problem::new(None, format!("policy `{policy}` failed on {object}: {halt}")))
                }
            }
        }
        report.summary.checked = forms.len();
        (forms, report)
    }
}
