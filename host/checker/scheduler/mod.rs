//! Which evaluations are due now, which are due later, and which wait for an uncached read.

mod dependencies;
mod timers;

use std::{
    collections::{BTreeMap, btree_map::Entry},
    mem,
};

pub(super) use dependencies::DependencyIndex;
use jiff::Timestamp;
pub(super) use timers::RequeueReason;
use timers::TimerQueue;

use super::evaluation::{EvalKey, Trigger};
use crate::{model::Query, policy::call::Occasion};

/// An evaluation in the first round at the end of the input may ask for a recheck, which the second round runs.
const FINAL_ROUNDS: u8 = 2;

#[derive(Default)]
pub(super) struct Scheduler {
    /// These do not depend on one another, so they may run in any order.
    due: BTreeMap<EvalKey, Trigger>,
    /// These were due during a replay, and wait for its end.
    deferred: BTreeMap<EvalKey, Trigger>,
    timers: TimerQueue,
    dependencies: DependencyIndex,
    /// The uncached reads that suspended evaluations wait for.
    pending_reads: Vec<Query>,
    final_rounds_left: u8,
}

impl Scheduler {
    /// Makes an evaluation due. If it already is, the two triggers merge, and a change to the object itself outranks
    /// any other reason.
    pub fn enqueue(&mut self, key: EvalKey, trigger: Trigger) {
        let queued = match self.due.entry(key) {
            Entry::Occupied(queued) => queued.into_mut(),
            Entry::Vacant(free) => {
                free.insert(trigger);
                return;
            }
        };
        queued.follows_gap |= trigger.follows_gap;
        let Some(object) = &trigger.object else { return };
        if queued.object.is_none() || queued.occasion == Occasion::Deleted {
            *queued = Trigger { follows_gap: queued.follows_gap, ..trigger };
            return;
        }
        // The policy sees one change, from the oldest state to the newest. A proposal needs the copy that it overlays.
        if object.proposal && queued.old.is_none() {
            queued.old = trigger.old;
        }
        queued.object = trigger.object;
    }

    /// Makes an evaluation due with this trigger alone, as a deletion or a log entry must be.
    pub fn replace(&mut self, key: EvalKey, trigger: Trigger) {
        self.due.insert(key, trigger);
    }

    /// Makes an evaluation due at a time or, where the input has no clock, at its end.
    pub fn requeue(&mut self, key: &EvalKey, at: Option<Timestamp>, reason: RequeueReason) {
        self.timers.schedule(key, at, reason);
    }

    /// Makes due the evaluations whose time has come, and returns whether there were any.
    pub fn advance_to(&mut self, now: Timestamp) -> bool {
        let expired = self.timers.take_expired(now);
        let any = !expired.is_empty();
        for (key, reason) in expired {
            let occasion = match reason {
                RequeueReason::Recheck => Occasion::Recheck,
                RequeueReason::DependencyChanged | RequeueReason::Retry => Occasion::DependencyChanged,
            };
            self.enqueue(key, Trigger::new(occasion));
        }
        any
    }

    pub fn next_timer(&self) -> Option<Timestamp> {
        self.timers.next()
    }

    pub fn end_input(&mut self) {
        self.final_rounds_left = FINAL_ROUNDS;
    }

    /// At the end of the input, makes every timer due. Returns false if there is no round left to run.
    pub fn start_final_round(&mut self) -> bool {
        if self.final_rounds_left == 0 || !self.pending_reads.is_empty() {
            return false;
        }
        self.final_rounds_left -= 1;
        for (key, reason) in self.timers.take_all() {
            match reason {
                RequeueReason::Recheck => self.enqueue(key, Trigger::new(Occasion::EndOfInput)),
                RequeueReason::DependencyChanged => self.enqueue(key, Trigger::new(Occasion::DependencyChanged)),
                // No time has passed, so a retry would only fail again.
                RequeueReason::Retry => {}
            }
        }
        true
    }

    /// Takes what is due, suspended evaluations included. Those ask again for the reads that they still need.
    pub fn take_due(&mut self) -> BTreeMap<EvalKey, Trigger> {
        self.pending_reads.clear();
        mem::take(&mut self.due)
    }

    /// Sets aside the due evaluations that pass a test, until [`Self::resume_deferred`].
    pub fn defer(&mut self, may_wait: impl Fn(&EvalKey) -> bool) {
        self.deferred.extend(self.due.extract_if(.., |key, _| may_wait(key)));
    }

    pub fn resume_deferred(&mut self) {
        for (key, trigger) in mem::take(&mut self.deferred) {
            self.enqueue(key, trigger);
        }
    }

    pub fn due_keys(&self) -> impl Iterator<Item = &EvalKey> {
        self.due.keys()
    }

    /// Puts an evaluation back until a read has been answered.
    pub fn suspend(&mut self, key: EvalKey, trigger: Trigger, read: &Query) {
        if !self.pending_reads.contains(read) {
            self.pending_reads.push(read.clone());
        }
        self.due.insert(key, trigger);
    }

