//! The verdicts that stand, and how they change.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::Subject;
use crate::model::{Finding, Key, Problem, Undecided};

/// Findings about the past never clear by themselves, so their number is capped.
const MOST_HAPPENED: usize = 20_000;
const MOST_HAPPENED_TO_ONE: usize = 256;
/// A deleted object's memory is what shows a recreate loop. It is kept for this many, and this long.
const MOST_DELETED: usize = 10_000;
const DELETED_KEPT_FOR: SignedDuration = SignedDuration::from_hours(24);
const MOST_FAILURES_LISTED: usize = 5;
/// A policy that loops would otherwise cost its time limit for each of thousands of objects.
const TIMEOUTS_BEFORE_REST: u32 = 3;
pub(super) const REST: SignedDuration = SignedDuration::from_mins(1);

#[derive(Default)]
pub(super) struct Ledger {
    pub verdicts: HashMap<Subject, Verdict>,
    pub failures: BTreeMap<Arc<str>, Failures>,
    pub changes: Option<Vec<Change>>,
    /// Findings that went over a cap.
    pub dropped: usize,
    happened: usize,
    /// How many verdicts hold each finding that a watcher has been told of.
    holders: HashMap<(String, Key, String), usize>,
    /// Oldest first, each with its number among all deletions.
    deleted: VecDeque<(u64, Option<Timestamp>, Subject)>,
    deletions: u64,
}

/// What one policy says of one subject.
#[derive(Default)]
pub(super) struct Verdict {
    pub findings: Vec<Finding>,
    pub undecided: Vec<Undecided>,
    /// The next evaluation must be told that events may have been missed.
    pub gap: bool,
    pub failing: bool,
    /// The number of the deletion that ended the subject.
    deleted: Option<u64>,
}

/// A policy's failures. They stand even if it recovers, since it missed those events.
#[derive(Default)]
pub(super) struct Failures {
    pub first: Vec<Problem>,
    pub count: usize,
    timeouts: u32,
    last_timeout: Option<Timestamp>,
}

/// The result of an evaluation, ready to be entered.
#[derive(Default)]
pub(super) struct Entry {
    pub findings: Vec<Finding>,
    pub withdrawn: Vec<(String, String)>,
    pub undecided: Vec<Undecided>,
    /// It comes from a log, and leaves the verdict on the present as it is.
    pub adds_only: bool,
}

/// Something that a watcher should be told.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    Raised(Finding),
    Updated(Finding),
    Cleared(Finding),
    Undecided(Undecided),
    Decided(Undecided),
    Failed { policy: Arc<str>, problem: Problem },
}

impl Change {
    pub fn finding(&self) -> Option<&Finding> {
        match self {
            Self::Raised(finding) | Self::Updated(finding) | Self::Cleared(finding) => Some(finding),
            Self::Undecided(_) | Self::Decided(_) | Self::Failed { .. } => None,
        }
    }
}

impl Ledger {
    pub fn enter(&mut self, subject: &Subject, entry: Entry) {
        let verdict = self.verdicts.entry(subject.clone()).or_default();
        let mut note = |change: &dyn Fn() -> Change| self.changes.iter_mut().for_each(|changes| changes.push(change()));
        let count_happened = |findings: &[Finding]| findings.iter().filter(|finding| finding.happened).count();
        self.happened -= count_happened(&verdict.findings);

        let mut reported = BTreeMap::new();
        for finding in entry.findings {
            reported.insert((finding.rule.clone(), finding.object.key(), finding.key.clone()), finding);
        }
        let mut standing = Vec::new();
        for old in std::mem::take(&mut verdict.findings) {
            let withdrawn = entry.withdrawn.iter().any(|(rule, key)| (rule, key) == (&old.rule, &old.key));
            match reported.remove(&(old.rule.clone(), old.object.key(), old.key.clone())) {
                Some(new) if old.happened && !new.happened && !withdrawn => standing.push(old),
                Some(mut new) => {
                    // What happened is best shown where it first did, even when the finding later says more.
                    if old.happened && new.happened && old.message == new.message {
                        (new.source, new.related) = (old.source.clone(), old.related.clone());
                    }
                    if (new.severity, &new.message, &new.fix) != (old.severity, &old.message, &old.fix) {
                        note(&|| Change::Updated(new.clone()));
                    }
                    standing.push(new);
                }
                None if (old.happened || entry.adds_only) && !withdrawn => standing.push(old),
                None => note(&|| Change::Cleared(old.clone())),
            }
        }
        let mut happened = count_happened(&standing);
        for new in reported.into_values() {
            note(&|| Change::Raised(new.clone()));
            if new.happened && (happened >= MOST_HAPPENED_TO_ONE || self.happened + happened >= MOST_HAPPENED) {
                self.dropped += 1;
            } else {
                happened += usize::from(new.happened);
                standing.push(new);
            }
        }
        self.happened += happened;
        standing.shrink_to_fit();
        verdict.findings = standing;

        for old in verdict.undecided.extract_if(.., |old| !entry.adds_only && !entry.undecided.contains(old)) {
            note(&|| Change::Decided(old.clone()));
        }
        for new in entry.undecided {
            if !verdict.undecided.contains(&new) && verdict.undecided.len() < MOST_HAPPENED_TO_ONE {
                note(&|| Change::Undecided(new.clone()));
                verdict.undecided.push(new);
            }
        }
        if !entry.adds_only {
            (verdict.gap, verdict.failing, verdict.deleted) = (false, false, None);
        }
        if let Some(failures) = self.failures.get_mut(&subject.policy) {
            failures.timeouts = 0;
        }
    }

