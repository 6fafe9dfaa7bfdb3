//! The findings and undecided entries that hold now, and how they change.

mod failures;
mod feed;
mod merge;
#[cfg(test)]
mod tests;
mod tombstones;

use std::{collections::BTreeMap, mem, sync::Arc};

pub(super) use failures::COOLDOWN;
use failures::FailureLog;
use feed::ChangeFeed;
use foldhash::HashMap;
use jiff::{Timestamp, civil::Date};
use tombstones::Tombstones;

use super::evaluation::EvalKey;
use crate::{
    model::{Change, Checklist, Finding, FindingId, Problem, Undecided},
    policy::{call::Withdrawal, config::Waivers},
};

/// Historical findings never clear by themselves, so their number is capped.
const MAX_HISTORICAL: usize = 20_000;
const MAX_HISTORICAL_PER_KEY: usize = 256;
/// Log entries only add undecided entries, so those are capped too.
const MAX_UNDECIDED_PER_KEY: usize = 256;

#[derive(Default)]
pub(super) struct ResultStore {
    results: HashMap<EvalKey, EvalResult>,
    /// Those of the surveys that ask a question.
    checklists: BTreeMap<EvalKey, Checklist>,
    failures: FailureLog,
    tombstones: Tombstones,
    /// `None` until changes are first asked for.
    feed: Option<ChangeFeed>,
    historical_count: usize,
    /// Historical findings that went over a cap.
    dropped_count: usize,
}

/// What one policy says of one object.
#[derive(Default)]
struct EvalResult {
    findings: Vec<Arc<Finding>>,
    undecided: Vec<Undecided>,
    /// The next evaluation must be told that events may have been missed.
    follows_gap: bool,
    is_failing: bool,
}

/// The outcome of an evaluation, ready to be recorded.
#[derive(Default)]
pub(super) struct Update {
    pub findings: Vec<Finding>,
    pub withdrawn: Vec<Withdrawal>,
    pub undecided: Vec<Undecided>,
    pub checklist: Option<Checklist>,
    /// It adds to the earlier result and clears nothing, as a log entry does.
    pub is_additive: bool,
}

impl ResultStore {
    pub fn record(&mut self, key: &EvalKey, update: Update) {
        let mut result = self.results.remove(key).unwrap_or_default();
        result.findings = self.replace_findings(key, mem::take(&mut result.findings), update.findings, |old| {
            let is_withdrawn = update.withdrawn.iter().any(|gone| gone.rule == old.rule && gone.key == old.key);
            (old.historical || update.is_additive) && !is_withdrawn
        });
        if !update.is_additive {
            for decided in result.undecided.extract_if(.., |old| !update.undecided.contains(old)) {
                self.announce(Change::Decided(decided));
            }
            result.follows_gap = false;
            result.is_failing = false;
            self.tombstones.revive(key);
            match update.checklist {
                Some(checklist) => self.checklists.insert(key.clone(), checklist),
                None => self.checklists.remove(key),
            };
        }
        for new in update.undecided {
            if !result.undecided.contains(&new) && result.undecided.len() < MAX_UNDECIDED_PER_KEY {
                self.announce(Change::Undecided(new.clone()));
                result.undecided.push(new);
            }
        }
        self.results.insert(key.clone(), result);
        self.failures.reset_timeouts(&key.policy);
    }

    /// The findings that an evaluation leaves. `outlasts` says which old ones stay without being reported again.
    fn replace_findings(
        &mut self,
        key: &EvalKey,
        old: Vec<Arc<Finding>>,
        new: Vec<Finding>,
        outlasts: impl Fn(&Finding) -> bool,
    ) -> Vec<Arc<Finding>> {
        let count_historical = |findings: &[Arc<Finding>]| findings.iter().filter(|finding| finding.historical).count();
        self.historical_count -= count_historical(&old);

        let mut new: BTreeMap<FindingId, Finding> = new.into_iter().map(|finding| (finding.id(), finding)).collect();
        let mut kept = Vec::new();
        for old in old {
            match new.remove(&old.id()) {
                Some(new) if old.historical && !new.historical && outlasts(&old) => kept.push(old),
                Some(new) => kept.push(self.hold(key, keep_first_place(new, &old))),
                None if outlasts(&old) => kept.push(old),
                None => self.release(key, &old),
            }
        }

        let mut historical = count_historical(&kept);
        for new in new.into_values() {
            let is_full = historical >= MAX_HISTORICAL_PER_KEY || self.historical_count + historical >= MAX_HISTORICAL;
            if new.historical && is_full {
                self.dropped_count += 1;
                self.announce(Change::Raised(new));
            } else {
                historical += usize::from(new.historical);
                kept.push(self.hold(key, new));
            }
        }
        self.historical_count += historical;
        kept.shrink_to_fit();
        kept
    }

    /// Notes a failed evaluation. The earlier result remains, since a failure must not read as "cleared".
    pub fn record_failure(&mut self, key: &EvalKey, problem: Problem) {
        let result = self.results.entry(key.clone()).or_default();
        result.follows_gap = true;
        if !mem::replace(&mut result.is_failing, true) {
            self.failures.add(&key.policy, &problem);
            self.announce(Change::Failed { policy: key.policy.to_string(), problem });
        }
    }

    /// Clears all but the historical findings, for a deleted object whose policy failed on the deletion.
    pub fn clear_current(&mut self, key: &EvalKey) {
        let Some(result) = self.results.get_mut(key) else { return };
        let findings = result.findings.extract_if(.., |finding| !finding.historical).collect();
        let undecided = mem::take(&mut result.undecided);
        self.announce_cleared(key, findings, undecided);
    }