    pub fn pending_reads(&self) -> &[Query] {
        &self.pending_reads
    }

    /// Returns false if nothing was waiting for the read.
    pub fn complete_read(&mut self, read: &Query) -> bool {
        let Some(index) = self.pending_reads.iter().position(|pending| pending == read) else { return false };
        self.pending_reads.swap_remove(index);
        true
    }

    /// After a successful evaluation: its reads replace the earlier ones, and its timer is spent.
    pub fn record_success(&mut self, key: &EvalKey, reads: Vec<Query>) {
        self.timers.cancel(key);
        self.dependencies.replace(key, reads);
    }

    /// After a failure the earlier result remains, and so does everything that would have refreshed it.
    pub fn record_failure(&mut self, key: &EvalKey, reads: Vec<Query>) {
        self.dependencies.extend(key, reads);
    }

    /// Drops an evaluation's dependencies and its timer.
    pub fn untrack(&mut self, key: &EvalKey) {
        self.record_success(key, Vec::new());
    }

    /// As [`Self::untrack`], and it is no longer due either.
    pub fn cancel(&mut self, key: &EvalKey) {
        self.due.remove(key);
        self.untrack(key);
    }

    pub fn dependencies(&self) -> &DependencyIndex {
        &self.dependencies
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::checker::tests::fixtures::{eval_key, second, widget};

    fn occasions(scheduler: &mut Scheduler) -> Vec<Occasion> {
        scheduler.take_due().into_values().map(|trigger| trigger.occasion).collect()
    }

    #[test]
    fn changes_merge_into_one_from_the_oldest_state_to_the_newest() {
        let [first, middle, last] = [1, 2, 3].map(|version| Arc::new(widget("shop", "a", version)));
        let change = |old: &Arc<crate::model::Object>, new| Trigger {
            old: Some(old.clone()),
            ..Trigger::with_object(Occasion::Changed, new)
        };
        let mut scheduler = Scheduler::default();
        scheduler.enqueue(eval_key("a"), Trigger { follows_gap: true, ..Trigger::new(Occasion::DependencyChanged) });
        scheduler.enqueue(eval_key("a"), change(&first, &middle));
        scheduler.enqueue(eval_key("a"), change(&middle, &last));
        scheduler.enqueue(eval_key("a"), Trigger::new(Occasion::Recheck));

        let merged = scheduler.take_due().remove(&eval_key("a")).unwrap();
        assert_eq!(merged.occasion, Occasion::Changed);
        assert!(Arc::ptr_eq(&merged.old.unwrap(), &first) && Arc::ptr_eq(&merged.object.unwrap(), &last));
        assert!(merged.follows_gap);
    }

    #[test]
    fn two_timers_fire_once_at_the_earlier_time_for_the_stronger_reason() {
        let mut scheduler = Scheduler::default();
        scheduler.requeue(&eval_key("a"), Some(second(10)), RequeueReason::Recheck);
        scheduler.requeue(&eval_key("a"), Some(second(5)), RequeueReason::Retry);
        assert_eq!(scheduler.next_timer(), Some(second(5)));
        assert!(!scheduler.advance_to(second(4)) && scheduler.advance_to(second(5)));
        assert_eq!(occasions(&mut scheduler), [Occasion::Recheck]);
        assert!(!scheduler.advance_to(second(10)));
    }

    #[test]
    fn the_end_of_the_input_runs_rechecks_but_no_retries_and_then_stops() {
        let mut scheduler = Scheduler::default();
        scheduler.requeue(&eval_key("a"), None, RequeueReason::Recheck);
        scheduler.requeue(&eval_key("b"), None, RequeueReason::Retry);
        assert!(!scheduler.start_final_round());
        scheduler.end_input();
        assert!(scheduler.start_final_round());
        assert_eq!(occasions(&mut scheduler), [Occasion::EndOfInput]);
        assert!(scheduler.start_final_round() && !scheduler.start_final_round());
    }

    #[test]
    fn evaluations_share_a_pending_read_and_hold_up_the_end() {
        let read = Query::get(&widget("shop", "c", 1).key);
        let mut scheduler = Scheduler::default();
        scheduler.end_input();
        for name in ["a", "b"] {
            scheduler.suspend(eval_key(name), Trigger::new(Occasion::Seen), &read);
        }
        assert_eq!(scheduler.pending_reads().len(), 1);
        assert!(!scheduler.start_final_round());
        assert!(scheduler.complete_read(&read) && !scheduler.complete_read(&read));
        assert_eq!(occasions(&mut scheduler).len(), 2);
    }

    #[test]
    fn a_failure_keeps_the_timer_and_a_success_spends_it() {
        let mut scheduler = Scheduler::default();
        scheduler.requeue(&eval_key("a"), Some(second(1)), RequeueReason::Recheck);
        scheduler.record_failure(&eval_key("a"), Vec::new());
        assert!(scheduler.next_timer().is_some());
        scheduler.record_success(&eval_key("a"), Vec::new());
        assert!(scheduler.next_timer().is_none());
    }
}