    /// The earlier verdict stands: a failure must not read as "cleared".
    pub fn fail(&mut self, subject: &Subject, problem: Problem) {
        let verdict = self.verdicts.entry(subject.clone()).or_default();
        let failures = self.failures.entry(subject.policy.clone()).or_default();
        verdict.gap = true;
        if !std::mem::replace(&mut verdict.failing, true) {
            failures.count += 1;
            if failures.first.len() < MOST_FAILURES_LISTED {
                failures.first.push(problem.clone());
            }
            self.note(Change::Failed { policy: subject.policy.clone(), problem });
        }
    }

    /// For a subject that is gone, when its policy could not be told.
    pub fn clear_present(&mut self, subject: &Subject) {
        let Some(verdict) = self.verdicts.get_mut(subject) else { return };
        let cleared = verdict.findings.extract_if(.., |finding| !finding.happened).map(Change::Cleared);
        let changes: Vec<_> = cleared.chain(verdict.undecided.drain(..).map(Change::Decided)).collect();
        for change in changes {
            self.note(change);
        }
    }

    pub fn time_out(&mut self, policy: &Arc<str>, now: Option<Timestamp>) {
        let failures = self.failures.entry(policy.clone()).or_default();
        (failures.timeouts, failures.last_timeout) = (failures.timeouts + 1, now);
    }

    /// How many more timeouts a policy may have before it is rested.
    pub fn timeouts_left(&self, policy: &str, now: Option<Timestamp>) -> u32 {
        let Some(failures) = self.failures.get(policy) else { return TIMEOUTS_BEFORE_REST };
        let rested = now.zip(failures.last_timeout).is_some_and(|(now, last)| now.duration_since(last) >= REST);
        TIMEOUTS_BEFORE_REST.saturating_sub(failures.timeouts).max(rested.into())
    }

    /// Two verdicts may hold one finding, as when it passes from one to the other. It is raised by the first and
    /// cleared by the last.
    pub fn take_changes(&mut self) -> Vec<Change> {
        let identity = |finding: &Finding| (finding.rule.clone(), finding.object.key(), finding.key.clone());
        let mut changes = self.changes.replace(Vec::new()).unwrap_or_default();
        changes.retain_mut(|change| match change {
            // One that went over a cap is held by nobody, and would never be cleared.
            Change::Raised(finding) if !finding.happened || self.dropped == 0 => {
                if *self.holders.entry(identity(finding)).and_modify(|count| *count += 1).or_insert(1) > 1 {
                    *change = Change::Updated(finding.clone());
                }
                true
            }
            Change::Cleared(finding) => match self.holders.remove_entry(&identity(finding)) {
                Some((identity, count @ 2..)) => {
                    self.holders.insert(identity, count - 1);
                    false
                }
                _ => true,
            },
            _ => true,
        });
        changes
    }

    pub fn note(&mut self, change: Change) {
        if let Some(changes) = &mut self.changes {
            changes.push(change.clone());
        }
    }

    /// Notes that a subject is gone, and gives those that have been gone too long to keep their memory.
    pub fn bury(&mut self, subject: &Subject, now: Option<Timestamp>) -> Vec<Subject> {
        self.deletions += 1;
        self.verdicts.entry(subject.clone()).or_default().deleted = Some(self.deletions);
        self.deleted.push_back((self.deletions, now, subject.clone()));
        let too_old =
            |at: Option<Timestamp>| now.zip(at).is_some_and(|(now, at)| now.duration_since(at) > DELETED_KEPT_FOR);
        let mut forgotten = Vec::new();
        while let Some((number, _, oldest)) = {
            let crowded = self.deleted.len() > MOST_DELETED;
            self.deleted.pop_front_if(|(_, at, _)| crowded || too_old(*at))
        } {
            let Some(verdict) = self.verdicts.get(&oldest).filter(|it| it.deleted == Some(number)) else { continue };
            if verdict.findings.is_empty() {
                self.close(&oldest);
            }
            forgotten.push(oldest);
        }
        forgotten
    }

    /// Drops a verdict whole, findings about the past included.
    pub fn close(&mut self, subject: &Subject) {
        let Some(verdict) = self.verdicts.remove(subject) else { return };
        self.happened -= verdict.findings.iter().filter(|finding| finding.happened).count();
        for finding in verdict.findings {
            self.note(Change::Cleared(finding));
        }
        for undecided in verdict.undecided {
            self.note(Change::Decided(undecided));
        }
    }
}
