//! Evaluations that are to run later.

use std::collections::BTreeSet;

use foldhash::HashMap;
use jiff::Timestamp;

use crate::checker::evaluation::EvalKey;

/// In order of priority; the highest wins when requeues merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::checker) enum RequeueReason {
    /// The last call failed.
    Retry,
    /// A dependency changed, and the policy coalesces such changes.
    DependencyChanged,
    /// The policy asked for it.
    Recheck,
}

#[derive(Clone, Copy)]
struct Timer {
    /// `None` where the input has no clock: the timer waits for the input's end.
    at: Option<Timestamp>,
    reason: RequeueReason,
}

/// At most one timer for each evaluation.
#[derive(Default)]
pub(super) struct TimerQueue {
    timers: HashMap<EvalKey, Timer>,
    by_time: BTreeSet<(Timestamp, EvalKey)>,
}

impl TimerQueue {
    /// If the evaluation has a timer already, the earlier time serves for both.
    pub fn schedule(&mut self, key: &EvalKey, at: Option<Timestamp>, reason: RequeueReason) {
        let timer = match self.remove(key) {
            None => Timer { at, reason },
            Some(earlier) => Timer { at: earlier.at.into_iter().chain(at).min(), reason: earlier.reason.max(reason) },
        };
        if let Some(at) = timer.at {
            self.by_time.insert((at, key.clone()));
        }
        self.timers.insert(key.clone(), timer);
    }

    pub fn cancel(&mut self, key: &EvalKey) {
        self.remove(key);
    }

    pub fn next(&self) -> Option<Timestamp> {
        self.by_time.first().map(|(at, _)| *at)
    }

    pub fn take_expired(&mut self, now: Timestamp) -> Vec<(EvalKey, RequeueReason)> {
        let mut expired = Vec::new();
        while self.next().is_some_and(|at| at <= now)
            && let Some((_, key)) = self.by_time.pop_first()
            && let Some(timer) = self.timers.remove(&key)
        {
            expired.push((key, timer.reason));
        }
        expired
    }

    pub fn take_all(&mut self) -> Vec<(EvalKey, RequeueReason)> {
        self.by_time.clear();
        self.timers.drain().map(|(key, timer)| (key, timer.reason)).collect()
    }

    fn remove(&mut self, key: &EvalKey) -> Option<Timer> {
        let timer = self.timers.remove(key)?;
        if let Some(at) = timer.at {
            self.by_time.remove(&(at, key.clone()));
        }
        Some(timer)
    }
}