    /// Drops a result whole, historical findings included.
    pub fn remove(&mut self, key: &EvalKey) {
        let Some(result) = self.results.remove(key) else { return };
        self.checklists.remove(key);
        self.historical_count -= result.findings.iter().filter(|finding| finding.historical).count();
        self.tombstones.revive(key);
        self.announce_cleared(key, result.findings, result.undecided);
    }

    /// Notes that an object is gone. Returns the keys that have been gone too long for their memory to be kept.
    pub fn tombstone(&mut self, key: &EvalKey, now: Option<Timestamp>) -> Vec<EvalKey> {
        self.results.entry(key.clone()).or_default();
        let expired = self.tombstones.add(key, now);
        for key in &expired {
            if self.findings_of(key).is_empty() {
                self.remove(key);
            }
        }
        expired
    }

    /// Has the next evaluation told that events may have been missed.
    pub fn mark_gap(&mut self, key: &EvalKey) {
        if let Some(result) = self.results.get_mut(key) {
            result.follows_gap = true;
        }
    }

    pub fn follows_gap(&self, key: &EvalKey) -> bool {
        self.results.get(key).is_some_and(|result| result.follows_gap)
    }

    pub fn contains(&self, key: &EvalKey) -> bool {
        self.results.contains_key(key)
    }

    /// In no particular order.
    pub fn keys(&self) -> impl Iterator<Item = &EvalKey> {
        self.results.keys()
    }

    /// Whether the last evaluation under a key failed.
    pub fn is_failing(&self, key: &EvalKey) -> bool {
        self.results.get(key).is_some_and(|result| result.is_failing)
    }

    pub fn findings_of(&self, key: &EvalKey) -> &[Arc<Finding>] {
        self.results.get(key).map_or(&[], |result| &result.findings)
    }

    /// The findings of the keys that pass a test, in order of id. Those that several evaluations share are made one.
    pub fn findings(&self, include: impl Fn(&EvalKey, &Finding) -> bool) -> Vec<Finding> {
        let mut by_id: BTreeMap<FindingId, Vec<(&EvalKey, &Finding)>> = BTreeMap::new();
        for (key, result) in &self.results {
            for finding in result.findings.iter().filter(|finding| include(key, finding)) {
                by_id.entry(finding.id()).or_default().push((key, finding));
            }
        }
        by_id.into_values().filter_map(merge::merge).collect()
    }

    /// In no particular order.
    pub fn undecided(&self) -> impl Iterator<Item = &Undecided> {
        self.results.values().flat_map(|result| &result.undecided)
    }

    /// The first policy that asks a question, and its checks as it gave them.
    pub fn checklist(&self) -> Option<(&str, &Checklist)> {
        self.checklists.first_key_value().map(|(key, checklist)| (&*key.policy, checklist))
    }

    pub fn dropped_count(&self) -> usize {
        self.dropped_count
    }

    /// The failures so far. They remain after a policy recovers, since it missed those events.
    pub fn failures(&self) -> Vec<Problem> {
        self.failures.problems()
    }

    /// Forgets the failures of the policies that do not pass a test.
    pub fn retain_failures(&mut self, keep: impl Fn(&str) -> bool) {
        self.failures.retain(keep);
    }

    pub fn record_timeout(&mut self, policy: &Arc<str>, now: Option<Timestamp>) {
        self.failures.add_timeout(policy, now);
    }

    /// How many more timeouts a policy may have before its calls are skipped for the [`COOLDOWN`].
    pub fn timeouts_left(&self, policy: &str, now: Option<Timestamp>) -> u32 {
        self.failures.timeouts_left(policy, now)
    }

    /// Starts the feed, with all that holds now as its first changes.
    pub fn follow(&mut self) {
        if self.feed.is_some() {
            return;
        }
        let mut feed = ChangeFeed::default();
        let in_order: BTreeMap<_, _> = self.results.iter().collect();
        for (key, result) in in_order {
            result.findings.iter().for_each(|finding| feed.hold(key, finding));
            result.undecided.iter().for_each(|undecided| feed.push(Change::Undecided(undecided.clone())));
        }
        self.feed = Some(feed);
    }

    pub fn is_followed(&self) -> bool {
        self.feed.is_some()
    }

    /// Turns what has been recorded since the last call into changes.
    pub fn publish(&mut self, waivers: &Waivers, today: Date) {
        if let Some(feed) = &mut self.feed {
            feed.publish(waivers, today);
        }
    }

    pub fn take_changes(&mut self) -> Vec<Change> {
        self.feed.as_mut().map(ChangeFeed::take).unwrap_or_default()
    }

    /// Adds a change that follows from no result.
    pub fn announce(&mut self, change: Change) {
        if let Some(feed) = &mut self.feed {
            feed.push(change);
        }
    }

    fn announce_cleared(&mut self, key: &EvalKey, findings: Vec<Arc<Finding>>, undecided: Vec<Undecided>) {
        for finding in findings {
            self.release(key, &finding);
        }
        for undecided in undecided {
            self.announce(Change::Decided(undecided));
        }
    }

    fn hold(&mut self, key: &EvalKey, finding: Finding) -> Arc<Finding> {
        let finding = Arc::new(finding);
        if let Some(feed) = &mut self.feed {
            feed.hold(key, &finding);
        }
        finding
    }

    fn release(&mut self, key: &EvalKey, finding: &Finding) {
        if let Some(feed) = &mut self.feed {
            feed.release(key, finding);
        }
    }
}

/// A historical finding is best shown where it first happened, even when a later report of it says more.
fn keep_first_place(mut new: Finding, old: &Finding) -> Finding {
    if old.historical && new.historical && old.message == new.message {
        new.source.clone_from(&old.source);
        new.related.clone_from(&old.related);
    }
    new
}
